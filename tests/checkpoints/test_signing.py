"""What brokers sign, and what they will not. They run in this process, on a real NATS whose store the tests alter."""

import asyncio
import json
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from secrets import token_hex

import msgspec
import pytest

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft.operations import checkpoint_check
from codraft.operations.checkpoint_check import check_checkpoints, check_signing
from codraft.operations.damage import inspect_with_checkpoints
from codraft.options import Where
from codraft_broker.audit.signed import Signed
from codraft_broker.audit.source import LogSource
from codraft_broker.audit.verify import verify
from codraft_broker.broker import BrokerConfig
from codraft_broker.checkpoints import signer
from codraft_broker.checkpoints.folder import INDEX, JOURNAL, PUBLIC_KEY, CannotWrite, Folder
from codraft_broker.checkpoints.index import Position
from codraft_broker.checkpoints.journal import Head
from codraft_broker.checkpoints.recovery import Recovery
from codraft_broker.checkpoints.signing_keys import public_keys
from codraft_broker.log import api
from codraft_broker.log.chain import Stamp
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import Quota, QuotaStream, StorageMonitor
from codraft_broker.log.store import Store
from codraft_broker.log.stream import everything
from codraft_broker.role import run_broker
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import bodies, subjects
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.canonical import sha256
from codraft_contracts.connection import connect
from codraft_contracts.kept import KeptPatch
from codraft_contracts.refusals import LOG_BROKEN, Refusal
from codraft_contracts.values import Identity
from codraft_dashboard.tokens import OWNER
from deciders.scenario import FORMS
from operations.format_1 import BACKUP
from support.api import IDENTITY
from support.processes import codraft
from support.sites import default_site_with
from support.waiting import until

FORGED = Stamp("Retire", e.Actor.of(OWNER.user))


@pytest.fixture(scope="module")
async def access(tmp_path_factory):
    async with private_server(DataFolder(tmp_path_factory.mktemp("signing"))) as access:
        yield access


@pytest.fixture
async def world(access, tmp_path, monkeypatch):
    monkeypatch.setattr(signer, "ROUND_SECONDS", 0.05)
    async with connect(access, "operator") as client:
        for stream in (subjects.LOG_STREAM, subjects.LIVE_STREAM):
            await api.call(client, f"STREAM.DELETE.{stream}", {}, expect=(api.NO_STREAM,))
        yield World(access, client, tmp_path)


class World:
    def __init__(self, access, client, folder):
        self.access, self.client, self.folder = access, client, folder
        self.log = NatsStream(client, subjects.LOG_STREAM)

    @asynccontextmanager
    async def broker(self, folder="a", went_back=None):
        config = BrokerConfig(default_site_with(FORMS), checkpoints=folder and self.folder / folder)
        async with run_broker(self.access, config, went_back=went_back) as broker:
            yield broker

    async def restart(self, folder="a"):
        """Whether the fence is up afterwards."""
        async with self.broker(folder) as broker:
            return (await broker.store.load(SETTINGS, MAIN)).state.restore_fence

    async def store(self, session_id, stamp, event):
        """As someone does who can write to NATS, and has no signing key. Gives the message's sequence."""
        store = Store(self.log, lambda: datetime.now(UTC))
        return (await store.transact(SESSIONS, session_id, stamp, lambda *_: [event])).folded.sequence

    async def verify(self, *folders):
        joined, paths = self.folder / "joined", [self.folder / name for name in folders or "a"]
        joined.write_bytes(b"".join((path / JOURNAL).read_bytes() for path in paths))
        keys = public_keys(b"".join((path / PUBLIC_KEY).read_bytes() for path in paths))
        return await verify(LogSource(self.log), signed=Signed(joined, keys))


async def ask(broker, command):
    answer = await broker.handle(c.Request(command, datetime.now(UTC) + timedelta(seconds=30)))
    assert not isinstance(answer, Refusal), answer
    return answer


async def prepared(broker):
    """The id and the subject of a new session."""
    await ask(broker, c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True)))
    name, identity = token_hex(16), msgspec.convert(IDENTITY, Identity)
    await ask(broker, c.Prepare(OWNER, name, bodies.Prepare(request_id=name, form_id="task-create", identity=identity)))
    return name, SESSIONS.subject(name)


async def test_an_ordinary_append_is_signed_with_no_command_to_ask_for_it_and_at_a_stop(world):
    async def is_all_signed():
        return (await world.verify()).checkpoints.later == 0

    async with world.broker() as broker:
        await prepared(broker)
        await until(is_all_signed)
        await prepared(broker)
    assert await is_all_signed()


async def test_a_forged_tombstone_is_signed_by_no_follower_no_restart_and_no_later_retire(world):
    async with world.broker() as broker:
        name, subject = await prepared(broker)
        await ask(broker, c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=False)))
        tombstone = await world.store(name, FORGED, e.Retired())
        await ask(broker, c.Abandon(name, datetime.now(UTC)))
        await ask(broker, c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True)))
        await world.log.purge(subject, before=tombstone)
    async with world.broker() as broker:
        await ask(broker, c.Retire(OWNER, "session", name, "session"))
    assert (await verify(LogSource(world.log))).fault is None
    assert "behind a tombstone (version 2) that is not signed" in (await world.verify()).fault.error


@pytest.mark.parametrize("is_complete", [True, False])
async def test_an_erasure_that_misstates_its_session_is_not_signed_and_verify_names_it(world, is_complete):
    first = e.Erased(more=True, user=OWNER.name, form_id="task-create")
    invented = (KeptPatch(version=1, at=datetime.now(UTC), by="nobody"),)
    async with world.broker() as broker:
        name, subject = await prepared(broker)
        await world.store(name, FORGED, first)
        await world.store(name, FORGED, msgspec.structs.replace(first, part=1, more=not is_complete, kept=invented))
        erase = c.Request(c.Erase(OWNER, "session", name, "session"), datetime.now(UTC) + timedelta(seconds=30))
        assert await broker.handle(erase) == LOG_BROKEN
        assert (await world.verify()).fault.error.endswith("it may be forged.")
        await world.log.purge(subject, before=await ask(broker, c.Retire(OWNER, "session", name, "session")))
    assert (await world.verify()).fault is None


@pytest.mark.parametrize("while_running", [False, True])
async def test_a_rewritten_chain_raises_the_fence_and_never_verifies_as_if_it_had_been_signed(world, while_running):
    async def rewrite():
        (first,) = [json.loads(stored.data) async for stored in everything(world.log, subject)]
        first["events"][0]["user"] = first["actor"]["name"] = "mallory"
        await world.log.purge(subject, before=await world.log.last_sequence() + 1)
        await world.log.append(subject, json.dumps(first).encode(), expected=0)
        await world.store(name, Stamp("Expire", SYSTEM), e.Expired())

    went_back = asyncio.Event()
    async with world.broker(went_back=went_back) as broker:
        name, subject = await prepared(broker)
        await ask(broker, c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=False)))
        if while_running:
            await rewrite()
            await until(went_back.is_set)
    if not while_running:
        await rewrite()
    assert "history was rewritten" in (await world.verify()).fault.error
    assert await world.restart()
    assert "Nobody has acknowledged" in (await world.verify()).fault.error
    async with world.broker() as broker:
        await ask(broker, c.LiftFence(OWNER))
    report = await world.verify()
    assert (report.fault, [lost.subject for lost in report.checkpoints.losses[0].loss.lost]) == (None, [subject])
    assert not await world.restart()


async def test_a_revocation_that_is_lost_from_the_middle_of_the_log_is_found_and_stored_again(world):
    async with world.broker() as broker:
        await ask(broker, c.AddAgent(OWNER, bodies.AddAgent(name="leaked")))
        await ask(broker, c.RevokeAgent(OWNER, "leaked"))
        await prepared(broker)
    issued = await world.log.first(subject := f"{subjects.LOG}.agent.leaked")
    await world.log.purge(subject, before=await world.log.last_sequence() + 1)
    await world.log.append(subject, issued.data, expected=0)
    assert await world.restart()
    assert b"KeyRevoked" in (await world.log.head(subject)).data


async def test_a_loss_is_fenced_on_a_full_disk_and_signed_once_there_is_room(world, monkeypatch):
    def full(*_, **__):
        raise CannotWrite("No space left on device")

    async with world.broker() as broker:
        _, subject = await prepared(broker)
    await world.log.purge(subject, before=await world.log.last_sequence() + 1)
    monkeypatch.setattr(Folder, "append", full)
    async with world.broker() as broker:
        assert (await broker.store.load(SETTINGS, MAIN)).state.restore_fence
        monkeypatch.undo()
        await ask(broker, c.LiftFence(OWNER))
    report = await world.verify()
    assert (report.fault, len(report.checkpoints.losses), await world.restart()) == (None, 1, False)


async def test_a_broker_that_cannot_write_the_index_starts_and_still_finds_a_loss(world):
    """SQLite cannot open its file on a full disk either."""
    async with world.broker() as broker:
        _, subject = await prepared(broker)
    await world.log.purge(subject, before=await world.log.last_sequence() + 1)
    (index := world.folder / "a" / INDEX).rename(aside := world.folder / "aside")
    index.mkdir()
    async with world.broker() as broker:
        assert (await broker.store.load(SETTINGS, MAIN)).state.restore_fence
        await ask(broker, c.LiftFence(OWNER))
    index.rmdir()
    aside.rename(index)
    assert (await world.restart(), (await world.verify()).fault) == (False, None)


async def test_a_gap_in_the_settings_is_a_loss_so_that_the_next_opt_out_can_be_signed(world):
    async with world.broker() as broker:
        await prepared(broker)
    first = await world.log.head(subject := SETTINGS.subject(MAIN))
    await world.log.append(subject, json.dumps(json.loads(first.data) | {"version": 3}).encode(), expected=None)
    assert await world.restart()


@pytest.mark.parametrize("folders", ["aa", "ab"])
async def test_two_brokers_with_one_folder_or_a_folder_each_prove_each_others_retirements(world, folders):
    async with world.broker(folders[0]) as first, world.broker(folders[1]) as second:
        sessions = [await prepared(first), await prepared(second), await prepared(first)]
        for broker, (name, subject) in zip((second, first), sessions, strict=False):
            await world.log.purge(subject, before=await ask(broker, c.Retire(OWNER, "session", name, "session")))
    assert [await world.restart(folder) for folder in folders] == [False, False]
    report = await world.verify(*set(folders))
    assert (report.fault, report.retired, report.checkpoints.later) == (None, 2, 0)


async def test_what_only_another_brokers_folder_has_signed_fails_neither_doctor_nor_backup(world):
    async with world.broker("a") as first, world.broker("b"):
        (name, retired), (_, lost) = await prepared(first), await prepared(first)
    await world.log.purge(lost, before=await world.log.last_sequence() + 1)
    assert await world.restart("b")
    async with world.broker("a") as first:
        await ask(first, c.LiftFence(OWNER))
        await world.log.purge(retired, before=await ask(first, c.Retire(OWNER, "session", name, "session")))
    where = Where(nats=world.access.urls[0], checkpoints=world.folder / "b")
    found = await inspect_with_checkpoints(world.client, where)
    assert (found.damage, retired in found.unsigned, check_checkpoints(where).status) == ([], True, "warning")
    assert retired in (await world.verify("b")).fault.error


async def test_what_a_lagging_node_says_raises_no_fence(world, monkeypatch):
    """Its reads lack the last message for a while. Its word is taken only with an append that the leader checks."""
    async with world.broker() as broker:
        _, subject = await prepared(broker)
    last, stale_reads = await world.log.head(subject), iter(range(8))
    real_head, real_end = QuotaStream.head, QuotaStream.last_sequence
    is_stale = True

    async def head(stream, asked):
        return None if is_stale and asked == subject else await real_head(stream, asked)

    async def last_sequence(stream):
        nonlocal is_stale
        is_stale = next(stale_reads, None) is not None
        return await real_end(stream) - is_stale

    monkeypatch.setattr(QuotaStream, "head", head)
    monkeypatch.setattr(QuotaStream, "last_sequence", last_sequence)
    recovery = Recovery(world.client, StorageMonitor(world.client, Quota()))
    assert await recovery.recover({subject: Head(1, sha256(last.data))}, Position()) is None
    assert await world.log.last_sequence() == last.sequence


async def test_a_store_of_the_first_release_gets_one_baseline(tmp_path):
    data = ("--data", tmp_path / "data")
    await codraft("restore", BACKUP, *data)
    assert "No signed checkpoint was checked" in (await codraft("audit", "verify", *data)).out
    journals = []
    for _ in range(2):
        await codraft("fence", "status", *data)
        journals.append((tmp_path / "data" / "checkpoints" / JOURNAL).read_bytes())
    (report,) = (await codraft("audit", "verify", "--json", *data)).rows
    assert (journals[1], report["checkpoints"]["covered"]) == (journals[0], report["messages"])


async def test_doctor_warns_of_an_outside_nats_with_no_checkpoints(world):
    assert check_checkpoints(Where(nats=world.access.urls[0])).status == "warning"


async def test_doctor_fails_while_new_messages_go_unsigned(world, monkeypatch):
    where = Where(nats=world.access.urls[0], checkpoints=world.folder / "a")
    async with world.broker() as broker:
        await prepared(broker)
    assert (check_checkpoints(where).status, await check_signing(where, world.log)) == ("ok", None)
    async with world.broker(None) as broker:
        await prepared(broker)
    monkeypatch.setattr(checkpoint_check, "SIGNING_SECONDS", checkpoint_check.POLL_SECONDS)
    assert (await check_signing(where, world.log)).status == "failed"

"""A damaged session cannot be erased, because what it released is no longer all known. It can be retired."""

import shutil
from types import SimpleNamespace

import pytest

from bridge.tab import JOBS, Driver, Tab
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import commands as c
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect
from codraft_contracts.subjects import LIVE, LIVE_STREAM, LOG_STREAM
from codraft_dashboard.tokens import OWNER
from operations.spoiling import flip_a_bit, stream_folder
from support.api import refusal
from support.processes import codraft
from support.server import Server
from support.waiting import until

KEPT_WHOLE = b"Whole message"
PLACES = {"first": b'"Prepared"', "middle": b"Second message", "last": b'"Ended"'}


@pytest.fixture(scope="module")
async def sound(tmp_path_factory):
    """A stopped store with two sessions of Zoe's. Each of `PLACES` is last found in the second one."""
    server = await Server(tmp_path_factory.mktemp("sound") / "data").start()
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair()
    for texts in (["First message"], [KEPT_WHOLE.decode(), "Second message"]):
        session = await server.api("zoe").launch(agent)
        for text in texts:
            await session.say(text)
        await session.end()
    await server.api().patch("/api/settings", {"readOnly": True})
    async with connect(server.nats, "operator") as client:
        # Only the index can say whose a session is, once its first message is lost.
        await until(lambda: NatsStream(client, LIVE_STREAM).subjects(f"{LIVE}.owned.*.*.session.{session.id}"))
    await server.close()
    return SimpleNamespace(data=server.data, session=session.id)


@pytest.fixture
def data(sound, tmp_path):
    return shutil.copytree(sound.data, tmp_path / "data")


def holds(data, marker):
    return any(marker in file.read_bytes() for file in stream_folder(data, LOG_STREAM).rglob("*") if file.is_file())


def outcomes(result):
    return [row["outcome"] for row in result.rows]


@pytest.mark.both_servers
@pytest.mark.parametrize("place", PLACES)
async def test_erasing_leaves_a_damaged_session_and_names_the_way_to_retire_it(data, sound, place):
    flip_a_bit(data, LOG_STREAM, PLACES[place])
    rehearsed = await codraft("erase", "--user", "zoe", "--dry-run", "--json", "--data", data)
    assert outcomes(rehearsed) == ["would be erased", "damaged, so would be left"]
    assert "1 session would be erased" in rehearsed.err
    erased = await codraft("erase", "--user", "zoe", "--json", "--data", data, check=False)
    assert (erased.status, outcomes(erased)) == (1, ["erased", "damaged, so left"])
    assert f"codraft retire --session {sound.session} --allow-damage" in erased.err
    assert (holds(data, b"First message"), holds(data, KEPT_WHOLE)) == (False, True)

    retire = "retire", "--session", sound.session, "--allow-damage", "--json", "--data", data
    assert outcomes(await codraft(*retire, "--dry-run")) == ["would be retired"]
    retired = await codraft(*retire, check=False)
    assert (retired.status, outcomes(retired), holds(data, KEPT_WHOLE)) == (1, ["retired"], False)
    assert "cannot overwrite 1 message" in retired.err
    again = await codraft(*retire, check=False)
    assert (again.status, outcomes(again), "cannot overwrite 1 message" in again.err) == (1, [], True)
    verify = await codraft("audit", "verify", "--json", "--data", data, check=False)
    (damage,) = verify.rows[0]["damage"]
    assert damage["error"].startswith(f"NATS can no longer read 1 message of codraft.log.session.{sound.session}")


async def test_a_session_that_was_restored_with_a_gap_is_retired_only_when_damage_is_allowed(data, tmp_path):
    flip_a_bit(data, LOG_STREAM, PLACES["middle"])
    await codraft("backup", tmp_path / "backup", "--allow-damage", "--data", data)
    await codraft("restore", tmp_path / "backup", "--data", restored := tmp_path / "restored")
    retire = "retire", "--user", "zoe", "--json", "--data", restored
    assert outcomes(await codraft(*retire, "--dry-run")) == ["would be retired", "damaged, so would be left"]
    assert outcomes(await codraft(*retire, check=False)) == ["retired", "damaged, so left"]
    assert outcomes(await codraft(*retire, "--allow-damage")) == ["retired"]
    assert not holds(restored, KEPT_WHOLE)
    assert outcomes(await codraft(*retire, "--allow-damage")) == []


async def spoil(server, marker):
    # A later message keeps the spoiled one from being the end of the log.
    await server.pair()
    await server.stop()
    flip_a_bit(server.data, LOG_STREAM, marker)
    await server.start()


@pytest.mark.both_servers
async def test_finishing_an_erasure_says_each_time_that_an_unreadable_message_stays(server):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api("zoe").launch(await server.pair())
    await session.say("Second message")
    async with connect(server.nats, "operator") as client:
        assert await Bus(client, "operator").send(c.Erase(OWNER, "session", session.id, "user"), int) > 0
    await spoil(server, b"Second message")

    for expected in (["erased"], []):
        erased = await server.cli("erase", "--user", "zoe", "--json", check=False)
        assert (erased.status, outcomes(erased), "cannot overwrite 1 message" in erased.err) == (1, expected, True)
    assert holds(server.data, b"econd message")
    from_the_page = await refusal(server.api().post("/api/audit/erase", {"user": "zoe"}))
    assert "cannot overwrite 1 message" in str(from_the_page)
    await server.cli("erase", "--user", "bob")


async def test_a_session_whose_only_message_is_unreadable_is_not_passed_over(server):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api("zoe").prepare()
    async with connect(server.nats, "operator") as client:
        await until(lambda: NatsStream(client, LIVE_STREAM).subjects(f"{LIVE}.owned.*.*.session.{session.id}"))
    await spoil(server, b'"Prepared"')
    erased = await server.cli("erase", "--user", "zoe", check=False)
    assert (erased.status, "cannot overwrite 1 message" in erased.err) == (1, True)


@pytest.mark.parametrize("is_paired", [True, False])
async def test_retiring_an_attachment_with_a_gap_keeps_the_agent_out(server, is_paired):
    await server.api().patch("/api/settings", {"assistance": True})
    zoe = server.api("zoe")
    key = (await server.api().post("/api/agents", {"name": "filler", "bridge": JOBS, "for": "zoe"}))["key"]
    async with Tab.open(zoe) as tab:
        await Driver(server.agent(key) if is_paired else zoe).set(name="nightly")
        await tab.next()
        await tab.connect_agent(False)
        await tab.connect_agent(True)
        await tab.connect_agent(False)
    await spoil(server, b'"BridgeReconnected"')

    retired = await server.cli("retire", "--session", tab.attachment["id"], "--allow-damage", "--json", check=False)
    assert (outcomes(retired), holds(server.data, b"nightly")) == (["retired"], False)
    async with Tab.open(zoe):
        refused = await refusal(Driver(server.agent(key) if is_paired else zoe).set(name="again"))
    assert refused.code == "disconnected"


async def test_damage_is_not_allowed_by_age_which_a_damaged_session_may_not_show(tmp_path):
    refused = await codraft("retire", "--older-than", "1y", "--allow-damage", "--data", tmp_path, check=False)
    assert (refused.status, "--allow-damage takes --session or --user" in refused.err) == (1, True)

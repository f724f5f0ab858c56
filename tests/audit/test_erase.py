"""Erasing on a real server: no marker is left in any file, nothing revives, and the next run finishes a killed one."""

import asyncio
import json
import signal
from contextlib import suppress
from datetime import timedelta

import pytest

from audit.logs import BRIDGED, bridge_tab, interact
from audit.test_retire import RECORDS, ask_broker
from bridge.tab import Driver, Tab
from codraft_broker.erasure.eraser import Eraser, Retention
from codraft_broker.erasure.overwriting import Overwriter
from codraft_broker.erasure.owners import Owners, OwnersKeeper
from codraft_broker.erasure.removal import Removal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.connection import connect
from codraft_contracts.erasing import Wanted
from codraft_contracts.refusals import STORE_FULL
from codraft_contracts.users import User
from codraft_dashboard.tokens import OWNER
from support.api import IDENTITY, S, Session, new_id, refusal
from support.processes import codraft
from support.server import Server
from support.waiting import PATIENCE_SECONDS, until

ERASE = "/api/audit/erase"


@pytest.fixture(scope="module")
async def erasing(tmp_path_factory):
    """One server for the tests that erase only a user of their own."""
    server = await Server(tmp_path_factory.mktemp("erasing") / "data").start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


@pytest.fixture
def user():
    return new_id("ann")


def files_with(folder, *markers):
    found = []
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            data = file.read_bytes()
            found += [(file.name, marker) for marker in markers if marker.encode() in data]
    return found


async def converse(server, user, marker):
    """A session with the marker in every place that a person or an agent can put words, and a record in two states."""
    api, agent = server.api(user), await server.pair()
    body = {"requestId": f"{marker}-id", "formId": "task-create", "identity": IDENTITY | {"scopeKey": marker}}
    session = Session(api, await api.post(S, body))
    await session.select("paired", agent.name)
    await session.start({"title": marker})
    await agent.launch(marker)
    file = await session.attach(f"{marker}.txt", f"{marker} in a file".encode())
    await session.say(f"{marker} said", {"title": marker}, files=[file["fileId"]])
    await agent.turn()
    await agent.propose(
        [{"op": "set", "path": ["project"], "value": marker, "source": {"quote": marker}}], patch_id=marker
    )
    await session.receipt(marker, applied=["project"])
    proposal = await api.post("/api/forms/task-create/proposals", {"requestId": new_id(), "values": {"title": marker}})
    await api.post(f"/api/forms/task-create/proposals/{proposal['id']}/accept", {"requestId": new_id()})
    return session, agent, file


async def disclosures(server):
    gone = ("hash", "file_name", "file_hash", "what")
    rows = (await server.cli("audit", "disclosures", "--json")).rows
    return [{name: value for name, value in row.items() if name not in gone} for row in rows]


async def test_an_erased_user_leaves_no_marker_in_any_file_and_the_proof_outlives_a_kill_and_a_restore(
    server, tmp_path
):
    await server.api().patch("/api/settings", {"assistance": True})
    session, agent, file = await converse(server, "ann", "Zebra7")
    other, *_ = await converse(server, "bob", "Yak9")
    rows = (await server.api().get("/api/audit/disclosures"))["disclosures"]
    anns, bobs = ({row["hash"] for row in rows if row["user"] == name} for name in ("ann", "bob"))
    markers = ["Zebra7", file["fileId"], sha256(b"Zebra7 in a file"), *anns - bobs]
    assert {marker for _, marker in files_with(server.data, *markers)} == set(markers)
    before = await disclosures(server)
    await server.cli("audit", "export", tmp_path / "before")

    erased = await server.cli("erase", "--user", "ann", "--records")
    assert "Erased 1 session." in erased.out
    assert "records (1) were dropped" in erased.out
    assert files_with(server.data, *markers) == []
    assert (await refusal(agent.call("conversation_receive"))).code == "session_not_found"
    assert (await refusal(session.read())).body["erased"] is True
    assert "erased" not in (await refusal(server.api("bob").get(f"{S}/{session.id}"))).body

    expected = [row | {"erased": row["user"] == "ann"} for row in before]
    await server.restart(signal.SIGKILL)
    assert files_with(server.data, *markers) == []
    assert await disclosures(server) == expected
    verified = await server.cli("audit", "verify", "--against", tmp_path / "before")
    assert "Of 1 erased session, only the consent for" in verified.out
    assert "Yak9" in str(await other.read())
    assert [len((await server.api(name).get(RECORDS))["records"]) for name in ("ann", "bob")] == [0, 1]

    await server.cli("backup", tmp_path / "backup")
    await server.stop()
    server.data = tmp_path / "restored"
    await server.cli("restore", tmp_path / "backup")
    assert await disclosures(server) == expected
    assert [row["outcome"] for row in (await server.cli("retire", "--user", "ann", "--json")).rows] == ["retired"]
    assert files_with(server.data, '"ann"') == []
    await server.cli("audit", "verify", "--against", tmp_path / "before")


async def test_a_dry_run_changes_nothing_and_a_second_run_finds_nothing(erasing, user):
    session, *_ = await converse(erasing, user, new_id("Zebra"))
    before = await erasing.stored()
    dry = await erasing.cli("erase", "--user", user, "--records", "--dry-run", "--json")
    assert [(row["session"], row["outcome"]) for row in dry.rows] == [(session.id, "would be erased")]
    assert await erasing.stored() == before
    assert f"There is a user '{user}'" in (await erasing.cli("erase", "--user", user.upper())).out
    assert "records (1) stay" in (await erasing.cli("erase", "--user", user)).out
    after = await erasing.stored()
    assert (await erasing.cli("erase", "--session", session.id, "--json")).rows == []
    assert await erasing.stored() == after


async def test_no_repeated_command_brings_an_erased_session_back(erasing, user):
    api, agent = erasing.api(user), await erasing.pair()
    prepare = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY}
    session = Session(api, await api.post(S, prepare))
    await session.select("paired", agent.name)
    await session.command("start", start := session.start_body({"title": "Gone"}))
    await erasing.api().post(ERASE, {"session": session.id})
    for again in (session.read(), api.post(S, prepare), session.command("start", start), session.end()):
        assert (await refusal(again)).code == "session_not_found"


async def test_a_run_that_was_killed_while_overwriting_is_finished_by_any_later_one(erasing, user):
    session, *_ = await converse(erasing, user, marker := new_id("Zebra"))
    await ask_broker(erasing, c.Erase(OWNER, "session", session.id, "session"))
    async with connect(erasing.nats, "operator") as client:
        subject = f"{subjects.LOG}.session.{session.id}"
        stored = [each async for each in everything(NatsStream(client, subjects.LOG_STREAM), subject)]
        await Overwriter(client, subjects.LOG_STREAM).message(subject, stored[-3].sequence)
    replay = f"/api/audit/sessions/{session.id}"
    assert (await erasing.api().get(replay))["unfinished"] is True
    assert "Run `codraft erase` again" in (await erasing.cli("audit", "verify")).out
    planned = [await erasing.api().post(ERASE, {"user": name, "dryRun": True}) for name in (user, "nobody")]
    assert [report["sessions"] for report in planned] == [1, 0]
    rows = (await erasing.cli("erase", "--user", "nobody", "--json")).rows
    assert [(row["session"], row["outcome"]) for row in rows] == [(session.id, "erased")]
    assert marker not in str(await erasing.stored())
    assert (await erasing.api().get(replay))["unfinished"] is False


async def test_a_store_with_room_for_one_tombstone_at_a_time_is_emptied_in_one_run(erasing, user):
    sessions = [await erasing.api(user).prepare() for _ in range(3)]

    async def lengths():
        return [len(await erasing.stored(f"session.{session.id}")) for session in sessions]

    async def send(command):
        return STORE_FULL if sum(await lengths()) >= room else await ask_broker(erasing, command)

    async with connect(erasing.nats, "operator") as client:
        removal = Removal(client, send, OWNER, Wanted("retire", user=User("", user)))
        await removal.prepare()
        room = 3
        assert await removal.carry_out() == STORE_FULL
        room = 4
        assert await removal.carry_out() is None
    assert (removal.counts, await lengths()) == ({"retired": 3}, [1, 1, 1])


async def test_open_tabs_hear_that_an_attachment_and_the_records_have_gone(erasing, user):
    api = erasing.api(user)
    await api.post(RECORDS, {"requestId": new_id(), "values": {"title": "Gone"}})
    async with Tab.open(api) as tab:
        await Driver(api).set(name="Gone")
        await tab.until_status("connected")
        async with api.socket() as socket:
            await socket.receive_json(timeout=PATIENCE_SECONDS)
            await erasing.api().post(ERASE, {"user": user, "records": True})
            while (await socket.receive_json(timeout=PATIENCE_SECONDS)).get("topic") != "records":
                pass
        await tab.until_status("over")
        assert tab.attachment["erased"] is True
        await Driver(api).set(name="New")
        await tab.until_status("connected")


async def test_an_erased_attachment_neither_submits_again_nor_undoes_a_disconnect(erasing):
    api, agent = erasing.api(), await erasing.pair(bridge=BRIDGED)
    async with bridge_tab(api, {"name": "Quokka"}) as attachments:
        await interact(agent, "form_get_state")
        await interact(agent, "form_submit", request_id="Wombat")
        assert (await api.post(ERASE, {"session": attachments[0]}))["sessions"] == 1
        assert files_with(erasing.data, "Quokka", "Wombat") == []
        assert (await refusal(interact(agent, "form_submit", request_id="Wombat"))).code == "id_conflict"

        await interact(agent, "form_get_state")
        await api.patch(f"/api/dashboard/interact/attachments/{attachments[-1]}", {"connected": False})
        assert [(await api.post(ERASE, {"user": "owner"}))["sessions"] for _ in range(2)] == [1, 0]
        assert (await refusal(interact(agent, "form_get_state"))).code == "disconnected"
    assert files_with(erasing.data, "Quokka") == []


@pytest.mark.parametrize(
    "body",
    [{}, {"user": ""}, {"session": "*"}, {"session": "a" * 32, "user": "ann"}, {"session": "a" * 32, "records": True}],
)
async def test_the_page_erases_nothing_that_is_not_plainly_named(erasing, body):
    assert (await refusal(erasing.api().post(ERASE, body))).code in ("invalid_request", "session_not_found")


async def test_one_persons_export_has_all_of_theirs_and_nothing_of_anothers(erasing, user):
    await converse(erasing, user, "Ocelot")
    await converse(erasing, user.upper(), "Narwhal")
    for name in (user, user.upper()):
        definition = {"properties": {"note": {"type": "string", "title": f"Note of {name}"}}}
        body = {"requestId": new_id(), "formId": "page:note", "identity": IDENTITY, "definition": definition}
        await erasing.api(name).post(S, body)
    await erasing.api().post("/api/agents", {"name": new_id("own"), "for": user})
    assert user not in (await erasing.cli("audit", "person", "--user", "owner")).out
    await erasing.api().post("/api/users/sign-out", {"user": user})
    exported = await erasing.cli("audit", "person", "--user", user)
    assert ("Ocelot" in exported.out, "Narwhal" in exported.out) == (True, False)
    assert f"There is a user '{user.upper()}'" in exported.err
    header, *lines, trailer = exported.rows
    assert (header["user"], sum(trailer["messages"].values())) == (user, len(lines))
    assert {what: count for what, count in trailer["messages"].items() if what != "session"} == {
        "definition": 1,
        "sign_out": 1,
        "agent": 1,
        "record": 2,
    }
    headers = {"Authorization": f"Bearer {erasing.token()}"}
    async with erasing.http.get(f"{erasing.dashboard_url}/api/audit/person?user={user}", headers=headers) as answer:
        assert [json.loads(line) for line in (await answer.read()).splitlines()][1:] == [*lines, trailer]


async def test_the_export_of_an_unknown_name_says_that_nothing_is_held(erasing, user, tmp_path):
    exported = await erasing.cli("audit", "person", str(tmp_path / "nobody.jsonl"), "--user", user)
    assert exported.out.startswith(f"Nothing is held about '{user}'")


async def test_a_users_subjects_are_found_without_reading_what_the_index_covers(erasing, user):
    class Counting(NatsStream):
        read_from = ()

        def read(self, subject, *, after=0, until):
            self.read_from += (after,)
            return super().read(subject, after=after, until=until)

    old = await erasing.api(user).prepare()
    async with connect(erasing.nats, "operator") as client:
        log, index = Counting(client, subjects.LOG_STREAM), NatsStream(client, subjects.LIVE_STREAM)
        end = await log.last_sequence()
        await OwnersKeeper(NatsStream(client, subjects.LOG_STREAM), index, end).save()
        new, owners = await erasing.api(user).prepare(), Owners(log, index)
        await owners.catch_up()
        assert {subject.rpartition(".")[2] for subject in await owners.of(User("", user))} == {old.id, new.id}
        assert min(log.read_from) >= end


async def test_the_schedule_erases_and_then_retires(serve):
    server = await serve("--erase-after", "1s", "--retire-after", "3s")
    await server.api().patch("/api/settings", {"assistance": True})
    session, seen = await server.api("ann").prepare(), []

    async def is_retired():
        (row,) = (await server.api().get("/api/audit/sessions"))["sessions"]
        seen.append((row["phase"], row["closedBy"]))
        return row["phase"] == "retired" and len(await server.stored(f"session.{session.id}")) == 1

    await until(is_retired)
    assert list(dict.fromkeys(seen))[-2:] == [("erased", "schedule"), ("retired", "schedule")]


async def test_of_several_brokers_one_takes_each_scheduled_run(erasing):
    age = timedelta(days=3650)
    async with connect(erasing.nats, "broker") as client:
        log, index = NatsStream(client, subjects.LOG_STREAM), NatsStream(client, subjects.LIVE_STREAM)
        erasers = [Eraser(erasing.nats, None, log, index, Retention(age)) for _ in range(3)]
        assert sorted(await asyncio.gather(*(each.run_if_due("erase", age) for each in erasers))) == [
            False,
            False,
            True,
        ]
        assert not await erasers[0].run_if_due("erase", age)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--erase-after", "3M"], "takes an age above zero"),
        (["--erase-after", "0d"], "takes an age above zero"),
        (["--retire-after", "2027-01-01"], "takes an age above zero"),
        (["--erase-after", "7y", "--retire-after", "90d"], "--retire-after is shorter"),
        (["--erase-after", "90d", "--nats", "nats://127.0.0.1:1"], "Set CODRAFT_NATS_PASSWORD_ERASER"),
    ],
)
async def test_a_doubtful_schedule_is_refused(tmp_path, options, problem):
    ports = ["--port", 0, "--mcp-port", 0, "--providers", "offline", "--no-browser"]
    assert problem in (await codraft("serve", "--data", tmp_path, *ports, *options, check=False)).err

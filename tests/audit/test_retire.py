"""Retirement on a real server: content goes, what was live ends, nothing comes back, and `verify` agrees."""

import asyncio
from datetime import UTC, datetime

import pytest

from audit.logs import BRIDGED, bridge_tab, interact
from codraft_contracts import commands as c
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect
from codraft_contracts.values import Person
from codraft_dashboard.tokens import OWNER
from support.api import IDENTITY, S, Session, new_id, refusal
from support.server import Server

RECORDS = "/api/forms/task-create/records"


async def ask_broker(server, command):
    async with connect(server.nats, "operator") as client:
        return await Bus(client, "operator").send(command, int)


async def outcomes(server, *options):
    return {row["session"]: row["outcome"] for row in (await server.cli("retire", "--json", *options)).rows}


@pytest.fixture(scope="module")
async def retiring(tmp_path_factory):
    """One server for the tests that retire only a user of their own."""
    server = await Server(tmp_path_factory.mktemp("retiring")).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


@pytest.fixture
def user():
    return new_id("ann")


async def launch_and_submit(api, title):
    session = await api.launch(fields={"title": title})
    await session.answered()
    await api.post(RECORDS, {"requestId": new_id(), "values": {"title": "Submitted"}})
    return session


async def test_a_dry_run_names_the_sessions_and_changes_nothing(retiring, user):
    session = await launch_and_submit(retiring.api(user), "Kept")
    before = await retiring.stored()
    assert list(await outcomes(retiring, "--user", user, "--records", "--dry-run")) == [session.id]
    assert await retiring.stored() == before


async def test_a_name_in_another_letter_case_retires_nothing_and_is_told_the_right_one(retiring, user):
    session = await retiring.api(user).prepare()
    assert f"There is a user '{user}'" in (await retiring.cli("retire", "--user", user.upper())).out
    assert (await session.read())["phase"] == "prepared"


async def test_only_an_operator_may_retire(retiring, user):
    session = await retiring.api(user).prepare()
    assert (await ask_broker(retiring, c.Retire(Person(name=user), "session", session.id, "user"))).code == "forbidden"


async def test_retiring_tells_an_agent_that_waits_and_a_tab_that_follows(retiring, user):
    api, agent = retiring.api(user), await retiring.pair()
    session = await api.launch(agent)
    await agent.launch()
    async with api.socket() as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        waiting = asyncio.create_task(refusal(agent.call("conversation_receive", timeout_seconds=50)))
        await retiring.cli("retire", "--user", user)
        while (frame := await socket.receive_json())["type"] != "refused":
            pass
    assert frame["refusal"]["code"] == (await waiting).code == "session_not_found"


async def test_no_repeated_command_brings_a_retired_session_back(retiring, user):
    api, agent = retiring.api(user), await retiring.pair()
    prepare = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY}
    session = Session(api, await api.post(S, prepare))
    await session.select("paired", agent.name)
    start = session.start_body({"title": "Gone"})
    await session.command("start", start)
    await retiring.cli("retire", "--user", user)
    for again in (session.read(), api.post(S, prepare), session.command("start", start), session.end()):
        assert (await refusal(again)).code == "session_not_found"
    assert (await (await api.launch()).answered())["phase"] == "active"


async def test_a_users_records_go_only_when_that_is_asked_for(retiring, user):
    ann, bob = retiring.api(user), retiring.api(new_id("bob"))
    for api in (ann, bob):
        await launch_and_submit(api, "Any")
    assert "records (1) stay" in (await retiring.cli("retire", "--user", user)).out
    assert len((await ann.get(RECORDS))["records"]) == 1
    await retiring.cli("retire", "--user", user, "--records")
    assert [len((await api.get(RECORDS))["records"]) for api in (ann, bob)] == [0, 1]


async def test_retiring_a_user_leaves_nothing_of_theirs_and_all_of_anothers(retiring, user):
    await launch_and_submit(retiring.api(user), "Secret")
    kept = await launch_and_submit(retiring.api(new_id("bob")), "Kept")
    listing = f"/api/audit/sessions?user={user}"
    assert len((await retiring.api().get(listing))["sessions"]) == 1
    await retiring.cli("retire", "--user", user)
    log = str(await retiring.stored())
    assert ("Secret" in log, user in log) == (False, False)
    assert (await retiring.api().get(listing))["sessions"] == []
    assert (await kept.read())["phase"] == "active"
    assert '"level": "error"' not in retiring.output


async def test_a_name_with_spaces_is_another_user_however_often_it_is_retired(retiring, user):
    spaced, plain = [await launch_and_submit(retiring.api(name), "Any") for name in (f" {user}", user)]
    assert await outcomes(retiring, "--user", f" {user}", "--records") == {spaced.id: "retired"}
    again = await retiring.cli("retire", "--user", f" {user}", "--records", check=False)
    assert again.status == 1
    assert f"a user ' {user}', with that white space. Names are exact here. There is a user '{user}'." in again.err
    assert (await plain.read())["phase"] == "active"
    assert len((await plain.api.get(RECORDS))["records"]) == 1


async def test_a_log_verifies_against_an_export_from_before_a_retirement(server, tmp_path):
    await server.api().patch("/api/settings", {"assistance": True})
    await launch_and_submit(server.api("ann"), "Secret")
    await server.cli("audit", "export", tmp_path / "before")
    before = await server.stored()
    await server.cli("retire", "--user", "ann")
    (report,) = (await server.cli("audit", "verify", "--against", tmp_path / "before", "--json")).rows
    assert (report["retired"], report["unpurged"], report["compared"]) == (1, 0, len(before))


async def test_old_sessions_go_from_a_full_or_stopped_store_and_an_interrupted_run_is_finished(serve):
    server = await serve("--store-limit", "100kB", "--stored-per-user", 0)
    await (api := server.api()).patch("/api/settings", {"assistance": True})
    old, interrupted, used = [await api.prepare() for _ in range(3)]
    cutoff = datetime.now(UTC).isoformat()
    await used.stop()
    assert await ask_broker(server, c.Retire(OWNER, "session", used.id, "age", version=1)) == 0

    large = await api.launch(await server.pair(), {"summary": "x" * 150_000})
    assert (await refusal(api.prepare())).code == "store_full"
    assert await ask_broker(server, c.Retire(OWNER, "session", interrupted.id, "session"))
    assert "Run `codraft retire` again" in (await server.cli("audit", "verify")).out
    assert await outcomes(server, "--session", large.id[:10]) == {large.id: "retired", interrupted.id: "retired"}

    await server.stop()
    assert await outcomes(server, "--older-than", cutoff) == {old.id: "retired"}
    phases = {row["session"]: row["phase"] for row in (await server.cli("audit", "sessions", "--json")).rows}
    assert phases == {used.id: "stopped"} | dict.fromkeys([old.id, interrupted.id, large.id], "retired")
    assert "Retired for its age" in (await server.cli("audit", "show", old.id)).out
    assert "Accepted 3 tombstones" in (await server.cli("audit", "verify")).out
    await server.start()
    assert (await refusal(old.read())).code == "session_not_found"
    assert (await api.prepare()).view["phase"] == "prepared"


async def test_a_retired_attachment_neither_submits_again_nor_undoes_a_disconnect(server):
    await (api := server.api()).patch("/api/settings", {"assistance": True})
    agent = await server.pair(bridge=BRIDGED)
    async with bridge_tab(api, {"name": "Secret"}) as attachments:
        await interact(agent, "form_get_state")
        await interact(agent, "form_submit", request_id="once")
        assert await outcomes(server, "--user", "owner") == {attachments[0]: "retired"}
        left = await server.stored("bridge.*") + await server.stored("submit.*")
        assert [event["type"] for envelope in left for event in envelope["events"]] == ["Retired", "Retired"]
        assert (await refusal(interact(agent, "form_submit", request_id="once"))).code == "id_conflict"

        assert (await interact(agent, "form_get_state"))["fields"] == {"name": "Secret"}
        await api.patch(f"/api/dashboard/interact/attachments/{attachments[-1]}", {"connected": False})
        await server.cli("retire", "--session", attachments[-1])
        assert (await refusal(interact(agent, "form_get_state"))).code == "disconnected"
    assert "Secret" not in str(await server.stored())
    await server.cli("audit", "verify")

"""An operator ends somebody's session. It keeps its content, and everything that tells of it says who did it."""

import pytest

from codraft_contracts import commands as c
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect
from codraft_contracts.refusals import SESSION_NOT_FOUND
from codraft_contracts.users import User
from codraft_contracts.views import OperatorEnd
from codraft_dashboard.tokens import OWNER
from support.api import refusal


def end_path(session):
    return f"/api/audit/sessions/{session.id}/end"


@pytest.fixture
async def owner(server):
    await server.api().patch("/api/settings", {"assistance": True})
    return server.api()


async def test_the_person_the_log_and_the_audit_all_say_that_an_operator_ended_it(server, owner):
    agent = await server.pair()
    session, own = await server.api("ann").launch(agent), await server.api("ann").prepare()
    await agent.launch("Hello, Ann.")
    await own.end()
    assert (await refusal(server.api("ann").post(end_path(session), None))).code == "forbidden"

    await owner.patch("/api/settings", {"assistance": False, "readOnly": True})
    assert await owner.post(end_path(session), None) == {"sessionId": session.id, "alreadyEnded": False}
    assert [(await owner.post(end_path(each), None))["alreadyEnded"] for each in (session, own)] == [True, True]
    await owner.patch("/api/settings", {"assistance": True, "readOnly": False})

    view = await session.read()
    assert (view["phase"], view["endedByOperator"], view["messages"][0]["text"]) == ("ended", True, "Hello, Ann.")
    assert "endedByOperator" not in await own.read()
    for call in (session.start(), session.say("Still there?")):
        refused = await refusal(call)
        assert (refused.code, "An operator ended" in refused.body["error"]) == ("session_ended", True)
    assert (await refusal(agent.context())).code == "session_ended"

    last = (await server.stored(f"session.{session.id}"))[-1]
    assert (last["actor"]["name"], last["events"]) == ("owner", [{"type": "Ended", "byOperator": True}])
    replay = await owner.get(f"/api/audit/sessions/{session.id}")
    assert (replay["session"]["closedBy"], replay["steps"][-1]["summary"]) == ("owner", "Ended by an operator")
    assert "An operator ended 1 session." in (await server.cli("audit", "verify")).out


async def test_the_command_ends_one_session_or_those_of_exactly_one_user(server, owner):
    anns = [await server.api("ann").launch(), await server.api("ann").prepare()]
    others = [await server.api(name).prepare() for name in (" ann", "shop/ann", "bob")]

    nobody = await server.cli("end", "--user", "ann", "--site", "shop", "--json")
    assert (nobody.rows, "There is a user 'ann' of the default site." in nobody.err) == ([], True)
    rows = (await server.cli("end", "--user", "ann", "--json")).rows
    assert {(row["session"], row["outcome"]) for row in rows} == {(session.id, "ended") for session in anns}
    assert [(await session.read())["phase"] for session in (*anns, *others)] == ["ended"] * 2 + ["prepared"] * 3

    assert "Ended 1 session." in (await server.cli("end", "--session", others[2].id[:12])).out
    assert (await others[2].read())["endedByOperator"]
    assert "either --session ID or --user NAME" in (await server.cli("end", check=False)).err
    async with connect(server.nats, "operator") as client:
        not_hers = c.EndSession(OWNER, others[0].id, User("", "ann"))
        assert await Bus(client, "operator").send(not_hers, OperatorEnd) == SESSION_NOT_FOUND

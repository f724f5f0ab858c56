"""Retirement on a real server: content goes, what was live ends, nothing comes back, and `verify` agrees."""

import asyncio
from datetime import UTC, datetime

from audit.logs import BRIDGED, bridge_tab, interact
from codraft_contracts import commands as c
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect
from codraft_contracts.values import Person
from codraft_dashboard.tokens import OWNER
from support.api import IDENTITY, S, Session, new_id, refusal

RECORDS = "/api/forms/task-create/records"


async def ask_broker(server, command):
    async with connect(server.nats, "operator") as client:
        return await Bus(client, "operator").send(command, int)


async def outcomes(server, *options):
    return {row["session"]: row["outcome"] for row in (await server.cli("retire", "--json", *options)).rows}


async def test_retiring_a_user_ends_what_is_live_and_leaves_only_tombstones(server, tmp_path):
    await server.api().patch("/api/settings", {"assistance": True})
    ann, bob, agent = server.api("ann-smith"), server.api("bob"), await server.pair()
    prepare = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY}
    live = Session(ann, await ann.post(S, prepare))
    await live.select("paired", agent.name)
    await live.command("start", start := live.start_body({"title": "Secret"}))
    await agent.launch()
    hosted, kept = await ann.launch(fields={"title": "Secret"}), await bob.launch(fields={"title": "Kept"})
    await hosted.answered()
    await kept.answered()
    for api in (ann, bob):
        await api.post(RECORDS, {"requestId": new_id(), "values": {"title": "Submitted"}})
    await server.cli("audit", "export", tmp_path / "before")
    assert len((await server.api().get("/api/audit/sessions?user=ann-smith"))["sessions"]) == 2

    before = await server.stored()
    assert set(await outcomes(server, "--user", "ann-smith", "--records", "--dry-run")) == {live.id, hosted.id}
    assert "There is a user 'ann-smith'" in (await server.cli("retire", "--user", "Ann-Smith")).out
    assert (await ask_broker(server, c.Retire(Person(name="bob"), "session", live.id, "session"))).code == "forbidden"
    assert await server.stored() == before

    async with ann.socket() as socket:
        await socket.send_json({"type": "follow", "sessionId": live.id, "version": 0})
        waiting = asyncio.create_task(refusal(agent.call("conversation_receive", timeout_seconds=50)))
        assert "records (1) stay" in (await server.cli("retire", "--user", " ann-smith ")).out
        assert (await waiting).code == "session_not_found"
        while (frame := await socket.receive_json())["type"] != "refused":
            pass
        assert frame["refusal"]["code"] == "session_not_found"

    assert "Secret" not in (log := str(await server.stored()))
    assert "ann-smith" not in log
    assert (await server.api().get("/api/audit/sessions?user=ann-smith"))["sessions"] == []
    for again in (live.read(), ann.post(S, prepare), live.command("start", start), live.end()):
        assert (await refusal(again)).code == "session_not_found"
    assert (await (await ann.launch()).answered())["phase"] == (await kept.read())["phase"] == "active"

    assert len((await ann.get(RECORDS))["records"]) == 1
    await server.cli("retire", "--user", "ann-smith", "--records")
    assert [len((await api.get(RECORDS))["records"]) for api in (ann, bob)] == [0, 1]
    (report,) = (await server.cli("audit", "verify", "--against", tmp_path / "before", "--json")).rows
    assert (report["retired"], report["unpurged"], report["compared"]) == (3, 0, len(before))
    assert '"level": "error"' not in server.output


async def test_old_sessions_go_from_a_full_or_stopped_store_and_an_interrupted_run_is_finished(serve):
    server = await serve("--store-limit", "100kB")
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

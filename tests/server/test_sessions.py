"""Sessions through the HTTP API and the socket, on a real server."""

import asyncio
import json
import signal

from support.api import IDENTITY, S, new_id, refusal


async def frame_where(socket, holds):
    async for message in socket:
        if holds(frame := message.json()):
            return frame
    raise AssertionError("The socket closed.")


async def follow(socket, session, version=0):
    await socket.send_json({"type": "follow", "sessionId": session.id, "version": version})
    return await frame_where(socket, lambda frame: frame["type"] in ("session", "refused"))


async def test_assistance_is_off_at_first(server):
    assert (await refusal(server.api().prepare())).code == "assistance_off"


async def test_opening_a_session_stores_no_value_and_starts_nothing(shared):
    session = await shared.api().prepare()
    assert [e["type"] for m in await shared.stored(f"session.{session.id}") for e in m["events"]] == ["Prepared"]


async def test_a_default_model_applies_to_new_sessions_only(server):
    api, agent = server.api(), await server.pair()
    await api.patch("/api/settings", {"assistance": True})
    earlier, paired = await api.prepare(), {"provider": "paired", "model": agent.name}
    await api.patch("/api/settings", {"chatExecutionDefault": paired})
    later = await api.prepare()
    assert ((await earlier.read())["execution"]["provider"], later.view["execution"]) == ("offline", paired)
    await later.select("offline", "rules")
    assert (await api.get("/api/settings"))["chatExecutionDefault"] == paired


async def test_a_session_keeps_its_form_and_a_start_its_first_answer_across_a_kill(serve, tmp_path):
    (forms := tmp_path / "forms").mkdir()
    (forms / "a pet.v2.json").write_text(json.dumps({"properties": {"name": {"type": "string"}}}))
    server = await serve("--forms", forms)
    api, agent = server.api(), await server.pair()
    await api.patch("/api/settings", {"assistance": True})
    kept, hosted = await api.launch(agent, form="a pet.v2"), await api.prepare()
    first = await hosted.command("start", body := hosted.start_body({"title": "Draft"}))
    await hosted.answered()

    (forms / "a pet.v2.json").write_text(json.dumps({"properties": {"age": {"type": "integer"}}}))
    await server.restart(signal.SIGKILL)

    assert await hosted.command("start", body) == first
    after = await hosted.read()
    assert (after["phase"], after["controlRevision"], len(after["messages"])) == ("stopped", 2, 1)
    assert [field["path"] for field in (await agent.launch())["form"]["fields"]] == [["name"]]
    assert (await refusal(agent.propose({"age": 3}))).code == "invalid_patch"
    assert (await kept.read())["phase"] == "active"


async def test_a_repeated_prepare_finds_its_session_and_another_users_gets_their_own(shared):
    body = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY}
    first = await shared.api().post(S, body)
    assert await shared.api().post(S, body) == first
    assert (await shared.api("bob").post(S, body))["sessionId"] != first["sessionId"]
    other_draft = body | {"identity": IDENTITY | {"scopeKey": "other"}}
    assert (await refusal(shared.api().post(S, other_draft))).code == "id_conflict"


async def test_a_socket_resumes_from_the_version_that_its_tab_last_saw(shared):
    agent = await shared.pair()
    session = await shared.api().launch(agent)
    await agent.launch("First")
    await agent.propose({"title": "A"}, patch_id="p1")
    seen = (await session.read())["version"]
    await agent.say("Second")

    async with session.api.socket() as socket:
        assert (await socket.receive_json())["settings"]["assistance"] is True
        delta = (await follow(socket, session, seen))["session"]
        assert ([message["text"] for message in delta["messages"]], delta["patches"]) == (["Second"], [])
        await session.receipt("p1", applied=["title"])
        delta = (await frame_where(socket, lambda frame: frame["type"] == "session"))["session"]
        assert (delta["messages"], delta["patches"][0]["receipt"]["status"]) == ([], "applied")


async def test_a_socket_refuses_a_frame_that_is_not_json(shared):
    async with shared.api().socket() as socket:
        await socket.send_str("{")
        frame = await frame_where(socket, lambda frame: frame["type"] == "refused")
    assert frame["refusal"]["code"] == "invalid_request"


async def test_a_socket_cannot_follow_another_users_session(shared):
    session = await shared.api().prepare()
    async with shared.api("bob").socket() as socket:
        assert (await follow(socket, session))["refusal"]["code"] == "session_not_found"


async def test_a_generation_stops_when_its_tab_has_gone_and_an_idle_session_expires(serve):
    server = await serve("--tab-gone-seconds", 1.5, "--idle-hours", 15 / 3600)
    api, agent = server.api(), await server.pair()
    await api.patch("/api/settings", {"assistance": True})
    left, stays = await api.launch(agent), await api.launch(agent)
    async with api.socket() as staying:
        await follow(staying, stays)
        async with api.socket() as leaving:
            await follow(leaving, left)
        await left.until(lambda view: view["phase"] == "stopped")
        assert (await stays.read())["phase"] == "active"

        await frame_where(staying, lambda frame: frame["type"] == "session" and frame["session"]["phase"] == "expired")
    assert (await refusal(stays.start())).code == "session_expired"
    assert (await api.get(f"{stays.path}/execution"))["options"] == []
    assert (await stays.end())["phase"] == "ended"


async def test_a_sent_forms_session_ends_once_its_tab_has_gone_unless_the_next_page_follows_it(serve):
    server = await serve("--tab-gone-seconds", 2)
    api, agent = server.api(), await server.pair()
    await api.patch("/api/settings", {"assistance": True})
    refused, accepted, anothers = await api.launch(agent), await api.launch(agent), await api.launch(agent)
    async with api.socket() as next_page, server.api("bob").socket() as bobs:
        await follow(next_page, anothers)
        await bobs.send_json({"type": "sent", "sessionId": anothers.id})
        await bobs.close()
        async with api.socket() as first_page:
            for session in (refused, accepted):
                await follow(first_page, session)
                await first_page.send_json({"type": "sent", "sessionId": session.id})
        await follow(next_page, refused)
        await accepted.until(lambda view: view["phase"] == "ended")
        assert [(await session.read())["phase"] for session in (refused, anothers)] == ["active", "active"]


async def test_the_offline_helper_asks_about_a_date_that_could_be_either_way_round(shared):
    session = await shared.api().launch()
    await session.answered()
    await session.say(f"Title: Report\nDue date: 03/04/2027\nProject: {'x' * 241}\nWhatever")
    *_, report, question = (await session.until(lambda view: view["messages"][-1]["question"]))["messages"]
    assert question["question"]["choices"] == ["3 April 2027", "4 March 2027"]
    assert all(part in report["text"] for part in ("proposed Title", "Project:", "Whatever"))

    await session.say("4 March 2027", in_reply_to=question["messageId"])
    patches = (await session.answered())["patches"]
    assert [[operation["value"] for operation in patch["operations"]] for patch in patches] == [
        ["Report"],
        ["2027-03-04"],
    ]


async def test_a_submit_is_stored_once(shared):
    api, forms = shared.api(new_id("user")), "/api/forms/task-create"
    body = {"requestId": "one", "values": {"title": "Report"}}
    first, second = await asyncio.gather(api.post(f"{forms}/records", body), api.post(f"{forms}/records", body))
    assert first == second
    assert (await refusal(api.post(f"{forms}/records", body | {"values": {"title": "Other"}}))).code == "id_conflict"
    assert len((await api.get(f"{forms}/records"))["records"]) == 1


async def test_a_proposal_settles_once(shared):
    api, forms = shared.api(new_id("user")), "/api/forms/task-create"
    proposal = await api.post(f"{forms}/proposals", {"requestId": "one", "values": {"due_date": "soon"}})
    path = f"{forms}/proposals/{proposal['id']}"
    failed = await api.post(f"{path}/accept", {"requestId": "a"})
    assert (failed["status"], set(failed["errorsByField"])) == ("failed", {"title", "due_date"})
    for _ in range(2):
        await api.post(f"{path}/accept", {"requestId": "b", "values": {"title": "Mended"}})
    assert (await refusal(api.post(f"{path}/dismiss", {"requestId": "c"}))).code == "id_conflict"
    assert [r["values"]["title"] for r in (await api.get(f"{forms}/records"))["records"]] == ["Mended"]


async def test_a_tab_launches_whatever_zone_and_language_its_browser_reports_and_a_script_is_told(shared):
    api, unknown = shared.api(), {"timeZone": "Europe/Atlantis", "locale": "en-US@posix"}
    session = await api.prepare()
    assert (await refusal(session.start(**unknown))).code == "invalid_request"
    api.headers["Origin"] = shared.dashboard_url
    assert (await session.start(**unknown))["phase"] == "active"
    await session.end()

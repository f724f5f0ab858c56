"""What people, agents and operators do so that a real server stores every shape of format 2.

A step that leaves sessions to be read returns them.
"""

import asyncio
import json

from aiohttp import web

from bridge.tab import JOBS, Driver, Tab
from providers.machine import CHAT
from support.api import IDENTITY, S, Session, new_id, snapshot
from support.lookups import answer, pending, search
from support.oidc import Jar
from support.page_form import CLAIM, DRAFT, NEVER, OPT_IN, TEXT, claim_with, options

TASKS, JOB_RECORDS, NOTES = "/api/forms/task-create", "/api/forms/job-create/records", "/api/forms/note/records"
TASK = {"title": "Send Zoë the Q3 report", "urgency": "high"}
JOB = {"name": "briefing", "schedule": "0 7 * * *", "job_type": "prompt", "prompt": "Sum up the day."}
LETTER = "Le rapport du troisième trimestre 📈\nNot for the agent\nDue by 15 January"


async def pair(server, name, **body):
    return server.agent((await server.api().post("/api/agents", {"name": name, **body}))["key"], name=name)


async def reply_to_question(session, text):
    view = await session.until(lambda view: view["messages"][-1]["question"])
    await session.say(text, in_reply_to=view["messages"][-1]["messageId"])


async def model_says(model, content, tokens=None):
    choice = {"index": 0, "message": {"role": "assistant", "content": json.dumps(content)}, "finish_reason": "stop"}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "small-0115", "choices": [choice]}
    usage = {"usage": {"prompt_tokens": tokens, "completion_tokens": 40, "total_tokens": tokens + 40}} if tokens else {}
    (await model.request()).response.set_result(web.json_response(body | usage))


async def converse(api, agent):
    """With a file, sources, a question, an untick, and a second Launch that is given the history."""
    start = {"timeZone": "Europe/Paris", "locale": "fr-FR", "scope": "report-3"}
    session = await api.launch(agent, {"project": "Finance", "summary": "Late"}, **start)
    await agent.launch()
    file_id = (await session.attach("lettre.txt", LETTER.encode()))["fileId"]
    await session.command("snapshots", {"messageId": "first", **snapshot({}, 1), "unticked": ["summary"]})
    message = {"messageId": "first", "text": "It is late, and urgent", "mayCarry": ["summary"]}
    await session.command("messages", message | {"files": [file_id], "struckLines": {file_id: [2]}})
    await agent.turn()
    operations = [
        {"op": "set", "path": ["title"], "value": TASK["title"], "source": {"quote": "Le rapport", "fileId": file_id}},
        {"op": "set", "path": ["urgency"], "value": "high", "source": {"quote": "urgent"}, "suggest": True},
        {"op": "remove", "path": ["project"], "reason": "It has none."},
    ]
    await agent.propose(operations, patch_id="patch-1")
    await agent.ask("When is it due?", ["This week", "Later"])
    await agent.ack()
    await session.receipt("patch-1", "partial", applied=["title", "project"], pending=["urgency"])
    await reply_to_question(session, "This week")
    await agent.call("conversation_poll", question_id="question-1")
    await agent.context(session.view["messages"][-1]["messageId"])
    await agent.say("Then it is urgent.")
    await session.receipt("patch-1", "undone", applied=["title"])
    await session.stop(startRequestId="still-on-its-way")
    await session.start({"title": TASK["title"]}, sharedFields=["title"], shareHistory=True)
    await agent.launch()
    await session.end()
    return session


async def fill_a_form_from_a_page(api, agent):
    """With the page's options and errors, look-ups, and a change of definition. It is left live."""
    first = claim_with({"name": {"x-codraft": {"lookup": "customers"}}}, CLAIM)
    second = claim_with({"witness": TEXT, "items.*.cost": OPT_IN, "cabin": NEVER}, first)
    opening = {"requestId": new_id(), "formId": "page:/claims/new", "identity": IDENTITY, "definition": first}
    session = Session(api, await api.post(S, opening))
    await session.select("paired", agent.name)
    page = {
        "policy": options("Home 77") | {"moreOptions": True},
        "items.0.cost": {"error": "Over the limit."},
        "address.zip": {"absent": True},
    }
    await session.start(initialSnapshot=snapshot(DRAFT) | {"page": page}, lookups=["customers"])
    await agent.launch()
    found = {"results": [{"value": 1042, "label": "Acme", "description": "In Oslo"}]}
    for outcome in (found, {"failure": "too_slow"}):
        searching = search(agent, "customers", "ac")
        await answer(api, session, await pending(session), **outcome)
        await asyncio.wait([searching])
        assert (searching.exception() is None) == (outcome is found)
    await session.command("definition", {"requestId": new_id(), "definition": second})
    return session


async def search_the_registry(api, agent):
    session = await api.launch(agent, form="job-create")
    await agent.launch()
    await search(agent, "job_workflow", "morning")
    await session.stop()
    return session


async def walk_through(api, model):
    session = await api.launch(CHAT, form=JOBS)
    await session.answered()
    async with Tab.open(api, session=session) as tab:
        await session.say("Call it briefing, and submit it.")
        await model_says(model, {"set": {"name": "briefing"}, "reply": "Set.", "submit": True}, tokens=900)
        await tab.receipt(await tab.next())
        await tab.answer("get_state", fields=JOB)
        await reply_to_question(session, "Yes")
        await tab.answer("submit", ok=False, error="No.", errors_by_field={"name": "Taken."}, suggestions=["daily"])
        await session.answered()
        await session.say("Thank you.")
        await model_says(model, {"set": {}, "reply": "You are welcome.", "submit": False})
        await session.answered()
    await session.stop()
    return session


async def use_up_the_days_tokens(api, model):
    session = await api.launch(CHAT, form="note")
    await session.answered()
    await session.say("Take a note.")
    await model_says(model, "Not the answer that was asked for", tokens=90_000)
    await session.until(lambda view: view["failure"])
    return session


async def drive_a_form(server, user):
    """Of the site `claims`, with a bridge key for that user."""
    agent = await pair(server, f"for-{user}", bridge="booking", site="claims", **{"for": user})
    api, driver = server.as_user("claims", user), Driver(agent, "booking")
    async with Tab.open(api) as tab:
        await driver.do("form_open")
        reading = driver.start("form_get_state")
        await tab.answer("get_state", fields={"name": "daily"})
        await reading
        await driver.set(name="nightly")
        await tab.receipt(await tab.next())
        submitting = driver.start("form_submit", request_id=new_id())
        await tab.answer("submit")
        await submitting
        for connected in (False, True, False):
            await tab.connect_agent(connected)


async def submit_change_and_propose(api):
    for verb, values in (("accept", TASK), ("accept", {"title": ""}), ("dismiss", TASK), (None, TASK)):
        proposal = await api.post(f"{TASKS}/proposals", {"requestId": new_id(), "values": values})
        if verb:
            await api.post(f"{TASKS}/proposals/{proposal['id']}/{verb}", {"requestId": new_id()})
    edited = {"requestId": new_id(), "values": {"title": "Edited first"}}
    proposal = await api.post(f"{TASKS}/proposals", {"requestId": new_id(), "values": TASK})
    await api.post(f"{TASKS}/proposals/{proposal['id']}/accept", edited)
    removed = await api.post(f"{TASKS}/records", {"requestId": new_id(), "values": TASK})
    await api.delete(f"{TASKS}/records/{removed['id']}")
    job = await api.post(JOB_RECORDS, {"requestId": new_id(), "values": JOB, "timeZone": "Asia/Tokyo"})
    await api.request("PUT", f"{JOB_RECORDS}/{job['id']}", {"values": JOB | {"name": "renamed"}})


async def sign_in_and_out(server, provider):
    """By single sign-on. An operator then ends the session. Returns the user's name too."""
    provider.set_user("ada", email="ada@example.com", email_verified=True)
    jar = Jar(server.dashboard_url)
    async with jar.http:
        await jar.sign_in_as("ada")
        api, user = await jar.api(), (await jar.me())["user"]
        session = await api.launch()
        await session.answered()
        await api.post("/api/sign-out", {})
    await server.cli("end", "--session", session.id)
    return user, session


async def revoke(server):
    """An agent with a live Launch, and a site's user."""
    agent = await server.pair("former")
    session = await server.api().launch(agent)
    await server.api().delete("/api/agents/former")
    await server.cli("sign-out", "--user", "mallory", "--site", "claims")
    return session


async def erase_and_retire(server, helper, model):
    await converse(server.api("eve"), helper)
    await walk_through(server.api("eve"), model)
    await server.cli("erase", "--user", "eve", "--yes")
    erin = server.as_user("claims", "erin")
    await fill_a_form_from_a_page(erin, await pair(server, "erins", site="claims", **{"for": "erin"}))
    await drive_a_form(server, "erin")
    await erin.post(NOTES, {"requestId": new_id(), "values": {"text": "To be erased"}})
    await server.cli("erase", "--user", "erin", "--site", "claims", "--records", "--yes")
    await server.cli("retire", "--session", (await server.api("sam").prepare()).id, "--yes")
    await server.api("sam").prepare()
    await server.cli("retire", "--user", "sam", "--yes")


async def play(server, model, provider):
    """Returns the site, the user and the id of each session that can be read."""
    owner, zoe = server.api(), server.as_user("claims", "zoe")
    helper = await pair(server, "helper", **{"for": "everyone"})
    await erase_and_retire(server, helper, model)
    sessions = [
        ("", "zoe", await converse(server.api("zoe"), helper)),
        ("", "owner", await search_the_registry(owner, helper)),
        ("", "owner", await walk_through(owner, model)),
        ("", "owner", await revoke(server)),
        ("", *await sign_in_and_out(server, provider)),
        ("shop", "tom", await use_up_the_days_tokens(server.as_user("shop", "tom"), model)),
        ("claims", "zoe", await fill_a_form_from_a_page(zoe, await pair(server, "clerk", **{"for": "claims/*"}))),
    ]
    await drive_a_form(server, "zoe")
    await submit_change_and_propose(owner)
    await zoe.post(NOTES, {"requestId": new_id(), "values": {"text": "Of another site"}})
    await owner.patch("/api/settings", {"readOnly": True})
    default = {"provider": "paired", "model": helper.name}
    await owner.patch("/api/settings", {"readOnly": False, "chatExecutionDefault": default})
    return [(site, user, session.id) for site, user, session in sessions]

"""A walkthrough with each kind of hosted provider. The model is a mock, and the tab is a plain socket."""

import json

from bridge.tab import JOBS, Tab
from providers.conftest import machine, mock_model, model  # noqa: F401  (fixtures)
from providers.machine import CHAT
from providers.puppet import said
from support.api import new_id, refusal

JOB = {"name": "briefing", "schedule": "0 7 * * *", "job_type": "prompt", "prompt": "Sum up the day."}


async def answer_question(session, text):
    view = await session.until(lambda view: view["messages"][-1]["question"])
    await session.say(text, in_reply_to=view["messages"][-1]["messageId"])


async def test_a_chat_model_sets_fields_and_only_the_persons_yes_submits(machine, model):  # noqa: F811
    server = await machine.serve("openai-compatible")
    session = await server.api().launch(CHAT, form=JOBS)
    assert "I will ask before I submit" in said(await session.answered())[0]
    async with Tab.open(server.api(), session=session) as tab:
        await session.say("Call it briefing, at seven, and submit it.")
        first = await model.say({"set": {"name": "briefing", "schedule": "seven"}, "reply": "Set.", "submit": True})
        assert "submit" in json.dumps(first.body["response_format"])
        mended = await model.say(
            {"set": {"name": "briefing", "schedule": "0 7 * * *"}, "reply": "Both are set.", "submit": True}
        )
        assert "schedule:" in mended.body["messages"][-1]["content"]
        assert [(await tab.next())["operation"]["value"] for _ in range(2)] == ["briefing", "0 7 * * *"]
        await tab.answer("get_state", fields=JOB | {"job_type": ""})
        assert said(await session.answered())[-1] == "Still needed: Job type. What should it be?"
        await session.say("Add some jitter.")
        await model.say({"set": {"jitter_seconds": 5, "schedule": "soon"}, "reply": "Set."})
        assert (await tab.next())["operation"]["value"] == 5
        for _ in range(2):
            await model.say("Nonsense.")
        assert "could use. I proposed: Jitter seconds." in said(await session.answered())[-1]
        await session.say("I have chosen one.")
        await model.say({"set": {}, "reply": "Good.", "submit": True})
        await tab.answer("get_state", fields=JOB)
        await answer_question(session, "No")
        await session.answered()

        for outcome in ({"ok": False, "errors_by_field": {"job_type": "Choose."}, "suggestions": ["prompt"]}, {}):
            await session.say("Go ahead.")
            await model.say({"set": {}, "reply": "Ready.", "submit": True})
            await tab.answer("get_state", fields=JOB)
            await answer_question(session, "Yes")
            request = await tab.next()
            assert request["type"] == "dashboard.form.submit"
            await tab.post_back(request, **outcome)
            await session.answered()
    assert said(session.view)[-3::2] == [
        "The form was not submitted:\n- Job type: Choose.\nPerhaps: prompt.",
        "Done: the form was submitted.",
    ]
    assert (len(model.requests), session.view["patches"]) == (8, [])
    assert str(await server.stored(f"session.{session.id}")).count("'action': 'form_submit'") == 2


async def test_the_helper_asks_for_what_is_required_before_it_asks_whether_to_submit(bridged):
    api = bridged.api(new_id("user"))
    session = await api.launch(form=JOBS)
    await session.answered()
    async with Tab.open(api, session=session) as tab:
        for fields in ({"name": "briefing"}, JOB | {"prompt": " "}, JOB):
            await session.say("Submit")
            await tab.answer("get_state", fields=fields)
            await session.answered()
    assert said(session.view)[1:3] == ["Still needed: Schedule and Job type.", "Still needed: Prompt."]
    assert session.view["messages"][-1]["question"]["confirmsSubmit"] is True
    await session.end()


async def test_the_helper_asks_again_whether_to_submit_after_words_that_it_does_not_understand(bridged):
    api = bridged.api(new_id("user"))
    session = await api.launch(form=JOBS)
    await session.answered()
    async with Tab.open(api, session=session) as tab:
        for words in ("Submit", "Sounds about right to me"):
            await session.say(words)
            await tab.answer("get_state", fields=JOB)
            await session.until(lambda view: view["messages"][-1]["question"])
    questions = [message["question"]["status"] for message in session.view["messages"] if message["question"]]
    assert questions == ["superseded", "pending"]
    assert session.view["messages"][-1]["question"]["confirmsSubmit"] is True
    await session.end()


async def test_disconnect_cuts_a_turn_short_and_it_is_taken_again_once_the_agent_is_allowed(bridged):
    api = bridged.api(new_id("user"))
    session = await api.launch(form=JOBS)
    await session.answered()
    async with Tab.open(api, session=session) as tab:
        await session.say("Submit")
        read = await tab.next()
        await tab.connect_agent(False)
        assert (await refusal(tab.post_back(read, fields={}))).code == "disconnected"
        assert (await refusal(session.say("More", {"prompt": "AFTER-DISCONNECT"}))).code == "disconnected"

        await tab.connect_agent(True)
        await tab.answer("get_state", fields=JOB)
        view = await session.answered()
    assert (view["phase"], said(view)[-1]) == ("active", "Shall I submit the form as it stands (“Create job”)?")
    assert "AFTER-DISCONNECT" not in str(await bridged.stored(f"session.{session.id}"))
    await session.end()

"""A walkthrough with each kind of hosted provider. The model is a mock, and the tab is a plain socket."""

import json

import pytest

from bridge.tab import JOBS, Tab
from codraft_contracts.tools import ASSISTANCE_TOOLS
from providers.conftest import machine, mock_model, model  # noqa: F401  (fixtures)
from providers.machine import CHAT, CLAUDE, CODEX
from providers.puppet import Puppet, said

TOOLS = sorted({*ASSISTANCE_TOOLS, "dashboard_interact"} - {"assisted_draft_propose_patch"})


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
        await answer_question(session, "No")
        await session.answered()

        for outcome in ({"ok": False, "errors_by_field": {"job_type": "Choose."}, "suggestions": ["prompt"]}, {}):
            await session.say("Go ahead.")
            await model.say({"set": {}, "reply": "Ready.", "submit": True})
            await answer_question(session, "Yes")
            request = await tab.next()
            assert request["type"] == "dashboard.form.submit"
            await tab.post_back(request, **outcome)
            await session.answered()
    assert said(session.view)[-3::2] == [
        "The form was not submitted:\n- Job type: Choose.\nPerhaps: prompt.",
        "Done: the form was submitted.",
    ]
    assert (len(model.requests), session.view["patches"]) == (4, [])
    assert str(await server.stored(f"session.{session.id}")).count("'action': 'form_submit'") == 2


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=lambda program: program[0])
async def test_a_vendors_program_gets_the_bridge_in_place_of_patches(machine, model, program):  # noqa: F811
    server, puppet = await machine.serve(program[0]), Puppet(model)
    session = await server.api().launch(program, form=JOBS)
    await puppet.greet()
    async with Tab.open(server.api(), session=session) as tab:
        await session.say("Call it briefing.")
        await puppet.read()
        call = {"action": "form_field_set", "form_id": JOBS, "field": "name", "value": "briefing"}
        assert await model.call("dashboard_interact", **call) == {"ok": True}
        assert (await tab.next())["operation"]["value"] == "briefing"
        await puppet.finish("I set the name.")
    await session.end()
    assert {tuple(request.tools) for request in model.requests} == {tuple(TOOLS)}
    assert "ask whether to submit" in model.received
    assert model.strays == []

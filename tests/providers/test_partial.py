"""What the chat driver shows of an answer that is still being written, and how it sends that."""

import asyncio
import json

import pytest

from codraft_agents.chat.partial import Preview, preview, sending_partials
from codraft_contracts.providers import Assignment
from codraft_contracts.tools import Send

NAMES = {"due", "due_date", "title"}
REPLY = 'Gesetzt: "Bericht" 📎\nfür C:\\Ablage {ok}'
ANSWER = {
    "set": [
        {"field": "due_date", "value": "2031-05-03", "quote": '"reply": "quoted"'},
        {"field": "made_up", "value": {"field": "due", "reply": "nested"}},
        {"field": "title", "value": 1.5e-7},
    ],
    "reply": REPLY,
    "choices": ["Yes", "No"],
}
DRAFT = '{"set": [{"field": "due"}], "reply": "Reasoning"}'


def shown_of(text):
    """Each different thing that is shown as `text` arrives, a character at a time."""
    shown = []
    for length in range(len(text) + 1):
        if (latest := preview(text[:length], NAMES)) is not None and [latest] != shown[-1:]:
            shown.append(latest)
    return shown


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize(
    "around",
    ["{}", "\r\n```json\r\n{}\r\n```\r\n", "<think>\nSay DRAFT?\n</think>\n\n{}", "Say DRAFT?</think>```\n{}\n```"],
)
def test_each_field_is_shown_and_then_the_reply_and_nothing_else(around, ensure_ascii):
    text = around.format(json.dumps(ANSWER, ensure_ascii=ensure_ascii)).replace("DRAFT", DRAFT)
    fields = [Preview(name) for name in (None, "due_date", None, "title")]
    assert shown_of(text) == fields + [Preview(reply=REPLY[:length]) for length in range(1, len(REPLY) + 1)]


@pytest.mark.parametrize(
    "text",
    [
        f"I might say {DRAFT}",
        f"<think>{DRAFT}",
        '{"reply": {"text": "No"}}',
        '{"set": [1, null]}',
        '{"a":' * 300,
        "{\ud800",
    ],
    ids=range(6),
)
def test_nothing_is_shown_of_an_answer_of_another_shape(text):
    assert shown_of(text) == [Preview()]


async def test_one_call_is_under_way_at_a_time_and_the_next_has_the_latest_text():
    calls, answers = asyncio.Queue(), asyncio.Queue()

    async def held(call):
        calls.put_nowait(call)
        await answers.get()

    assignment = Assignment("model", None, "binding", "", "", None, send_partial=held)
    async with sending_partials(assignment, [{"path": ["title"]}]) as sender:
        sender.show('{"set": [{"field": "title",')
        assert await calls.get() == Send("binding", sender.reply_id, "", partial=True, field="title")
        for reply in ("One", "One, two", "One, two, three"):
            sender.show(f'{{"reply": "{reply}')
            await asyncio.sleep(0)
        assert calls.empty()
        answers.put_nowait(None)
        assert (await calls.get()).text == "One, two, three"
        # The model is asked again, and its next answer cannot be read.
        sender.show("")
        sender.show("{]")
        answers.put_nowait(None)
        assert (await calls.get()).text == ""
    # The block has ended, though that last call was never answered.

"""The replay shows sources and suggestions, and `verify` checks each quote for itself."""

import pytest

from audit.logs import Forgery, Memory
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.verify import verify
from support.api import new_id


async def test_a_replay_marks_an_operation_and_shows_its_quote_only_with_the_values(story):
    async def show(*options):
        return await story.server.cli("audit", "show", story.ann, *options)

    for options, quote, words in (([], None, "quoted"), (["--values"], "Private WORDS", 'from "Private WORDS"')):
        table, as_json = await show(*options), await show("--json", *options)
        assert f"project: suggested, {words}" in table.out
        sources = [source for step in as_json.rows[0]["steps"] for source in step["sources"]]
        assert sources == [
            {"field": "project", "suggest": True, "quoted": True, "quote": quote, "fileName": None, "page": None}
        ]
        assert ("WORDS" in (await show("--csv", *options)).out) is bool(quote)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"quote": "Never written"}, "quotes words for 'project'"),
        ({"quote": "Private greeting"}, "quotes words"),
        ({"quote": "Yes"}, "quotes words"),
        ({"quote": " "}, "quotes words"),
        ({"quote": "Private words", "fileId": "file-1"}, "cites a file"),
    ],
)
async def test_a_quote_that_the_agent_was_not_given_is_named_though_every_chain_holds(story, source, cause):
    forgery = Forgery(story.messages)
    event, _, position = forgery.find("PatchProposed")
    event["operations"][0]["source"] = source
    fault = (await verify(Memory(forgery.sealed()))).fault
    assert (fault.sequence, cause in fault.error, "Private" in fault.error) == (position + 1, True, False)


async def test_a_message_that_was_sent_and_not_released_cannot_be_quoted(story):
    forgery = Forgery(story.messages)
    context = forgery.find("Released", kind="context")[0]
    forgery.find("Released", kind="message")[0].update(context)
    assert "quotes words" in (await verify(Memory(forgery.sealed()))).fault.error


async def test_a_paired_bridge_key_has_nothing_to_quote(story):
    forgery = Forgery(story.messages)
    forgery.find("BridgeRequested")[0]["operation"]["source"] = {"quote": "Private words"}
    assert "quotes words" in (await verify(Memory(forgery.sealed()))).fault.error


@pytest.mark.parametrize("share_history", [True, False])
async def test_an_earlier_generations_message_counts_only_if_a_history_released_it(shared, tmp_path, share_history):
    session = await shared.api(user := new_id("user")).launch(agent := await shared.pair())
    await agent.launch()
    await session.say("Earlier words")
    await agent.turn()
    await session.start(shareHistory=share_history)
    await agent.launch()
    await agent.propose({"title": "A title"})
    await shared.cli("audit", "export", export := tmp_path / "log.jsonl", "--user", user)
    forgery = Forgery([stored async for batch in ExportSource(export).read() for stored in batch])
    forgery.find("PatchProposed")[0]["operations"][0]["source"] = {"quote": "earlier words"}
    assert ((await verify(Memory(forgery.sealed()))).fault is None) is share_history

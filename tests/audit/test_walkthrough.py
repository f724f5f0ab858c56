"""A walkthrough in its session's log: what a replay shows of it, and what `verify` checks."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from audit.logs import Forgery, Memory
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.verify import verify
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from deciders.bridge_scenario import HOSTED, TAB, start_hosted
from deciders.scenario import ANN, ID, prepared, send
from simulation.cluster import Cluster
from simulation.machine import OWNER


@pytest.fixture(scope="module")
def messages():
    """A real broker's log of a set, a read, a Yes, a submit, a Disconnect and an Allow again."""
    with closing(Cluster()) as cluster:
        cluster.ask(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=HOSTED)))
        cluster.ask(c.Prepare(ANN, ID, bodies.Prepare("open", "booking", prepared().identity)))
        cluster.ask(start_hosted(0))
        ((key, binding),) = cluster.launches

        def do(action, **more):
            return cluster.ask(c.RequestAction(key, Interact(action, "booking", **more), action, TAB))

        cluster.ask(c.CallTool(key, t.GetContext()))
        do("form_field_set", field="guest", value="Ada")
        read, state = do("form_get_state"), Postback(True, fields={"guest": "Ada"})
        cluster.ask(c.ReleaseState(key, Interact("form_get_state", "booking"), read.attachment, read.request_id, state))
        cluster.ask(c.CallTool(key, t.Ask(binding, "question", "Ready.", "boolean", confirm_submit=True)))
        cluster.ask(send("answer", "Yes", in_reply_to="question"))
        cluster.ask(c.SettleSubmit(ANN, do("form_submit").request_id, Postback(True)))
        for connected in (False, True):
            cluster.ask(c.ConnectAgent(ANN, read.attachment, connected))
        return cluster.log.messages


async def error_in(forgery):
    return (await verify(Memory(forgery.sealed()))).fault.error


async def steps_of(messages):
    return (await state_at(Memory(messages), ID, None, datetime.now(UTC), values=False)).steps


async def test_a_real_walkthrough_passes(messages):
    report = await verify(Memory(messages))
    assert (report.fault, report.releases) == (None, 3)


async def test_a_replay_of_the_session_shows_each_action_and_how_many_releases_came_before_it(messages):
    assert [(step.summary, step.given) for step in await steps_of(messages) if step.given is not None] == [
        ("Asked the page to set a field", 1),
        ("Asked the page for form_get_state", 1),
        ("Asked whether to submit", 3),
        ("Asked the page for form_submit", 3),
    ]


async def test_a_replay_shows_that_no_consent_is_live_between_disconnect_and_allow_again(messages):
    last_two = (await steps_of(messages))[-2:]
    assert [(step.phase, step.recipient) for step in last_two] == [("active", None), ("active", "hosted/model")]


@pytest.mark.parametrize(
    ("type", "change"),
    [
        ("MessageSent", {"text": "No"}),
        ("MessageSent", {"inReplyTo": None}),
        ("Asked", {"confirmsSubmit": False}),
        ("Asked", {"text": "Do you like cats?"}),
    ],
)
async def test_a_submit_needs_a_yes_to_the_brokers_question(messages, type, change):
    forgery = Forgery(messages)
    forgery.find(type)[0].update(change)
    assert "had not said Yes" in await error_in(forgery)


async def test_the_yes_must_be_the_persons_own(messages):
    forgery = Forgery(messages)
    forgery.find("MessageSent")[1]["actor"] = {"kind": "agent", "name": "hosted"}
    assert "does not come from the session's user" in await error_in(forgery)


@pytest.mark.parametrize(
    ("between", "before"),
    [
        ([{"action": "form_field_set"}], "the Yes"),
        ([{"action": "form_field_set"}], "the submit"),
        ([{"action": "form_cancel"}], "the submit"),
        ([{"action": "form_submit"}], "the submit"),
        ([{"type": "MessageSent", "messageId": "later", "text": "Wait!"}], "the submit"),
        ([{"type": "TurnAcknowledged", "messageId": "answer"}], "the submit"),
        ([{"type": "BridgeDisconnected"}, {"type": "BridgeReconnected"}], "the submit"),
    ],
)
async def test_a_yes_that_had_lapsed_allows_no_submit(messages, between, before):
    forgery = Forgery(messages)
    submit, envelope, position = forgery.find("BridgeRequested", action="form_submit")
    if before == "the Yes":
        position = forgery.find("MessageSent")[2]
    events = [event if "type" in event else submit | event for event in between]
    actor = envelope["actor"] if "action" in between[0] else {"kind": "person", "name": ANN.name}
    forgery.insert(position, forgery.entries[position][0], *events, actor=actor)
    assert "had not said Yes" in await error_in(forgery)


async def test_an_action_needs_a_launch_that_was_a_walkthrough(messages):
    forgery = Forgery(messages)
    forgery.find("Started")[0]["mode"] = "patches"
    assert "not a walkthrough" in await error_in(forgery)


async def test_a_release_of_the_conversation_after_disconnect_is_found(messages):
    forgery = Forgery(messages)
    context, envelope, _ = forgery.find("Released", kind="context")
    position = forgery.find("BridgeReconnected")[2]
    forgery.insert(position, forgery.entries[position][0], context, basis=envelope["basis"])
    assert "release with no live consent" in await error_in(forgery)


async def test_a_submit_in_a_turn_that_brought_a_file_is_named(messages):
    forgery = Forgery(messages)
    answer, envelope, position = forgery.find("MessageSent")
    answer["files"] = [{"fileId": "file-1"}]
    forgery.find("BridgeRequested", action="form_submit")[0]["provenance"]["turnId"] = "answer"
    file = {"name": "a.txt", "size": 1, "hash": "0" * 64, "text": "a", "notes": []}
    attached = {"type": "FileAttached", "fileId": "file-1", "file": file}
    forgery.insert(position, forgery.entries[position][0], attached, actor=envelope["actor"])
    assert "a turn that brought a file" in await error_in(forgery)

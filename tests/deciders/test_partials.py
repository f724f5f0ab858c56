"""A partial reply passes the same grant as any call, stores nothing, and is void once anything has ended it."""

from datetime import timedelta

import msgspec
import pytest
from msgspec.structs import replace

from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.log.digests import digest
from codraft_broker.service.partials import Partials
from codraft_broker.session import control
from codraft_broker.session.partials import may_still_show
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_form
from codraft_contracts.views import TurnActions
from codraft_dashboard.partials import LatestPartial
from deciders.bridge_scenario import BOOKING, HOSTED, walkthrough
from deciders.scenario import IDLE, end, given, launched, prepared, select, start, started, stop

TEXT = {"type": "string"}
NEVER = TEXT | {"x-codraft": {"disclosure": "never"}}
ROWS = {"type": "array", "items": {"type": "object", "properties": {"name": TEXT, "code": NEVER}}}
FORM = compile_form({"properties": {"title": TEXT, "a.b": TEXT, "code": NEVER, "people": ROWS}}, "rows")


def write(session, text="So far", reply_id="r1", **more):
    return session.agent(t.Send, reply_id=reply_id, text=text, partial=True, **more)


def in_a_turn():
    session = launched()
    session.turn("m1")
    return session


def test_partials_store_nothing_and_the_finished_reply_is_one_message():
    session = in_a_turn()
    version = session.state.version
    assert [write(session, text).text for text in ("", "Do", "Done")] == ["", "Do", "Done"]
    assert (session.state.version, write(session).turn_id) == (version, "m1")
    assert session.agent(t.Send, reply_id="r1", text="Done.") == {"replayed": False}
    assert [message.text for message in session.view.messages] == ["Hello", "Done."]


@pytest.mark.parametrize(
    "finish",
    [
        lambda session: session.agent(t.Send, reply_id="r1", text="Done."),
        lambda session: session.agent(t.Ask, question_id="r1", question="Sure?", response_type="boolean"),
    ],
)
def test_a_partial_after_its_stored_message_is_dropped(finish):
    finish(session := in_a_turn())
    assert write(session) == {"replayed": True}
    assert write(session, reply_id="r2").text == "So far"


def test_a_finished_reply_has_the_digest_and_the_bytes_that_it_had_before_partials():
    released = {"tool": "conversation_send", "binding": "b", "reply_id": "r1", "text": "Done."}
    call = t.Send("b", "r1", "Done.", partial=False)
    assert (digest(call), msgspec.to_builtins(call)) == (digest(released), released)


def test_a_partial_needs_its_key_the_launch_context_and_a_text_within_the_limit():
    assert write(given(prepared(), started(1))) == "context_required"
    assert write(launched(), key="another") == "session_not_found"
    assert write(launched(), "x" * (limits.MESSAGE_BYTES + 1)) == "too_large"


@pytest.mark.parametrize(
    ("name", "path"), [(" title ", ["title"]), ("a\\.b", ["a.b"]), ("people.1.name", ["people", 1, "name"])]
)
def test_the_field_is_given_as_a_path_whether_it_is_shared_or_not(name, path):
    assert write(launched(form=FORM, shared_fields=[]), field=name).field == path


def test_a_never_field_is_refused_just_as_one_that_does_not_exist():
    session, refusals = launched(form=FORM), set()
    for name in ("code", "people.0.code", "nothing", "title.0", "people.name", "people.99999", "Submitted!", "."):
        assert write(session, field=name) == "invalid_request"
        refusals.add(session.refusal.error)
    assert len(refusals) == 1


ENDINGS = {
    "stop": lambda session: session.when(stop(1)),
    "end": lambda session: session.when(end()),
    "model change": lambda session: session.when(select(1)),
    "fresh launch": lambda session: session.when(start(1)),
    "driver's death": lambda session: session.system(lambda state: control.driver_exited(state, 1, None)),
    "expiry": lambda session: setattr(session, "now", session.now + IDLE),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_ends_a_generation_refuses_new_partials_and_voids_one_on_its_way(ending):
    on_its_way = write(session := in_a_turn())
    assert may_still_show(session.state, on_its_way, session.now)
    ENDINGS[ending](session)
    assert not may_still_show(session.state, on_its_way, session.now)
    assert write(session, generation=1) == session.agent(t.Send, generation=1, reply_id="r1", text="Done.")
    assert session.refusal is not None


def test_disconnect_refuses_new_partials_and_voids_one_on_its_way():
    on_its_way = write(session := walkthrough())
    session.connect(False)
    assert (write(session), may_still_show(session.state, on_its_way, session.now)) == ("disconnected", False)


def test_a_patch_leaves_a_partial_standing_and_a_wordless_acknowledgement_voids_it():
    on_its_way = write(session := in_a_turn())
    session.propose()
    assert may_still_show(session.state, on_its_way, session.now)
    session.agent(t.Ack, message_id="m1")
    assert not may_still_show(session.state, on_its_way, session.now)


def test_any_later_message_of_the_agents_voids_a_partial():
    session = in_a_turn()
    session.agent(t.Send, reply_id="r0", text="Let me look.")
    on_its_way = write(session)
    assert may_still_show(session.state, on_its_way, session.now)
    session.agent(t.Send, reply_id="other", text="Done.")
    assert not may_still_show(session.state, on_its_way, session.now)


def test_a_slow_tab_gets_only_the_newest_whatever_order_they_came_in():
    first, latest = write(in_a_turn()), LatestPartial(lambda: None)
    one, two, three = (replace(first, text=str(n), at=first.at + timedelta(milliseconds=n)) for n in (1, 2, 3))
    for partial in (one, three, two):
        latest.offer(partial)
    assert latest.take() == three
    latest.offer(two)
    assert latest.take() is None


async def test_a_partial_is_dated_by_its_arrival_and_dropped_past_its_deadline():
    partial, published = write(in_a_turn()), []

    async def publish(_subject, data):
        published.append(msgspec.json.decode(data, type=type(partial)))

    partials, second = Partials(publish, SignsOfLife(), lambda: partial.at), timedelta(seconds=1)
    assert (await partials.pass_on(partial, deadline=partial.at - second)).code == "unavailable"
    await partials.pass_on(partial, deadline=partial.at + second)
    assert [each.at for each in published] == [partial.at - (limits.COMMAND_DEADLINE_SECONDS - 1) * second]


@pytest.mark.parametrize(("ok", "status"), [(True, "confirmed"), (False, "unconfirmed")])
def test_the_view_says_what_a_walkthrough_did_in_each_turn(ok, status):
    session = walkthrough()
    session.turn("m1")
    session.read({})
    assert session.view.walkthrough_actions == []
    session.set()
    session.agent(t.Ack, message_id="m1")
    session.allow_a_submit()
    session.agent(t.Receive)
    session.submit()
    assert session.view.walkthrough_actions[-1].submit == "unconfirmed"
    session.post_outcome(ok=ok)
    assert session.view.walkthrough_actions == [
        TurnActions(1, "m1", changes=True, submit="none"),
        TurnActions(1, session.answer_id, changes=False, submit=status),
    ]


def test_the_view_does_not_claim_to_know_what_a_walkthrough_of_format_1_did():
    session = given(prepared(BOOKING), replace(started(1), execution=HOSTED, mode=None), form=BOOKING)
    assert session.view.walkthrough_actions is msgspec.UNSET

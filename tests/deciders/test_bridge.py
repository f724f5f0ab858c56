"""The bridge's rules. Each holds alike for a paired key and for a walkthrough, unless its test names one."""

import json
from datetime import timedelta

import msgspec
import pytest
from msgspec.structs import replace

from codraft_broker.access.release import hash_of
from codraft_broker.bridge.actions import FULL
from codraft_broker.log.chain import Stamp
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.values import Operation, Person, Source
from deciders.bridge_scenario import OK, TAB, paired, walkthrough
from deciders.scenario import AGENT, ANN, FORMS, TASK
from operations import format_1

ACTIONS = ["form_open", "form_field_set", "form_get_state", "form_submit", "form_cancel"]
LARGE = {"guest": "g" * 20_000, "seats": 2, "notes": "n" * 21_000}


@pytest.fixture(params=[paired, walkthrough], ids=lambda make: make.__name__)
def bridge(request):
    return request.param()


def releases(bridge):
    return [event for event in bridge.appended if isinstance(event, e.Released)]


def test_a_paired_keys_first_action_attaches_it_to_the_fields_that_are_ticked_by_default():
    bridge = paired()
    assert bridge.do("form_open") == OK
    assert bridge.appended == [bridge.attached, bridge.request]
    assert "guest" in bridge.attached.shared
    assert {"ssn", "password"}.isdisjoint(bridge.attached.shared)


@pytest.mark.parametrize(
    ("field", "value", "typed"),
    [
        ("guest", "02134", "02134"),
        ("seats", "8", 8),
        ("outside", "true", True),
        ("address", {"city": "Leeds"}, {"city": "Leeds"}),
        (" address.zip ", "LS1", "LS1"),
        ("extras", '{"cake": 1}', {"cake": 1}),
    ],
)
def test_a_set_is_stored_in_its_fields_own_type(bridge, field, value, typed):
    assert bridge.set(field, value) == OK
    assert bridge.request.operation == Operation("set", field.strip().split("."), typed)


def test_a_null_value_clears_the_field(bridge):
    bridge.set("guest", None)
    assert (bridge.request.operation.op, bridge.request.operation.path) == ("remove", ["guest"])


@pytest.mark.parametrize(
    ("field", "value"),
    [("seats", 13), ("outside", "maybe"), ("repeats", "61 * * * *"), ("password", "x"), ("extras", {"apiKey": 1})],
)
def test_a_bad_set_is_refused_by_its_fields_name(bridge, field, value):
    assert bridge.set(field, value) == "invalid_patch"
    assert list(bridge.refusal.errors_by_field) == [field]


@pytest.mark.parametrize(("field", "value", "nearest"), [("gest", "Ada", "guest"), ("meal", "diner", "dinner")])
def test_a_refused_set_names_the_nearest_field_or_choice(bridge, field, value, nearest):
    bridge.set(field, value)
    assert bridge.refusal.suggestions == [nearest]


def test_a_set_needs_a_value(bridge):
    assert bridge.do("form_field_set", field="guest") == "invalid_request"


def test_a_paired_key_has_no_messages_to_quote():
    assert paired().set(source=Source("Ada")) == "invalid_patch"


def test_a_repeated_set_appends_nothing(bridge):
    bridge.set("seats", 8, "once")
    assert (bridge.set("seats", "8", "once"), bridge.appended) == (OK, [])


@pytest.mark.parametrize("change", [{"value": {"cake": True}}, {"suggest": True}, {"action": "form_open"}])
def test_a_request_id_with_other_content_is_a_conflict(bridge, change):
    call = {"action": "form_field_set", "request_id": "once", "field": "extras", "value": {"cake": 1}}
    bridge.do(**call)
    assert bridge.do(**call | change) == "id_conflict"


def test_a_set_that_format_1_stored_is_a_repeat_when_it_comes_again():
    lines = (json.loads(line) for line in format_1.EXPORT.read_bytes().splitlines())
    first = next(line["envelope"] for line in lines if ".bridge." in line.get("subject", ""))
    bridge = paired(FORMS["jobs-add-job"])
    bridge.append(msgspec.convert(first["events"], list[e.AnyEvent]), Stamp("Stored", AGENT))
    assert (bridge.set("name", "nightly", "form_field_set"), bridge.appended) == (OK, [])


@pytest.mark.parametrize("tab", [None, replace(TAB, user="bob"), replace(TAB, site="other")])
@pytest.mark.parametrize("action", ACTIONS)
def test_with_no_tab_of_the_owners_an_action_is_refused(bridge, action, tab):
    bridge.allow_a_submit()
    assert bridge.do(action, tab=tab, field="guest", value="Ada") == "no_tab"


def test_only_the_person_submits_a_user_only_form():
    assert paired(TASK).submit() == "forbidden"


def test_a_submit_expires_when_its_caller_stops_waiting(bridge):
    bridge.allow_a_submit()
    assert bridge.submit(timeout_seconds=7) is None
    assert bridge.request.expires_at == bridge.now + timedelta(seconds=7)


def test_a_repeated_submit_appends_nothing_while_the_page_has_not_answered(bridge):
    bridge.allow_a_submit()
    bridge.submit("once")
    assert (bridge.submit("once"), bridge.appended) == (None, [])


def test_a_submits_outcome_is_recorded_once_and_given_to_each_retry_even_with_no_tab(bridge):
    bridge.allow_a_submit()
    bridge.submit("once")
    bridge.post_outcome()
    assert bridge.submit("once", tab=None) == OK
    assert [(each.kind, each.hash) for each in bridge.appended] == [("bridge_outcome", hash_of(OK))]
    assert (bridge.submit("once"), bridge.appended) == (OK, [])


def test_a_submit_has_one_outcome(bridge):
    bridge.allow_a_submit()
    bridge.submit()
    bridge.post_outcome()
    assert bridge.post_outcome(ok=False) == "not_found"


def test_an_error_on_a_field_that_is_not_shared_tells_nothing_of_its_value(bridge):
    errors = {"ssn": "Did you mean 078-05-1120?", "meal": "Did you mean lunch?"}
    bridge.allow_a_submit()
    bridge.submit("once")
    bridge.post_outcome(ok=False, error=errors["ssn"], errors_by_field=errors, suggestions=["078-05-1120", "lunch"])
    told = bridge.submit("once")
    assert (list(told.errors_by_field), told.suggestions) == (["ssn", "meal"], ["lunch"])
    assert "1120" not in repr(told)


def test_a_read_is_recorded_with_its_recipient_fields_and_hash(bridge):
    fields = {"guest": "Ad", "seats": "half-typed"}
    assert bridge.read(fields)["fields"] == fields
    (record,) = releases(bridge)
    assert (record.kind, record.recipient) == ("bridge_state", bridge.attached.recipient)
    assert (record.fields, record.hash) == (("guest", "seats"), hash_of(fields))


@pytest.mark.parametrize("hidden", [{"password": "x"}, {"ssn": "x"}, {"undeclared": "x"}, {"extras": {"auth": "x"}}])
def test_a_state_with_a_field_that_is_not_shared_is_refused(bridge, hidden):
    assert bridge.read(hidden) == "invalid_snapshot"


def test_a_read_is_answered_once(bridge):
    bridge.read({})
    assert bridge.post_state({"guest": "Again"}) == "not_found"


def test_a_repeated_read_is_made_afresh(bridge):
    for guest in ("Ada", "Bo"):
        bridge.do("form_get_state", "again")
        assert bridge.post_state({"guest": guest})["fields"] == {"guest": guest}
        assert [record.hash for record in releases(bridge)] == [hash_of({"guest": guest})]


def test_a_read_shows_the_receipts_of_earlier_sets(bridge):
    bridge.set("guest", "Ada")
    bridge.post_receipt("pending")
    bridge.set("seats", 2)
    receipts = bridge.read({})["receipts"]
    assert [(each["field"], each["status"]) for each in receipts] == [("guest", "pending"), ("seats", "proposed")]
    assert releases(bridge)[-1].hash == hash_of(receipts)


def test_a_state_that_is_too_large_for_one_result_is_read_a_field_at_a_time(bridge):
    state = bridge.read(LARGE)
    assert (list(state["fields"]), state["omitted"]) == (["guest", "seats"], ["notes"])
    assert len(json.dumps(state)) < limits.TOOL_RESULT_BYTES
    assert bridge.read(LARGE, only="notes")["fields"] == {"notes": LARGE["notes"]}


def test_a_set_is_based_on_the_last_read_only_if_that_showed_its_field(bridge):
    bridge.read(LARGE)
    read_key = releases(bridge)[0].detail["read"]
    bridge.set("guest", "Seen")
    assert bridge.request.base == read_key
    bridge.set("notes", "Not seen")
    assert bridge.request.base != read_key


def test_an_action_names_its_producer_and_counts_the_releases_before_it(bridge):
    bridge.set()
    before = bridge.request.provenance
    bridge.read({})
    given = len(releases(bridge))
    bridge.set()
    assert before.producer == bridge.attached.recipient
    assert bridge.request.provenance == replace(before, releases=before.releases + given)


def test_a_repeated_receipt_appends_nothing(bridge):
    bridge.set()
    assert len(bridge.post_receipt()) == 1
    assert bridge.post_receipt() == []


def test_a_set_takes_a_bounded_number_of_receipts(bridge):
    bridge.set()
    for revision in range(limits.RECEIPTS_PER_SET):
        assert len(bridge.post_receipt(revision=revision)) == 1
    assert bridge.post_receipt(revision=99) == "limit_reached"


@pytest.mark.parametrize("action", ACTIONS)
def test_disconnect_refuses_every_action_until_the_person_allows_the_agent_again(bridge, action):
    bridge.do("form_open")
    assert bridge.connect(False) == [e.BridgeDisconnected()]
    assert bridge.do(action, field="guest", value="Ada") == "disconnected"
    assert bridge.connect(True) == [e.BridgeReconnected()]
    bridge.allow_a_submit()
    assert bridge.do(action, field="guest", value="Ada") in (OK, None)


def test_disconnect_refuses_a_read_that_is_under_way(bridge):
    bridge.do("form_get_state")
    bridge.connect(False)
    assert bridge.post_state({"guest": "Late"}) == "disconnected"


def test_after_disconnect_a_submits_outcome_is_stored_and_not_told(bridge):
    bridge.allow_a_submit()
    bridge.submit("once")
    bridge.connect(False)
    assert bridge.post_outcome() == [e.BridgeAnswered(request_id=bridge.request.request_id)]
    assert bridge.submit("once") == "disconnected"


@pytest.mark.parametrize("stranger", [Person(name="bob"), replace(ANN, site="other"), replace(ANN, forms=[])])
def test_another_users_attachment_does_not_exist(bridge, stranger):
    bridge.set()
    assert bridge.post_receipt(person=stranger) == bridge.connect(False, stranger) == "not_found"
    bridge.allow_a_submit()
    bridge.submit()
    assert bridge.post_outcome(stranger) == "not_found"


def fill_up(bridge):
    while bridge.set("notes", "x" * 250_000) == OK:
        pass
    return bridge


def test_a_full_attachment_sends_a_new_action_and_a_disconnect_on_to_the_next():
    bridge = fill_up(paired())
    assert bridge.refusal is FULL
    assert bridge.connect(False) == FULL.code


def test_the_next_attachment_shows_the_receipts_of_the_one_before():
    bridge = paired()
    bridge.previous = fill_up(paired()).attachment
    assert len(bridge.read({})["receipts"]) == limits.HOST_RECEIPTS


def test_a_walkthrough_at_its_limit_of_values_can_still_be_read():
    bridge = fill_up(walkthrough())
    assert "Launch again" in bridge.refusal.error
    assert bridge.read({})["ok"]

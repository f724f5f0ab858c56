"""What an agent is given, and the record of it."""

import msgspec

from codraft_broker.access.release import hash_of
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_form
from codraft_contracts.sections import join
from deciders.bridge_scenario import HOSTED, start_hosted
from deciders.scenario import ADA, FORMS, given, launched, prepared, receipt, snapshot, start, started

JOB = FORMS["job-create"]


def search(session, request_id="s1", query="morning", kind="job_workflow"):
    arguments = {"request_id": request_id, "reference_kind": kind, "query": query}
    return session.agent(t.SearchReference, consumption_receipt_id=session.receipt, **arguments)


def test_a_hosted_model_is_not_told_the_user_or_the_scope():
    session = given(msgspec.structs.replace(prepared(), execution=HOSTED))
    (launch,) = session.when(start_hosted(0, scope="Claim 7"))
    assert launch.scope is msgspec.UNSET
    assert {"user", "site", "scope"}.isdisjoint(session.context().keys())
    assert [released.detail for released in session.appended] == [{}]


def test_a_launch_of_format_1_does_not_name_the_user_because_its_consent_did_not_say_so():
    session = given(prepared(), msgspec.structs.replace(started(1), mode=None))
    assert {"user", "site", "scope"}.isdisjoint(session.context().keys())
    assert [released.detail for released in session.appended] == [{}]


def test_a_context_is_recorded_once_with_its_recipient_generation_fields_and_hash():
    session = given(prepared(), started(1, {"title": "Report"}))
    context = session.context()
    (record,) = session.appended
    assert (record.kind, record.recipient, record.generation, record.fields) == ("context", ADA, 1, ("title",))
    assert record.hash == hash_of(context["snapshot"]) == snapshot({"title": "Report"}).hash
    assert (session.context(), session.appended) == (context, [])


def test_a_context_tells_the_local_time_and_nothing_of_a_secret_field():
    context = launched(time_zone="Asia/Tokyo", locale="ja-JP").context()
    assert (context["now"], context["time_zone"]) == ("2027-01-10T18:00:00+09:00", "Asia/Tokyo")
    assert context["locale"] == "ja-JP"
    assert "private" not in repr(context).lower()


def test_nothing_says_applied_before_the_host_has():
    session = launched()
    session.propose()
    assert [entry["status"] for entry in session.context()["host_receipts"]] == ["proposed"]
    session.when(receipt("p1"))
    receipts = session.context()["host_receipts"]
    assert receipts == [{"patch_id": "p1", "status": "applied", "applied_fields": ["title"], "pending_fields": []}]
    assert [(record.kind, record.hash) for record in session.appended] == [("receipts", hash_of(receipts))]


def test_history_is_recorded_and_holds_no_message_that_has_not_been_received():
    session = launched()
    session.agent(t.Send, reply_id="hello", text="Hello.")
    session.say("m1", "First")
    session.say("m2", "Second")
    session.agent(t.Receive)
    history = session.context("m1")["history"]
    assert [message["text"] for message in history] == ["Hello."]
    assert (session.appended[-1].kind, session.appended[-1].hash) == ("history", hash_of(history))


def test_a_new_generation_gets_the_new_snapshot_and_the_history_only_if_that_launch_shares_it():
    session = launched({"summary": "OLD VALUE"})
    session.turn("m1", "Earlier", {"summary": "OLD VALUE"})
    session.when(start(1, {"title": "New"}))
    context = session.context()
    assert [message["text"] for message in context["history"]] == ["Earlier"]
    assert "OLD VALUE" not in repr(context)
    session.when(start(2, share_history=False))
    assert session.context()["history"] == []


def test_only_a_forms_own_scopes_can_be_searched():
    assert search(launched()) == "forbidden"
    session = launched(form=JOB)
    assert search(session, kind="people") == "forbidden"
    assert session.refusal.suggestions == ["job_capability", "job_workflow"]


def test_a_search_is_recorded_marked_untrusted_and_bound_to_its_turn():
    session = launched(form=JOB)
    found = search(session, query=" /WB-morning ")
    (record,) = session.appended
    assert (found["results"][0]["name"], found["untrusted"]) == ("morning-routine", True)
    assert (record.release_id, record.hash) == (found["reference_receipt_id"], hash_of(found["results"]))
    assert (record.detail["requestId"], record.detail["consumptionReceiptId"]) == ("s1", session.receipt)

    assert (search(session, query="/wb-morning"), session.appended) == (found, [])
    assert search(session, query="evening") == "id_conflict"
    session.turn("m1")
    assert search(session, query="/wb-morning") == "id_conflict"


def test_a_large_context_comes_as_sections_that_each_fit_and_are_each_recorded():
    properties = {f"field_{number}": {"type": "string", "description": "Words. " * 30} for number in range(300)}
    properties["rows"] = {"type": "array", "items": {"type": "object", "properties": {"text": {"type": "string"}}}}
    form = compile_form({"type": "object", "properties": properties}, "large")
    fields = {"field_1": "é\n" * 30_000, "field_2": "small", "rows": [{"text": f"{n}" * 5_000} for n in range(9)]}
    session = given(prepared(form), form=form)
    session.when(start(0, fields))

    outline = session.context()
    assert [record.fields for record in session.appended] == [()]
    parts, described, recorded = [], [], set()
    for name in outline["sections"]:
        section = session.context(section=name)
        (record,) = session.appended
        assert len(msgspec.json.encode(section)) <= limits.TOOL_RESULT_BYTES
        parts += section.get("snapshot_parts", [])
        described += section.get("form", {}).get("fields", [])
        recorded |= set(record.fields)

    assert (join(parts), recorded) == (fields, set(fields))
    assert {field["path"][0] for field in described} == set(properties)
    assert session.context(section="fields-99") == "not_found"
    assert session.propose(field_3="Yes")["replayed"] is False

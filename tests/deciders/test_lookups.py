"""A search of the site's own data: asked by the agent, answered by the page, and released on record."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from codraft_broker.access import grant as grants
from codraft_broker.log.chain import Stamp
from codraft_broker.session import lookups
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_form
from codraft_contracts.values import LookupResult
from deciders.scenario import AGENT, ANN, FORMS, ID, KEY, launched, send, stage, start, stop
from support.api import new_id

TEXT = {"type": "string"}
ORDER = compile_form(
    {
        "properties": {
            "buyer": TEXT | {"x-codraft": {"lookup": "customers"}},
            "note": TEXT,
            "lines": {"type": "array", "items": {"type": "object", "properties": {"product": TEXT}}},
            "vault": TEXT | {"x-codraft": {"disclosure": "never", "lookup": "vaults"}},
        }
    },
    "order",
)
SCOPES = ["customers", "product", "manuals", "vaults"]
ACME = LookupResult("C-1", "Acme Ltd", "Leeds")


def ordering(**start_options):
    return launched(form=ORDER, **{"lookups": SCOPES} | start_options)


def search(session, scope="customers", query="acme", request_id="s1"):
    arguments = {"request_id": request_id, "reference_kind": scope, "query": query}
    return session.agent(t.SearchReference, consumption_receipt_id=session.receipt, **arguments)


def answer(session, results=None, failure=None, lookup_id=None):
    lookup_id = lookup_id or next(reversed(session.state.launch.lookups))
    return session.when(c.AnswerLookup(ANN, ID, bodies.AnswerLookup(new_id(), lookup_id, results, failure)))


def collect(session, request_id="s1"):
    """What the agent's waiting call does each time it wakes."""
    grant = grants.of_launch(session.state, session.state.launch.generation, KEY, session.form, session.now)
    call = t.SearchReference("", session.receipt, request_id, "", "")
    return session._settle(lookups.collect(grant, call, session.now), Stamp("CollectLookup", AGENT))


def test_the_context_lists_the_scopes_and_the_fields_that_take_them():
    form = ordering().context()["form"]
    assert form["reference_scopes"] == ["customers", "product", "manuals"]
    taking = {tuple(field["path"]): field["lookup"] for field in form["fields"] if "lookup" in field}
    assert taking == {("buyer",): "customers", ("lines", "*", "product"): "product"}


def test_a_scope_that_the_launch_did_not_name_is_neither_listed_nor_searched():
    session = ordering(lookups=["manuals"])
    assert not any("lookup" in field for field in session.context()["form"]["fields"])
    assert search(session) == "forbidden"


@pytest.mark.parametrize("scope", ["customers", "product", "vaults"])
def test_a_scope_goes_by_the_tick_of_its_field(scope):
    session = ordering(shared_fields=["note"])
    assert session.context()["form"]["reference_scopes"] == ["manuals"]
    assert search(session, scope) == "forbidden"


def test_a_page_cannot_take_over_a_scope_of_the_server():
    session = launched(form=FORMS["job-create"], lookups=["job_workflow"])
    assert search(session, "job_workflow", "morning")["results"][0]["name"]


def test_the_answer_is_released_once_with_the_field_that_it_is_for():
    session = ordering()
    assert search(session, query=" Acme\nLtd ") == collect(session) == lookups.PENDING
    assert [(each.scope, each.query) for each in session.view.lookups.pending] == [("customers", "Acme Ltd")]
    answer(session, [ACME])
    assert session.view.lookups.pending == []
    found = collect(session)
    (released,) = session.appended
    assert found["results"] == [{"value": "C-1", "label": "Acme Ltd", "description": "Leeds"}]
    assert (found["reference_receipt_id"], found["untrusted"]) == (released.release_id, True)
    assert (released.kind, released.fields) == ("reference", ("buyer",))

    assert search(session, query="acme ltd") == lookups.PENDING
    assert session.appended == []
    assert (collect(session), session.appended) == (found, [])
    assert search(session, query="other") == "id_conflict"


def test_the_first_answer_wins():
    session = ordering()
    search(session)
    assert len(answer(session, [ACME])) == 1
    assert answer(session, [replace(ACME, value="C-2")]) == answer(session, failure="failed") == []
    assert collect(session)["results"][0]["value"] == "C-1"


def test_results_are_stored_as_short_lines_of_text():
    session = ordering()
    search(session)
    results = [LookupResult(7, ""), LookupResult("x" * 241, "Long"), LookupResult("a", "B\n\u202eC", "d" * 999)]
    (answered,) = answer(session, results)
    seven, other = answered.results
    assert (seven, other.label, len(other.description)) == (LookupResult("7", "7"), "B C", 200)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"failure": "failed"}, "page_refused"),
        ({"failure": "too_slow"}, "page_refused"),
        ({"results": [LookupResult(" ", "Blank")]}, "page_refused"),
        ({"failure": "unticked"}, "forbidden"),
    ],
)
def test_a_failure_is_a_refusal_and_no_release(given, code):
    session = ordering()
    search(session)
    answer(session, **given)
    assert (collect(session), session.appended) == (code, [])


def test_an_answer_needs_either_results_or_a_failure():
    session = ordering()
    search(session)
    assert answer(session) == answer(session, [ACME], "failed") == "invalid_request"


def test_a_search_that_no_tab_answers_runs_out():
    session = ordering()
    search(session)
    session.now += timedelta(seconds=limits.LOOKUP_SECONDS)
    assert (collect(session), answer(session, [ACME]), session.view.lookups.pending) == ("no_tab", "not_found", [])


def test_an_untick_that_comes_before_the_release_withholds_the_answer():
    session = ordering()
    search(session)
    answer(session, [ACME])
    session.when(stage("m1", unticked=["buyer"]))
    session.when(send("m1"))
    assert collect(session) == search(session, request_id="s2") == "forbidden"


def test_an_answer_for_a_stopped_launch_fits_no_later_one():
    session = ordering()
    search(session)
    (old,) = session.view.lookups.pending
    session.when(stop(1))
    assert answer(session, [ACME], lookup_id=old.lookup_id) == "not_active"
    session.when(start(2, lookups=SCOPES))
    session.context()
    search(session)
    assert answer(session, [ACME], lookup_id=old.lookup_id) == "not_found"


def test_a_turn_has_a_limit_of_searches():
    session = ordering()
    for number in range(limits.LOOKUPS_PER_TURN):
        search(session, request_id=f"s{number}")
        assert isinstance(session.appended[0], e.LookupRequested)
    assert search(session, request_id="more") == "limit_reached"
    session.turn("m1")
    assert search(session, request_id="more") == lookups.PENDING

"""A session pins its form. A field that a later version withholds is withheld in that session too."""

import pytest

from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_form
from deciders.scenario import launched, stage, start

FIELDS = {"title": "Report", "code": "4711", "rows": [{"name": "Ann", "note": "Private"}]}


def version(code="on_launch", note="on_launch", extras=None):
    def text(disclosure):
        return {"type": "string", "x-codraft": {"disclosure": disclosure}}

    row = {"type": "object", "properties": {"name": {"type": "string"}, "note": text(note)}}
    properties = {
        "title": {"type": "string"},
        "code": text(code),
        "rows": {"type": "array", "items": row},
        "extras": {"type": "object"} | ({"properties": {"pin": text(extras)}} if extras else {}),
    }
    return {"type": "object", "properties": properties}


def pinned_under(later, pinned=None):
    return compile_form(pinned or version(), "form", later=compile_form(later, "form"))


def restarted_with(later):
    """A session whose agent was given every field, and has quoted them."""
    session = launched(FIELDS, form=compile_form(version(), "form"))
    session.agent(t.Send, reply_id="quote", text="4711 and Private")
    session.form = pinned_under(later)
    return session


@pytest.mark.parametrize(
    ("pinned", "later", "name", "disclosure"),
    [
        (version(), version(code="never"), "code", "never"),
        (version(), version(code="opt_in"), "code", "opt_in"),
        (version(code="never"), version(), "code", "never"),
        (version(), version(note="never"), "rows.*.note", "never"),
        (version(), version(extras="never"), "extras", "never"),
    ],
)
def test_the_stricter_version_holds(pinned, later, name, disclosure):
    form = pinned_under(later, pinned)
    assert form.nodes[name].field.disclosure == disclosure
    assert form.manifest.hash == compile_form(pinned, "form").manifest.hash


@pytest.mark.parametrize("later", [version(code="never"), version(note="never"), version(note="opt_in")])
def test_a_launch_that_was_live_at_the_restart_gives_the_field_out_no_more(later):
    session = restarted_with(later)
    assert (session.context(), session.when(stage("m1", FIELDS))) == ("stale_binding", "invalid_snapshot")


@pytest.mark.parametrize("later", [version(code="never"), version(note="never")])
def test_no_launch_shares_the_field_or_history_that_may_carry_it(later):
    session = restarted_with(later)
    assert session.when(start(1, FIELDS)) == "invalid_snapshot"
    session.when(start(1, {"title": "Report"}, share_history=True))
    assert session.context()["history"] == []


def test_history_may_carry_a_field_in_a_list_that_now_takes_a_tick_of_its_own():
    session = restarted_with(version(note="opt_in"))
    session.when(start(1, {"rows": []}))
    assert session.context()["history"] == []
    session.when(start(2, {"rows": []}, share_history=True))
    session.context()
    assert "rows.*.note" in session.appended[-1].may_carry


def test_a_field_with_a_tick_of_its_own_is_not_shared_by_the_tick_that_its_list_has_needed_since():
    pinned, later = version(note="opt_in"), version(note="opt_in")
    later["properties"]["rows"]["x-codraft"] = {"disclosure": "opt_in"}
    nodes = pinned_under(later, pinned).nodes
    assert (nodes["rows.*.name"].unit, nodes["rows.*.note"].unit) == ("rows", None)
    assert pinned_under(later, later | {"title": "Older"}).nodes["rows.*.note"].unit == "rows"

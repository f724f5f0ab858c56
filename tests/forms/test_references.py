"""A reference scope is any name with a source behind it. An operator's file serves as the Jobs registry does."""

import json
import re
from pathlib import Path

import pytest

import codraft_contracts
from codraft_contracts.forms.catalog import load_catalog, load_form
from codraft_contracts.forms.form import FormError, compile_form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.references.search import search_for_agent, search_for_typeahead
from support.booking import BOOKING, ROOM, write_booking


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return load_catalog(write_booking(tmp_path_factory.mktemp("forms")))


@pytest.fixture
def rooms(catalog):
    return catalog.references["rooms"]


def submit(catalog, values):
    return check_submission(catalog.forms["booking"], values, catalog.references)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["Atrium", "Attic", "Café & bar"]),
        (" ATTIC ", ["Attic"]),
        ("at", ["Atrium", "Attic"]),
        ("bar", ["Café & bar"]),
        ("the big one", ["Atrium"]),
        ("one with a projector", ["Attic"]),
        ("atriun", ["Atrium"]),
        ("zzz", []),
    ],
)
def test_search_finds_entries_by_name_alias_description_or_a_slip(rooms, query, names):
    assert [result["name"] for result in search_for_agent(rooms, query)] == names


def test_an_exact_name_comes_before_a_longer_one(tmp_path):
    entries = [{"name": "Old hall"}, {"name": "Hall 2"}, {"name": "Hall"}]
    rooms = load_catalog(write_booking(tmp_path, entries=entries)).references["rooms"]
    assert [entry.name for entry in rooms.search("hall", 8)] == ["Hall", "Hall 2", "Old hall"]


def test_an_agent_reads_aliases_as_the_file_writes_them(rooms):
    assert search_for_agent(rooms, "atrium")[0]["aliases"] == ["the big one", "ground floor"]


@pytest.mark.parametrize(
    ("typed", "name"), [("attic", "Attic"), (" The  big one", "Atrium"), ("ground floor", None), ("atti", None)]
)
def test_a_typeahead_is_told_the_name_only_if_the_text_means_one_entry(rooms, typed, name):
    assert search_for_typeahead(rooms, typed).name == name


def test_a_typeahead_gets_no_parameters(rooms):
    assert search_for_typeahead(rooms, "atrium").entries[0].parameters == {}


def test_a_typeahead_gets_only_the_first_entries_of_a_long_list(tmp_path):
    entries = [{"name": f"Room {number}"} for number in range(5000)]
    rooms = load_catalog(write_booking(tmp_path, entries=entries)).references["rooms"]
    assert len(search_for_typeahead(rooms, "room").entries) == 50


def test_a_submission_stores_each_name_as_its_entry_spells_it(catalog):
    submitted = submit(catalog, {"room": " atrium", "fallbacks": ["ATTIC"]})
    assert submitted == {"room": "Atrium", "fallbacks": ["Attic"]}


@pytest.mark.parametrize(
    ("values", "errors"),
    [
        ({"room": "Atriun"}, {"room": "The list has no entry of that name. Did you mean Atrium?"}),
        ({"room": "the big one"}, {"room": "That is an alias of Atrium. Use the name itself."}),
        ({"fallbacks": ["Attic", "zzz"]}, {"fallbacks.1": "The list has no entry of that name."}),
        ({"room": "Atrium", "setup": {"seats": 81}}, {"setup": "For Atrium, seats: Must be at most 80."}),
    ],
)
def test_a_submission_is_checked_against_the_entries(catalog, values, errors):
    assert submit(catalog, values).errors_by_field == errors


def test_a_file_may_give_an_alias_prefix(tmp_path):
    folder = write_booking(tmp_path, entries=[{"name": "Attic", "aliases": ["hq-top"]}], aliasPrefix="HQ-")
    assert search_for_typeahead(load_catalog(folder).references["rooms"], "top").name == "Attic"


def test_a_file_may_word_its_own_error(tmp_path):
    catalog = load_catalog(write_booking(tmp_path, noSuchName="We have no such room."))
    assert submit(catalog, {"room": "zzz"}).errors_by_field == {"room": "We have no such room."}


def test_a_name_is_refused_where_its_scope_has_no_source():
    refusal = check_submission(compile_form(BOOKING, "booking"), {"room": "Atrium"}, {})
    assert "has no source" in refusal.errors_by_field["room"]


def test_the_manifest_tells_a_page_the_scope_of_a_field(catalog):
    room, setup, fallbacks = catalog.forms["booking"].manifest.fields
    assert (room.reference, setup.reference, fallbacks.item.reference) == ("rooms", None, "rooms")


@pytest.mark.parametrize("load", [load_form, lambda file: load_catalog(file.parent)], ids=["check", "serve"])
@pytest.mark.parametrize(
    "form",
    [
        {"properties": {"room": ROOM}, "x-codraft": {"referenceScopes": ["room"]}},
        {"properties": {"rows": {"items": {"type": "string", "x-codraft": {"reference": "room"}}}}},
    ],
    ids=["on the form", "on a field"],
)
def test_a_form_whose_scope_has_no_source_does_not_load(tmp_path, load, form):
    with pytest.raises(FormError) as refused:
        load(write_booking(tmp_path, form) / "booking.json")
    assert str(refused.value) == (
        f"{tmp_path / 'booking.json'}: the reference scope 'room' has no source; "
        "add references/room.json beside this file, or name one of: job_capability, job_workflow, rooms"
    )


@pytest.mark.parametrize("scope", ["", "..", "../booking", 7])
def test_a_scope_that_could_not_be_a_file_name_is_refused(scope):
    with pytest.raises(FormError, match="reference"):
        compile_form({"properties": {"room": {"x-codraft": {"reference": scope}}}}, "booking")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ('["Atrium"]', 'such as {"entries"'),
        ('{"entries": [{"name": "a"}, {"name": " A"}]}', "#/entries/1/name: the name 'A' is used twice"),
        ('{"entries": [{"name": " "}]}', "a name has 1 to 240 characters"),
        ('{"entries": [{"name": "a", "parameters": {"type": 3}}]}', "#/entries/0/parameters/type"),
    ],
)
def test_a_bad_file_of_entries_is_named_with_its_cause(tmp_path, content, cause):
    (write_booking(tmp_path) / "references" / "rooms.json").write_text(content)
    with pytest.raises(FormError, match=rf"rooms\.json: .*{re.escape(cause)}"):
        load_catalog(tmp_path)


def test_a_file_that_no_form_names_is_not_read(tmp_path):
    (write_booking(tmp_path) / "references" / "notes.json").write_text("not JSON")
    assert "notes" not in load_catalog(tmp_path).references


def test_an_operators_form_may_name_a_scope_of_the_registry(tmp_path):
    form = {"properties": {"run": {"type": "string", "x-codraft": {"reference": "job_workflow"}}}}
    (tmp_path / "booking.json").write_text(json.dumps(form))
    assert submit(load_catalog(tmp_path), {"run": "Morning-Routine"}) == {"run": "morning-routine"}


def test_the_example_in_the_docs_loads_and_submits(tmp_path):
    section = (Path(__file__).parents[2] / "docs" / "forms.md").read_text().partition("## Reference scopes")[2]
    form, entries, *_ = map(json.loads, re.findall(r"```json\n(.*?)```", section, re.DOTALL))
    catalog = load_catalog(write_booking(tmp_path, form, **entries))
    assert submit(catalog, {"room": "atrium", "setup": {"seats": 8}}) == {"room": "Atrium", "setup": {"seats": 8}}


def test_only_the_registry_and_the_jobs_page_know_of_jobs():
    root = Path(codraft_contracts.__file__).parents[2]
    sources = [*root.glob("*/codraft*/**/*.py"), *root.glob("frontend/src/**/*.ts*")]
    naming = {file.name for file in sources if re.search(r"\bjob_|\bwb-", file.read_text())}
    assert naming == {"registry.py", "JobsPage.tsx"}

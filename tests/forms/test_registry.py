"""The Jobs registry: its file, and the functions that programs may call on it."""

import json

import pytest

from codraft_contracts import limits
from codraft_contracts.forms.form import FormError
from codraft_contracts.registry import (
    Entry,
    Registry,
    alias_owners,
    close_names,
    load_registry,
    named,
    parameter_validator,
    search,
)


def write(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize("query", [" /WB-Morning ", "morning", "mornin-rutine", "my calendar briefing"])
def test_search_finds_an_entry_once_by_any_spelling(registry, query):
    [found] = search(registry, "job_workflow", query)
    assert (found["name"], found["aliases"]) == ("morning-routine", ["/wb-morning"])


@pytest.mark.parametrize("scope", ["job_capability", "no such scope"])
def test_search_stays_inside_its_scope(registry, scope):
    assert search(registry, scope, "morning-routine") == []


def test_named_gives_the_entry_as_the_registry_holds_it(registry):
    assert named(registry, "job_workflow", "/Morning-Routine") == registry.workflows[0]


def test_an_alias_has_its_owner(registry):
    assert alias_owners(registry, "job_workflow", "morning") == ["morning-routine"]


def test_a_slip_has_close_names(registry):
    assert close_names(registry, "job_workflow", "weekly-reveiw") == ["weekly-review"]


def test_parameters_are_validated_by_their_entry(registry):
    validator = parameter_validator(registry.workflows[0])
    assert [validator.is_valid({"length": length}) for length in ("short", "long")] == [True, False]


def test_an_alias_is_held_without_its_slash(tmp_path):
    file = write(tmp_path / "registry.json", {"workflows": [{"name": " a ", "aliases": [" /wb-a", " "]}]})
    assert load_registry(file).workflows == [Entry("a", aliases=["wb-a"])]


def test_search_results_are_few_and_reduced():
    parameters = {"properties": {f"p{n}": {"description": "é" * 500, "default": "MARKER"} for n in range(60)}}
    large = Registry(workflows=[Entry(f"w{n}", "é" * 900 + "\nMARKER", ["é" * 900] * 9, parameters) for n in range(20)])
    results = search(large, "job_workflow", "")
    text = json.dumps(results, ensure_ascii=False)
    assert len(results) == limits.REFERENCE_RESULTS
    assert len(text.encode()) < 24_000
    assert "MARKER" not in text


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{"nmae": "a"}], "nmae"),
        ([{"name": "a"}, {"name": " A"}], "used twice"),
        ([{"name": "a", "parameters": {"type": 3}}], "#/workflows/0/parameters/type"),
    ],
)
def test_a_bad_registry_is_named_with_its_cause(tmp_path, entries, cause):
    with pytest.raises(FormError, match=rf"registry\.json: .*{cause}"):
        load_registry(write(tmp_path / "registry.json", {"workflows": entries}))

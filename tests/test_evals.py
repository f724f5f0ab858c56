"""The scoring of `make eval`."""

from datetime import date
from pathlib import Path

import msgspec
import pytest

from codraft_contracts.forms.catalog import load_forms
from evals import documents, short_requests
from evals.letters import is_right, without_its_sentences
from evals.short_requests import Request, Score, score


def test_a_short_request_is_scored_by_meaning_and_counts_what_nobody_asked_for():
    expected = {"when": {"cron": "0 9 * * 1"}, "title": {"words": ["tax"]}, "due": {"days_from_today": 1}, "gone": None}
    request = Request("form", "message", {"gone": "x", "kept": "y"}, expected)
    draft = {"when": "0 9 * * MON", "title": "File TAX", "due": "2031-01-01", "kept": "y", "state": "new", "extra": 1}

    result = score(request, draft, {"state": "new"}, date(2031, 1, 1))

    assert result == Score(right=["when", "title", "gone"], wrong=["due"], unasked=["extra"])


def test_every_short_request_names_only_its_forms_fields():
    lines = Path(short_requests.__file__).with_name("requests.jsonl").read_bytes()
    forms = load_forms(None)
    for request in msgspec.json.Decoder(Request).decode_lines(lines):
        assert {*request.expected, *request.draft} <= set(forms[request.form].units)


@pytest.mark.parametrize(
    ("expected", "value", "is_long", "right"),
    [
        ("12 Elm St.", "12 elm st", False, True),
        ("12 Elm St, Leeds", "12 Elm St", False, False),
        ("one two three four", "one two three", True, True),
        ("one two three four", "one two", True, False),
        ("one two", "one two three four", True, False),
        (["Door", "Trunk"], ["Trunk", "Door"], False, True),
        (1500, "1500", False, False),
    ],
)
def test_a_letters_value_is_right_case_and_punctuation_aside(expected, value, is_long, right):
    assert is_right(expected, value, is_long=is_long) is right


def test_a_values_sentences_are_taken_out_however_it_is_spelled():
    text = "Dr. Lee paid $1,500.00. It rained. She wants 1500 back."
    assert without_its_sentences(text, 1500, is_long=False).strip() == "It rained."
    assert without_its_sentences(text, 7, is_long=False) is None


def test_a_document_is_scored_by_what_is_right_and_what_is_applied():
    expected = {"date": "2031-05-05", "total": 9.0, "items": [{"description": "Taxi", "amount": 9.0}]}
    operations = [
        {"path": ["date"], "value": "2031-05-05", "suggest": True},
        {"path": ["total"], "value": 8},
        {"path": ["items", 0], "value": {"description": "[7] Taxi", "amount": 9}},
        {"path": ["items", 1], "value": {"description": "Taxi", "amount": 9}},
    ]
    assert +documents.score(expected, operations) == {
        "main": 2,
        "main right": 1,
        "main wrong": 1,
        "rows": 1,
        "rows right": 1,
        "rows applied": 1,
        "rows wrong": 1,
    }


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "it is not on the PATH"), ("echo No display >&2; exit 3", "exited with 3. No display")],
)
def test_without_a_working_chromium_the_corpus_is_still_scored(tmp_path, monkeypatch, capsys, script, cause):
    if script:
        (tmp_path / "chromium").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "chromium").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "taxi.json").write_text('[{"amount": 9.0}]')
    (tmp_path / "taxi.pdf").write_bytes(b"%PDF")
    assert [(group, each.expected) for group, each in documents.samples(tmp_path)] == [("corpus", {"total": 9.0})]
    assert cause in capsys.readouterr().out

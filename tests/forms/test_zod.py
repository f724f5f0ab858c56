"""One zod object, as each exporter in `zod/` wrote it: formats, unions, a tuple, a record and recursion."""

from pathlib import Path

import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.json_text import read_file
from codraft_contracts.forms.submit import check_submission

VALUES = {
    "email": "zoe@example.com",
    "born": "2001-03-04",
    "age": None,
    "plan": "pro",
    "home": {"street": "Main", "zip": "02134"},
    "work": None,
    "pay": {"kind": "voucher", "amount": 19.99},
    "point": [1, "north"],
    "labels": {"a": 1},
    "tree": {"name": "root", "kids": [{"name": "leaf"}]},
    "word": "zoë",
}


@pytest.mark.parametrize("file", ["zod-4.6.7.json", "zod-to-json-schema-3.25.2.json"])
def test_what_zod_emits_is_a_form(file, registry):
    form = compile_form(read_file(Path(__file__).parent / "zod" / file), "signup")
    assert (form.nodes["pay.kind"].field.kind, form.nodes["password"].field.disclosure) == ("choice", "never")
    assert check_submission(form, VALUES, registry) == VALUES
    refused = check_submission(form, VALUES | {"age": 0, "word": "r2d2"}, registry)
    assert set(refused.errors_by_field) == {"age", "word"}

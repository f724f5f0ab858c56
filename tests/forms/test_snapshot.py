import json
from importlib.resources import files

import pytest

from codraft_contracts import limits
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.credentials import is_credential
from codraft_contracts.forms.snapshot import check_snapshot, consent, units_in

MARKER = "MARKER-7f3a"


def check(form, fields, shared=None):
    return check_snapshot(form, fields, sha256(canonical(fields)), shared or consent(form, None, {}))


def test_default_consent_is_the_ticked_units_and_those_in_the_snapshot(family):
    assert not {"owner.ssn", "children.*.ssn", "password", "owner"} & set(consent(family, None, {}))
    assert "children.*.ssn" in consent(family, None, {"children": [{"ssn": "1"}]})


def test_a_tick_is_a_name_or_a_path(family):
    ticked = [["a.b"], "zip", ["children", "*", "ssn"], "owner"]
    assert consent(family, ticked, {}) == ("owner.name", "owner.age", "children.*.ssn", "zip", "a\\.b")


def test_a_tick_that_is_no_unit_of_consent_is_refused(family):
    refused = consent(family, ["password", "nope", "children.*.age"], {})
    assert list(refused.errors_by_field) == ["password", "nope", "children.*.age"]


def test_half_typed_values_pass(family):
    fields = {"owner": {"age": "4x", "name": ""}, "children": [{}, None], "tags": "a, b", "extra": {"max_tokens": 1}}
    assert check(family, fields) is None
    assert units_in(family, fields) == ["owner.name", "owner.age", "children", "tags", "extra"]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"unknown": MARKER}, "unknown"),
        ({"password": MARKER}, "password"),
        ({"owner": {"pin": MARKER}}, "owner.pin"),
        ({"children": [{}, {"pin": MARKER}]}, "children.1.pin"),
        ({"children": [{"ssn": MARKER}]}, "children.0.ssn"),
        ({"zip": {"password": MARKER}}, "zip"),
        ({"tags": [[MARKER]]}, "tags.0"),
        ({"owner": [{"pin": MARKER}]}, "owner"),
        ({"owner": json.dumps({"pin": MARKER})}, "owner"),
        ({"children": {"0": {"pin": MARKER}}}, "children"),
        ({"children": json.dumps([{"pin": MARKER}])}, "children"),
        ({"extra": {"a": [{"apiKey": MARKER}]}}, "extra"),
        ({"extra": json.dumps({"cookie": MARKER})}, "extra"),
        ({"extra": f'{{"a": {{"auth": "{MARKER}"}}, "a": 1}}'}, "extra"),
        ({"extra": f'{{"a": "{MARKER}'}, "extra"),
    ],
)
def test_nothing_undeclared_withheld_or_unticked_gets_through(family, fields, name):
    refusal = check(family, fields)
    assert (refusal.code, list(refusal.errors_by_field)) == ("invalid_snapshot", [name])
    assert MARKER not in repr(refusal)


def test_the_hash_must_match_in_either_case(family):
    digest = sha256(canonical({"zip": "1"}))
    assert check_snapshot(family, {"zip": "1"}, digest.upper(), ["zip"]) is None
    assert check_snapshot(family, {"zip": "2"}, digest, ["zip"]).code == "invalid_snapshot"


def test_what_a_page_cannot_hold_is_refused(family):
    deep = []
    for _ in range(10_000):
        deep = [deep]
    for fields in ({"zip": float("nan")}, {"zip": "\ud800"}, {"\ud800": 1}, {"zip": 10**20}, {"extra": deep}):
        refusal = check_snapshot(family, fields, "0" * 64, ["zip", "extra"])
        assert len(refusal.errors_by_field) == 1
        assert refusal.error.encode()


def test_a_snapshot_is_bounded_in_bytes(family):
    assert check(family, {"zip": "x" * limits.SNAPSHOT_BYTES}).code == "too_large"


def test_the_credential_rule_agrees_with_its_own_examples():
    rule = json.loads(files("codraft_contracts.forms").joinpath("credentials.json").read_bytes())
    assert list(filter(is_credential, rule["credentials"] + rule["notCredentials"])) == rule["credentials"]

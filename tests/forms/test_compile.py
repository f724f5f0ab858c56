import json
from datetime import date
from pathlib import Path
from typing import Literal

import pydantic
import pytest
from msgspec.structs import replace

from codraft_contracts import limits
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import FormError, compile_form

TEXT = {"type": "string"}
NEVER = {"type": "string", "x-codraft": {"disclosure": "never"}}
DRAFT_4 = "http://json-schema.org/draft-04/schema#"


def fields(properties=None, **keywords):
    form = compile_form({"properties": properties, **keywords} if properties else keywords, "f")
    return {name: node.field for name, node in form.nodes.items()}


def kinds(properties=None, **keywords):
    return {name: field.kind for name, field in fields(properties, **keywords).items()}


def nested(levels):
    return {"properties": {"a": nested(levels - 1)}} if levels else TEXT


def test_the_pinned_schema_compiles_to_the_same_form(family, job):
    for form in (family, job):
        assert compile_form(json.loads(json.dumps(form.schema)), "another").manifest == form.manifest


def test_the_built_in_forms_that_format_1_logs_pin_keep_their_hashes_fields_and_versions():
    log = Path(__file__).parents[1] / "operations" / "format-1" / "log.jsonl"
    pins = [line for line in map(json.loads, log.read_text().splitlines()) if ".log.form." in line.get("subject", "")]
    pinned = [compile_form(pin["envelope"]["events"][0]["schema"], "pinned").manifest for pin in pins]
    assert [manifest.hash for manifest in pinned] == [pin["subject"].rpartition(".")[2] for pin in pins]
    loaded = {form_id: replace(form.manifest, hash="", editable=False) for form_id, form in load_forms(None).items()}
    assert {manifest.id: replace(manifest, hash="") for manifest in pinned} == loaded


def test_the_manifest_tells_a_page_when_a_field_is_used(job):
    assert (job.nodes["prompt"].field.only_when, job.nodes["name"].field.only_when) == ({"job_type": "prompt"}, None)


@pytest.mark.parametrize(
    ("schema", "kind"),
    [
        ({"type": ["string", "null"]}, "text"),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "integer"),
        ({"anyOf": [{"not": {}}, {"type": "number"}]}, "number"),
        ({"allOf": [{"type": "number"}, {"type": "integer", "maximum": 2**63}]}, "integer"),
        ({"oneOf": [{"const": 1, "title": "One"}, {"const": 2}]}, "choice"),
        ({"anyOf": [{"enum": ["a"]}, TEXT]}, "text"),
        ({"type": "boolean", "enum": [True]}, "boolean"),
        ({"maxLength": 3}, "text"),
        ({"type": "object", "additionalProperties": TEXT}, "json"),
        ({"anyOf": [TEXT, {"type": "array"}]}, "json"),
        ({"items": [TEXT, TEXT]}, "list"),
        (True, "json"),
    ],
)
def test_a_field_has_the_kind_of_its_values(schema, kind):
    assert kinds({"x": schema})["x"] == kind


def test_branches_and_conditions_add_fields_but_require_none():
    found = fields(
        {"a": TEXT, "gone": False},
        allOf=[{"properties": {"b": TEXT}, "required": ["b"]}],
        oneOf=[{"properties": {"c": {"const": "x"}}, "required": ["c"]}, {"properties": {"c": {"const": "y"}}}],
        dependentSchemas={"a": {"properties": {"d": TEXT}}},
        **{"if": {"required": ["a"]}, "then": {"properties": {"e": TEXT}, "required": ["e"]}},
    )
    assert {name for name, field in found.items() if not field.required} == set("acde")
    assert found["b"].required
    assert [choice.value for choice in found["c"].choices] == ["x", "y"]


@pytest.mark.parametrize(
    ("reference", "root"),
    [
        ("#/$defs/a~1b%20c", {"$defs": {"a/b c": {"type": "integer"}}}),
        ("#count", {"$defs": {"n": {"$anchor": "count", "type": "integer"}}}),
        ("n.json", {"$id": "https://example.com/f.json", "$defs": {"n": {"$id": "n.json", "type": "integer"}}}),
        ("#/$defs/n", {"$id": "urn:example:f", "$defs": {"n": {"type": "integer"}}}),
        ("#n", {"$schema": DRAFT_4, "definitions": {"n": {"id": "#n", "type": "integer"}}}),
        ("#/components/n", {"components": {"n": {"type": "integer"}}}),
    ],
)
def test_local_references_are_followed(reference, root):
    node = compile_form({"properties": {"x é%/#": {"$ref": reference}}, **root}, "f").nodes["x é%/#"]
    assert (node.field.kind, node.shape.validator.is_valid(1), node.shape.validator.is_valid("")) == (
        "integer",
        True,
        False,
    )


def test_what_pydantic_emits_is_a_form():
    class Cat(pydantic.BaseModel):
        kind: Literal["cat"]
        lives: int = 9

    class Dog(pydantic.BaseModel):
        kind: Literal["dog"]

    class Person(pydantic.BaseModel):
        born: date | None = None
        key: pydantic.SecretStr
        pet: Cat | Dog = pydantic.Field(discriminator="kind")
        friends: list["Person"] = []

    found = fields(**Person.model_json_schema())
    assert found["born"].rules == {"format": "date"}
    assert (found["pet.kind"].kind, found["pet.lives"].empty) == ("choice", 9)
    assert found["key"].disclosure == found["friends.*.key"].disclosure == "never"
    # Where the recursion is cut, the rest is JSON, and a secret could be inside it.
    assert found["friends.*.friends.*.friends"].disclosure == "never"


@pytest.mark.parametrize(
    ("disclosure", "keys"),
    [
        ("never", ["password", "apiKey", "client_secret", "__proto__", "constructor"]),
        ("opt_in", ["ssn", "spouseSSN", "socialSecurityNumber", "iban", "routing_number", "cardNumber", "cvv"]),
        ("on_launch", ["author", "max_tokens", "lesson", "destination", "cardColor", "accountName", "secretary"]),
    ],
)
def test_names_decide_disclosure_by_whole_words(disclosure, keys):
    assert {field.disclosure for field in fields(dict.fromkeys(keys, TEXT)).values()} == {disclosure}


def test_a_field_is_as_guarded_as_anything_that_speaks_of_it():
    found = fields(
        {
            "parent": {"properties": {"open": {"x-codraft": {"disclosure": "on_launch"}}}, "writeOnly": True},
            "beside_reference": {"$ref": "#/definitions/text", "x-codraft": {"disclosure": "never"}},
            "in_a_branch": {"anyOf": [TEXT, NEVER]},
            "in_a_list": {"type": "array", "items": NEVER},
            "in_a_map": {"type": "object", "additionalProperties": {"properties": {"inner": NEVER}}},
            "by_pattern": TEXT,
            "password": {"type": "string", "x-codraft": {"disclosure": "on_launch"}},
        },
        patternProperties={"^by_": NEVER},
        definitions={"text": TEXT},
        **{"$schema": DRAFT_4},
    )
    assert [name for name, field in found.items() if field.disclosure != "never"] == ["password"]


def test_element_ids_are_safe_and_unique():
    chosen = {"type": "string", "x-codraft": {"uiId": "f-z"}}
    found = fields({"a b": TEXT, "a.b": TEXT, "z": TEXT, "mine": chosen, "l": {"items": TEXT}})
    assert [field.ui_id for field in found.values()] == ["f-a_b", "f-a_b-2", "f-z-2", "f-z", "f-l", "f-l-item"]


@pytest.mark.parametrize(
    ("schema", "place", "cause"),
    [
        ({"$ref": "https://example.invalid/x.json"}, "#/properties/x/$ref", "never fetched"),
        ({"$ref": "other.json#/a"}, "#/properties/x/$ref", "never fetched"),
        ({"$ref": "#/$defs/missing"}, "#/properties/x/$ref", "leads to no schema"),
        ({"$ref": "#/properties/x"}, "#/properties/x", "defined as itself"),
        ({"type": "txet"}, "#/properties/x/type", "not a valid JSON Schema"),
        ({"type": "string", "pattern": "("}, "#/properties/x/pattern", "regex"),
        ({"$ref": "#/properties/x/kept", "kept": {"properties": 3}}, "#/properties/x/kept/properties", "not a valid"),
        ({"x-codraft": {"disclosure": "Never"}}, "#/properties/x/x-codraft", "disclosure"),
        ({"x-codraft": {"disclousre": "never"}}, "#/properties/x/x-codraft", "disclousre"),
    ],
)
def test_a_broken_schema_is_refused_with_place_and_cause(schema, place, cause):
    with pytest.raises(FormError, match=cause) as refused:
        fields({"x": schema})
    assert refused.value.place == place


def test_a_form_may_reach_each_limit_but_not_pass_it():
    many = {f"f{n}": TEXT for n in range(limits.FORM_FIELDS)}
    assert len(fields(many)) == limits.FORM_FIELDS
    assert len(fields(**nested(limits.FORM_LEVELS))) == limits.FORM_LEVELS
    for schema, limit in [
        ({"properties": many | {"more": TEXT}}, "2,000 fields"),
        (nested(limits.FORM_LEVELS + 1), "32 levels"),
        (nested(400), "32 levels"),
        ({"properties": {"a": TEXT}, "description": "x" * limits.FORM_BYTES}, "1 MiB"),
    ]:
        with pytest.raises(FormError, match=limit):
            compile_form(schema, "f")


@pytest.fixture
def entries(family):
    return {tuple(entry["path"]): entry for entry in describe_fields(family, ["children", "owner.name"])}


def test_an_agent_reads_a_field_as_its_path_label_type_and_rules(entries):
    assert entries["owner", "name"] == {"path": ["owner", "name"], "label": "Name", "type": "text", "required": True}


def test_an_agent_is_told_which_fields_are_unshared(entries):
    assert "shared" not in entries["children", "*", "age"]
    assert entries["children", "*", "ssn"]["shared"] is False


def test_an_agent_reads_no_withheld_field(entries):
    assert not {"pin", "password"} & {path[-1] for path in entries}


def test_one_described_field_stays_small():
    huge = {"enum": [f"選択{n}" for n in range(9000)], "title": "題" * 9000, "description": "説" * 50_000}
    [entry] = describe_fields(compile_form({"properties": {"x": huge}}, "f"), [])
    assert len(json.dumps(entry, ensure_ascii=False).encode()) < 20_000
    assert len(entry["choices"]) + entry["choices_omitted"] == 9000

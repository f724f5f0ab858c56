"""The schema of a chat model's answer, and reading that answer. These need no server."""

import json

import jsonschema_rs
import pytest

from codraft_agents.chat.answer import read_answer, settable
from codraft_agents.chat.schema import answer_schema
from codraft_agents.chat.values import OwnValues
from codraft_agents.chat.walkthrough import Walkthrough
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import compile_form
from providers.asking import TEXT, Asked, public_forms
from providers.puppet import changes

# What OpenAI, Anthropic and Gemini all document for a strict schema.
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "format"}
COUNTRIES = [{"const": f"C{number}", "title": f"Country number {number}"} for number in range(900)]
GUEST = {"name": TEXT, "age": {"type": "integer"}, "meal": {"enum": ["fish", "veg"]}, "from": {"oneOf": COUNTRIES}}
NESTED = compile_form(
    {
        "properties": {
            "a.b": TEXT,
            "address": {"type": "object", "properties": {"city": TEXT, "password": TEXT}},
            "guests": {"type": "array", "items": {"type": "object", "properties": GUEST}},
            "extra": {"type": "object"},
            "country": {"oneOf": COUNTRIES},
            "size": {"enum": [1, 2, "many"]},
        }
    },
    "nested",
)


def parts(schema, level=0):
    yield schema, level
    for branch in schema.get("anyOf", ()):
        yield from parts(branch, level)
    for inner in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from parts(inner, level + 1)


def assert_strict(schema):
    found = list(parts(schema))
    assert schema["type"] == "object"
    for part, level in found:
        assert level <= 10
        if "anyOf" in part:
            assert part.keys() == {"anyOf"}
            continue
        assert {"type"} <= part.keys() <= KEYWORDS
        assert part.get("format", "date") == "date"
        assert ("items" in part) == (part["type"] == "array")
        if part["type"] == "object":
            assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)
            assert part["properties"]
        if "enum" in part:
            assert {type(each) for each in part["enum"]} == {{"string": str, "integer": int}[part["type"]]}
    enums = [each for part, _ in found for each in part.get("enum", ())]
    assert len(enums) <= 1_000
    assert sum(len(str(each)) for each in enums) <= 15_000
    assert sum(len(part.get("properties", ())) for part, _ in found) <= 5_000
    assert sum("anyOf" in part or isinstance(part["type"], list) for part, _ in found) <= 16


def schema_of_every_field(form):
    fields = describe_fields(form, form.units)
    return answer_schema(fields, list(settable(fields)), ["a_scope"], has_more=True)


def test_the_schema_is_strict_for_every_public_form(corpus):
    for form in public_forms(corpus).values():
        assert_strict(Asked(form, "I was born in Ohio, and my wife works at 4 Elm Street.").schema)
        assert_strict(schema_of_every_field(form))


def test_the_schema_is_strict_for_the_built_in_forms_and_in_a_walkthrough():
    for form in (*load_forms(None).values(), NESTED):
        assert_strict(Asked(form).schema)
        assert_strict(schema := Asked(form, task=Walkthrough).schema)
        assert "submit" in schema["required"]


def rows(properties):
    return {"type": "array", "items": {"type": "object", "properties": properties}}


@pytest.mark.parametrize(
    "properties",
    [
        {f"choice_{n}": {"enum": [f"{n}-{each}" for each in range(20)]} for n in range(300)},
        {f"list_{n}": rows({f"{key}{n}": {"type": "number"} for key in "abc"}) for n in range(40)},
        {"deep": rows({"a": rows({"b": rows({"c": rows({"d": rows({"e": TEXT})})})})})},
        {f"text_{n}": TEXT for n in range(1_200)},
        {"password": TEXT, "secrets": rows({"password": TEXT})},
    ],
    ids=["choices", "unions", "depth", "names", "nothing to set"],
)
def test_the_schema_stays_strict_and_small_however_large_the_form(properties):
    schema = schema_of_every_field(compile_form({"properties": properties}, "large"))
    assert_strict(schema)
    assert len(json.dumps(schema)) < 10_000


def test_the_schema_follows_a_nested_form_and_takes_text_for_a_long_list_of_choices():
    allows = jsonschema_rs.validator_for(schema_of_every_field(NESTED)).is_valid
    rest = {"more": [], "clear": [], "search": [], "reply": "", "choices": []}
    guest = {"name": "", "age": None, "meal": "", "from": "Country number 899"}
    right = {"a\\.b": "x", "address.city": "Oslo", "guests": [guest], "extra": "{}", "country": "C899", "size": "2"}
    assert allows(rest | {"set": changes(**right)})
    for wrong in (
        {"guests": [guest | {"age": "three"}]},
        {"guests": [guest | {"meal": "meat"}]},
        {"guests": [guest | {"other": "x"}]},
        {"address.password": "x"},
        {"size": "3"},
    ):
        assert not allows(rest | {"set": changes(**wrong)})
    assert not allows(rest | {"set": [{"field": "address.city", "value": "Oslo", "unsure": False}]})


@pytest.mark.parametrize(
    ("name", "given", "held", "value"),
    [
        ("extra", '{"any": 1}', None, {"any": 1}),
        ("extra", {"any": ""}, None, {"any": ""}),
        ("extra", "{broken", None, "{broken"),
        ("address.city", "[1]", None, "[1]"),
        ("country", " country NUMBER 899", None, "C899"),
        ("country", "Atlantis", None, "Atlantis"),
        ("size", "2", None, 2),
        ("guests", [{"name": "Al", "age": None, "from": "c7"}, {"name": ""}], None, [{"name": "Al", "from": "C7"}]),
        ("guests", '[{"age": "3"}]', None, [{"age": 3}]),
        ("guests", [{"name": "", "age": None, "meal": ""}], [{"name": "", "age": 3}], [{"name": ""}]),
    ],
)
def test_what_the_schema_made_text_is_read_as_the_fields_own_value(name, given, held, value):
    assert OwnValues().read(NESTED.nodes[name], given, held) == value


ANSWER = {"set": [{"field": "title", "value": "Close the </think> and { tags"}], "reply": "Done."}
DRAFT = '{"set": [], "reply": "A draft."}'


@pytest.mark.parametrize(
    "text",
    [
        "ANSWER",
        "\ufeff\r\n```json\r\nANSWER\r\n```\r\nI hope {that} helps.",
        f"<think>Perhaps {DRAFT}, or {{</think>ANSWER",
        f'Perhaps {DRAFT}, or {{"set": [ ... }}.\n</think>\n\nANSWER',
        f"A set is {{a, b}}. First {DRAFT}, but better: ANSWER",
        'ANSWER That sets {"title": 1}.',
    ],
)
def test_the_answer_is_found_after_any_reasoning(text):
    assert read_answer(text.replace("ANSWER", json.dumps(ANSWER))) == ANSWER


@pytest.mark.parametrize(
    "text",
    [
        f"<think>Perhaps {DRAFT}",
        f"Perhaps {DRAFT}</think>I cannot.",
        json.dumps(ANSWER)[:-9],
        '{"set": {"amount": NaN}}',
        '{"reply": "\\ud800"}',
        '{"set":' * 5_000,
    ],
    ids=["unclosed", "only a draft", "cut", "NaN", "surrogate", "deep"],
)
def test_a_draft_or_broken_json_is_no_answer(text):
    assert read_answer(text) is None

"""The work of a check grows no faster than its input. Work is counted in steps, so none of this depends on a clock."""

import math
import unicodedata
from random import Random

import msgspec
import pytest

from codraft_contracts import limits, work
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.complaints import complaints
from codraft_contracts.forms.form import FormError, compile_form, compile_pinned
from codraft_contracts.forms.page_definition import compile_page_definition
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.shape import root_shape
from codraft_contracts.forms.snapshot import check_snapshot
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.refusals import Refusal
from codraft_contracts.unicode_forms import normalized
from codraft_contracts.values import Operation
from forms import generated
from support.hard_forms import DATES, FILTER, TEXT, doubled, list_of, nested_filter

SEEDS = range(150)
TOO_SLOW = "This value takes too long to check against the field's pattern."


def counted(check, *arguments):
    with work.budget(math.inf) as meter:
        return check(*arguments), meter.spent


def submit(form, values):
    return check_submission(form, values, {})


def patch(form, values):
    return check_patch(form, [Operation("set", [key], value) for key, value in values.items()])


def snapshot(form, values):
    return check_snapshot(form, values, sha256(canonical(values)), form.units)


def form_of(schema):
    return compile_form({"properties": {"x": schema}}, "f")


@pytest.fixture(scope="module")
def generated_forms():
    """By seed. They come as a page's definitions, so their compiling is bounded too."""
    compiled = {seed: counted(compile_page_definition, generated.Schemas(seed).form(), "f") for seed in SEEDS}
    assert max(steps for _, steps in compiled.values()) < limits.DEFINITION_COMPILE_STEPS * 1.01
    forms = {seed: form for seed, (form, _) in compiled.items() if not isinstance(form, Refusal)}
    assert len(forms) > len(SEEDS) * 0.9
    return forms


def test_generated_values_get_the_verdict_of_the_library_and_a_cause(generated_forms):
    verdicts = []
    for seed, form in generated_forms.items():
        random = Random(seed)
        for _ in range(60):
            values = {random.choice(generated.KEYS): generated.value(random, random.choice((1, 3, 6, 12)))}
            verdicts.append(is_valid := form.root.shape.validator.is_valid(values))
            assert is_valid == form.validator.is_valid(values), (seed, values)
            assert is_valid != bool(complaints(form.root.shape, values).found), (seed, values)
    assert 0.3 < sum(verdicts) / len(verdicts) < 0.7


@pytest.mark.parametrize("check", [submit, patch, snapshot])
def test_generated_checks_take_steps_in_proportion_to_their_input(generated_forms, check):
    """None comes near its budget, so this is a property of the checking and not of the cut-off."""
    for seed, form in generated_forms.items():
        for parts in (10, 100, 1000):
            values = generated.values(Random(seed), parts)
            answer, steps = counted(check, form, values)
            assert steps < 20_000 + 40 * len(canonical(values)), (seed, parts)
            if isinstance(answer, Refusal):
                assert answer.code != "too_large", (seed, parts)
                assert len(answer.errors_by_field) <= limits.CHECK_ERRORS
                assert len(msgspec.json.encode(answer)) < limits.TOOL_RESULT_BYTES


@pytest.mark.parametrize("check", [submit, patch])
def test_a_recursive_filter_is_checked_to_its_wrong_leaf(check):
    form = compile_form(FILTER, "search")
    assert not isinstance(check(form, nested_filter(30, "open")), Refusal)
    refusal = check(form, nested_filter(11, 5))
    assert refusal.errors_by_field == {"filter": f"{'.'.join(['args.0'] * 11)}: Must be text or a JSON object."}
    misspelt = check(form, nested_filter(2, {"op": "xor", "args": []}))
    assert misspelt.errors_by_field == {"filter": "args.0.args.0.op: Must be one of: and, or, not."}
    (_, shallow), (_, deep) = (counted(check, form, nested_filter(levels, 5)) for levels in (10, 30))
    assert deep < 4 * shallow


@pytest.mark.parametrize("keyword", ["allOf", "anyOf", "oneOf"])
@pytest.mark.parametrize("beside", [{}, {"unevaluatedProperties": False}])
def test_doubled_definitions_are_checked_once_each(keyword, beside):
    half, whole = (compile_form(doubled(levels, keyword, {"maxProperties": 1}, **beside), "f") for levels in (13, 26))
    for value in ({}, {"a": 1, "b": 2}):
        assert counted(submit, whole, {"x": value})[1] < 2.5 * counted(submit, half, {"x": value})[1]


@pytest.mark.parametrize("check", [submit, patch])
@pytest.mark.parametrize(("wrong", "ending"), [(100, "errors: 99."), (101, "99, and more."), (20_000, "99, and more.")])
def test_a_check_collects_100_errors(check, wrong, ending):
    refusal, steps = counted(check, compile_form(DATES, "f"), {"days": ["x"] * wrong})
    assert list(refusal.errors_by_field) == [f"days.{position}" for position in range(100)]
    assert refusal.error.endswith(ending)
    assert steps < 20_000 + 4 * wrong


def test_missing_parts_of_a_patched_value_do_not_hide_a_wrong_one():
    rows = {"type": ["array", "string"], "items": {"required": ["name"], "properties": {"age": {"type": "integer"}}}}
    refusal = patch(form_of(rows), {"x": [{}] * 300 + [{"age": "old"}]})
    assert refusal.errors_by_field == {"x": "300.age: Must be a whole number."}


@pytest.mark.parametrize("check", [submit, patch])
def test_a_check_that_would_multiply_schema_by_value_is_cut_off(check):
    form = compile_form(list_of({"allOf": [{"minimum": -n} for n in range(1000)]}), "f")
    assert not isinstance(check(form, {"x": list(range(50))}), Refusal)
    refusal, steps = counted(check, form, {"x": list(range(2000))})
    assert (refusal.code, "too much work" in refusal.error) == ("too_large", True)
    assert steps < work.check_steps(10_000)


def kinds(count):
    return [{"properties": {"unit": {"enum": ["kg", "g"]}, "kind": {"const": f"k{n}"}}} for n in range(count)]


@pytest.mark.parametrize(
    ("item", "right", "wrong"),
    [
        (lambda n: {"oneOf": kinds(n)}, {"unit": "g", "kind": "k7"}, {"unit": "g", "kind": "other"}),
        (
            lambda n: {"allOf": [{"if": kind, "then": {"required": ["unit"]}} for kind in kinds(n)]},
            {"unit": "g", "kind": "k7"},
            {"kind": "k7"},
        ),
        (lambda n: {"oneOf": [{"const": f"k{at}", "title": f"Kind {at}"} for at in range(10 * n)]}, "k7", "other"),
        (lambda n: {"enum": [None, *(f"k{at}" for at in range(10 * n))]}, "k7", "other"),
    ],
    ids=["tagged union", "conditions", "titled choices", "choices or null"],
)
def test_a_row_costs_no_more_among_many_kinds_than_among_few(item, right, wrong):
    few, many = (compile_form(list_of(item(count)), "f") for count in (10, 100))
    rows = {"x": [right] * 1_000}
    for check in (submit, patch):
        answer, steps = counted(check, many, rows)
        assert not isinstance(answer, Refusal)
        assert steps < 1.5 * counted(check, few, rows)[1]
    assert submit(many, {"x": [right, wrong]}).code == "invalid_values"


def test_a_tag_rules_out_no_branch_that_the_library_would_take():
    tags = ["a", "b", 1, 1.0, True, 0, False, None, [1]]
    for seed in range(60):
        random = Random(seed)
        limited = [
            random.choice([{"const": random.choice(tags)}, {"enum": random.sample(tags[:3], 2)}]) for _ in "x" * 9
        ]
        branches = [random.choice([each, *[{"properties": {"k": each}}] * 5, {"required": ["n"]}]) for each in limited]
        then = {"then": {"required": ["n"]}}
        conditions = [{"if": each, **random.choice([then, then, then, {"else": then["then"]}])} for each in branches]
        x = random.choice([{"anyOf": branches}, {"oneOf": branches}, {"allOf": conditions}])
        shape = root_shape({"$schema": generated.DRAFTS[random.choice([4, 7, 2020])], "items": x})
        for value in [*tags, {}, *({"k": tag, **more} for tag in [*tags, "c"] for more in ({}, {"n": 1}))]:
            assert shape.validator.is_valid([value]) == shape.document.validator().is_valid([value]), (seed, value)


@pytest.mark.parametrize(
    ("pattern", "taken", "too_long"),
    [
        (r"^(a*)*\1c$", "aac", "a" * 40 + "b"),
        ("(?=.*x)y", "a" * 200 + "yx", "a" * 20_000),
        ("(?=(?:(?=(?:(?=(?:(?=.*a).)*b).)*c).)*d)", "d", "a" * 200),
        ("^(?:(?=[ab]*c)a)*c$", "a" * 200 + "c", "a" * 20_000 + "c"),
        ("[ab]*a[ab]{900}c", "a" * 901 + "c", "ab" * 50_000),
    ],
    ids=lambda each: each[:20],
)
def test_a_match_that_is_slow_is_given_up(pattern, taken, too_long):
    form = form_of({"pattern": pattern})
    assert submit(form, {"x": taken}) == {"x": taken}
    assert submit(form, {"x": too_long}).errors_by_field == {"x": TOO_SLOW}
    assert isinstance(submit(form_of({"type": "string", "not": {"pattern": pattern}}), {"x": too_long}), Refusal)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("^(a+)+$", "a" * 200_000),
        (r"^(?!\s*$).+", "word " * 5_000),
        (r"^(?!\s*$)[\s\S]{1,5000}$", "word " * 999 + "end"),
        (r"^(?:(?=.*[A-Z])(?=.*\d).{8,})$", "Horse battery 9 " * 20 + "x"),
        (r"^(\S+\s*){0,500}$", "word " * 499 + "end"),
        ("^((?!<script).)*$", "word " * 5_000 + "end"),
        (
            r"^data:image/png;base64,(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$",
            "data:image/png;base64," + "A" * 500_000,
        ),
        (r"^((?!-)[A-Za-z0-9-]{1,63}(?<!-)\.)+[A-Za-z]{2,6}$", "mail.eu-west.example.org"),
        (r"^[\p{L} '-]{1,100}$", "Zoë O'Neill"),
    ],
    ids=lambda each: each[:20],
)
def test_the_patterns_of_real_forms_take_long_texts(pattern, text):
    assert not isinstance(submit(form_of({"pattern": pattern}), {"x": text}), Refusal)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[" * 8_001, "8,000 characters"),
        (r"(?m)(?=\p{L}{300}x)(?=\p{L}{300}y)", "too large"),
        ("(?m)(?=(?:(?=(?:(?=(?:(?=.*a).)*b).)*c).)*d)", "too slow even for 100 characters"),
        (r"(?m)(a)(?<=\1+b{0,60})", "lookbehind"),
        ("(?i:" + "[\x01-\U0010ffff]" * 20 + ")", "letter case"),
        ("a(?x: b)", "flag `x`"),
    ],
    ids=lambda each: ascii(each[:20]),
)
def test_a_slow_pattern_is_refused_at_load_and_still_opens_from_the_log(pattern, cause):
    schema = {"properties": {"x": {"pattern": pattern}, "y": TEXT}}
    with pytest.raises(FormError, match=cause) as refused:
        compile_form(schema, "f")
    assert refused.value.place == "#/properties/x/pattern"
    if not pattern.startswith("["):
        form = compile_pinned(schema, "f")
        assert submit(form, {"y": "a"}) == {"y": "a"}
        assert counted(submit, form, {"x": "ab" * 100})[1] < limits.CHECK_STEPS


def test_a_definition_that_is_slow_to_compile_is_refused_and_still_opens_from_the_log(monkeypatch):
    monkeypatch.setattr(limits, "DEFINITION_COMPILE_STEPS", 20_000)
    monkeypatch.setattr(limits, "COMPILE_STEPS", 20_000)
    definitions = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 15} for n in range(3)} | {"d3": {}}
    schema = {"$defs": definitions, "properties": {"x": TEXT}, "if": {"$ref": "#/$defs/d0"}}
    schema["then"] = {"properties": {"y": TEXT}}
    assert "at #/then/properties/y: the form takes too much work" in compile_page_definition(schema, "f").error
    assert list(compile_pinned(schema, "f").nodes) == ["x", "y"]


def test_compiling_takes_steps_in_proportion_to_the_conditions():
    def conditional(count):
        tests = [{"properties": {f"f{n}": {"const": "yes"}}} for n in range(count)]
        conditions = [{"if": test, "then": {"properties": {f"g{n}": TEXT}}} for n, test in enumerate(tests)]
        return {"properties": {f"f{n}": TEXT for n in range(count)}, "allOf": conditions}

    (_, few), (form, many) = (counted(compile_form, conditional(count), "f") for count in (20, 100))
    assert many < 6 * few
    assert submit(form, {"f7": "yes", "g7": "kept", "f8": "no", "g8": "dropped"}).keys() == {"f7", "g7", "f8"}


def test_a_large_invalid_schema_is_refused_at_its_place():
    with pytest.raises(FormError, match="does not allow this value for `dependencies`") as refused:
        compile_form({"$schema": generated.DRAFTS[4], "properties": {"x": {"dependencies": {"a": [1] * 5_000}}}}, "f")
    assert refused.value.place == "#/properties/x/dependencies"


@pytest.mark.parametrize(
    ("draft", "anchor", "reference"),
    [
        (2020, {"$dynamicAnchor": "n"}, {"$dynamicRef": "#n"}),
        (2019, {"$recursiveAnchor": True}, {"$recursiveRef": "#"}),
    ],
)
def test_a_dynamic_reference_leads_to_the_outermost_anchor(draft, anchor, reference):
    tree = {"$id": "tree", **anchor, "properties": {"name": TEXT, "next": reference}}
    schema = {"$schema": generated.DRAFTS[draft], **anchor, "$ref": "tree", "required": ["name"], "$defs": {"t": tree}}
    form = compile_form(schema | {"$id": "https://example.org/strict"}, "f")
    assert submit(form, {"name": "a", "next": {"next": {"name": "c"}}}).errors_by_field.keys() == {"next.name"}


@pytest.mark.parametrize(
    "schema",
    [
        {
            "$schema": generated.DRAFTS[7],
            "definitions": {"wrong": {"$id": "/other/n.json", **TEXT}, "right": {"$id": "n.json", "type": "integer"}},
            "properties": {"x": {"$id": "/other/", "$ref": "n.json"}},
        },
        {
            "x-notes": {"$id": "n.json", **TEXT},
            "$defs": {"right": {"$id": "n.json", "type": "integer"}},
            "properties": {"x": {"$ref": "n.json"}},
        },
    ],
    ids=["beside a reference", "under an unknown keyword"],
)
def test_an_id_that_its_draft_ignores_does_not_lead_a_reference_astray(schema):
    form = compile_form(schema, "f")
    assert submit(form, {"x": 1}) == {"x": 1}
    assert isinstance(submit(form, {"x": "a"}), Refusal)


@pytest.mark.parametrize(("keyword", "is_taken"), [("dependentSchemas", True), ("dependencies", False)])
def test_only_the_newer_kind_of_dependency_evaluates_a_property(keyword, is_taken):
    form = form_of({keyword: {"a": {"additionalProperties": True}}, "unevaluatedProperties": False})
    assert isinstance(submit(form, {"x": {"a": 1}}), dict) == form.validator.is_valid({"x": {"a": 1}}) == is_taken


def test_a_name_that_is_too_slow_to_match_is_withheld_as_if_it_matched():
    name, never = "a" * 40 + "b", {"x-codraft": {"disclosure": "never"}}
    form = compile_form({"properties": {name: TEXT, "b": TEXT}, "patternProperties": {r"^(a*)*\1c$": never}}, "f")
    assert list(form.units) == ["b"]


def test_normalising_in_parts_changes_no_ordinary_text():
    text = "Zoe\u0308 a\u0301\u0316 한글 " * 300
    for form in ("NFC", "NFD", "NFKD"):
        assert normalized(form, text) == unicodedata.normalize(form, text)

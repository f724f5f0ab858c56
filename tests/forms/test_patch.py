import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codraft_contracts import limits
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.snapshot import check_snapshot
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Operation

MARKER = "MARKER-7f3a"


def put(path, value):
    return Operation("set", path, value)


def test_a_refusal_suggests_the_name_and_then_the_value(task):
    assert check_patch(task, [put(["urgncy"], "hgh")]).suggestions == ["urgency"]
    assert check_patch(task, [put(["urgency"], "hgh")]).suggestions == ["high"]
    assert check_patch(task, [put(["urgency"], "high")]) == [put(["urgency"], "high")]


def test_a_withheld_field_is_never_suggested(task):
    assert "private_notes" not in repr(check_patch(task, [put(["private_note"], "x")]))


def test_a_dotted_name_in_place_of_a_path_is_answered_with_the_field(family):
    assert check_patch(family, [put(["owner.name"], "x")]).suggestions == ["owner.name"]


@pytest.mark.parametrize(
    ("path", "sent", "read"),
    [
        (["owner", "age"], "8", 8),
        (["owner", "age"], 8.0, 8),
        (["insured"], "true", True),
        (["income"], "0.1", 0.1),
        (["income"], None, None),
        (["zip"], "02134", "02134"),
        (["zip"], "true", "true"),
        (["tags"], '["a", "1"]', ["a", "1"]),
        (["extra"], '{"max_tokens": "8"}', {"max_tokens": "8"}),
        (["spot"], ["7", "7"], ["7", 7]),
        (["owner"], {"age": "8"}, {"age": 8}),
        (["children"], [{"name": "", "age": None}], [{"name": "", "age": None}]),
        (["children", 2, "ssn"], "1", "1"),
        (["a.b"], "x", "x"),
    ],
)
def test_a_value_comes_back_in_the_type_of_its_field(family, path, sent, read):
    assert repr(check_patch(family, [put(path, sent)])) == repr([put(path, read)])


@pytest.mark.parametrize(
    ("path", "value", "name"),
    [
        ([], {}, ""),
        (["*"], MARKER, "\\*"),
        (["children", "*", "name"], MARKER, "children.\\*.name"),
        (["children", -1, "name"], MARKER, "children.-1.name"),
        (["children", 3, "name"], MARKER, "children.3.name"),
        (["__proto__", "x"], MARKER, "__proto__.x"),
        (["extra"], {"a": {"constructor": MARKER}}, "extra"),
        (["extra"], {"a": [{"access_key": MARKER}]}, "extra"),
        (["extra", "a"], MARKER, "extra.a"),
        (["password"], MARKER, "password"),
        (["owner"], {"pin": MARKER}, "owner.pin"),
        (["children"], f'[{{"pin": "{MARKER}"}}]', "children.0.pin"),
        (["children"], [{"other": MARKER}], "children.0.other"),
        (["children"], [{}] * 4, "children"),
        (["owner", "name"], "  ", "owner.name"),
        (["owner", "age"], MARKER, "owner.age"),
        (["owner", "age"], "08", "owner.age"),
        (["owner", "age"], "8.5", "owner.age"),
        (["owner", "age"], True, "owner.age"),
        (["owner", "age"], -1, "owner.age"),
        (["income"], "0.12345678901234567890", "income"),
        (["income"], float("inf"), "income"),
        (["zip"], [MARKER], "zip"),
        (["zip"], 2134, "zip"),
        (["tags"], [MARKER, MARKER], "tags"),
        (["spot", 1], MARKER, "spot.1"),
    ],
)
def test_one_bad_operation_refuses_the_patch_without_echoing_a_value(family, path, value, name):
    refusal = check_patch(family, [put(["insured"], True), put(path, value)])
    assert (refusal.code, list(refusal.errors_by_field)) == ("invalid_patch", [name])
    assert MARKER not in repr(refusal)


def test_every_bad_field_is_named(task):
    operations = [Operation("remove", ["title"]), put(["due_date"], "2027-02-29"), Operation("set", ["project"])]
    assert list(check_patch(task, operations).errors_by_field) == ["title", "due_date", "project"]


def test_paths_may_neither_repeat_nor_overlap(family):
    item, whole = put(["tags", "0"], "a"), put(["tags"], [])
    for operations in ([item, put(["tags", 0], "b")], [item, whole], [whole, item]):
        assert "overlaps" in check_patch(family, operations).error


def test_a_position_given_as_text_comes_back_as_a_number(family):
    assert check_patch(family, [put(["tags", "0"], "a"), Operation("remove", ["zip"])])[0].path == ["tags", 0]


def test_a_form_may_allow_set_only():
    form = compile_form({"properties": {"a": {}}, "x-codraft": {"operations": ["set"]}}, "f")
    assert "does not allow" in check_patch(form, [Operation("remove", ["a"])]).error


def test_an_empty_patch_is_refused(family):
    assert check_patch(family, []).code == "invalid_patch"


def test_a_patch_is_bounded_in_operations_and_in_bytes(family):
    assert check_patch(family, [put(["zip"], "")] * (limits.PATCH_OPERATIONS + 1)).code == "too_large"
    assert check_patch(family, [put(["zip"], "x" * limits.PATCH_BYTES)]).code == "too_large"


def test_a_refusal_of_many_faults_fits_one_tool_result_and_says_that_there_are_more(family):
    refusal = check_patch(family, [put(["tags"], list(range(20_000)))])
    assert len(msgspec.json.encode(refusal)) < limits.TOOL_RESULT_BYTES
    assert refusal.error.endswith("Other fields with errors: 99, and more.")


def test_a_value_on_which_a_pattern_gives_up_is_refused():
    form = compile_form({"properties": {"code": {"type": "string", "pattern": r"^(?=a)(a+)+\1$"}}}, "f")
    assert "too long to check" in check_patch(form, [put(["code"], "a" * 40 + "b")]).error


KEYS = st.sampled_from(["owner", "children", "name", "age", "pin", "tags", "spot", "extra", "income", "0", "*"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(["[1]", "1e999"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(path=st.lists(KEYS | st.integers(-1, 3), max_size=3), fields=st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_json_gets_an_answer_and_an_accepted_patch_is_settled(family, registry, path, fields):
    assert isinstance(check_snapshot(family, fields, "0" * 64, family.units), Refusal)
    assert isinstance(check_submission(family, fields, registry), Refusal | dict)
    for key, value in fields.items():
        checked = check_patch(family, [put([key, *path], value)])
        assert isinstance(checked, Refusal) or check_patch(family, checked) == checked

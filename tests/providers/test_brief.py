"""The brief is made from a form, and needs no server."""

from codraft_agents.brief import FIELDS_CHARACTERS, bridge_brief, brief
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import compile_form
from support.processes import codraft

TEXT = {"type": "string"}
NESTED = {
    "properties": {
        "a.b": TEXT | {"default": "A-DEFAULT", "x-codraft": {"uiId": "an-element"}},
        "address": {"type": "object", "properties": {"city": TEXT, "password": TEXT}},
        "guests": {"type": "array", "items": {"type": "object", "properties": {"age": {"type": "integer"}}}},
        "extra": {"type": "object"},
    }
}


def test_a_brief_has_the_binding_and_each_field_but_no_withheld_field_value_or_element():
    text = brief(compile_form(NESTED, "nested"), "the-binding", "patches")
    assert all(part in text for part in ('"the-binding"', '["a.b"] (text)', '["address","city"]', '"*","age"] (int'))
    assert [word for word in ("password", "A-DEFAULT", "an-element", "reference_search") if word in text] == []


def test_every_brief_tells_of_suggest_and_only_one_with_messages_of_quoting():
    forms = load_forms(None)
    for text in (brief(forms["task-create"], "b", "patches"), brief(forms["jobs-add-job"], "b", "walkthrough")):
        assert ('"suggest": true' in text, '"source": {"quote"' in text) == (True, True)
    paired = bridge_brief(forms["jobs-add-job"])
    assert ('"suggest": true' in paired, "Leave `source` out" in paired) == (True, True)


def test_the_brief_of_a_huge_form_stays_short_and_says_where_the_rest_is():
    text = brief(compile_form({"properties": {f"field_{n}": TEXT for n in range(1_900)}}, "huge"), "b", "patches")
    assert len(text) < FIELDS_CHARACTERS + 4_000
    assert text.endswith(f"The context lists {1_900 - text.count('(text)')} more.")


async def test_the_command_prints_a_brief_or_names_the_forms():
    assert (await codraft("forms", "brief", "task-create")).out == brief(
        load_forms(None)["task-create"], "BINDING", "patches"
    ) + "\n"
    unknown = await codraft("forms", "brief", "task", check=False)
    assert (unknown.status, "task-create" in unknown.err) == (1, True)

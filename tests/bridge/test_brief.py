import json

import pytest

from codraft_agents.brief import bridge_brief
from codraft_contracts import wire
from codraft_contracts.bridge import Interact
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.values import Operation
from support.processes import codraft

FORMS = load_forms(None)
FILLING = ["form_open", "form_get_state", "form_field_set"]


@pytest.mark.parametrize(
    ("arguments", "actions"),
    [
        (["jobs-add-job"], [*FILLING, "form_submit", "form_cancel"]),
        (["task-create", "--bridge"], [*FILLING, "form_cancel"]),
    ],
)
async def test_a_brief_has_the_prose_every_field_and_a_valid_example_of_each_permitted_action(arguments, actions):
    form, text = FORMS[arguments[0]], (await codraft("forms", "brief", *arguments)).out
    calls = [wire.decode(line.encode(), Interact) for line in text.splitlines() if line.startswith("{")]
    assert [(call.action, call.form_id) for call in calls] == [(action, form.manifest.id) for action in actions]
    example = [Operation(op="set", path=[calls[2].field], value=calls[2].value)]
    assert check_patch(form, example) == example
    assert form.manifest.description in text
    assert "assisted_draft_propose_patch" not in text
    for field in form.manifest.fields:
        assert (f"\n- {field.name} (" in text) == (field.disclosure != "never")
        assert field.ui_id not in text


def test_a_brief_gives_each_field_its_rules():
    form = FORMS["jobs-add-job"]
    lines = {line.split()[1]: line for line in bridge_brief(form).splitlines() if line.startswith("- ")}
    for field in form.manifest.fields:
        assert all(f"{rule} {json.dumps(limit)}" in lines[field.name] for rule, limit in field.rules.items())
        assert all(choice.value in lines[field.name] for choice in field.choices)
        assert ("required" in lines[field.name]) == field.required

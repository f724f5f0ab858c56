"""The part of a brief that tells an agent how to work a form over the bridge. Every example in it is a valid call."""

from collections.abc import Iterator
from typing import Any

import msgspec

from codraft_contracts.forms.form import Form
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.paths import EVERY_ITEM
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Operation

_PLAIN_VALUES: tuple[Any, ...] = ("example", 1, True, "0 9 * * MON", "2031-05-03", {})

WORKING = """\
## Working the form
You work it in the person's own tab, with `dashboard_interact`. Walk them through it: ask for one or two missing \
things at a time, set each value as you learn it, and invent nothing. Where they have typed something that you have \
not read, a set becomes a suggestion that only they can apply: `receipts` in `form_get_state` says which. Add \
`"suggest": true` to a set that you are unsure of, and it is a suggestion too. A null `value` clears an optional \
field. Cancel only if they ask you to.\
"""

# For a paired agent, which has no conversation in Codraft.
ASK_FIRST = """\
Before you submit, read the form, say what it holds, and ask whether to submit ("{label}"). Submit only after a yes.\
"""

GET_A_YES = """\
A submit ("{label}") is refused with `confirmation_required` unless the person has answered Yes for it:
1. Make all your sets, then read the form. While a required field that is shared with you is empty, ask for that \
field, and not whether to submit.
2. To ask whether to submit, call `conversation_ask` with `"response_type": "boolean"` and `"confirm_submit": true`. \
In `question`, say only what the form holds: Codraft adds the question itself. Acknowledge, and end your turn.
3. When you receive "Yes" with that `in_reply_to`, call `form_submit` before you acknowledge it, and set nothing first.
One Yes allows one submit. A "yes" with no `in_reply_to`, or with any other, allows none. After a set, or another \
message from the person, ask again. A turn that brought a file cannot submit.\
"""

AFTER_A_SUBMIT = """\
If the form refuses, tell them each of `errors_by_field` and any `suggestions`, mend those fields, ask again, and use \
a new `request_id`. After a `timeout` the outcome is unknown: repeat the call with the same `request_id`, which needs \
no new yes and cannot submit twice.\
"""

NO_SUBMITTING = 'Only the person can submit this form, with its "{label}" button.'


def bridge_section(form: Form, before_a_submit: str) -> str:
    may_submit = form.manifest.submit_policy == "agent_allowed"
    calls = [
        msgspec.json.encode({"action": action, "form_id": form.manifest.id} | more).decode()
        for action, more in _examples(form, may_submit)
    ]
    submitting = f"{before_a_submit}\n{AFTER_A_SUBMIT}" if may_submit else NO_SUBMITTING
    return "\n".join(
        [WORKING, "", submitting.format(label=form.manifest.submit_label), "", "An example of each action:", *calls]
    )


def _examples(form: Form, may_submit: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "form_open", {}
    yield "form_get_state", {}
    if example := next(_valid_sets(form), None):
        yield "form_field_set", example
    if may_submit:
        yield "form_submit", {"request_id": "submit-1"}
    yield "form_cancel", {}


def _valid_sets(form: Form) -> Iterator[dict[str, Any]]:
    for name, node in form.units.items():
        if node.field.disclosure == "on_launch" and EVERY_ITEM not in node.path:
            for value in [choice.value for choice in node.field.choices[:1]] or _PLAIN_VALUES:
                if not isinstance(check_patch(form, [Operation(op="set", path=[*node.path], value=value)]), Refusal):
                    yield {"field": name, "value": value}

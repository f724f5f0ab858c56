"""A definition that a page sends. Whoever holds a token wrote it, so it gets nothing that is the operator's to give."""

from collections.abc import Iterable
from typing import Any

from codraft_contracts import limits
from codraft_contracts.forms.document import POLICY_KEYWORD, place
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form, FormError, compile_with_limit
from codraft_contracts.forms.sensitive_names import NEWEST
from codraft_contracts.forms.tree import Node
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Person

NEEDS_ANY_FORM = Refusal(
    "forbidden",
    'This token allows only the forms that it names. For a form that comes from the page, sign it with "forms": ["*"].',
)
_ERROR_CHARACTERS = 600


def check_sender(person: Person, form_id: str, loaded_ids: Iterable[str]) -> Refusal | None:
    """Ids are compared as the audit's filters compare them, so that a page's form is never listed as a loaded one."""
    if not person.may_use_any_form:
        return NEEDS_ANY_FORM
    if form_id.strip().casefold() in (loaded.strip().casefold() for loaded in loaded_ids):
        advice = "Use that form, with no `definition`, or give the page's form another id."
        return Refusal("forbidden", f"A form on the server has the id {form_id!r}, and no page may define it. {advice}")
    return None


def compile_page_definition(definition: dict[str, Any], form_id: str) -> Form | Refusal:
    """`form_id` replaces any id in the definition."""
    policy = definition.get(POLICY_KEYWORD, {})
    named = definition | {POLICY_KEYWORD: policy | {"id": form_id}} if isinstance(policy, dict) else definition
    try:
        form = compile_with_limit(named, form_id, limits.COMPILED_DEFINITION_BYTES)
        for node in (form.root, *form.nodes.values()):
            _refuse_operators_policies(node)
    except FormError as error:
        return Refusal("invalid_request", f"The definition cannot be used: {clip(str(error), _ERROR_CHARACTERS)}.")
    return form


def _refuse_operators_policies(node: Node) -> None:
    policy = node.policy
    is_used = {
        "submitPolicy": policy.submit_policy != "user_only",
        "referenceScopes": bool(policy.reference_scopes),
        "reference": policy.reference is not None,
        "parametersOf": bool(policy.parameters_of),
        "editable": policy.editable,
        "unique": policy.unique,
        "sensitiveNames": policy.sensitive_names not in (None, NEWEST),
    }
    for key in (key for key, used in is_used.items() if used):
        shape = node.shape
        pointer = next(each for each in shape.facets if key in shape.document.at(each).get(POLICY_KEYWORD, ()))
        raise FormError(f"only a form on the server may set `{key}`", place((*pointer, POLICY_KEYWORD, key)))

"""What `x-codraft` may say. A misspelt key is an error, because ignoring it could share a private field."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from codraft_contracts.forms.document import POLICY_KEYWORD, place
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.manifest import Disclosure
from codraft_contracts.forms.shape import Shape
from codraft_contracts.values import Revision, Wire

Scope = Literal["job_capability", "job_workflow"]


class Policy(Wire, frozen=True):
    # Of a form. Its id is one segment of an address.
    id: Annotated[str, Meta(pattern=r"^(?!\.\.?$)[^/\x00-\x1f]+$(?!\n)", max_length=240)] | None = None
    version: Revision = 1
    submit_label: str = "Submit"
    submit_policy: Literal["user_only", "agent_allowed"] = "user_only"
    patch_behavior: Literal["apply_when_uncontested", "suggest"] = "apply_when_uncontested"
    operations: tuple[Literal["set", "remove"], ...] = ("set", "remove")
    reference_scopes: tuple[Scope, ...] = ()
    # Of a field.
    disclosure: Disclosure | None = None
    ui_id: Annotated[str, Meta(pattern=r"^\S+$(?!\n)")] | None = None
    reference: Scope | None = None
    parameters_of: tuple[str, ...] = ()
    only_when: dict[str, Any] = msgspec.field(default_factory=dict)


def policies(shape: Shape) -> list[Policy]:
    """Each `x-codraft` that speaks of this value, outermost first."""
    found = []
    for pointer in shape.facets:
        if POLICY_KEYWORD in (schema := shape.document.at(pointer)):
            try:
                found.append(msgspec.convert(schema[POLICY_KEYWORD], Policy))
            except msgspec.ValidationError as error:
                raise FormError(str(error), place((*pointer, POLICY_KEYWORD))) from None
    return found


def policy_of(shape: Shape) -> Policy:
    """Where two say the same thing differently, the outer one wins."""
    if not policies(shape):
        return Policy()
    return msgspec.convert(
        {key: value for said in shape.notes(POLICY_KEYWORD)[::-1] for key, value in said.items()}, Policy
    )

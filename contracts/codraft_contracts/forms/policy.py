"""What `x-codraft` may say. A misspelt key is an error, because ignoring it could share a private field."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from codraft_contracts import limits
from codraft_contracts.forms.document import POLICY_KEYWORD, place
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.manifest import Disclosure
from codraft_contracts.forms.sensitive_names import Edition
from codraft_contracts.forms.shape import Shape
from codraft_contracts.values import Revision, Wire
from codraft_contracts.work import spend, weigh

# A loaded form's id is one segment of an address, and a reference scope may be a file's name.
SEGMENT = r"^(?!\.\.?$)[^/\x00-\x1f]+$(?!\n)"
Scope = Annotated[str, Meta(pattern=SEGMENT, max_length=240)]
# A page may name its form after its own address.
_FormId = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+$(?!\n)", max_length=240)]


class Policy(Wire, frozen=True):
    # Of a form.
    id: _FormId | None = None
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
    # Programs may give the keys above by position, so new ones go last. Of a form:
    sensitive_names: Edition | None = None
    editable: bool = False
    instructions: Annotated[str, Meta(max_length=limits.INSTRUCTIONS_CHARACTERS)] = ""
    # Of a field:
    options: Literal["page"] | None = None
    lookup: Scope | None = None
    unique: bool = False


def policies(shape: Shape) -> list[Policy]:
    """Each `x-codraft` that speaks of this value, outermost first."""
    found = []
    for pointer in shape.facets:
        if POLICY_KEYWORD in (schema := shape.document.at(pointer)):
            spend(weigh(schema[POLICY_KEYWORD]) // 8)
            try:
                found.append(msgspec.convert(schema[POLICY_KEYWORD], Policy))
            except msgspec.ValidationError as error:
                raise FormError(str(error), place((*pointer, POLICY_KEYWORD))) from None
    return found


def policy_of(shape: Shape) -> Policy:
    """All the policies of this value as one. Where two set the same key, the outer one wins."""
    if not policies(shape):  # This call also refuses a bad policy, and names its place.
        return Policy()
    merged: dict[str, Any] = {}
    for written in reversed(shape.notes(POLICY_KEYWORD)):
        merged |= written
    return msgspec.convert(merged, Policy)

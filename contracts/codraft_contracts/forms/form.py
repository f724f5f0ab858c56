"""A compiled form. Its schema is self-contained, so compiling that schema again, anywhere, gives the same form."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from codraft_contracts import limits
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms import presentation
from codraft_contracts.forms.document import POLICY_KEYWORD, TOO_DEEP, TOO_MUCH_WORK
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.library_validator import LazyValidator
from codraft_contracts.forms.manifest import Disclosure, FormManifest
from codraft_contracts.forms.policy import SEGMENT, policy_of
from codraft_contracts.forms.sensitive_names import NEWEST, Edition, depends_on_edition
from codraft_contracts.forms.shape import root_shape
from codraft_contracts.forms.tree import WITHHELD_SINCE, Node, build_tree, size_of
from codraft_contracts.work import OverBudget, budget

__all__ = ["Form", "FormError", "compile_form", "compile_pinned", "compile_with_limit"]

# A form holds its schema as Python objects, and again inside the validators.
_MEMORY_PER_SCHEMA_BYTE = 16


@dataclass(frozen=True, slots=True)
class Form:
    """`nodes` has every field by name, and `units` those that consent is given by, both in the form's order.

    `withheld_since` names the fields that only a later version of the form withholds. `size_bytes` is an estimate of
    the memory that it takes. `validator` is for programs, and its work has no bound, unlike that of `check_submission`.
    """

    manifest: FormManifest
    schema: dict[str, Any] = field(repr=False)
    root: Node = field(compare=False, repr=False)
    nodes: Mapping[str, Node] = field(compare=False, repr=False)
    units: Mapping[str, Node] = field(compare=False, repr=False)
    validator: LazyValidator = field(compare=False, repr=False)
    withheld_since: tuple[str, ...] = ()
    size_bytes: int = field(default=0, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.manifest.hash)

    @property
    def scopes(self) -> list[str]:
        """Every reference scope that the form names, for the agent's search or on a field."""
        on_fields = [node.field.reference for node in self.nodes.values() if node.field.reference]
        return list(dict.fromkeys([*self.manifest.reference_scopes, *on_fields]))

    @property
    def instructions(self) -> str:
        """The site's own rules for the agent."""
        return self.root.policy.instructions.strip()

    @property
    def unique_fields(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.policy.unique]


def compile_form(schema: Any, default_id: str, *, later: Form | None = None) -> Form:
    """With `later`, another version of this form, each field is only as open as the stricter of the two has it."""
    form = _compile_under(NEWEST, schema, default_id, later, limits.COMPILE_STEPS)
    if not re.match(SEGMENT, form.manifest.id):
        raise FormError("an id is one segment of an address, so it has no `/`", f"#/{POLICY_KEYWORD}/id")
    return form


def compile_with_limit(schema: Any, form_id: str, most_bytes: int) -> Form:
    """A small schema can use one large definition in every field. This gives up once the fields pass `most_bytes`."""
    return _compile_under(NEWEST, schema, form_id, None, limits.DEFINITION_COMPILE_STEPS, most_bytes)


def compile_pinned(schema: Any, form_id: str, *, later: Form | None = None) -> Form:
    """A schema from the log. One that names no edition of the sensitive names was compiled under the first.

    It loaded once, so it is not refused now for being slow. Each check against it is bounded all the same.
    """
    return _compile_under(1, schema, form_id, later, math.inf)


def _compile_under(
    default_edition: Edition,
    schema: Any,
    default_id: str,
    later: Form | None,
    most_steps: float,
    most_bytes: float = math.inf,
) -> Form:
    if not isinstance(schema, dict):
        raise FormError("a form is a JSON object that holds a JSON Schema", "#")
    at_least = {name: node.field.disclosure for name, node in later.nodes.items()} if later else {}
    try:
        with budget(most_steps):
            is_pinned = most_steps == math.inf
            return _compile(_own_copy(schema), default_id, default_edition, at_least, most_bytes, is_pinned)
    except OverBudget:
        raise FormError(TOO_MUCH_WORK, "#") from None
    except RecursionError:
        raise FormError(TOO_DEEP) from None


def _own_copy(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema as a page reads it, where a bound such as 2**63 is a float."""
    text = json.dumps(schema)
    copy: dict[str, Any] = json.loads(text, parse_int=lambda n: int(n) if abs(int(n)) < 2**53 else float(n))
    try:
        size = len(canonical(copy))
    except ValueError:
        raise FormError("the form holds a number or a character that JSON cannot carry") from None
    if size > limits.FORM_BYTES:
        raise FormError(f"the form is over the limit of {limits.FORM_BYTES // limits.KIB**2} MiB")
    return copy


def _compile(
    schema: dict[str, Any],
    default_id: str,
    default_edition: Edition,
    at_least: Mapping[str, Disclosure],
    most_bytes: float,
    is_pinned: bool,
) -> Form:
    root_policy = schema.setdefault(POLICY_KEYWORD, {})
    if isinstance(root_policy, dict) and "id" not in root_policy:
        # The root may be a reference to the definition that carries the policy.
        root_policy["id"] = policy_of(root_shape(schema, is_pinned=is_pinned)).id or default_id
    shape = root_shape(schema, is_pinned=is_pinned)
    policy = policy_of(shape)
    edition = policy.sensitive_names or default_edition
    # Noted only where it matters, so that every other form keeps its hash.
    if edition > 1 and any(map(depends_on_edition, _names_in(schema))):
        root_policy["sensitiveNames"] = edition
    form_id = policy.id or default_id
    root = build_tree(shape, form_id, edition, at_least, most_bytes)
    canonical_schema = canonical(schema)
    manifest = FormManifest(
        id=form_id,
        version=policy.version,
        hash=sha256(canonical_schema),
        title=presentation.note(shape, "title") or form_id,
        description=presentation.note(shape, "description"),
        submit_label=policy.submit_label,
        submit_policy=policy.submit_policy,
        patch_behavior=policy.patch_behavior,
        operations=list(policy.operations),
        reference_scopes=list(policy.reference_scopes),
        fields=root.field.children,
        editable=policy.editable,
    )
    nodes = {node.field.name: node for node in root.walk()}
    # Worked out now, so that no command waits for them or meets a rule that cannot be built.
    _ = shape.validator
    for node in nodes.values():
        _ = node.shape.validator, node.shape.examples
    units = {name: node for name, node in nodes.items() if node.unit == name}
    withheld_since = tuple(
        name
        for name, node in nodes.items()
        if node.field.withheld_because == WITHHELD_SINCE and node.unit in (name, None)
    )
    size_bytes = len(canonical_schema) * _MEMORY_PER_SCHEMA_BYTE + sum(size_of(node.field) for node in nodes.values())
    validator = LazyValidator(shape.document.validator)
    return Form(manifest, schema, root, nodes, units, validator, withheld_since, size_bytes + shape.rules.size_bytes)


def _names_in(schema: dict[str, Any]) -> set[str]:
    """Every key, title and required name: more than all that can name a field."""
    names: set[str] = set()
    waiting: list[Any] = [schema]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            required = value.get("required")
            named = [*value, value.get("title"), *(required if isinstance(required, list) else ())]
            names.update(name for name in named if isinstance(name, str))
            waiting.extend(value.values())
        elif isinstance(value, list):
            waiting.extend(value)
    return names

"""A form as a tree of fields, compiled from its JSON Schema on the server.

The page, the agent's context and the validators all read this tree, so the schema is walked in one place only.

A field's *name* is its path joined with dots, with `\\` put before any `.`, `*` or `\\` inside a property name.
`*` stands for every item of a list: `dependents.*.ssn`.

Consent is given by *unit*: each field that is not an object and not inside a list (so a whole list is one unit), and
each `opt_in` field inside a list whose parent is not `opt_in` already. A `never` field is no unit.
"""

from typing import Any, Literal

import msgspec

from codraft_contracts.values import Wire

Disclosure = Literal["on_launch", "opt_in", "never"]
# `json` is a value whose inside the form does not declare. A page edits it as JSON text, and shares it parsed.
Kind = Literal["text", "integer", "number", "boolean", "choice", "json", "list", "object"]


class Choice(Wire, frozen=True):
    value: Any
    label: str


class Condition(Wire, frozen=True, omit_defaults=True):
    """`all`, `any` and `not` join the conditions in `of`. Any other test is of one value, against `values`.

    That value's path is the first `depth` steps of the field's own, and then `keys`. So a row reads its own fields.
    """

    test: Literal["all", "any", "not", "filled", "among", "includes", "atLeast", "atMost"]
    of: list["Condition"] = msgspec.field(default_factory=list)
    depth: int = 0
    keys: list[str] = msgspec.field(default_factory=list)
    values: list[Any] = msgspec.field(default_factory=list)


class Field(Wire, frozen=True, omit_defaults=True):
    """`disclosure` is the effective one: a field is never more open than its parent.

    `empty` is what `remove` leaves: the default, else "" for text, [] for a list, and null for "no value".
    `rules` holds the JSON Schema keywords that limit a value, such as `format`, `maxLength` and `pattern`.
    `reference` is the scope whose names the field takes. With `onlyWhen`, the field is submitted only while its
    siblings hold those values. With `appliesWhen`, which comes from the schema's own conditions, it is shown and
    submitted only while that holds. A box with `untickedIsNo` is submitted as false if it is left alone.
    A section has `startsEmpty` if it is optional and its defaults alone would be refused, and so never be stored.
    A text field's `branchValues` are those that a condition looks for, such as "USA". Any letter case is read as them.
    With `optionsOnPage`, the field takes one of the options that the page offers just now. `lookup` is the scope of
    the site's own data that its values are searched in.
    """

    name: str
    key: str
    label: str
    description: str
    kind: Kind
    required: bool
    disclosure: Disclosure
    withheld_because: str | None
    ui_id: str
    empty: Any
    choices: list[Choice]
    rules: dict[str, Any]
    children: list["Field"]
    item: "Field | None"
    reference: str | None = None
    only_when: dict[str, Any] | None = None
    applies_when: Condition | None = None
    unticked_is_no: bool = False
    starts_empty: bool = False
    branch_values: list[str] = msgspec.field(default_factory=list)
    options_on_page: bool = False
    lookup: str | None = None


class FormManifest(Wire, frozen=True):
    """`hash` is the SHA-256 of the schema that this was compiled from.

    On an `editable` form, a person may change and remove their own records.
    """

    id: str
    version: int
    hash: str
    title: str
    description: str
    submit_label: str
    submit_policy: Literal["user_only", "agent_allowed"]
    patch_behavior: Literal["apply_when_uncontested", "suggest"]
    operations: list[Literal["set", "remove"]]
    reference_scopes: list[str]
    fields: list[Field]
    editable: bool = False

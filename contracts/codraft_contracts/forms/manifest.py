"""A form as a tree of fields, compiled from its JSON Schema on the server.

The page, the agent's context and the validators all read this tree, so the schema is walked in one place only.

A field's *name* is its path joined with dots, with `\\` put before any `.`, `*` or `\\` inside a property name.
`*` stands for every item of a list: `dependents.*.ssn`.

Consent is given by *unit*: each field that is not an object and not inside a list (so a whole list is one unit), and
each `opt_in` field inside a list whose parent is not `opt_in` already. A `never` field is no unit.
"""

from typing import Any, Literal

from codraft_contracts.values import Wire

Disclosure = Literal["on_launch", "opt_in", "never"]
# `json` is a value whose inside the form does not declare. A page edits it as JSON text, and shares it parsed.
Kind = Literal["text", "integer", "number", "boolean", "choice", "json", "list", "object"]


class Choice(Wire, frozen=True):
    value: Any
    label: str


class Field(Wire, frozen=True, omit_defaults=True):
    """`disclosure` is the effective one: a field is never more open than its parent.

    `empty` is what `remove` leaves: the default, else "" for text, [] for a list, and null for "no value".
    `rules` holds the JSON Schema keywords that limit a value, such as `format`, `maxLength` and `pattern`.
    `reference` is the scope whose names the field takes. With `onlyWhen`, the field is submitted only while its
    siblings hold those values.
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

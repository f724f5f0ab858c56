"""A claim form as a page would derive it."""

from copy import deepcopy

TEXT = {"type": "string"}
SELECT = TEXT | {"x-codraft": {"options": "page"}}
OPT_IN, NEVER = ({"x-codraft": {"disclosure": disclosure}} for disclosure in ("opt_in", "never"))

CLAIM = {
    "properties": {
        "name": TEXT,
        "policy": SELECT,
        "cabin": {"enum": ["economy", "business", "first"]},
        "extras": {"type": "array", "items": SELECT},
        "address": {"properties": {"city": TEXT, "zip": TEXT}},
        "items": {"type": "array", "items": {"properties": {"kind": SELECT, "cost": TEXT, "ssn": TEXT}}},
        "iban": TEXT,
        "password": TEXT,
    }
}
DRAFT = {"name": "Secret name", "address": {"city": "Oslo"}, "items": [{"kind": "Bike", "cost": "Secret cost"}]}


def claim_with(changes, definition=CLAIM):
    """Each named field's schema is laid over the one that it has. None removes the field."""
    changed = deepcopy(definition)
    for name, schema in changes.items():
        *parents, key = name.split(".")
        holder = changed
        for step in parents:
            holder = holder["items"] if step == "*" else holder["properties"][step]
        if schema is None:
            del holder["properties"][key]
        else:
            holder["properties"][key] = holder["properties"].get(key, {}) | schema
    return changed


def options(*labels):
    return {"options": [{"value": label, "label": label} for label in labels]}

"""An entry's parameter schema: whole for the submit's check, and reduced for an agent to read."""

from typing import Any

from jsonschema_rs import Validator

from codraft_contracts.forms import presentation
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.shape import Shape, root_shape
from codraft_contracts.references.source import Entry

_DESCRIPTION_CHARACTERS = 120
_LISTED_CHOICES = 20


def parameter_validator(entry: Entry) -> Validator:
    """For programs. Its work has no bound."""
    return parameter_shape(entry).document.validator()


def parameter_shape(entry: Entry) -> Shape:
    return root_shape(entry.parameters)


def reduced_parameters(entry: Entry) -> list[tuple[str, dict[str, Any], bool]]:
    """Each parameter's key, its reduced schema and whether it is required. The required ones come first."""
    shape = parameter_shape(entry)
    keys = sorted(shape.properties, key=lambda key: key not in shape.required)
    return [(key, _reduced(shape.properties[key]), key in shape.required) for key in keys]


def check_parameter_schema(entry: Entry) -> None:
    """Raises at load the `FormError` that a search or a submit would otherwise meet."""
    if entry.parameters:
        reduced_parameters(entry)
        _ = parameter_shape(entry).validator


def _reduced(shape: Shape) -> dict[str, Any]:
    """Defaults and examples are left out, because that is where an operator's own values end up."""
    types = sorted(shape.types - {"null"})
    if "number" in types and "integer" in types:
        types.remove("integer")
    first_line = presentation.note(shape, "description").partition("\n")[0]
    reduced = {
        "type": types[0] if len(types) == 1 else types,
        "description": clip(first_line, _DESCRIPTION_CHARACTERS),
        "enum": shape.options if len(shape.options) <= _LISTED_CHOICES else [],
    }
    return {name: value for name, value in reduced.items() if value} | presentation.rules_of(shape)

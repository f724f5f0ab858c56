import pytest

from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import compile_form
from codraft_contracts.registry import load_registry

TEXT = {"type": "string"}


@pytest.fixture(scope="session")
def task():
    return load_forms(None)["task-create"]


@pytest.fixture(scope="session")
def job():
    return load_forms(None)["job-create"]


@pytest.fixture(scope="session")
def registry():
    return load_registry(None)


@pytest.fixture(scope="session")
def family():
    """Nested objects and lists, with a withheld and an opt-in field at each depth."""
    person = {
        "type": "object",
        "required": ["name"],
        "properties": {
            "name": TEXT,
            "age": {"type": "integer", "minimum": 0},
            "ssn": TEXT,
            "pin": {"type": "string", "writeOnly": True},
        },
    }
    properties = {
        "owner": {"$ref": "#/$defs/person"},
        "children": {"type": "array", "items": {"$ref": "#/$defs/person"}, "maxItems": 3},
        "zip": TEXT,
        "insured": {"type": "boolean"},
        "income": {"type": ["number", "null"]},
        "tags": {"type": "array", "items": TEXT, "uniqueItems": True},
        "spot": {"type": "array", "prefixItems": [TEXT, {"type": "integer"}], "items": False},
        "extra": {"type": "object"},
        "a.b": TEXT,
        "password": TEXT,
    }
    return compile_form({"$defs": {"person": person}, "properties": properties}, "family")

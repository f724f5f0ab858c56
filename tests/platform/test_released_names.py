"""Programs import `codraft_contracts`, so what it offered at commit 1010bc4 stays.

`released_names.txt` has each of those names, with its parameters. One that ends in `=` has a default.
"""

import inspect
from importlib import import_module
from pathlib import Path

from codraft_contracts.forms import wording
from codraft_contracts.forms.document import Document, key_pattern
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.shape import Shape, Site
from codraft_contracts.forms.tree import build_tree

SCHEMA = {
    "required": ["name"],
    "properties": {"name": {"type": "string"}, "age": {"anyOf": [{"type": "null"}, {"type": "integer", "minimum": 0}]}},
}


def check(line):
    """Raises if a call that was right then would be wrong now."""
    name, is_called, parameters = line.partition("(")
    module, _, attributes = name.partition(":")
    found = import_module(f"codraft_contracts.{module}")
    for attribute in attributes.split("."):
        assert attribute in dir(found) or attribute in getattr(found, "__annotations__", ())
        found = getattr(found, attribute, None)
    if not is_called:
        return
    signature = inspect.signature(found)
    written = [each for each in parameters.removesuffix(")").split(", ") if each]
    star = next((at for at, each in enumerate(written) if each.startswith("*")), len(written))
    positional = [each.removesuffix("=") for each in written[:star]]
    by_name = {each.removesuffix("="): None for each in written[star:] if not each.startswith("*")}
    assert list(signature.parameters)[:star] == positional
    signature.bind(*positional, **by_name)
    required = [each for each in written[:star] if not each.endswith("=")]
    signature.bind(*required, **{each: None for each in by_name if each in written})


def test_every_released_name_takes_the_arguments_that_it_took():
    broken = []
    for line in Path(__file__).with_name("released_names.txt").read_text().splitlines():
        try:
            check(line)
        except (AssertionError, ImportError, TypeError):
            broken.append(line)
    assert broken == []


def test_a_program_still_gets_the_librarys_errors_and_words_for_them():
    form = compile_form(SCHEMA, "f")
    assert sorted(wording.complaints(form.validator.iter_errors({"age": -1}))) == [
        (["age"], "minimum", "Must be at least 0."),
        (["name"], "required", "This is required."),
    ]
    errors = form.nodes["name"].shape.validator.iter_errors(5)
    assert list(wording.complaints(errors)) == [([], "type", "Must be text.")]
    assert wording.sentence("maxItems", {"limit": 2}) == "Must have at most 2 items."
    assert wording.sentence("pattern", {"pattern": "^[0-9]{9}$"}, "x") == "Must be 9 digits, such as 123456789."
    assert key_pattern("^a").is_valid("ab")


def test_a_program_still_builds_a_tree_from_a_document():
    assert list(build_tree(Shape(Document(SCHEMA), [Site((), sure=True)]), "f").children) == ["name", "age"]

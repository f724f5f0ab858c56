import json

from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.catalog import load_form
from codraft_contracts.forms.form import FormError, compile_form
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.paths import field_name
from codraft_contracts.forms.snapshot import check_snapshot
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Operation

# Keys that an example has and its own schema does not declare. The schema tolerates them; a patch may not write them.
UNDECLARED = {"signatureDate", "addedFundsDate", "addedFundsAmount"}


def leaves(node, value, path):
    if node and node.children:
        for key, inner in value.items():
            yield from leaves(node.children.get(key), inner, [*path, key])
    elif node and node.item and value:
        for position, inner in enumerate(value):
            yield from leaves(node.item, inner, [*path, position])
    else:
        yield Operation("set", path, value)


def declared(value):
    if isinstance(value, dict):
        return {key: declared(inner) for key, inner in value.items() if key not in UNDECLARED}
    return [declared(inner) for inner in value] if isinstance(value, list) else value


def test_canonical_json_matches_the_reference_files(corpus):
    inputs = sorted((corpus / "rfc8785" / "input").iterdir())
    assert len(inputs) == 6
    for file in inputs:
        assert canonical(json.loads(file.read_bytes())) == (corpus / "rfc8785" / "output" / file.name).read_bytes()


def test_real_forms_load_and_broken_ones_are_refused_with_the_cause(corpus):
    loaded, refused = [], {}
    for file in (corpus / "va-forms").glob("*-schema.json"):
        try:
            loaded.append(load_form(file))
        except FormError as error:
            refused[file.stem] = error.place
    assert refused == {"10-7959F-2-schema": "#/properties/veteranFullName/$ref", "21P-534EZ-schema": "#/required"}
    assert len(loaded) == 18
    assert all(compile_form(form.schema, "other") == form for form in loaded)


def test_real_examples_can_be_entered_by_patches_and_submitted(corpus, registry):
    examples = sorted((corpus / "va-forms").glob("*-example.json"))
    assert len(examples) == 4
    for file in examples:
        form = load_form(file.with_name(file.name.replace("example", "schema")))
        example = json.loads(file.read_bytes())
        entered = declared(example)
        for operations in (
            list(leaves(form.root, entered, [])),
            [Operation("set", [k], v) for k, v in entered.items()],
        ):
            assert check_patch(form, operations) == operations
        every = list(leaves(form.root, example, []))
        answer = check_patch(form, every)
        refused = list(answer.errors_by_field) if isinstance(answer, Refusal) else []
        assert refused == [field_name(each.path) for each in every if each.path[-1] in UNDECLARED]
        assert check_snapshot(form, entered, sha256(canonical(entered)), form.units) is None
        assert check_submission(form, entered, registry) == entered
        assert check_submission(form, example, registry) == example

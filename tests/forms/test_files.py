import json

import pytest
from typer.testing import CliRunner

from codraft.commands.forms import app
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import FormError

TEXT = {"type": "string"}
SIGNUP = {
    "title": "Café",
    "properties": {"home": {"properties": {"city": TEXT}}, "tags": {"items": TEXT}, "ssn": TEXT, "password": TEXT},
}


def write(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def check(*arguments):
    result = CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_form_loads_however_it_was_saved(tmp_path, encoding):
    text = json.dumps(SIGNUP, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "My förm (v1.2).JSON").write_bytes(text.encode(encoding))
    (tmp_path / "._hidden.json").write_bytes(b"\0")
    assert load_forms(tmp_path)["My förm (v1.2)"].manifest.title == "Café"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"a": 1,}', "line 2, column 8: not valid JSON"),
        ('{"properties": {"a": {}, "a": {}}}', "'a' appears twice"),
        ([], "a form is a JSON object"),
        ({"name": "a package"}, "at least one field"),
        (SIGNUP | {"x-codraft": {"id": "task-create"}}, "taken by a built-in form"),
        ({"x-codraft": {"extends": "nothing"}}, "no form 'nothing'"),
        ({"x-codraft": {"extends": "bad"}}, "in a circle"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    write(tmp_path / "bad.json", content)
    with pytest.raises(FormError, match=rf"bad\.json: .*{cause}"):
        load_forms(tmp_path)


def test_a_form_extends_another(tmp_path):
    write(tmp_path / "chore.json", {"x-codraft": {"extends": "task-create"}, "properties": {"room": TEXT}})
    forms = load_forms(tmp_path)
    assert list(forms["chore"].nodes) == [*forms["task-create"].nodes, "room"]


def test_the_walkthrough_form_is_the_job_form_that_an_agent_may_submit():
    forms = load_forms(None)
    assert forms["jobs-add-job"].schema["properties"] == forms["job-create"].schema["properties"]
    assert forms["jobs-add-job"].manifest.submit_policy == "agent_allowed"


def test_check_says_what_is_withheld(tmp_path):
    good = write(tmp_path / "signup.json", SIGNUP)
    code, text = check(good, "--data", tmp_path / "unused")
    assert code == 0
    assert "never shared or filled: password. It is named like a credential." in text


def test_check_reports_each_file_and_fails_if_any_does(tmp_path):
    good = write(tmp_path / "signup.json", SIGNUP)
    code, text = check(good, tmp_path / "absent.json", "--json")
    first, second = map(json.loads, text.splitlines())
    assert (code, first["ok"], first["fields"], first["error"]) == (1, True, ["home.city", "tags", "ssn"], None)
    assert (second["ok"], second["error"]) == (False, "cannot be read (No such file or directory)")


def test_check_compares_the_controls_of_a_page_both_ways(tmp_path):
    form = write(tmp_path / "signup.json", SIGNUP)
    html = """<input name="search"><form data-codraft="signup"><input type="hidden" name="csrf">
        <input name="home[city]"><input name="tags[]"><input id="signup-ssn"><input name="password"></form>"""
    assert check(form, "--html", write(tmp_path / "page.html", html))[0] == 0
    code, text = check(form, "--html", write(tmp_path / "page.html", html.replace("home[city]", "home.town")))
    assert code == 1
    assert "fields with no control: home.city; controls with no field: home.town" in text


def test_check_reads_django_names_and_the_attributes_that_bind_or_ignore_a_control(tmp_path):
    row = {"properties": {"what": {"type": "string"}, "cost": {"type": "number"}}}
    schema = {"properties": {"items": {"type": "array", "items": row}, "note": {"type": "string"}}}
    form = write(tmp_path / "claim.json", schema)
    html = """<input type="hidden" name="items-TOTAL_FORMS"><input name="items-0-what"><input name="items-0-cost">
        <input type="checkbox" name="items-0-DELETE"><template><input name="items-__prefix__-what"></template>
        <div data-codraft-ignore><p><input name="search"></div><div data-codraft-field="note"><input></div>"""
    assert check(form, "--html", write(tmp_path / "page.html", html))[0] == 0
    text = check(form, "--html", write(tmp_path / "page.html", html.replace("0-cost", "0-price")))[1]
    assert "fields with no control: items.*.cost; controls with no field: items-0-price" in text

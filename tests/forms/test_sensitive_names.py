import pytest

from codraft_contracts.forms.form import compile_form, compile_pinned
from codraft_contracts.forms.snapshot import consent

TEXT = {"type": "string"}
BOX = {"type": "boolean"}


def disclosures(form):
    return {name: node.field.disclosure for name, node in form.nodes.items()}


@pytest.mark.parametrize(
    ("disclosure", "keys"),
    [
        ("never", "passwort neuesKennwort mot_de_passe contraseña wachtwoord senha hasło lösenord пароль"),
        ("opt_in", "sozialversicherungsnummer steuerId numéro_de_sécurité_sociale dni codiceFiscale codicefiscale bsn"),
        ("opt_in", "personnummer PESEL rodné_číslo henkilötunnus СНИЛС kontonummer numeroDeCompte kreditkartennummer"),
        ("opt_in", "id_number nss ausweis health_status medical_info Physiotherapie traitement_médical"),
        ("opt_in", "diagnosis primaryDiagnosis medications Hauptdiagnose Vorerkrankungen maladie diagnóstico alergias"),
        ("on_launch", "diagnostics healthCheck condition treatment hausnummer telefonnummer numero resenha ribbon"),
    ],
)
def test_names_in_european_languages_decide_disclosure(disclosure, keys):
    form = compile_form({"properties": dict.fromkeys(keys.split(), TEXT)}, "f")
    assert disclosures(form) == dict.fromkeys(keys.split(), disclosure)


def test_a_title_counts_as_a_name():
    form = compile_form({"properties": {"f1": TEXT | {"title": "Mot de passe"}, "f2": {"title": "Diagnose"}}}, "f")
    assert disclosures(form) == {"f1": "never", "f2": "opt_in"}


def test_a_tick_tells_of_health_but_holds_no_password_or_id():
    form = compile_form({"properties": dict.fromkeys(["isPregnant", "passwortMerken", "hatSteuerId"], BOX)}, "f")
    assert disclosures(form) == {"isPregnant": "opt_in", "passwortMerken": "on_launch", "hatSteuerId": "on_launch"}


def test_the_form_may_share_what_its_name_would_withhold():
    form = compile_form({"properties": {"diagnosis": TEXT | {"x-codraft": {"disclosure": "on_launch"}}}}, "f")
    assert disclosures(form) == {"diagnosis": "on_launch"}


def test_a_form_that_was_pinned_before_these_words_keeps_its_consent():
    stored = {"properties": {"passwort": TEXT, "diagnosis": TEXT, "password": TEXT}, "x-codraft": {"id": "f"}}
    pinned, loaded = compile_pinned(stored, "f"), compile_form(stored, "f")
    assert pinned.schema == stored
    assert consent(pinned, ["passwort", "diagnosis"], {}) == ("passwort", "diagnosis")
    assert disclosures(pinned)["password"] == "never"
    assert loaded.manifest.hash != pinned.manifest.hash


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"passwort": TEXT}},
        {"properties": {"a": TEXT | {"title": "Diagnose"}}},
        {"properties": {"a": {"$ref": "#/$defs/pesel"}}, "$defs": {"pesel": TEXT}},
        {"properties": {"a": TEXT}, "required": ["kennwort"]},
    ],
)
def test_a_form_that_is_pinned_now_is_as_guarded_when_it_comes_from_the_log(schema):
    loaded = compile_form(schema, "f")
    assert compile_pinned(loaded.schema, "f") == loaded


def test_an_older_session_goes_on_with_what_the_loaded_form_now_withholds():
    stored = {"properties": {"name": TEXT, "passwort": TEXT, "diagnosis": TEXT}, "x-codraft": {"id": "f"}}
    pinned = compile_pinned(stored, "f", later=compile_form(stored, "f"))
    assert disclosures(pinned) == {"name": "on_launch", "passwort": "never", "diagnosis": "opt_in"}
    assert (pinned.schema, pinned.withheld_since) == (stored, ("passwort", "diagnosis"))

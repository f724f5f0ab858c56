"""The file of sites, as people write it."""

import pytest

from codraft.operations.site_checks import forms_and_sites
from codraft.options import FormOptions, ShareOptions
from codraft.problem import Problem
from codraft.sites.loading import Embedding, SiteLoader
from codraft_contracts.shares import Shares
from codraft_contracts.values import Execution
from support.sites import SECRETS

CLAIMS = '[claims]\norigins = ["https://claims.example"]\nsecret_env = "CLAIMS_SECRET"\n'
DASHBOARD = Embedding(embed_secret=SECRETS[""], token_secret="t" * 32)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMS_SECRET", SECRETS["claims"])

    def load(text, embedding=DASHBOARD, **shares):
        (tmp_path / "sites.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return SiteLoader(FormOptions(sites=tmp_path / "sites.toml"), ShareOptions(**shares), embedding).start()

    return load


def test_a_site_has_its_own_settings_and_otherwise_the_servers(load, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/claim.json").write_text('{"properties": {"text": {"type": "string"}}}')
    more = 'forms = "own"\nmodels = ["reader/qa", "api/openrouter:a/b"]\ndaily_tokens_per_user = 200000\n'
    sites = load(f'{CLAIMS}{more}stored_per_user = "1MB"', sockets_per_user=7)
    claims = sites.of("claims")
    assert (list(claims.catalog.forms), claims.origins) == (["claim"], {"https://claims.example"})
    assert claims.models == (
        Execution(provider="reader", model="qa"),
        Execution(provider="api", model="openrouter:a/b"),
    )
    assert claims.shares == Shares(launches=4, sockets=7, stored_bytes=10**6, daily_tokens=200_000)
    assert sites.default.shares == Shares(launches=4, sockets=7, stored_bytes=256 * 2**20, daily_tokens=0)
    assert "claim" not in sites.default.catalog.forms


def test_a_byte_order_mark_line_ends_case_and_spaces_change_nothing(load, tmp_path):
    clean = load(f'{CLAIMS}models = ["reader/qa"]').of("claims")
    (tmp_path / "secret").write_bytes(f"\ufeff{SECRETS['claims']}\r\n".encode())
    lines = ["\ufeff[claims]", 'origins = [" HTTPS://Claims.Example:443/ "]', "secret_file = ' secret '"]
    typed = load("\r\n".join([*lines, 'models = [" Reader / qa "]', ""])).of("claims")
    assert (typed.origins, typed.models, typed.signer) == (clean.origins, clean.models, clean.signer)


def test_a_broker_needs_no_secret(load, monkeypatch):
    monkeypatch.delenv("CLAIMS_SECRET")
    assert load(CLAIMS, embedding=None).of("claims").signer is None
    with pytest.raises(Problem, match="the variable CLAIMS_SECRET is empty or not set"):
        load(CLAIMS)


MISTAKES = {
    "[claims": "is not valid TOML",
    CLAIMS.encode("utf-16"): "Save it as UTF-8",
    'origins = ["https://a.example"]': "under a site's name in brackets",
    CLAIMS.replace("[claims]", "[claims.example]"): 'needs quotes, such as ["claims.example"]',
    CLAIMS.replace("[claims]", '["a/b"]'): "A site's name is",
    CLAIMS.replace("[claims]", "[Default]"): "Choose another",
    CLAIMS.replace("origins", "origin"): "[claims]: There is no setting `origin`. Did you mean `origins`?",
    '[claims]\nsecret_env = "CLAIMS_SECRET"': "missing required field `origins`",
    CLAIMS.replace('.example"', '.example/app"'): "`origins` takes an origin with no path",
    CLAIMS.replace("https://claims", "https://*"): "`origins` takes an origin",
    CLAIMS + 'jwks_url = "https://claims.example/keys"': "exactly one of",
    CLAIMS.replace('secret_env = "CLAIMS_SECRET"', 'jwks_url = "file:///keys"'): "`jwks_url` takes an address",
    CLAIMS.replace("secret_env", "secret_file"): "CLAIMS_SECRET cannot be read",
    CLAIMS + 'models = ["qa"]': "PROVIDER/MODEL",
    CLAIMS + "models = []": "`models` is empty",
    CLAIMS + "daily_tokens_per_user = -1": ">= 0 - at `daily_tokens_per_user`",
    CLAIMS + 'stored_per_user = "lots"': "`stored_per_user` takes a size",
    CLAIMS + r'forms = "forms\new"': "control character",
    CLAIMS + r'forms = "\u0000"': "control character",
    CLAIMS + 'forms = "nowhere"': "cannot be read as a folder of forms",
    CLAIMS + CLAIMS.replace("[claims]", "[Claims]"): "only by letter case",
    CLAIMS + CLAIMS.replace("[claims]", '[shop]\nissuer = "claims"'): "both have the issuer claims",
    CLAIMS
    + CLAIMS.replace("[claims]", "[shop]"): "The secret of the site shop must differ from that of the site claims",
}


@pytest.mark.parametrize(("text", "cause"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(Problem) as raised:
        load(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("secret", "cause"),
    [("short", "at least 32 characters"), (SECRETS[""], "the embed secret"), ("t" * 32, "CODRAFT_TOKEN_SECRET")],
)
def test_a_secret_is_long_and_the_sites_own(load, monkeypatch, secret, cause):
    monkeypatch.setenv("CLAIMS_SECRET", secret)
    with pytest.raises(Problem, match=cause) as raised:
        load(CLAIMS)
    assert secret not in str(raised.value)


async def test_doctor_names_a_secret_that_two_sites_share(load, tmp_path):
    load(CLAIMS + CLAIMS.replace("[claims]", "[shop]"), embedding=None)
    findings = await forms_and_sites(FormOptions(sites=tmp_path / "sites.toml"))
    assert [finding.status for finding in findings] == ["ok", "ok", "failed"]

"""Sites: in memory for a broker that a test builds, and as files for a real server."""

import json
import time
from contextlib import asynccontextmanager

import jwt

from codraft_contracts.forms.catalog import Catalog
from codraft_contracts.registry import load_registry
from codraft_contracts.shares import Shares
from codraft_contracts.sites import Site, Sites
from support.api import Api
from support.server import Server

# The default site is "".
SECRETS = {name: f"the secret of the site '{name}', which is long enough" for name in ("", "claims", "shop")}
ORIGINS = {"": "https://default.example", "claims": "https://claims.example", "shop": "https://shop.example"}
NOTE = {"title": "Note", "type": "object", "properties": {"text": {"type": "string"}}}


def default_site_with(forms, shares=None):
    registry = load_registry(None)
    return Sites(Site("", Catalog(forms, dict(registry.sources()), registry), shares=shares or Shares(launches=0)))


def sign(site, user, /, forms=("*",), *, secret=None, **claims):
    claims = {"sub": user, "forms": forms, "iat": time.time(), "exp": time.time() + 3000} | claims
    return jwt.encode(({"iss": site} if site else {}) | claims, secret or SECRETS[site])


class TwoSites(Server):
    """A server with the sites `claims` and `shop` beside the default one. All three have a form `note`.

    `settings` has further lines of TOML for a site's table, such as `{"claims": 'models = ["offline/rules"]'}`.
    """

    def __init__(self, folder, *options, settings=None, env=None, **keywords):
        self.folder, self.sites_file = folder, folder / "sites.toml"
        for site in SECRETS:
            self.write_form(site, "note", NOTE)
        self.write_sites(settings)
        embedding = ["--embed-secret", SECRETS[""], "--allowed-origins", ORIGINS[""]]
        files = ["--sites", self.sites_file, "--forms", self.forms_of("")]
        env = {"CLAIMS_SECRET": SECRETS["claims"], "SHOP_SECRET": SECRETS["shop"]} | (env or {})
        super().__init__(folder / "data", *files, *embedding, *options, env=env, **keywords)

    def forms_of(self, site):
        return self.folder / "forms" / (site or "default")

    def write_form(self, site, form_id, schema):
        self.forms_of(site).mkdir(parents=True, exist_ok=True)
        (self.forms_of(site) / f"{form_id}.json").write_text(json.dumps(schema))

    def write_sites(self, settings=None, names=("claims", "shop")):
        tables = [
            f'[{name}]\norigins = ["{ORIGINS[name]}"]\nsecret_env = "{name.upper()}_SECRET"\nforms = "forms/{name}"\n'
            f"{(settings or {}).get(name, '')}\n"
            for name in names
        ]
        self.sites_file.write_text("\n".join(tables))

    def as_user(self, site, user, forms=("*",)):
        return Api(self.http, self.dashboard_url, sign(site, user, forms))


@asynccontextmanager
async def running_sites(folder, *options, **keywords):
    """With assistance on."""
    server = await TwoSites(folder, *options, **keywords).start()
    try:
        await server.api().patch("/api/settings", {"assistance": True})
        yield server
    finally:
        await server.close()

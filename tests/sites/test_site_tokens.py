"""Whose key checks a token, and from which origins it is good."""

import pytest

from bridge.tab import Driver, Tab
from support.api import Api, refusal
from support.sites import ORIGINS, SECRETS, sign


def api_with(server, token, origin=None):
    api = Api(server.http, server.dashboard_url, token)
    api.headers |= {"Origin": origin} if origin else {}
    return api


async def test_a_token_is_checked_with_the_key_of_the_site_that_it_names_and_no_other(sites):
    taken = set()
    for named in SECRETS:
        for signer, secret in SECRETS.items():
            me = api_with(sites, sign(named, "zoe", secret=secret)).get("/api/me")
            if named == signer:
                taken.add((await me).get("site", ""))
            else:
                assert (await refusal(me)).status == 401
    assert taken == set(SECRETS)


@pytest.mark.parametrize("issuer", ["https://elsewhere.example", "Claims", "default", ""])
async def test_a_token_that_names_no_known_site_is_the_default_sites(sites, issuer):
    assert "site" not in await api_with(sites, sign("", "zoe", iss=issuer)).get("/api/me")
    refused = await refusal(api_with(sites, sign("claims", "zoe", iss=issuer)).get("/api/me"))
    assert (refused.status, "names its site in `iss`" in refused.body["error"]) == (401, True)


async def test_no_claim_moves_a_user_to_another_site_or_makes_an_operator(sites):
    me = await api_with(sites, sign("claims", "owner", operator=True, aud="api", site="")).get("/api/me")
    assert (me["user"], me["site"], me["operator"]) == ("owner", "claims", False)


async def test_a_page_calls_only_for_a_site_that_lists_its_origin(sites):
    for site in SECRETS:
        for page, origin in ORIGINS.items():
            me = api_with(sites, sign(site, "zoe"), origin).get("/api/me")
            if page == site:
                assert (await me)["user"] == "zoe"
            else:
                assert "not one of those of the site" in (await refusal(me)).body["error"]
    assert (await refusal(api_with(sites, sites.token(), ORIGINS["shop"]).get("/api/agents"))).code == "forbidden"
    assert (await refusal(api_with(sites, sign("shop", "zoe"), sites.dashboard_url).get("/api/me"))).code == "forbidden"


@pytest.mark.parametrize("site", ["", "claims"])
async def test_half_a_surrogate_pair_in_a_token_is_refused(sites, site):
    for token in (sign(site, "\ud800"), sign(site, "zoe", ["\udfff"]), sign("", "zoe", iss="\ud800", secret="x" * 32)):
        assert (await refusal(api_with(sites, token).get("/api/me"))).status == 401


async def test_the_longest_name_works_on_a_named_site(sites):
    api = sites.as_user("claims", "z" * 240)
    assert (await (await api.launch(form="note")).answered())["phase"] == "active"
    async with Tab.open(api) as tab:
        await Driver(api, "note").set(text="Hello")
        assert (await tab.next())["operation"]["value"] == "Hello"


async def test_an_operator_can_make_a_token_for_a_sites_user(sites):
    made = await sites.cli("token", "--user", " zoe", "--site", "shop", "--json")
    me = await api_with(sites, made.rows[0]["token"]).get("/api/me")
    assert (me["user"], me["site"], made.rows[0]["site"]) == (" zoe", "shop", "shop")
    assert "is for ' zoe', and not for 'zoe'" in made.err
    token = (await sites.cli("token", "--user", "zoe", "--site", "gone")).out.strip()
    assert "does not have" in (await refusal(api_with(sites, token).get("/api/me"))).body["error"]
    refused = await sites.cli("token", "--user", "zoe", "--site", "shop", "--operator", check=False)
    assert (refused.status, "Only the default site has operators" in refused.err) == (1, True)

"""Three sites each have a user of one name, and a form of one id. Nothing of one reaches another."""

import json

import pytest

from bridge.tab import Driver, Tab
from embedding.host import NOTE, TRIP
from embedding.test_isolation import MARK, attempts, busy_user, check_that_nothing_is_heard
from support.api import IDENTITY, S, new_id, refusal
from support.booking import write_booking
from support.sites import ORIGINS, SECRETS, TwoSites, sign

FORMS = ("note", "trip")


@pytest.fixture(scope="module")
async def sites(tmp_path_factory):
    server = TwoSites(tmp_path_factory.mktemp("namesakes"))
    for site in SECRETS:
        server.write_form(site, "note", NOTE)
        server.write_form(site, "trip", TRIP)
    for site in ("claims", "shop"):
        write_booking(server.forms_of(site), entries=[{"name": f"Room of {site}"}])
    server.write_form("claims", "claim", {"properties": {"text": {"type": "string"}}})
    await server.start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


async def pair(server, **audience):
    paired = await server.api().post("/api/agents", {"name": new_id("agent"), **audience})
    return server.agent(paired["key"], name=paired["model"])


@pytest.fixture(params=["claims", ""], ids=["of a named site", "of the default site"])
async def zoe(sites, request):
    site, name = request.param, new_id("zoe")
    agent = await pair(sites, site=site, **{"for": name})
    async with busy_user(sites, sites.as_user(site, name, FORMS), agent) as user:
        user.name, user.other_sites = name, [other for other in SECRETS if other != site]
        # On the default site, a name may be spelled like another site's user.
        user.namesakes = [(other, name) for other in user.other_sites] + [("", f"{site}/{name}")]
        yield user


async def test_no_route_in_the_openapi_document_crosses_between_sites(sites, zoe):
    paths = (await sites.api().get("/api/openapi.json"))["paths"]
    documented = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    rows, before = attempts(zoe), await zoe.state()
    assert documented == set(rows)

    secrets = (MARK, zoe.session.id, zoe.record, zoe.proposal, zoe.attachment, zoe.file, zoe.agent.name)
    for site, name in zoe.namesakes:
        headers = {"Authorization": f"Bearer {sign(site, name, FORMS, operator=True)}", "Origin": ORIGINS[site]}
        answered = {}
        for route, (names, body, _) in rows.items():
            method, path = route.split()
            url, query = sites.dashboard_url + path.format(**names), {"cron": "0 9 * * *", "name": "mine.txt"}
            async with sites.http.request(method, url, json=body, params=query, headers=headers) as response:
                answered[route], text = None if response.ok else (await response.json())["code"], await response.text()
            assert not [secret for secret in secrets if secret in text], route
        # Each is answered as any other user with the same forms is.
        assert answered == {route: codes[0] for route, (_, _, codes) in rows.items()}
    assert await zoe.state() == before


async def test_no_frame_crosses_between_sites(sites, zoe):
    for site, name in zoe.namesakes:
        await check_that_nothing_is_heard(sites.as_user(site, name, FORMS), zoe)


async def test_the_same_request_ids_make_separate_sessions_and_records(sites):
    name, made = new_id("zoe"), set()
    for site in SECRETS:
        api = sites.as_user(site, name)
        session = await api.post(S, {"requestId": "one", "formId": "note", "identity": IDENTITY})
        record = await api.post("/api/forms/note/records", {"requestId": "one", "values": {"text": f"of {site}."}})
        made |= {session["sessionId"], record["id"]}
        assert (await api.get("/api/forms/note/records"))["records"] == [record]
    assert len(made) == 6


async def test_a_site_has_only_its_own_forms_and_reference_data(sites):
    claimant, shopper = sites.as_user("claims", "zoe"), sites.as_user("shop", "zoe")
    listed = [{form["id"] for form in (await api.get("/api/forms"))["forms"]} for api in (claimant, shopper)]
    assert listed == [{"note", "trip", "booking", "claim"}, {"note", "trip", "booking"}]
    for api, form in ((shopper, "claim"), (sites.api(), "claim"), (claimant, "task-create")):
        for call in (api.get(f"/api/forms/{form}"), api.prepare(form), Driver(api, form).do("form_open")):
            assert (await refusal(call)).code in ("form_not_found", "no_tab")
    assert await claimant.get("/api/registry") == {"capabilities": [], "workflows": []}
    # Another site's id is free, so a page cannot learn of that form by being refused it.
    await shopper.post("/api/forms/compile", {"formId": "claim", "definition": NOTE | {"x-codraft": {}}})

    agent = await pair(sites, **{"for": "everyone"})
    for api, own, other in ((claimant, "claims", "shop"), (shopper, "shop", "claims")):
        typeahead = await api.get("/api/forms/booking/references?scope=rooms&query=room")
        session = await api.launch(agent, form="booking")
        assert (await agent.launch())["site"] == own
        await session.say("Which rooms are there?")
        await agent.turn()
        search = {"consumption_receipt_id": agent.receipt, "request_id": "rooms", "query": "room"}
        found = await agent.call("assisted_draft_reference_search", reference_kind="rooms", **search)
        for text in map(json.dumps, (typeahead, found)):
            assert (f"Room of {own}" in text, f"Room of {other}" in text) == (True, False)


async def test_a_bridge_key_reaches_no_namesakes_tab(sites):
    name = new_id("zoe")
    driver = Driver(await pair(sites, bridge="note", site="claims", **{"for": name}), "note")
    async with Tab.open(sites.as_user("shop", name)), Tab.open(sites.as_user("", name)):
        assert (await refusal(driver.do("form_open"))).code == "no_tab"
        async with Tab.open(sites.as_user("claims", name), focused_seconds_ago=60) as own:
            await driver.set(text="Hers")
            assert (await own.next())["operation"]["value"] == "Hers"


async def test_operators_commands_tell_namesakes_apart(sites):
    name = new_id("zoe")
    sessions = {site: await sites.as_user(site, name).launch(fields={"text": "Hers"}, form="note") for site in SECRETS}
    for session in sessions.values():
        await session.answered()
        await session.api.post("/api/forms/note/records", {"requestId": "one", "values": {"text": name}})

    async def audited(*filters):
        return {row["user"] for row in (await sites.cli("audit", "disclosures", "--json", *filters)).rows}

    assert await audited("--user", name) == {name, f"claims/{name}", f"shop/{name}"}
    assert (
        await audited("--user", name, "--site", " Shop") == await audited("--user", f"shop/{name}") == {f"shop/{name}"}
    )
    assert await audited("--user", name, "--site", "default") == {name}
    on_page = await sites.api().get(f"/api/audit/sessions?user={name}&site=claims")
    assert [(row["session"], row["site"]) for row in on_page["sessions"]] == [(sessions["claims"].id, "claims")]

    listed = await sites.cli("records", "note", "--site", "shop", "--json")
    assert [row["user"] for row in listed.rows if row["values"] == {"text": name}] == [f"shop/{name}"]
    assert "a form of that id: claims, default." in listed.err

    retired = await sites.cli("retire", "--user", name, "--site", "claims", "--records")
    assert f"There is a user '{name}' of the site shop." in retired.out
    assert await audited("--user", name) == {name, f"shop/{name}"}
    kept = {site: len((await each.api.get("/api/forms/note/records"))["records"]) for site, each in sessions.items()}
    assert kept == {"": 1, "claims": 0, "shop": 1}
    await sites.cli("audit", "verify")

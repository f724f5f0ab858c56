"""Each person sees, selects and launches only the agents that are for them, and the models of their own site."""

import asyncio

import pytest

from support.api import new_id, refusal
from support.sites import running_sites

RULES = {"provider": "offline", "model": "rules"}
USERS = [("", "zoe"), ("", "ann"), ("claims", "zoe"), ("claims", "ann"), ("shop", "zoe")]


@pytest.fixture(scope="module")
async def running(tmp_path_factory):
    async with running_sites(tmp_path_factory.mktemp("offers")) as server:
        yield server


@pytest.fixture
async def sites(running):
    yield running
    for agent in (await running.api().get("/api/agents"))["agents"]:
        await running.api().delete(f"/api/agents/{agent['name']}")


async def pair(server, name, **body):
    paired = await server.api().post("/api/agents", {"name": name, **body})
    return server.agent(paired["key"], name=name)


async def offered(api):
    return [f"{option['provider']}/{option['model']}" for option in (await api.get("/api/providers"))["options"]]


async def next_frame(socket):
    async with asyncio.timeout(10):
        return await socket.receive_json()


async def test_a_visitor_cannot_launch_to_the_owners_agent_and_a_shared_one_is_told_whose_draft_it_has(sites):
    mine = await pair(sites, "mine", **{"for": "owner"})
    await sites.api().launch(mine, {"text": "The owner's"}, form="note")
    for site in ("", "claims"):
        refused = await refusal(sites.as_user(site, "zoe").launch(mine, {"text": "A visitor's"}, form="note"))
        assert refused.code == "provider_unavailable"
    context = await mine.launch()
    assert (context["user"], context["snapshot"]) == ("owner", {"text": "The owner's"})

    desk = await pair(sites, "desk", **{"for": "everyone"})
    await sites.as_user("claims", "zoe").launch(desk, form="note", scope="Claim 7")
    context = await desk.launch()
    assert (context["user"], context["site"], context["scope"]) == ("zoe", "claims", "Claim 7")
    await sites.cli("audit", "verify")


@pytest.mark.parametrize(
    ("body", "users"),
    [
        ({}, USERS[:2]),
        ({"for": "default/*"}, USERS[:2]),
        ({"for": "zoe"}, [("", "zoe")]),
        ({"for": " zoe"}, []),
        ({"for": "zoe", "site": "claims"}, [("claims", "zoe")]),
        ({"for": "claims/zoe", "site": "default"}, []),
        ({"for": "claims/*"}, USERS[2:4]),
        ({"for": "everyone"}, USERS),
    ],
)
async def test_to_anybody_else_an_agent_is_like_one_that_does_not_exist(sites, body, users):
    await pair(sites, "bot", **body)
    for user in USERS:
        api = sites.as_user(*user)
        session = await api.prepare("note")
        expected = ["offline/rules", "paired/bot"] if user in users else ["offline/rules"]
        assert await offered(api) == expected
        assert len((await api.get(f"{session.path}/execution"))["options"]) == len(expected)
        if user in users:
            await session.select("paired", "bot")
            assert (await session.start())["phase"] == "active"
        else:
            hidden, missing = [await refusal(session.select("paired", name)) for name in ("bot", "nobody")]
            assert (hidden.status, hidden.body) == (missing.status, missing.body)


async def test_an_agent_that_is_paired_again_for_another_cannot_be_launched_from_an_open_session(sites):
    await pair(sites, "bot", **{"for": "zoe"})
    session = await sites.as_user("", "zoe").prepare("note")
    await session.select("paired", "bot")
    await sites.api().delete("/api/agents/bot")
    while_revoked = await refusal(session.start())
    await pair(sites, "bot", **{"for": "ann"})
    assert (await refusal(session.start())).body == while_revoked.body


async def test_a_default_agent_is_named_only_to_its_users_and_to_operators(sites):
    await pair(sites, "bot", **{"for": "zoe", "site": "claims"})
    bot = {"provider": "paired", "model": "bot"}
    await sites.api().patch("/api/settings", {"chatExecutionDefault": bot})
    assert (await sites.api().get("/api/settings"))["chatExecutionDefault"] == bot
    assert (await sites.api().prepare("note")).view["execution"] == RULES
    for user, default in [(("claims", "zoe"), bot), (("claims", "ann"), RULES), (("", "zoe"), RULES)]:
        api = sites.as_user(*user)
        settings = await api.get("/api/settings")
        assert (settings["chatExecutionDefault"], settings["defaultChosen"]) == (default, default == bot)
        assert (await api.prepare("note")).view["execution"] == default
        async with api.socket() as socket:
            assert (await next_frame(socket))["settings"] == settings


async def test_a_socket_hears_only_of_the_agents_that_are_for_its_user(sites):
    apis = {"operator": sites.api(), "zoe": sites.as_user("claims", "zoe"), "other": sites.as_user("shop", "zoe")}
    sockets = {name: await api.socket() for name, api in apis.items()}
    for socket in sockets.values():
        assert (await next_frame(socket))["type"] == "settings"

    async def heard_until_read_only_is(value):
        await sites.api().patch("/api/settings", {"readOnly": value})
        heard = {name: [] for name in sockets}
        for name, socket in sockets.items():
            while (frame := await next_frame(socket))["type"] != "settings":
                heard[name].append(frame["topic"])
        return heard

    await pair(sites, "bot", **{"for": "claims/*"})
    assert await heard_until_read_only_is(True) == {"operator": ["agents"], "zoe": ["agents"], "other": []}
    await sites.api().delete("/api/agents/bot")
    assert await heard_until_read_only_is(False) == {"operator": ["agents"], "zoe": ["agents"], "other": []}
    for socket in sockets.values():
        await socket.close()


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({"for": "claims/zoe"}, "invalid_request", 'give `for` "zoe" with `site` "claims"'),
        ({"for": "everyone", "site": "claims"}, "invalid_request", 'give `for` "claims/*"'),
        ({"for": "*"}, "invalid_request", "ambiguous"),
        ({"site": "claims"}, "invalid_request", "needs `for`"),
        ({"for": ""}, "invalid_request", "$.for"),
        ({"for": "zoe", "site": "clams"}, "not_found", 'no site "clams". The sites are: claims, shop.'),
        ({"for": "clams/*"}, "not_found", 'no site "clams"'),
        ({"for": "claims/*", "bridge": "note"}, "invalid_request", "one user's tabs"),
        ({"for": "everyone", "bridge": "note"}, "invalid_request", "one user's tabs"),
        ({"for": "zoe", "site": "claims", "bridge": "task-create"}, "form_not_found", "site claims has no such form"),
    ],
)
async def test_an_audience_that_is_unclear_or_unknown_is_refused_with_the_cause(sites, body, code, cause):
    refused = await refusal(pair(sites, "never", **body))
    assert (refused.code, cause in refused.body["error"]) == (code, True), refused.body
    assert not await sites.stored("agent.never")


async def test_a_bridge_key_acts_only_in_the_tabs_of_the_user_that_it_is_for(sites):
    driver = await pair(sites, "driver", bridge="note", **{"for": "zoe", "site": "claims"})

    async def open_form():
        return await driver.call("dashboard_interact", action="form_open", form_id="note")

    async def offer_tab(api):
        socket = await api.socket()
        await socket.send_json({"type": "tab", "tab": new_id(), "forms": None, "focusedSecondsAgo": 0, "following": {}})
        while (await next_frame(socket))["type"] != "bridge":
            pass
        return socket

    others = [await offer_tab(api) for api in (sites.api(), sites.as_user("", "zoe"), sites.as_user("shop", "zoe"))]
    assert (await refusal(open_form())).code == "no_tab"
    hers = await offer_tab(sites.as_user("claims", "zoe"))
    await open_form()
    while not (frame := await next_frame(hers)).get("actions"):
        pass
    assert [action["type"] for action in frame["actions"]] == ["dashboard.form.open"]
    assert await offered(sites.as_user("claims", "zoe")) == ["offline/rules"]
    for socket in (*others, hers):
        await socket.close()
    await sites.cli("audit", "verify")


async def test_a_change_of_a_sites_models_holds_in_sessions_that_are_open(tmp_path):
    async with running_sites(tmp_path) as server:
        api = server.as_user("claims", "zoe")
        prepared, live = await api.prepare("note"), await api.launch(form="note")
        await live.answered()
        async with api.socket() as socket:
            await next_frame(socket)
            server.write_sites({"claims": 'models = ["reader/qa"]'})
            assert (await next_frame(socket))["topic"] == "agents"
            assert (await next_frame(socket))["settings"]["chatExecutionDefault"]["provider"] == "reader"

        assert await offered(api) == ["reader/qa"]
        assert (await refusal(prepared.start())).code == "provider_unavailable"
        assert (await refusal(live.say("text: More"))).code == "not_active"
        assert (await live.read())["failure"]["code"] == "withdrawn"
        assert await offered(server.as_user("shop", "zoe")) == ["offline/rules"]
        await server.cli("audit", "verify")

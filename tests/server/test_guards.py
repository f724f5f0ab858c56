"""Who gets in: sign-in, Host, Origin, CSRF, the rate limit, and each role's rights on NATS."""

import asyncio
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import bodies, subjects
from codraft_contracts import commands as c
from codraft_contracts.bus import Bus
from codraft_contracts.connection import Outage, connect
from codraft_contracts.rate import RateLimit
from codraft_dashboard.tokens import OWNER
from support.api import S, new_id, refusal


async def answer(server, method, url, **options):
    url = url if "://" in url else server.dashboard_url + url
    async with server.http.request(method, url, allow_redirects=False, **options) as response:
        await response.read()
        return response


async def signed_in(server, url=None):
    response = await answer(server, "GET", url or server.login_url)
    (cookie,) = response.cookies.values()
    assert (response.status, cookie["httponly"], cookie["samesite"]) == (303, True, "Lax")
    return {"Cookie": f"{cookie.key}={cookie.value}"}


async def test_the_api_needs_a_sign_in_and_a_token_is_good_for_one_use_only(shared):
    cookie = (await signed_in(shared))["Cookie"]
    name, _, value = cookie.partition("=")
    wrong = [
        {},
        {"Authorization": "Bearer é"},
        {"Authorization": f"Bearer {value}"},
        {"Cookie": f"{name}={shared.token()}"},
    ]
    for headers in wrong:
        for path in ("/api/settings", "/api/events"):
            assert (await answer(shared, "GET", path, headers=headers)).status == 401
    assert (await answer(shared, "GET", f"/login?token={shared.token()}")).status == 401
    assert (await answer(shared, "GET", "/api/settings", headers={"Cookie": cookie})).status == 200


async def test_a_cookie_changes_nothing_without_the_csrf_token_or_from_another_origin(shared):
    cookie = await signed_in(shared)
    me = await (await answer(shared, "GET", "/api/me", headers=cookie)).json()
    proof = cookie | {"X-CSRF-Token": me["csrfToken"]}
    attempts = [
        cookie,
        cookie | {"X-CSRF-Token": "0"},
        proof | {"Origin": "http://127.0.0.1:1"},
        proof | {"Origin": "null"},
    ]
    statuses = [
        (await answer(shared, "PATCH", "/api/settings", json={}, headers=headers)).status
        for headers in [*attempts, proof | {"Origin": shared.dashboard_url}]
    ]
    assert statuses == [403, 403, 403, 403, 200]


async def test_a_cookie_is_refused_to_a_tab_that_names_another_user(shared):
    cookie = await signed_in(shared, (await shared.cli("token", "--user", "Zoë (HR)", "--link")).out.strip())
    me = await (await answer(shared, "GET", "/api/me", headers=cookie)).json()
    owners_tab = cookie | {"X-CSRF-Token": me["csrfToken"], "X-Codraft-User": "owner"}
    record = {"requestId": new_id(), "values": {"title": "Mine"}}
    path = "/api/forms/task-create/records"
    refused = [
        await answer(shared, "GET", path, headers=owners_tab),
        await answer(shared, "POST", path, json=record, headers=owners_tab),
        await answer(shared, "GET", "/api/events", headers=cookie | {"Sec-WebSocket-Protocol": "codraft, user.owner"}),
    ]
    assert [(each.status, (await each.json())["code"]) for each in refused] == [(403, "user_changed")] * 3
    own_tab = owners_tab | {"X-Codraft-User": "Zo%C3%AB%20%28HR%29"}
    assert (await answer(shared, "POST", path, json=record, headers=own_tab)).status == 200


@pytest.mark.parametrize("header", [{"Host": "rebound.example"}, {"Origin": "https://rebound.example"}])
async def test_neither_server_answers_to_another_name_or_origin(shared, header):
    agent = await shared.pair()
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    responses = [
        await answer(shared, "GET", "/api/events", headers=shared.api().headers | header),
        await answer(shared, "GET", shared.login_url, headers=header),
        await answer(
            shared, "POST", shared.mcp_url, json=ping, headers={"Authorization": f"Bearer {agent.key}"} | header
        ),
    ]
    assert [(response.status, (await response.json())["code"]) for response in responses] == [(403, "forbidden")] * 3


async def test_pages_carry_a_strict_policy_and_no_path_leaves_the_build(shared):
    policy = (await answer(shared, "GET", "/forms/task-create")).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert (await answer(shared, "GET", "/assets/..%2F..%2Ftokens.py")).status == 404


async def test_a_plain_user_changes_no_setting_and_finds_no_session_of_anothers(shared):
    session = await shared.api().prepare()
    link = (await shared.cli("token", "--user", "bob", "--link")).out.strip()
    me = await (await answer(shared, "GET", "/api/me", headers=await signed_in(shared, link))).json()
    assert (me["user"], me["operator"]) == ("bob", False)

    bob = shared.api("bob")
    assert (await refusal(bob.patch("/api/settings", {"assistance": False}))).code == "forbidden"
    theirs, nobodys = await refusal(bob.get(session.path)), await refusal(bob.get(f"{S}/{'0' * 32}"))
    assert (theirs.status, theirs.code, theirs.body) == (404, "session_not_found", nobodys.body)


def test_the_rate_limit_counts_each_caller_alone_and_refills():
    limit = RateLimit(2)
    assert [bool(limit.take("ann", 0)) for _ in range(3)] == [False, False, True]
    assert (limit.take("bob", 0), limit.take("ann", 0.5)) == (None, None)


async def test_a_caller_over_the_rate_limit_is_refused_but_can_still_stop(serve):
    server = await serve("--rate-limit", 1)
    await server.api().patch("/api/settings", {"assistance": True})
    api, agent = server.api("ann"), await server.pair()
    session = await api.prepare()
    calls = [*(api.prepare() for _ in range(20)), *(agent.context() for _ in range(20))]
    codes = [getattr(outcome, "code", None) for outcome in await asyncio.gather(*calls, return_exceptions=True)]
    assert "rate_limited" in codes[:20]
    assert "rate_limited" in codes[20:]
    assert (await session.stop())["phase"] == "stopped"


async def test_the_gateways_user_cannot_command_the_broker_or_reach_the_log_by_a_reply_subject(shared, monkeypatch):
    monkeypatch.setattr("codraft_broker.log.api.TIMEOUT_SECONDS", 0.3)
    target = f"{subjects.LOG}.session.{new_id()}"
    request = msgspec.json.encode(c.Request(c.Identify("key"), datetime.now(UTC) + timedelta(minutes=1)))
    async with connect(shared.nats, "gateway") as client:
        bus = Bus(client, "gateway")
        for reply in (target, f"$JS.API.STREAM.PURGE.{subjects.LOG_STREAM}"):
            await client.publish(subjects.commands("gateway"), request, reply=reply)
        forged = c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=False))
        assert (await bus.send(forged, dict)).code == "forbidden"
        stream = NatsStream(client, subjects.LOG_STREAM)
        for attempt in (stream.append(target, b"{}", expected=None), stream.head(f"{subjects.LOG}.>")):
            with pytest.raises(Outage):
                await attempt

    assert await shared.stored(target.removeprefix(f"{subjects.LOG}.")) == []
    assert (await shared.api().get("/api/settings"))["assistance"] is True
    assert "reply_subject_refused" in shared.output

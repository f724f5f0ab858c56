"""Look-ups through two brokers and two dashboards, and what the audit makes of them."""

import asyncio
import json

import pytest

from audit.logs import Forgery, Memory
from codraft_broker.audit.verify import verify
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import subjects
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.connection import connect
from support.api import IDENTITY, Api, S, Session, new_id, refusal
from support.lookups import answer, answering_tab, pending, search
from support.processes import single_role
from support.server import Server

ORDER = {"properties": {"buyer": {"type": "string", "x-codraft": {"lookup": "customers"}}}}
ACME = {"value": "C-1", "label": "Acme Ltd"}


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    """`far` is the API of the second dashboard. The form names its scope, which has no source on the server."""
    folder = tmp_path_factory.mktemp("lookups")
    (forms := folder / "forms").mkdir()
    (forms / "order.json").write_text(json.dumps(ORDER))
    server = await Server(folder / "data", "--forms", forms).start()
    await server.api().patch("/api/settings", {"assistance": True})
    roles = {
        "broker": ["--providers", "offline", "--mcp-url", server.mcp_url, "--status-port", 0],
        "dashboard": ["--port", 0],
    }
    common = "--data", server.data, "--forms", forms
    others = [await single_role(role, *common, *options, output=folder / role) for role, options in roles.items()]
    server.far = Api(server.http, others[-1].url, server.token())
    yield server
    for process in others:
        process.terminate()
        await process.wait()
    await server.close()


async def launched(server):
    agent = await server.pair()
    session = await server.api().launch(agent, form="order", lookups=["customers"])
    await agent.launch()
    return agent, session


@pytest.fixture(scope="module")
async def searched(server):
    """A session with one answered search, and the log as it then stood."""
    agent, session = await launched(server)
    async with answering_tab(session, lambda _: {"results": [ACME]}):
        await search(agent, "customers", "acme")
    async with connect(server.nats, "operator") as client:
        return session, [
            each async for each in everything(NatsStream(client, subjects.LOG_STREAM), f"{subjects.LOG}.>")
        ]


async def test_of_two_tabs_on_two_dashboards_one_answer_wins_and_a_retry_gets_it_again(server):
    agent, near = await launched(server)
    far = Session(server.far, near.view)
    async with (
        answering_tab(near, lambda query: {"results": [{"value": query, "label": "Near"}]}),
        answering_tab(far, lambda query: {"results": [{"value": query, "label": "Far"}]}),
    ):
        found = [await search(agent, "customers", f"Q{number}", f"s{number}") for number in range(8)]
    assert [each["results"][0]["value"] for each in found] == [f"Q{number}" for number in range(8)]
    assert await search(agent, "customers", "Q0", "s0") == found[0]
    events = [event for envelope in await server.stored(f"session.{near.id}") for event in envelope["events"]]
    kinds = [event.get("kind", event["type"]) for event in events]
    assert [kinds.count(kind) for kind in ("LookupRequested", "LookupAnswered", "reference")] == [8, 8, 8]


@pytest.mark.parametrize("disclosure", ["on_launch", "never"])
async def test_a_waiting_search_goes_by_a_definition_that_changes_meanwhile(server, disclosure):
    agent, api = await server.pair(), server.api()
    prepare = {"requestId": new_id(), "formId": "page:order", "identity": IDENTITY, "definition": ORDER}
    session = Session(api, await api.post(S, prepare))
    await session.select("paired", agent.name)
    await session.start(lookups=["customers"])
    await agent.launch()
    searching = search(agent, "customers", "acme")
    lookup = await pending(session)
    buyer = {"type": "string", "x-codraft": {"lookup": "customers", "disclosure": disclosure}}
    later = {"properties": {"buyer": buyer, "note": {"type": "string"}}}
    await session.command("definition", {"requestId": new_id(), "definition": later})
    await answer(api, session, lookup, results=[ACME])
    if disclosure == "never":
        assert (await refusal(searching)).code == "forbidden"
    else:
        assert (await searching)["results"] == [ACME]


async def test_a_stop_ends_the_wait(server):
    agent, session = await launched(server)
    searching = search(agent, "customers", "acme")
    await pending(session)
    await session.stop()
    assert (await refusal(asyncio.wait_for(searching, 5))).code == "stale_binding"


async def test_an_opt_out_ends_the_wait(server):
    agent, session = await launched(server)
    searching = search(agent, "customers", "acme")
    await pending(session)
    await server.api().patch("/api/settings", {"assistance": False})
    refused = await refusal(asyncio.wait_for(searching, 5))
    await server.api().patch("/api/settings", {"assistance": True})
    assert refused.code == "assistance_off"


async def test_only_the_owner_answers_and_with_no_words_of_an_error_and_else_the_wait_runs_out(server):
    agent, session = await launched(server)
    searching = search(agent, "customers", "acme")
    lookup = await pending(session)
    assert (await refusal(answer(server.api("bob"), session, lookup, results=[ACME]))).code == "session_not_found"
    for outcome in ({"failure": "SELECT failed"}, {"results": [ACME] * 9}, {"results": [{"value": {}, "label": ""}]}):
        assert (await refusal(answer(server.api(), session, lookup, **outcome))).code == "invalid_request"
    assert (await refusal(searching)).code == "no_tab"


async def test_the_audit_lists_and_replays_a_look_up(server, searched):
    session, log = searched
    assert (await verify(Memory(log))).fault is None
    rows = (await server.cli("audit", "disclosures", "--field", "buyer", "--json")).rows
    assert [(row["kind"], row["fields"]) for row in rows if row["session"] == session.id] == [("reference", ["buyer"])]
    replay = (await server.cli("audit", "show", session.id)).out
    assert "search the site's customers" in replay
    assert "Results from the site's customers went to" in replay
    assert "Acme" not in replay


def other_results(forgery, on):
    release = forgery.find("Released", on=on, kind="reference")[0]
    release["detail"]["results"] = []
    release["hash"] = sha256(canonical([]))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (other_results, "not the ones the page answered with"),
        (lambda log, on: log.find("Started", on=on)[0].update(lookups=[]), "a scope that the person did not tick"),
        (lambda log, on: log.find("LookupAnswered", on=on)[0].update(lookupId="x"), "was not waiting"),
        (lambda log, on: log.find("LookupAnswered", on=on)[1]["actor"].update(name="bob"), "the session's user"),
    ],
)
async def test_verify_finds_a_forged_look_up(searched, spoil, cause):
    session, log = searched
    forgery = Forgery(log)
    spoil(forgery, session.id)
    assert cause in (await verify(Memory(forgery.sealed()))).fault.error

"""An operator's reference scope, through a real server: the agent's search, the typeahead's route and the submit."""

from urllib.parse import urlencode

import pytest

from support.api import new_id, refusal
from support.booking import write_booking
from support.server import Server


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    forms = write_booking(tmp_path_factory.mktemp("forms"))
    server = await Server(tmp_path_factory.mktemp("data"), "--forms", forms).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


def typeahead(server, form, **query):
    return server.api().get(f"/api/forms/{form}/references?{urlencode(query)}")


async def search_rooms(agent, query):
    arguments = {"request_id": new_id(), "reference_kind": "rooms", "query": query}
    return await agent.call("assisted_draft_reference_search", consumption_receipt_id=agent.receipt, **arguments)


async def test_an_agent_searches_the_scope(server):
    agent = await server.pair()
    await server.api().launch(agent, form="booking")
    await agent.launch()
    found = await search_rooms(agent, "projector")
    assert [result["name"] for result in found["results"]] == ["Attic"]


async def test_a_typeahead_searches_the_scope(server):
    entry = {"name": "Café & bar", "description": "", "aliases": ["ground floor"], "parameters": {}}
    found = await typeahead(server, "booking", scope="rooms", query="café & BAR")
    assert found == {"entries": [entry], "name": "Café & bar"}


async def test_a_submit_is_checked_against_the_scope(server):
    body = {"requestId": new_id(), "values": {"room": "Atriun"}}
    refused = await refusal(server.api().post("/api/forms/booking/records", body))
    assert refused.body["suggestions"] == ["Atrium"]


@pytest.mark.parametrize(("form", "scope"), [("booking", "job_workflow"), ("job-create", "rooms"), ("booking", "")])
async def test_a_typeahead_searches_no_scope_of_another_form(server, form, scope):
    assert (await refusal(typeahead(server, form, scope=scope))).code == "not_found"


async def test_a_typeahead_refuses_a_query_longer_than_any_name(server):
    assert (await refusal(typeahead(server, "booking", scope="rooms", query="a" * 241))).code == "invalid_request"


async def test_a_session_outlives_the_source_of_its_scope(serve, tmp_path):
    forms = write_booking(tmp_path / "forms")
    server = await serve("--forms", forms)
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair()
    session = await server.api().prepare("booking")
    await session.select("paired", agent.name)
    (forms / "booking.json").unlink()
    await server.restart()
    await session.start()
    await agent.launch()
    assert (await refusal(search_rooms(agent, "attic"))).code == "not_found"

"""The two ends of a look-up: an agent's search, and a tab that answers it."""

import asyncio
from contextlib import asynccontextmanager

from support.api import new_id


def search(agent, scope, query, request_id=None):
    """Already under way, so that the test can answer it."""
    arguments = {"request_id": request_id or new_id(), "reference_kind": scope, "query": query}
    call = agent.call("assisted_draft_reference_search", consumption_receipt_id=agent.receipt, **arguments)
    return asyncio.create_task(call)


async def pending(session):
    view = await session.until(lambda view: view["lookups"]["pending"])
    return view["lookups"]["pending"][0]


def answer(api, session, lookup, **outcome):
    return api.post(f"{session.path}/lookups", {"requestId": new_id(), "lookupId": lookup["lookupId"], **outcome})


@asynccontextmanager
async def answering_tab(session, outcome_of):
    """Follows the session on a socket, and answers each search with `outcome_of(query)`. Yields the queries."""
    queries = {}

    async def follow(socket):
        async for message in socket:
            for lookup in message.json().get("session", {}).get("lookups", {}).get("pending", []):
                queries[lookup["lookupId"]] = lookup["query"]
                await answer(session.api, session, lookup, **outcome_of(lookup["query"]))

    async with session.api.socket() as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        following = asyncio.create_task(follow(socket))
        yield queries.values()
        following.cancel()

"""The way from a gateway to a broker in the same process."""

import asyncio

import pytest
from structlog.testing import capture_logs

from codraft_contracts import commands as c
from codraft_contracts import limits
from codraft_contracts.bus import Bus, Shortcut
from codraft_contracts.connection import Outage, connect
from codraft_contracts.refusals import UNAVAILABLE, UNKNOWN_KEY
from codraft_contracts.responder import Responder


async def test_requests_outlive_their_callers_are_bounded_and_go_over_nats_afterwards(shared, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_IN_FLIGHT", 1)
    began, may_end, ended = asyncio.Event(), asyncio.Event(), asyncio.Queue()

    async def handle(request):
        began.set()
        await may_end.wait()
        ended.put_nowait(request.command.key)
        return ["here"]

    async with connect(shared.nats, "gateway") as client:
        bus = Bus(client, "gateway", shortcut := Shortcut())
        async with Responder(client, client) as responder:
            responder.serve_shortcut(shortcut, c.Request, handle)
            leaving = asyncio.create_task(bus.send(c.Identify("left"), list))
            await began.wait()
            leaving.cancel()
            assert await bus.send(c.Identify("one too many"), list) == UNAVAILABLE
            may_end.set()
            assert await ended.get() == "left"
            monkeypatch.undo()
            assert await bus.send(c.Identify("stayed"), list) == ["here"]
        assert await bus.send(c.Identify("later"), list) == UNKNOWN_KEY


@pytest.mark.parametrize(
    ("error", "logged"), [(Outage("NATS is away."), ("warning", "outage")), (KeyError(), ("error", "request_failed"))]
)
async def test_a_handler_that_meets_an_outage_is_not_logged_as_a_bug(shared, error, logged):
    async def handle(_):
        raise error

    async with connect(shared.nats, "gateway") as client, Responder(client, client) as responder:
        responder.serve_shortcut(shortcut := Shortcut(), c.Request, handle)
        with capture_logs() as lines:
            assert await Bus(client, "gateway", shortcut).send(c.Identify("key"), list) == UNAVAILABLE
    assert [(line["log_level"], line["event"]) for line in lines] == [logged]

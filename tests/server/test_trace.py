"""Which commands a broker logs without `--log-level debug`."""

import asyncio
import logging
from types import SimpleNamespace

import pytest

from codraft_broker import trace
from codraft_contracts import commands as c
from codraft_contracts.values import Person

OWNER, SESSION = Person(name="owner", operator=True), "1" * 32


@pytest.mark.parametrize(
    ("command", "level"),
    [
        (c.EndSession(OWNER, SESSION), logging.INFO),
        (c.Erase(OWNER, "session", SESSION, "user"), logging.INFO),
        (c.Retire(OWNER, "session", SESSION, "user"), logging.INFO),
        (c.ConnectAgent(OWNER, SESSION, connected=False), logging.INFO),
        (c.ListAgents(OWNER), logging.DEBUG),
    ],
)
async def test_a_command_that_ends_a_consent_is_logged_and_a_read_is_not(command, level, monkeypatch):
    levels = []
    monkeypatch.setattr(trace, "log", SimpleNamespace(log=lambda level, *_, **__: levels.append(level)))
    await asyncio.create_task(trace.traced(command, asyncio.sleep(0)))
    assert levels == [level]

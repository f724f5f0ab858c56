"""Sends a command to whichever broker is free. No answer in time is `unavailable`: the outcome is unknown."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
import nats.errors
from nats.aio.client import Client

from codraft_contracts import limits, subjects
from codraft_contracts.commands import AnyCommand, Ping, Request
from codraft_contracts.refusals import UNAVAILABLE, Refusal

T = TypeVar("T")

# An append that began just before the deadline still gets its answer through.
GRACE_SECONDS = 2


class Reply(msgspec.Struct, Generic[T], omit_defaults=True):
    result: T | msgspec.UnsetType = msgspec.UNSET
    refusal: Refusal | None = None


def encode_reply(outcome: object) -> bytes:
    return msgspec.json.encode(Reply(refusal=outcome) if isinstance(outcome, Refusal) else Reply(outcome))


def decode_reply(data: bytes, result: type[T]) -> T | Refusal:
    reply: Reply[T] = _decoder(result).decode(data)  # type: ignore[arg-type]  # a class is hashable
    return (reply.refusal or UNAVAILABLE) if reply.result is msgspec.UNSET else reply.result


@cache
def _decoder(result: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(Reply[result])


@dataclass
class Shortcut:
    """Takes a request's bytes to a broker in the same process, which saves a round trip to NATS.

    That broker sets `ask` for as long as it answers. At other times requests go over NATS, to any broker.
    """

    ask: Callable[[bytes], asyncio.Future[bytes]] | None = None


class Bus:
    def __init__(self, client: Client, caller: subjects.Caller, shortcut: Shortcut | None = None) -> None:
        self.client = client
        self._shortcut = shortcut or Shortcut()
        self._subject = subjects.commands(caller)

    async def ping(self) -> bool | Refusal:
        return await self.send(Ping(), bool)

    async def send(self, command: AnyCommand, result: type[T], *, wait_seconds: float = 0) -> T | Refusal:
        """`wait_seconds` is how long the command itself may wait, as a long poll does."""
        seconds = limits.COMMAND_DEADLINE_SECONDS + wait_seconds
        request = Request(command, deadline=datetime.now(UTC) + timedelta(seconds=seconds))
        try:
            answer = await self._ask(msgspec.json.encode(request), seconds + GRACE_SECONDS)
        except (nats.errors.Error, TimeoutError):
            return UNAVAILABLE
        return decode_reply(answer, result)

    async def _ask(self, data: bytes, seconds: float) -> bytes:
        if ask := self._shortcut.ask:
            async with asyncio.timeout(seconds):
                return await ask(data)
        return (await self.client.request(self._subject, data, seconds)).data

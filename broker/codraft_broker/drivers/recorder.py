"""Puts one driver's requests on record before they leave, and their cost after: no record, no request."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import datetime
from typing import Any

import structlog

from codraft_broker.drivers.token_meter import TokenMeter
from codraft_broker.drivers.watch import RETRY_SECONDS, Watch
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Store
from codraft_broker.log.stream import StoreFull
from codraft_broker.session import decide, model_requests
from codraft_broker.session.projector import SESSIONS, as_of
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.session.state import Session
from codraft_contracts import events as e
from codraft_contracts.connection import Outage
from codraft_contracts.providers import DriverFailed, Waive
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Execution, Usage

log = structlog.get_logger()


class Recorder:
    def __init__(self, store: Store, watch: Watch, recipient: Execution, meter: TokenMeter) -> None:
        self._meter = meter
        self._store = store
        self._watch = watch
        self._recipient = recipient
        self._generation = watch.ref.generation
        self._storing: set[asyncio.Task[None]] = set()

    async def request(self, request_hash: str, size_bytes: int) -> Waive:
        await self._watch.raise_if_paused()
        await self._meter.before_request(size_bytes)
        try:
            await self._store_request(request_hash)
        except BaseException:
            await self._waive()
            raise
        return self._waive

    async def turn(self) -> None:
        """Admits a turn of a program that makes its own requests, which are not on record."""
        await self._watch.raise_if_paused()
        await self._meter.before_turn()
        try:
            await self._watch.raise_if_paused()
        except BaseException:
            await self._waive()
            raise

    async def usage(self, usage: Usage, answer_characters: int = 0) -> None:
        await self._despite_a_stop(self._store_usage(model_requests.believable(usage), answer_characters))

    async def driver_failed(self) -> None:
        """A program whose turn fails reports what it has used. If it reported nothing, its provider refused it."""
        if self._meter.is_for_a_turn:
            await self._waive()

    async def finish(self) -> None:
        await asyncio.gather(*self._storing)

    async def _waive(self) -> None:
        await self._despite_a_stop(self._meter.waive())

    async def _despite_a_stop(self, work: Coroutine[Any, Any, None]) -> None:
        """A Stop that cancels the driver just now does not lose this work."""
        task = asyncio.create_task(work)
        self._storing.add(task)
        task.add_done_callback(self._storing.discard)
        await asyncio.shield(task)

    async def _store_request(self, request_hash: str) -> None:
        """The gates are read last, so a request that races an opt-out may be on record and never sent."""
        while True:
            with suppress(Outage):
                refusal = await self._append(
                    "ModelRequested", lambda session: model_requests.requested(session, self._generation, request_hash)
                )
                break
            await asyncio.sleep(RETRY_SECONDS)
        await self._watch.raise_if_paused()
        if refusal:
            raise DriverFailed("exited", refusal.error)

    async def _store_usage(self, usage: Usage, answer_characters: int) -> None:
        """It is tried once. After an outage it may have been stored, and a second try would count it twice."""
        await self._meter.answered(usage, answer_characters)
        try:
            refusal = await self._append(
                "ModelAnswered",
                lambda session: model_requests.answered(session, self._generation, self._recipient, usage),
            )
            cause = refusal.code if refusal else None
        except Outage:
            cause = "unavailable"
        if cause:
            log.warning("usage_not_recorded", session=self._watch.ref.session_id, cause=cause)

    async def _append(self, command: str, rule: Callable[[Session], list[e.AnyEvent] | Refusal]) -> Refusal | None:
        def decided(session: Session | None, now: datetime) -> list[e.AnyEvent] | Refusal:
            if session is None:
                return SESSION_NOT_FOUND
            events = rule(as_of(session, now))
            return events if isinstance(events, Refusal) else decide.after_expiry(session, now, events)

        try:
            outcome = await self._store.transact(SESSIONS, self._watch.ref.session_id, Stamp(command, SYSTEM), decided)
        except StoreFull as full:
            return full.refusal
        return outcome if isinstance(outcome, Refusal) else None

"""Runs a driver for exactly as long as its generation is live, and wakes it only when there is a turn to take.

The log is the only signal. A Stop on any broker ends the driver here, and a driver's end is stored as a Stop, once.
Nothing is ever relaunched.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import structlog

from codraft_broker.drivers.interface import Assignment, Driver, DriverFailed, Provider, failure
from codraft_broker.live import Place
from codraft_broker.log.journal import StoreFull
from codraft_broker.log.replica import Replica
from codraft_broker.session import fences
from codraft_broker.session.binding import Binding
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal
from codraft_contracts.tasks import background
from codraft_contracts.values import Execution, Failure

log = structlog.get_logger()


class _Fenced(Exception):
    """The generation is over, by somebody else's doing."""


class Supervisor:
    def __init__(
        self,
        replica: Replica,
        providers: Sequence[Provider],
        mcp_url: str,
        on_exit: Callable[[Place, Failure], Awaitable[None]],
    ) -> None:
        self.providers = {provider.name: provider for provider in providers}
        self._replica = replica
        self._mcp_url = mcp_url
        self._on_exit = on_exit
        self._running: dict[Place, tuple[str, asyncio.Task[None]]] = {}

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        tasks = [task for _, task in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def runs(self, place: Place) -> bool:
        return place in self._running

    def check_room(self, provider: str, session_id: str) -> Refusal | None:
        """A fresh Launch takes the place of its session's last one."""
        others = sum(name == provider and p.session_id != session_id for p, (name, _) in self._running.items())
        return (
            Refusal("provider_unavailable", failure("busy").message)
            if others >= self.providers[provider].capacity
            else None
        )

    def launch(self, place: Place, execution: Execution, key: str, form: Form) -> None:
        binding = str(Binding(place.session_id, place.generation))
        assignment = Assignment(execution.model, form, binding, self._mcp_url, key)
        # Racing Starts of different sessions may all have found room.
        has_room = self.check_room(execution.provider, place.session_id) is None
        task = asyncio.create_task(self._supervise(place, self.providers[execution.provider], assignment, has_room))
        self._running[place] = (execution.provider, task)
        task.add_done_callback(lambda _: self._running.pop(place))

    async def _supervise(self, place: Place, provider: Provider, assignment: Assignment, has_room: bool) -> None:
        cause = failure("interrupted")
        try:
            if not has_room:
                raise DriverFailed("busy")
            async with background(self._fence(place)), provider.open(assignment) as driver:
                await self._converse(place, driver)
        except* _Fenced:
            pass
        except* DriverFailed as failures:
            cause = _first(failures).failure
        except* Exception as errors:
            # The type alone: an exception's text may quote what a provider or a person sent.
            log.warning("driver_failed", session=place.session_id, error=type(errors.exceptions[0]).__name__)
            cause = failure("exited")
        finally:
            with suppress(Outage, StoreFull):
                await self._on_exit(place, cause)

    async def _fence(self, place: Place) -> None:
        await self._until(place, lambda _: False)

    async def _converse(self, place: Place, driver: Driver) -> None:
        await self._turn(place, driver.greet, lambda _: True)
        while True:
            await self._turn(place, driver.take_turn, lambda session: bool(session.launch and session.launch.queue))

    async def _turn(self, place: Place, take: Callable[[], Awaitable[None]], due: Callable[[Session], bool]) -> None:
        """A turn that an opt-out or read-only mode cut short is taken again once that is over."""
        while True:
            before = await self._until(place, due)
            settings = await self._replica.load(SETTINGS, MAIN)
            try:
                async with asyncio.timeout(limits.DRIVER_TURN_SECONDS):
                    await take()
                return _check_answered(before, (await self._replica.load(SESSIONS, place.session_id)).state)
            except TimeoutError:
                raise DriverFailed("timeout") from None
            except DriverFailed:
                after = await self._replica.load(SETTINGS, MAIN)
                if not (fences.policy(settings.state) or fences.policy(after.state)):
                    raise

    async def _until(self, place: Place, due: Callable[[Session], bool]) -> Session:
        changed = asyncio.Event()
        with self._replica.watching(changed.set, SESSIONS.subject(place.session_id), SETTINGS.subject(MAIN)):
            while True:
                changed.clear()
                session = (await self._replica.peek(SESSIONS, place.session_id)).state
                if session is None or not place.is_live_in(session):
                    raise _Fenced
                if due(session) and not fences.policy((await self._replica.peek(SETTINGS, MAIN)).state):
                    return session
                await changed.wait()


def _check_answered(before: Session, after: Session | None) -> None:
    if after is None or after.launch is None or before.launch is None:
        raise _Fenced
    new = list(after.messages.values())[len(before.messages) :]
    replied = any(message.role == "assistant" for message in new)
    was_greeted = before.launch.turns[None].consumed
    stuck = was_greeted and bool(before.launch.queue) and after.launch.queue[:1] == before.launch.queue[:1]
    if not replied or stuck:
        raise DriverFailed("no_reply")


def _first(failures: BaseException) -> DriverFailed:
    return failures if isinstance(failures, DriverFailed) else _first(failures.exceptions[0])  # type: ignore[attr-defined]

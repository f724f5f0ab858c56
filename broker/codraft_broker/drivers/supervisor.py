"""Runs a driver for exactly as long as its generation is live.

The log is the only signal. A Stop on any broker ends the driver here, and a driver's end is stored as a Stop, once.
Nothing is ever relaunched.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import structlog

from codraft_broker.drivers.recorder import Recorder
from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.drivers.token_meter import TokenMeter
from codraft_broker.drivers.turns import CallTool, Patience, Silent, Turns
from codraft_broker.drivers.watch import GenerationOver, Watch
from codraft_broker.live import GenerationRef
from codraft_broker.log.store import Store
from codraft_broker.log.stream import StoreFull
from codraft_broker.pinned import PinnedForms
from codraft_broker.session.binding import Binding
from codraft_broker.shares.daily_tokens import DailyTokens
from codraft_contracts.connection import Outage
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import Assignment, DriverFailed, Provider, failure, silence
from codraft_contracts.refusals import Refusal
from codraft_contracts.tasks import background
from codraft_contracts.tools import Send
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Failure, Mode

log = structlog.get_logger()


class Supervisor:
    def __init__(
        self,
        store: Store,
        pinned: PinnedForms,
        providers: Sequence[Provider],
        mcp_url: str,
        on_exit: Callable[[GenerationRef, Failure], Awaitable[None]],
        call_tool: CallTool,
        patience: Patience,
        signs_of_life: SignsOfLife,
        tokens: DailyTokens,
    ) -> None:
        self.providers = {provider.name: provider for provider in providers}
        self._store = store
        self._pinned = pinned
        self._mcp_url = mcp_url
        self._on_exit = on_exit
        self._call_tool = call_tool
        self._patience = patience
        self._signs_of_life = signs_of_life
        self._tokens = tokens
        self._running: dict[GenerationRef, tuple[str, asyncio.Task[None]]] = {}
        # Drivers that are shutting down. They count against no cap, so a Launch straight after a Stop is not refused.
        self._ending: set[GenerationRef] = set()

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        tasks = [task for _, task in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def runs(self, ref: GenerationRef) -> bool:
        return ref in self._running

    def costs_tokens(self, provider: str) -> bool:
        return provider in self.providers and self.providers[provider].costs_tokens

    def check_capacity(self, provider: str, session_id: str) -> Refusal | None:
        """A fresh Launch takes the place of its session's last one."""
        running = {ref for ref, (name, _) in self._running.items() if name == provider}
        sessions = {ref.session_id for ref in running - self._ending}
        full = len(sessions - {session_id}) >= self.providers[provider].capacity
        busy = failure("busy")
        return Refusal("provider_unavailable", busy.message, limit=busy.limit) if full else None

    def launch(self, ref: GenerationRef, execution: Execution, key: str, form: Form, user: User, mode: Mode) -> None:
        watch, binding = Watch(self._store, ref), str(Binding(ref.session_id, ref.generation))
        recorder = Recorder(self._store, watch, execution, TokenMeter(self._tokens, user))
        assignment = Assignment(
            model=execution.model,
            form=form,
            binding=binding,
            mcp_url=self._mcp_url,
            key=key,
            admit=recorder.turn if self.costs_tokens(execution.provider) else watch.raise_if_paused,
            user=user,
            mode=mode,
            fetch_form=partial(self._present_form, watch),
            record_request=recorder.request,
            record_usage=recorder.usage,
            send_partial=partial(self._send_partial, key),
        )
        # Racing Starts of different sessions may all have passed the check. Those over the cap fail as `busy`.
        if self.check_capacity(execution.provider, ref.session_id):
            self._ending.add(ref)
        task = asyncio.create_task(self._supervise(watch, recorder, self.providers[execution.provider], assignment))
        self._running[ref] = (execution.provider, task)
        task.add_done_callback(lambda _: self._forget(ref))

    async def _present_form(self, watch: Watch) -> Form:
        return await self._pinned.of((await watch.look()).session)

    async def _send_partial(self, key: str, call: Send) -> None:
        with suppress(Outage):
            await self._call_tool(key, call)

    def _forget(self, ref: GenerationRef) -> None:
        del self._running[ref]
        self._ending.discard(ref)

    async def _supervise(self, watch: Watch, recorder: Recorder, provider: Provider, assignment: Assignment) -> None:
        cause = failure("interrupted")
        try:
            if watch.ref in self._ending:
                raise DriverFailed("busy")
            await self._drive(watch, provider, assignment)
        except* GenerationOver:
            pass
        except* DriverFailed as failures:
            cause = _first(failures).failure
            await recorder.driver_failed()
        except* Silent:
            cause = silence(self._patience.silence_seconds)
        except* TimeoutError:
            cause = failure("timeout")
        except* Exception as errors:
            # The type alone: an exception's text may quote what a provider or a person sent.
            log.warning("driver_failed", session=watch.ref.session_id, error=type(errors.exceptions[0]).__name__)
            cause = failure("exited")
        finally:
            self._ending.add(watch.ref)
            with suppress(Outage, StoreFull):
                await self._on_exit(watch.ref, cause)
            await recorder.finish()

    async def _drive(self, watch: Watch, provider: Provider, assignment: Assignment) -> None:
        """A driver has as long to start as it has for a turn."""
        async with (
            background(self._raise_when_over(watch)),
            asyncio.timeout(self._patience.turn_seconds) as starting,
            provider.open(assignment) as driver,
        ):
            starting.reschedule(None)
            await Turns(watch, assignment, driver, self._patience, self._call_tool, self._signs_of_life).take_all()

    async def _raise_when_over(self, watch: Watch) -> None:
        try:
            await watch.until(lambda _: False)
        finally:
            self._ending.add(watch.ref)


def _first(failures: BaseException) -> DriverFailed:
    return failures if isinstance(failures, DriverFailed) else _first(failures.exceptions[0])  # type: ignore[attr-defined]

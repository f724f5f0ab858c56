"""An agent's calls. The key and the settings live on other subjects than the session, so no append can vouch for
them: they are read at the head before each decision, and again before any content is let go.
"""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Any

from codraft_broker import keys
from codraft_broker.bridge.grants import tools_of_hosted
from codraft_broker.keys import PAIRINGS, Key
from codraft_broker.log.chain import Folded
from codraft_broker.log.store import Decision
from codraft_broker.service.parts import Parts
from codraft_broker.session import decide, fences, stamps
from codraft_broker.session.binding import Binding
from codraft_broker.session.decide import AgentCall, World
from codraft_broker.session.projector import SESSIONS, as_of
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.providers import is_walkthrough
from codraft_contracts.refusals import NO_SUCH_TOOL, SESSION_NOT_FOUND, UNKNOWN_KEY, Refusal
from codraft_contracts.views import SettingsView

Result = dict[str, Any]

NO_LAUNCH = Refusal("no_launch", "Nobody has launched a session to this agent. Ask the person to press Launch.")
RELEASING = (t.GetContext, t.SearchReference, t.Receive, t.Poll)
NOTHING_YET = ("empty", "pending")


class Agents:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.store

    async def identify(self, command: c.Identify) -> list[str] | Refusal:
        if (key := keys.parse(command.key)) is None:
            return UNKNOWN_KEY
        if (await self._store.load(SETTINGS, MAIN)).state.restore_fence:
            return fences.RESTORE_FENCE
        if key.hosted:
            session = await self._parts.session(key.name) if await self._hosted_binding(key) else None
            return tools_of_hosted(await self._parts.pinned.of(session.prepared)) if session else UNKNOWN_KEY
        pairing = (await self._store.load(PAIRINGS, key.name)).state
        if pairing is None or not keys.vouches(pairing, key.hash):
            return UNKNOWN_KEY
        return [t.name_of(Interact)] if pairing.bridge else list(t.ASSISTANCE_TOOLS)

    async def call(self, command: c.CallTool, deadline: datetime) -> Result | Refusal:
        if (key := keys.parse(command.key)) is None:
            return UNKNOWN_KEY
        tool = command.call
        binding = Binding.parse(tool.binding) if tool.binding else await self._newest_launch(key)
        if not isinstance(binding, Binding):
            gates = await self._gates(key)
            return gates if isinstance(gates, Refusal) else binding or SESSION_NOT_FOUND
        if isinstance(tool, t.Receive | t.Poll) and tool.timeout_seconds:
            return await self._wait(key, binding, tool, deadline)
        # A paired key has two gates to read, and on a quiet log one read vouches for both.
        current = not key.hosted and await self._store.is_current()
        return await self._attempt(key, binding, tool, deadline, current=current)

    async def _wait(self, key: Key, binding: Binding, tool: t.Receive | t.Poll, deadline: datetime) -> Result | Refusal:
        """A wait consumes nothing, because its caller may have gone. Each time it wakes, it is a whole new call."""
        changed = asyncio.Event()
        watched = SESSIONS.subject(binding.session_id), SETTINGS.subject(MAIN), PAIRINGS.subject(key.name)
        until = asyncio.get_running_loop().time() + tool.timeout_seconds
        with self._store.watching(changed.set, *watched):
            # Most waits begin on a quiet log, where one read can vouch for the key, the settings and the session.
            current = await self._store.is_current()
            while True:
                changed.clear()
                result, current = await self._attempt(key, binding, tool, deadline, current=current), False
                if isinstance(result, Refusal) or result["status"] not in NOTHING_YET:
                    return result
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(until):
                        await changed.wait()
                if not changed.is_set():
                    return await self._expiry(key, binding) or result

    async def _attempt(
        self, key: Key, binding: Binding, tool: t.AssistanceTool, deadline: datetime, *, current: bool = False
    ) -> Result | Refusal:
        if isinstance(settings := await self._gates(key, current=current), Refusal):
            return settings
        if (session := await self._parts.session(binding.session_id)) is None:
            return SESSION_NOT_FOUND
        world = World(settings.state, await self._parts.pinned.of(session.prepared), self._parts.references)
        if (
            isinstance(tool, t.ProposePatch)
            and key.hosted
            and key.name == binding.session_id
            and is_walkthrough(world.form)
        ):
            return NO_SUCH_TOOL
        call = AgentCall(key.hash, binding.generation, tool)
        stamp = stamps.of_agent(tool, binding.generation, "hosted" if key.hosted else key.name, settings.version)

        def rule(state: Session | None, now: datetime) -> Decision:
            return decide.for_agent(state, call, stamp, world, now)

        outcome = await self._store.transact(SESSIONS, binding.session_id, stamp, rule, deadline, at_head=current)
        if isinstance(outcome, Refusal):
            return outcome
        result: Result = outcome.result
        has_content = isinstance(tool, RELEASING) and result.get("status") not in NOTHING_YET
        return again if has_content and isinstance(again := await self._gates(key), Refusal) else result

    async def _gates(self, key: Key, *, current: bool = False) -> Folded[SettingsView] | Refusal:
        read = self._store.peek if current else self._store.load
        if not key.hosted:
            pairing = (await read(PAIRINGS, key.name)).state
            if pairing is None or not keys.vouches(pairing, key.hash):
                return UNKNOWN_KEY
            if pairing.bridge:
                return NO_SUCH_TOOL
        settings = await read(SETTINGS, MAIN)
        return fences.policy(settings.state) or settings

    async def _expiry(self, key: Key, binding: Binding) -> Refusal | None:
        """The one thing that can change during a wait without an event to wake it."""
        session = await self._parts.session(binding.session_id)
        launch = session and fences.generation(as_of(session, self._store.clock()), binding.generation, key.hash)
        return launch if isinstance(launch, Refusal) else None

    async def _newest_launch(self, key: Key) -> Binding | Refusal:
        if key.hosted:
            return await self._hosted_binding(key) or UNKNOWN_KEY
        async for place in self._parts.live.newest_first(key.name):
            if binding := await self._live_binding(place.session_id, key, place.generation):
                return binding
        return NO_LAUNCH

    async def _hosted_binding(self, key: Key) -> Binding | None:
        return await self._live_binding(key.name, key)

    async def _live_binding(self, session_id: str, key: Key, generation: int | None = None) -> Binding | None:
        session = await self._parts.session_now(session_id)
        launch = session and as_of(session, self._store.clock()).launch
        if launch and launch.started.key_hash == key.hash and generation in (None, launch.generation):
            return Binding(session_id, launch.generation)
        return None

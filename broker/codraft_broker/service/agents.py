"""The I/O around an agent's calls on a session: which tools its key has, which Launch it means, and its waits."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import msgspec

from codraft_broker import keys
from codraft_broker.access import grant as grants
from codraft_broker.access.admit import admit, read_gates
from codraft_broker.access.gates import CLOSED_GATES, RESTORE_FENCE, Caller
from codraft_broker.keys import PAIRINGS, Key
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.store import Decision
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.inboxes import Inbox, Inboxes
from codraft_broker.service.lookups import await_lookup
from codraft_broker.service.waits import Waits
from codraft_broker.session import decide, lookups, snapshots, stamps
from codraft_broker.session.binding import Binding
from codraft_broker.session.decide import AgentCall
from codraft_broker.session.definitions import DEFINITION_OUTDATED
from codraft_broker.session.modes import mode_of, tools_of
from codraft_broker.session.projector import SESSIONS, as_of
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_broker.stored_bytes.meter import OverShare
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.events import Envelope
from codraft_contracts.refusals import SESSION_NOT_FOUND, UNAVAILABLE, UNKNOWN_KEY, Refusal, once_admitted

Result = dict[str, Any]

NO_LAUNCH = Refusal("no_launch", "Nobody has launched a session to this agent. Ask the person to press Launch.")
BLANK_BINDING = Refusal("invalid_request", "`binding` is blank. Give the one from your context.")
NOTHING_YET = ("empty", "pending")
EMPTY: Result = {"status": "empty"}


class Agents:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._store = deps.store
        self._inboxes = Inboxes(deps)
        self._waits = Waits()

    async def identify(self, command: c.Identify) -> list[str] | Refusal:
        """The names of the tools that a key has."""
        key = keys.parse(command.key)
        if key is None or not await self._is_known(key):
            return UNKNOWN_KEY
        if (await self._store.load(SETTINGS, MAIN)).state.restore_fence:
            return RESTORE_FENCE
        if key.hosted:
            session = await self._launched_to(key, key.name)
            if session is None:
                return UNKNOWN_KEY
            return tools_of(mode_of(session, await self._deps.pinned.of(session)))
        pairing = (await self._store.peek(PAIRINGS, key.name)).state
        return [t.name_of(Interact)] if pairing and pairing.bridge else tools_of("patches")

    async def call(self, command: c.CallTool, deadline: datetime) -> Result | Refusal:
        key, tool = keys.parse(command.key), command.call
        if key is None or (key.hosted and not await self._is_known(key)):
            return UNKNOWN_KEY
        if isinstance(tool, t.Receive) and tool.binding == "":
            # A model often writes "" for an argument that it means to leave out.
            tool = msgspec.structs.replace(tool, binding=None)
        if isinstance(tool, t.Receive) and tool.binding is None and not key.hosted:
            return await self._receive_from_any(key, tool, deadline)
        if not (tool.binding or key.hosted or isinstance(tool, t.GetContext)):
            # The newest Launch may be another person's than the one that this call is meant for.
            return await self._closed_gate(key) or BLANK_BINDING
        binding = Binding.parse(tool.binding) if tool.binding else await self._newest_launch(key)
        session = await self._deps.session(binding.session_id) if binding else None
        if binding is None or session is None:
            return await self._why_no_session(key, tool)
        form = await self._deps.pinned.of(session)
        call = AgentCall(key.hash, binding.generation, tool, form, self._deps.references_of(session))
        if isinstance(tool, t.Receive | t.Poll) and tool.timeout_seconds:
            return await self._wait(key, binding, call, tool.timeout_seconds, deadline)
        result = await self._admit(key, binding, call, deadline)
        if isinstance(tool, t.SearchReference) and result == lookups.PENDING:
            result = await await_lookup(self._store, key, binding, form, tool, deadline)
            if result is DEFINITION_OUTDATED:
                # As a repeat, the search stores no second request, and goes on waiting under the new definition.
                return await self.call(command, deadline)
        return result

    async def _is_known(self, key: Key) -> bool:
        """A hosted key stays known after its Launch has ended, so that its calls are told why they are refused."""
        if not key.hosted:
            return keys.vouches((await self._store.load(PAIRINGS, key.name)).state, key.hash)
        for read in (self._store.peek, self._store.load):
            session = (await read(SESSIONS, key.name)).state
            if session and session.generation_of(key.hash) is not None:
                return True
        return False

    async def _receive_from_any(self, key: Key, tool: t.Receive, deadline: datetime) -> Result | Refusal:
        """Waits on every Launch to a paired key. Like any wait, it leaves the turn there for the next call."""
        until = asyncio.get_running_loop().time() + tool.timeout_seconds
        if refusal := await self._closed_gate(key):
            return refusal
        with (
            self._waits.place(key, None) as wait,
            self._inboxes.watching(key, wait.changed.set) as inbox,
            self._store.watching(wait.changed.set, SETTINGS.subject(MAIN), PAIRINGS.subject(key.name)),
        ):
            await self._store.catch_up()
            while True:
                wait.changed.clear()
                # The cache will do to end the wait, because `admit` reads the gates again before it gives a turn.
                closed_gate = await self._closed_gate(key, from_cache=True)
                if result := closed_gate or await self._next_turn(key, inbox, tool, deadline):
                    return once_admitted(result) if isinstance(result, Refusal) else result
                if asyncio.get_running_loop().time() >= until:
                    return EMPTY
                if wait.refusal:
                    return wait.refusal
                await wait.for_a_change(until)

    async def _next_turn(self, key: Key, inbox: Inbox, tool: t.Receive, deadline: datetime) -> Result | Refusal | None:
        """A session that has ended, is damaged or has no room is passed over, so that it cannot hold up the others."""
        await inbox.refresh()
        # The clock is read once, so that a user who has been passed over is not tried again in this loop.
        working_on, now = set(tool.working_on or ()), self._store.clock()
        while turn := inbox.take_next(working_on, now):
            try:
                result = await self._receive_from(key, turn.binding, tool, deadline)
            except OverShare:
                inbox.pass_over_user_of(turn)
                continue
            except BrokenLog:
                result = EMPTY
            if not isinstance(result, Refusal):
                if result != EMPTY:
                    return result
            elif result is UNAVAILABLE or result in CLOSED_GATES:
                return result
            inbox.withdraw(turn)
        return None

    async def _receive_from(self, key: Key, binding: Binding, tool: t.Receive, deadline: datetime) -> Result | Refusal:
        session = await self._deps.session(binding.session_id)
        if session is None:
            return SESSION_NOT_FOUND
        call = AgentCall(
            key.hash, binding.generation, tool, await self._deps.pinned.of(session), self._deps.references_of(session)
        )
        return await self._admit(key, binding, call, deadline)

    async def _admit(
        self, key: Key, binding: Binding, call: AgentCall, deadline: datetime, read_again: Envelope | None = None
    ) -> Result | Refusal:
        """`read_again` is the message that holds a snapshot which the session's state has let go of."""
        caller = Caller(key)
        stamp = stamps.of_agent(call.tool, binding.generation, caller.actor)

        def rule(session: Session | None, now: datetime) -> Decision:
            if session and read_again:
                session = snapshots.restored(session, read_again)
            return decide.for_agent(session, call, stamp, now)

        outcome = await admit(self._store, caller, SESSIONS, binding.session_id, stamp, rule, deadline)
        if outcome is DEFINITION_OUTDATED and (session := await self._deps.session_now(binding.session_id)):
            return await self._admit(key, binding, replace(call, form=await self._deps.pinned.of(session)), deadline)
        if isinstance(outcome, snapshots.SnapshotNeeded):
            message = await self._store.message(SESSIONS, binding.session_id, outcome.version)
            return await self._admit(key, binding, call, deadline, message) if message else SESSION_NOT_FOUND
        return outcome if isinstance(outcome, Refusal) else outcome.result

    async def _wait(
        self, key: Key, binding: Binding, call: AgentCall, seconds: float, deadline: datetime
    ) -> Result | Refusal:
        """A wait consumes nothing, because its caller may have gone. Each time it wakes, it is admitted afresh."""
        watched = SESSIONS.subject(binding.session_id), SETTINGS.subject(MAIN), PAIRINGS.subject(key.name)
        until = asyncio.get_running_loop().time() + seconds
        with self._waits.place(key, binding) as wait, self._store.watching(wait.changed.set, *watched):
            result = await self._admit(key, binding, call, deadline)
            while not isinstance(result, Refusal) and result["status"] in NOTHING_YET:
                if not await wait.for_a_change(until):
                    return await self._check_expiry(key, binding) or result
                if wait.refusal:
                    return wait.refusal
                wait.changed.clear()
                result = await self._admit(key, binding, call, deadline)
                if isinstance(result, Refusal):
                    return once_admitted(result)
            return result

    async def _check_expiry(self, key: Key, binding: Binding) -> Refusal | None:
        """Expiry is the one thing that can happen during a wait without an event to wake it."""
        session = await self._deps.session(binding.session_id)
        if session is None:
            return None
        launch = grants.live_launch(session, binding.generation, key.hash, self._store.clock())
        return launch if isinstance(launch, Refusal) else None

    async def _closed_gate(self, key: Key, *, from_cache: bool = False) -> Refusal | None:
        gates = await read_gates(self._store, Caller(key), from_cache=from_cache)
        return gates if isinstance(gates, Refusal) else None

    async def _why_no_session(self, key: Key, tool: t.AssistanceTool) -> Refusal:
        """A closed gate is named first, so that a bad key cannot learn which sessions exist."""
        if refusal := await self._closed_gate(key):
            return refusal
        if tool.binding:
            return SESSION_NOT_FOUND
        return UNKNOWN_KEY if key.hosted else NO_LAUNCH

    async def _newest_launch(self, key: Key) -> Binding | None:
        if key.hosted:
            session = await self._launched_to(key, key.name)
            return Binding(key.name, session.launch.generation) if session and session.launch else None
        async for ref in self._deps.live.newest_first(key.name):
            # A damaged session stays in the index for good, and would hide every older Launch.
            with suppress(BrokenLog):
                if ref.is_live_in(await self._launched_to(key, ref.session_id)):
                    return Binding(ref.session_id, ref.generation)
        return None

    async def _launched_to(self, key: Key, session_id: str) -> Session | None:
        """The session, if its live generation is this key's."""
        session = await self._deps.session_now(session_id)
        launch = as_of(session, self._store.clock()).launch if session else None
        return session if launch and launch.started.key_hash == key.hash else None

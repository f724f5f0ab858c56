"""Where an agent's call meets a page's answer. It finds the tab and does the waiting; the broker decides the rest.

A submit waits on the log, so its answer may come late, to any dashboard, or after this one has died. A read waits in
memory, because nothing may be released to a caller that has gone; another dashboard passes its postback here.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Final

import msgspec

from codraft_broker.read_model import ReadModel, request_id_on_page
from codraft_contracts import commands as c
from codraft_contracts import limits
from codraft_contracts.bridge import INTERACT, Forwarded, Interact, Postback, outcome_unknown
from codraft_contracts.bus import Bus
from codraft_contracts.refusals import ID_CONFLICT, UNKNOWN_KEY, Refusal, once_admitted
from codraft_contracts.responder import Responder
from codraft_contracts.tasks import background
from codraft_contracts.users import User
from codraft_contracts.values import Person
from codraft_dashboard.bridge.bridge_tabs import BridgeTabs, Candidate, TabQuery
from codraft_dashboard.bridge.peers import Peers
from codraft_dashboard.bridge.waits import Waits

AgentResult = dict[str, Any] | Refusal

# Only a dashboard that has hung takes this long. One that has died is known at once.
PEER_SECONDS: Final = 3
WAITING_ACTIONS: Final = ("form_get_state", "form_submit")
NO_STATE = Refusal("timeout", "The page did not answer in time. Nothing was read; try again.")


class FindTab(msgspec.Struct, tag=True):
    query: TabQuery


class Announce(msgspec.Struct, tag=True):
    user: User
    form_id: str
    attachment: str
    version: int
    chosen_tab: str | None = None


class HandOver(msgspec.Struct, tag=True):
    person: Person
    request_id: str
    postback: Postback


@dataclass
class _Read:
    """A page that already follows the attachment may answer before the broker has named that `attachment`."""

    caller: c.BridgeCaller
    call: Interact
    attachment: asyncio.Future[str | None] = field(default_factory=asyncio.Future)
    result: asyncio.Future[AgentResult] = field(default_factory=asyncio.Future)


class Rendezvous:
    def __init__(self, bus: Bus, log: ReadModel, responder: Responder, waits: Waits) -> None:
        self.tabs = BridgeTabs(log)
        self.peers = Peers(bus.client, responder)
        self._bus = bus
        self._log = log
        self._responder = responder
        self._waits = waits
        self._reads: dict[tuple[User, str], _Read] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async def forwarded(request: Forwarded) -> AgentResult:
            return await self.interact(request.key, request.call)

        async with self._responder, background(self.peers.keep_greeting()):
            await self.peers.join(FindTab | Announce | HandOver, self._answer_peer)
            await self._responder.serve(INTERACT, "gateway", Forwarded, forwarded, queue="dashboards")
            yield

    async def interact(self, caller: c.BridgeCaller, call: Interact) -> AgentResult:
        if (query := await self._tab_query(caller, call.form_id)) is None:
            return UNKNOWN_KEY
        if call.action not in WAITING_ACTIONS:
            return await self._act(query, caller, call)
        with self._waits.place(caller, query.user) as refusal:
            return refusal or await self._act(query, caller, call)

    async def _act(self, query: TabQuery, caller: c.BridgeCaller, call: Interact) -> AgentResult:
        theirs = await self.peers.ask(FindTab(query), Candidate, PEER_SECONDS)
        best = max((one for one in (self.tabs.best(query), *theirs) if isinstance(one, Candidate)), default=None)
        tab = c.ChosenTab(query.user.name, best.tab, query.user.site) if best else None
        command = c.RequestAction(caller, call, call.request_id or token_hex(16), tab)
        if call.action == "form_get_state":
            return await self._read(query, command)
        placed = await self._place(query, command)
        if isinstance(placed, Refusal):
            return placed
        return placed.told or await self._outcome(command, placed)

    async def post_back(self, person: Person, request_id: str, postback: Postback) -> bool | Refusal:
        hand_over = HandOver(person, request_id, postback)
        if (taken := await self._take(hand_over)) is not None:
            return taken
        theirs: list[bool | Refusal] = await self.peers.ask(hand_over, bool, limits.COMMAND_DEADLINE_SECONDS)
        return theirs[0] if theirs else await self._bus.send(c.SettleSubmit(person, request_id, postback), bool)

    async def announce(self, user: User, form_id: str, placed: c.Placed, chosen_tab: str | None = None) -> None:
        self.tabs.announce(user, form_id, placed.attachment, placed.version, chosen_tab)
        await self.peers.ask(Announce(user, form_id, placed.attachment, placed.version, chosen_tab), bool, PEER_SECONDS)

    async def _tab_query(self, caller: c.BridgeCaller, form_id: str) -> TabQuery | None:
        """Only whose tabs to look among. The broker checks the key, and that the tab is its owner's."""
        if isinstance(caller, Person):
            return TabQuery(caller.user, form_id, None)
        owner = await self._log.owner_of(caller)
        return TabQuery(owner.user, form_id, owner.session_id) if owner else None

    async def _place(self, query: TabQuery, command: c.RequestAction) -> c.Placed | Refusal:
        placed = await self._bus.send(command, c.Placed)
        if not isinstance(placed, Refusal):
            await self.announce(query.user, query.form_id, placed, command.tab.id if command.tab else None)
        return placed

    async def _outcome(self, command: c.RequestAction, placed: c.Placed) -> AgentResult:
        changed = asyncio.Event()
        with self._log.watch_attachment(placed.attachment, changed.set), suppress(TimeoutError):
            async with asyncio.timeout(command.call.timeout_seconds):
                while not await self._log.is_answered(placed.attachment, placed.request_id):
                    await changed.wait()
                    changed.clear()
        # The same command again is a retry, which checks the caller afresh and releases the outcome, if there is one.
        again = await self._bus.send(command, c.Placed)
        if isinstance(again, Refusal) and again.code != "unavailable":
            return once_admitted(again)
        if isinstance(again, Refusal) or not again.told:
            return outcome_unknown(command.request_id)
        return again.told

    async def _read(self, query: TabQuery, command: c.RequestAction) -> AgentResult:
        place = query.user, request_id_on_page(command.caller, command.request_id)
        if place in self._reads:
            return ID_CONFLICT
        read = self._reads[place] = _Read(command.caller, command.call)
        try:
            placed = await self._place(query, command)
            if isinstance(placed, Refusal) or placed.told:
                return _result_of(placed)
            read.attachment.set_result(placed.attachment)
            async with asyncio.timeout(command.call.timeout_seconds):
                result = await read.result
            return once_admitted(result) if isinstance(result, Refusal) else result
        except TimeoutError:
            return NO_STATE
        finally:
            del self._reads[place]
            if not read.attachment.done():
                read.attachment.set_result(None)

    async def _take(self, given: HandOver) -> bool | Refusal | None:
        """None, unless a read is waiting here for this postback."""
        read = self._reads.get((given.person.user, given.request_id))
        if read is None or not given.person.may_use(read.call.form_id):
            return None
        if (attachment := await asyncio.shield(read.attachment)) is None:
            return None
        command = c.ReleaseState(read.caller, read.call, attachment, given.request_id, given.postback)
        released = await self._bus.send(command, c.Placed)
        is_repeat = isinstance(released, Refusal) and released.code == "not_found"
        if not read.result.done() and not is_repeat:
            read.result.set_result(_result_of(released))
        return released if isinstance(released, Refusal) else True

    async def _answer_peer(self, question: FindTab | Announce | HandOver) -> Candidate | bool | Refusal | None:
        if isinstance(question, FindTab):
            return self.tabs.best(question.query)
        if isinstance(question, HandOver):
            return await self._take(question)
        self.tabs.announce(question.user, question.form_id, question.attachment, question.version, question.chosen_tab)
        return True


def _result_of(answer: c.Placed | Refusal) -> AgentResult:
    return answer if isinstance(answer, Refusal) else answer.told or {}

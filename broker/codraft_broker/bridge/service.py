"""The bridge's commands. The key, the session and the settings live on other subjects than an attachment, so they
are read at the head before each decision, and again before any content is let go.
"""

import asyncio
from datetime import datetime

from cachetools import LRUCache

from codraft_broker import keys
from codraft_broker.bridge import actions, answers, grants
from codraft_broker.bridge.actions import DISCONNECTED, FULL, NO_TAB, Action
from codraft_broker.bridge.grants import Grant
from codraft_broker.bridge.state import ATTACHMENTS, CLAIMS, Attachment, State, line_of, token
from codraft_broker.keys import PAIRINGS
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Decision, Outcome
from codraft_broker.pinned import pin
from codraft_broker.service.parts import Parts
from codraft_broker.session import fences
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.refusals import NO_SUCH_ATTACHMENT, NOT_AWAITED, UNKNOWN_KEY, Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Person

LINES_REMEMBERED = 10_000

CLAIM_IS_OVER = Refusal("id_conflict", "This request id cannot be used again. Read the form, then use a new one.")


class Bridge:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.store
        # For each line, a number that its current attachment is at or after.
        self._numbers: LRUCache[str, int] = LRUCache(LINES_REMEMBERED)

    async def handle(self, command: c.BridgeCommand, deadline: datetime) -> c.Placed | bool | Refusal:
        match command:
            case c.RequestAction():
                return await self._request(command, deadline)
            case c.ReleaseState():
                return await self._release_state(command, deadline)
            case c.SettleSubmit():
                return await self._settle_submit(command)
        state = (await self._store.load(ATTACHMENTS, command.attachment)).state
        if not isinstance(state, Attachment) or not state.belongs_to(command.person):
            return NO_SUCH_ATTACHMENT
        if isinstance(command, c.RecordSetReceipt):
            return await self._record_receipt(command)
        return await self._set_connection(command, state.attached)

    async def _request(self, command: c.RequestAction, deadline: datetime) -> c.Placed | Refusal:
        if isinstance(admitted := await self._admit(command.caller, command.call.form_id), Refusal):
            return admitted
        grant, basis = admitted
        if isinstance(action := actions.read_action(grant, command.call, command.request_id), Refusal):
            return action
        chosen = command.tab
        tab = chosen.id if chosen and User(chosen.site, chosen.user) == grant.attached.owner else None
        stamp = Stamp(f"{command.call.action}:{action.request_id}", grant.actor, action.digest, basis)
        submits = command.call.action == "form_submit"
        await pin(self._store, grant.form)
        while True:
            name, state = await self._current(grant.attached, at_head=submits)
            if isinstance(state, Attachment) and submits and not state.connected:
                return c.Placed(name, state.version, action.request_id, refusal=DISCONNECTED)
            if isinstance(claimed := await self._claim(grant, action, name, tab) if submits else name, Refusal):
                return claimed
            outcome = await self._place(claimed, grant, action, tab, stamp, deadline)
            if outcome is FULL and not submits:
                continue
            if outcome is DISCONNECTED:
                return c.Placed(name, 0, action.request_id, refusal=DISCONNECTED)
            if isinstance(outcome, Refusal):
                return CLAIM_IS_OVER if outcome is FULL else outcome
            if submits and outcome.result and (refusal := await self._readmit(command.caller, grant)):
                return refusal
            return _placed(claimed, action.request_id, outcome)

    async def _place(
        self, name: str, grant: Grant, action: Action, tab: str | None, stamp: Stamp, deadline: datetime
    ) -> Outcome[State] | Refusal:
        previous = await self._previous(name) if action.operation else None
        inherited = previous.shown if previous else None
        return await self._store.transact(
            ATTACHMENTS, name, stamp, lambda s, now: actions.request(s, grant, action, tab, inherited, now), deadline
        )

    async def _claim(self, grant: Grant, action: Action, name: str, tab: str | None) -> str | Refusal:
        """The one attachment that may ever hold this submit."""
        user = grant.attached.owner
        first: Decision = [e.SubmitClaimed(user=user.name, site=user.site, attachment=name)] if tab else NO_TAB
        claim, stamp = token(user.key, action.request_id), Stamp("Claim", grant.actor)
        outcome = await self._store.transact(CLAIMS, claim, stamp, lambda old, _: [] if old else first)
        if isinstance(outcome, Refusal):
            return outcome
        claimed = outcome.folded.state and outcome.folded.state.attachment
        return claimed if claimed and claimed.startswith(line_of(grant.attached)) else CLAIM_IS_OVER

    async def _release_state(self, command: c.ReleaseState, deadline: datetime) -> c.Placed | Refusal:
        name = command.attachment
        before = await self._store.peek(ATTACHMENTS, name)
        if isinstance(admitted := await self._admit(command.caller, command.call.form_id), Refusal):
            return admitted
        grant, basis = admitted
        is_last = isinstance(before.state, Attachment) and not before.state.is_full
        current, latest = (name, None) if is_last else await self._current(grant.attached, at_head=True)
        previous = await self._previous(name)

        def rule(state: State, _: datetime) -> Decision:
            request = answers.awaited(state, command.request_id, "form_get_state")
            if not isinstance(state, Attachment) or state.attached != grant.attached or request is None:
                return NOT_AWAITED
            if not state.connected or (current != name and isinstance(latest, Attachment) and not latest.connected):
                return DISCONNECTED
            return answers.release_state(name, state, previous, grant, request, command.postback, command.call.field)

        stamp = Stamp(f"ReleaseState:{command.request_id}", grant.actor, None, basis)
        if isinstance(outcome := await self._store.transact(ATTACHMENTS, name, stamp, rule, deadline), Refusal):
            return outcome
        # If the whole log has nothing else since before the gates were read, they still stood at this append.
        vouched = outcome.folded.sequence == before.sequence + 1
        refusal = None if vouched else await self._readmit(command.caller, grant)
        return refusal or _placed(name, command.request_id, outcome)

    async def _settle_submit(self, command: c.SettleSubmit) -> bool | Refusal:
        claim = (await self._store.load(CLAIMS, token(command.person.user.key, command.request_id))).state
        if claim is None or claim.attachment is None:
            return NOT_AWAITED

        def rule(state: State, _: datetime) -> Decision:
            mine = isinstance(state, Attachment) and state.belongs_to(command.person)
            return answers.settle_submit(state, command.request_id, command.postback) if mine else NOT_AWAITED

        return _done(await self._store.transact(ATTACHMENTS, claim.attachment, _stamp(command), rule))

    async def _record_receipt(self, command: c.RecordSetReceipt) -> bool | Refusal:
        def rule(state: State, _: datetime) -> Decision:
            return answers.record_receipt(state, command.body) if isinstance(state, Attachment) else NO_SUCH_ATTACHMENT

        return _done(await self._store.transact(ATTACHMENTS, command.attachment, _stamp(command), rule))

    async def _set_connection(self, command: c.ConnectAgent, attached: e.BridgeAttached) -> c.Placed | Refusal:
        """Like Stop, this works whatever the settings say."""

        def rule(state: State, _: datetime) -> Decision:
            return actions.set_connection(state, attached, command.connected)

        while True:
            name, _ = await self._current(attached, at_head=True)
            if (outcome := await self._store.transact(ATTACHMENTS, name, _stamp(command), rule)) is not FULL:
                return outcome if isinstance(outcome, Refusal) else _placed(name, "", outcome)

    async def _current(self, attached: e.BridgeAttached, *, at_head: bool) -> tuple[str, State]:
        """The first attachment of its line that is not full. A full one stays full, so a stale copy only lags."""
        line = line_of(attached)
        if (number := self._numbers.get(line)) is None:
            number = 0
            while await self._store.stream.head(ATTACHMENTS.subject(f"{line}-{number + 1}")):
                number += 1
        while True:
            name, self._numbers[line] = f"{line}-{number}", number
            state = (await (self._store.load if at_head else self._store.peek)(ATTACHMENTS, name)).state
            if state is None or (isinstance(state, Attachment) and not state.is_full):
                return name, state
            number += 1

    async def _previous(self, name: str) -> Attachment | None:
        """Only until the agent has read from this one."""
        line, _, number = name.rpartition("-")
        state = (await self._store.peek(ATTACHMENTS, name)).state
        if number == "0" or (isinstance(state, Attachment) and state.shown):
            return None
        previous = (await self._store.load(ATTACHMENTS, f"{line}-{int(number) - 1}")).state
        return previous if isinstance(previous, Attachment) else None

    async def _admit(self, caller: c.BridgeCaller, form_id: str) -> tuple[Grant, int] | Refusal:
        """The grant, and the version of the settings that allowed it."""
        settings, grant = await asyncio.gather(self._store.load(SETTINGS, MAIN), self._grant(caller, form_id))
        return grant if isinstance(grant, Refusal) else fences.policy(settings.state) or (grant, settings.version)

    async def _readmit(self, caller: c.BridgeCaller, grant: Grant) -> Refusal | None:
        again = await self._admit(caller, grant.attached.form_id)
        return again if isinstance(again, Refusal) else None

    async def _grant(self, caller: c.BridgeCaller, form_id: str) -> Grant | Refusal:
        parts = self._parts
        if isinstance(caller, Person):
            return grants.of_person(caller, parts.forms.get(form_id))
        if (key := keys.parse(caller)) is None:
            return UNKNOWN_KEY
        if not key.hosted:
            pairing = (await self._store.load(PAIRINGS, key.name)).state
            return grants.of_pairing(key, pairing, form_id, parts.forms.get(form_id))
        if (session := await parts.session_now(key.name)) is None:
            return UNKNOWN_KEY
        return grants.of_walkthrough(
            key, session, form_id, await parts.pinned.of(session.prepared), parts.store.clock()
        )


def _stamp(command: c.SettleSubmit | c.RecordSetReceipt | c.ConnectAgent) -> Stamp:
    return Stamp(type(command).__name__, e.Actor.of(command.person.user))


def _done(outcome: Outcome[State] | Refusal) -> bool | Refusal:
    return outcome if isinstance(outcome, Refusal) else True


def _placed(name: str, request_id: str, outcome: Outcome[State]) -> c.Placed:
    if isinstance(outcome.result, Refusal):
        return c.Placed(name, outcome.folded.version, request_id, refusal=outcome.result)
    return c.Placed(name, outcome.folded.version, request_id, result=outcome.result)

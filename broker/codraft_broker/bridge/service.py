"""The I/O around the bridge's decisions: who is calling, which attachment is theirs, and each submit's claim."""

from datetime import datetime
from typing import Any, NamedTuple

from codraft_broker import keys
from codraft_broker.access import grant as grants
from codraft_broker.access.admit import admit
from codraft_broker.access.gates import WRONG_FORM, Caller, check_pairing
from codraft_broker.access.grant import DISCONNECTED
from codraft_broker.bridge import decide
from codraft_broker.bridge.actions import FULL, page_request_id
from codraft_broker.bridge.decide import BridgeCall, PersonCommand
from codraft_broker.bridge.location import id_of, locate
from codraft_broker.bridge.series import Series
from codraft_broker.bridge.state import CLAIMS, Claim, attached_without_launch, hashed_id, series_of
from codraft_broker.keys import PAIRINGS, Key
from codraft_broker.log.chain import Stamp
from codraft_broker.log.digests import digest
from codraft_broker.log.store import Decision, Outcome
from codraft_broker.pinned import pin
from codraft_broker.service.dependencies import Dependencies
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import FORM_NOT_FOUND, UNKNOWN_KEY, Refusal
from codraft_contracts.values import Execution, Person

# The provider of a recipient that is the user's own script.
OWN_TOKEN = "token"
CLAIM_IS_OVER = Refusal("id_conflict", "This request id cannot be used again. Read the form, then use a new one.")


class IdentifiedCaller(NamedTuple):
    caller: Caller
    attached: e.BridgeAttached
    form: Form


class Bridge:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._store = deps.store
        self._series = Series(deps.store)

    async def handle(self, command: c.BridgeCommand, deadline: datetime) -> c.Placed | bool | Refusal:
        if not isinstance(command, c.RequestAction | c.ReleaseState):
            return await self._for_person(command)
        agent = await self._identify(command.caller, command.call.form_id)
        if isinstance(agent, Refusal):
            return agent
        if isinstance(command, c.RequestAction):
            return await self._request(agent, command, deadline)
        stamp = Stamp(f"ReleaseState:{command.request_id}", agent.caller.actor)
        call = await self._call_on(command.attachment, agent, command)
        return _placed(command.attachment, command.request_id, await self._admit(agent, call, stamp, deadline))

    async def _request(
        self, agent: IdentifiedCaller, command: c.RequestAction, deadline: datetime
    ) -> c.Placed | Refusal:
        await pin(self._store, agent.form)
        request_id = page_request_id(command.request_id, agent.attached)
        while True:
            current = await self._series.current(agent.attached)
            placed = await self._place(agent, command, current, request_id, deadline)
            if placed is DISCONNECTED:
                # The dashboard shows the agent in the person's tabs even so, or they could not allow it again.
                return c.Placed(current, 0, request_id, refusal=DISCONNECTED)
            if placed is not FULL:
                return placed

    async def _place(
        self, agent: IdentifiedCaller, command: c.RequestAction, attachment_id: str, request_id: str, deadline: datetime
    ) -> c.Placed | Refusal:
        """A submit goes only to the attachment that first claimed its request id, so it runs at most once."""
        call = await self._call_on(attachment_id, agent, command)
        is_submit = command.call.action == "form_submit"
        if is_submit:
            claimed = await self._claim(agent, call, request_id, deadline)
            if isinstance(claimed, Refusal):
                return claimed
            call = await self._call_on(claimed, agent, command)
        stamp = Stamp(f"{command.call.action}:{request_id}", agent.caller.actor, digest(command.call))
        placed = _placed(call.attachment_id, request_id, await self._admit(agent, call, stamp, deadline))
        return CLAIM_IS_OVER if is_submit and placed is FULL else placed

    async def _claim(
        self, agent: IdentifiedCaller, call: BridgeCall, request_id: str, deadline: datetime
    ) -> str | Refusal:
        """The id of the attachment that holds the claim. A submit that would be refused claims nothing."""
        location, owner = locate(call.attachment_id), agent.attached.owner
        state = (await self._store.load(location.aggregate, location.name)).state

        def rule(claim: Claim | None, now: datetime) -> Decision:
            if claim:
                return []
            dry_run = decide.for_agent(state, call, now)
            if isinstance(dry_run, Refusal):
                return dry_run
            return [e.SubmitClaimed(user=owner.name, site=owner.site, attachment=call.attachment_id)]

        name, stamp = hashed_id(owner.key, request_id), Stamp("Claim", agent.caller.actor)
        outcome = await admit(self._store, agent.caller, CLAIMS, name, stamp, rule, deadline)
        if isinstance(outcome, Refusal):
            return outcome
        claimed = outcome.folded.state.attachment if outcome.folded.state else None
        if claimed and (claimed == call.attachment_id or claimed.startswith(series_of(agent.attached))):
            return claimed
        return CLAIM_IS_OVER

    async def _call_on(
        self, attachment_id: str, agent: IdentifiedCaller, command: c.RequestAction | c.ReleaseState
    ) -> BridgeCall:
        if agent.attached.session_id:
            return BridgeCall(command, id_of(agent.attached), agent.attached, agent.form)
        previous = await self._series.previous(attachment_id)
        disconnected_later = await self._series.is_disconnected_after(attachment_id)
        return BridgeCall(command, attachment_id, agent.attached, agent.form, previous, disconnected_later)

    async def _admit(
        self, agent: IdentifiedCaller, call: BridgeCall, stamp: Stamp, deadline: datetime
    ) -> Outcome[Any] | Refusal:
        def rule(state: Any, now: datetime) -> Decision:
            return decide.for_agent(state, call, now)

        location = locate(call.attachment_id)
        return await admit(self._store, agent.caller, location.aggregate, location.name, stamp, rule, deadline)

    async def _for_person(self, command: PersonCommand) -> c.Placed | bool | Refusal:
        attachment_id = await self._attachment_meant(command)
        attachment = await locate(attachment_id).load(self._store) if attachment_id else None
        if attachment_id is None or attachment is None:
            return decide.not_found(command)
        if not isinstance(command, c.ConnectAgent):
            outcome = await self._transact(attachment_id, attachment.attached, command)
            return outcome if isinstance(outcome, Refusal) else True
        while True:
            current = await self._series.current(attachment.attached)
            outcome = await self._transact(current, attachment.attached, command)
            if outcome is not FULL:
                return _placed(current, "", outcome)

    async def _attachment_meant(self, command: PersonCommand) -> str | None:
        if not isinstance(command, c.SettleSubmit):
            return command.attachment
        claim = (await self._store.load(CLAIMS, hashed_id(command.person.user.key, command.request_id))).state
        return claim.attachment if claim else None

    async def _transact(
        self, attachment_id: str, attached: e.BridgeAttached, command: PersonCommand
    ) -> Outcome[Any] | Refusal:
        def rule(state: Any, now: datetime) -> Decision:
            return decide.for_person(state, attachment_id, attached, command, now)

        location, stamp = locate(attachment_id), Stamp(type(command).__name__, e.Actor.of(command.person.user))
        return await self._store.transact(location.aggregate, location.name, stamp, rule)

    async def _identify(self, given: c.BridgeCaller, form_id: str) -> IdentifiedCaller | Refusal:
        """There are three ways in: a user's own script, a walkthrough's key, and a key that is paired to this form."""
        if isinstance(given, Person):
            form = self._deps.sites.of(given.site).catalog.forms.get(form_id)
            if form is None or not given.may_use(form_id):
                return FORM_NOT_FOUND
            recipient = Execution(provider=OWN_TOKEN, model=given.name)
            return IdentifiedCaller(Caller(given, form_id), attached_without_launch(given.user, form, recipient), form)
        key = keys.parse(given)
        if key is None:
            return UNKNOWN_KEY
        if key.hosted:
            return await self._identify_hosted(key, form_id)
        # The cache will do to learn the key's owner, because `admit` checks the key again.
        pairing = check_pairing((await self._store.peek(PAIRINGS, key.name)).state, key, form_id)
        if isinstance(pairing, Refusal):
            pairing = check_pairing((await self._store.load(PAIRINGS, key.name)).state, key, form_id)
        if isinstance(pairing, Refusal):
            return pairing
        form = self._deps.sites.of(pairing.owner.site).catalog.forms.get(form_id)
        if form is None:
            return FORM_NOT_FOUND
        recipient = Execution(provider=keys.PAIRED, model=key.name)
        return IdentifiedCaller(
            Caller(key, form_id), attached_without_launch(pairing.owner, form, recipient, key.hash), form
        )

    async def _identify_hosted(self, key: Key, form_id: str) -> IdentifiedCaller | Refusal:
        session = await self._deps.session_now(key.name)
        generation = session.generation_of(key.hash) if session else None
        if session is None or generation is None:
            return UNKNOWN_KEY
        launch = grants.live_launch(session, generation, key.hash, self._store.clock())
        if isinstance(launch, Refusal):
            return launch
        if form_id != session.prepared.form_id:
            return WRONG_FORM
        form = await self._deps.pinned.of(session)
        return IdentifiedCaller(Caller(key, form_id), session.attachment_of(launch).attached, form)


def _placed(attachment_id: str, request_id: str, outcome: Outcome[Any] | Refusal) -> c.Placed | Refusal:
    """A refusal that is the outcome's result is the page's, which the agent is told like any other content."""
    if isinstance(outcome, Refusal):
        return outcome
    if isinstance(outcome.result, Refusal):
        return c.Placed(attachment_id, outcome.folded.version, request_id, refusal=outcome.result)
    return c.Placed(attachment_id, outcome.folded.version, request_id, result=outcome.result)

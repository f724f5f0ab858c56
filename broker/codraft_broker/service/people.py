"""A person's commands on their own sessions. A provider is probed, and a driver started, only around a real change."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from secrets import token_bytes

from codraft_broker import keys
from codraft_broker.drivers.supervisor import Supervisor
from codraft_broker.live import Details, GenerationRef
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Outcome
from codraft_broker.log.stream import StoreFull
from codraft_broker.pinned import pin
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.service.models import Models
from codraft_broker.session import decide, stamps
from codraft_broker.session.control import Events, Recipient, names_a_start_to_come
from codraft_broker.session.decide import Inputs, SessionChange
from codraft_broker.session.definitions import DEFINITION_OUTDATED, NOT_FROM_PAGE
from codraft_broker.session.modes import mode_of
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_broker.session.view import belongs_to
from codraft_broker.settings import MAIN, SETTINGS
from codraft_broker.shares.daily_tokens import DailyTokens
from codraft_broker.shares.launch_places import LaunchPlaces
from codraft_broker.stored_bytes.meter import OverShare
from codraft_contracts import commands as c
from codraft_contracts import slow_work
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import FORM_NOT_FOUND, SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Execution, Person
from codraft_contracts.views import Accepted

NO_RECIPIENT = Recipient(key_hash="")
UNKNOWN_SITE = Refusal(
    "unavailable", "The broker does not have this site. Brokers and dashboards need the same --sites."
)


class People:
    def __init__(
        self,
        deps: Dependencies,
        models: Models,
        supervisor: Supervisor,
        endings: Endings,
        places: LaunchPlaces,
        tokens: DailyTokens,
    ) -> None:
        self._deps = deps
        self._models = models
        self._supervisor = supervisor
        self._endings = endings
        self._places = places
        self._tokens = tokens

    async def prepare(self, command: c.Prepare, deadline: datetime) -> Accepted | Refusal:
        deps, form = self._deps, await self._form_asked_for(command)
        if isinstance(form, Refusal):
            return form
        inputs, stamp = await self._inputs_and_stamp(command, form)
        inputs = replace(inputs, default=await self._models.default(command.person.user, inputs.settings))
        before = await deps.store.load(SESSIONS, command.session_id)

        def rule(session: Session | None, _: datetime) -> Events | Refusal:
            if session is None and before.version > 0:
                # The session was retired. If it were opened again, a delayed Start could revive what was dropped.
                return SESSION_NOT_FOUND
            return decide.prepare(session, command, stamp, inputs, deps.idle_seconds)

        decision = rule(before.state, deadline)
        if decision and not isinstance(decision, Refusal):
            from_page = command.body.definition is not None
            is_new = await pin(deps.store, inputs.form, command if from_page else None)
            stamp = replace(stamp, follows_pin=is_new and from_page)
        outcome = await deps.store.transact(SESSIONS, command.session_id, stamp, rule, deadline)
        return _accepted(command, stamp, outcome)

    async def change(self, command: SessionChange, deadline: datetime) -> Accepted | Refusal:
        before = await self._deps.session(command.session_id)
        if before is None or not belongs_to(before, command.person):
            return SESSION_NOT_FOUND
        if isinstance(command, c.StageSnapshot | c.AttachFile | c.SendMessage):
            await self._stop_if_withdrawn(before)
        outcome = await self._change(command, before, deadline)
        while outcome is DEFINITION_OUTDATED and (session := await self._deps.session_now(command.session_id)):
            outcome = await self._change(command, session, deadline)
        await self._endings.unindex(before, await self._deps.session(command.session_id))
        return outcome

    async def _stop_if_withdrawn(self, session: Session) -> None:
        """A model that has been taken from the site gets no further turn of a Launch that was already live."""
        launch = session.launch
        if launch and self._models.is_withdrawn(launch.started.execution, session.prepared.owner):
            await self._endings.model_withdrawn(GenerationRef.of(session, launch))

    async def _form_asked_for(self, command: c.Prepare) -> Form | Refusal:
        person, body = command.person, command.body
        if person.site not in self._deps.sites:
            return UNKNOWN_SITE
        if body.definition is not None:
            return await self._deps.pinned.from_page(person, body.form_id, body.definition)
        form = self._deps.sites.of(person.site).catalog.forms.get(body.form_id)
        return form if form and person.may_use(body.form_id) else FORM_NOT_FOUND

    async def _change(self, command: SessionChange, session: Session, deadline: datetime) -> Accepted | Refusal:
        form = await self._deps.pinned.of(session)
        match command:
            case c.Start():
                return await self._start(command, form, deadline)
            case c.Stop():
                return await self._stop(command, form, deadline)
            case c.SelectExecution():
                return await self._select(command, form, deadline)
            case c.SendMessage() if refusal := await self._check_tokens_for(command, session):
                return await self._answer_without_change(command, form) or refusal
            case c.ChangeDefinition():
                return await self._change_definition(command, session, form, deadline)
        return await self._transact(command, form, deadline)

    async def _stop(self, command: c.Stop, form: Form, deadline: datetime) -> Accepted | Refusal:
        """A page sends a Stop whenever it leaves a form. With nothing to stop or cancel, that needs no room."""
        with suppress(OverShare):
            return await self._transact(command, form, deadline)
        latest = await self._deps.store.load(SESSIONS, command.session_id)
        if latest.state and not latest.state.launch and not names_a_start_to_come(latest.state, command.body):
            return Accepted(session_id=command.session_id, version=latest.version)
        return await self._transact(command, form, deadline)

    async def _check_tokens_for(self, command: c.SendMessage, session: Session) -> Refusal | None:
        """An answer to a question may need no model, so that is left to the driver, which checks every request."""
        if command.body.in_reply_to or not (refusal := await self._check_tokens(command.person, session.execution)):
            return None
        # The session may have changed to a model that costs nothing since this broker last heard of it.
        latest = await self._deps.session_now(command.session_id)
        return refusal if latest and latest.execution == session.execution else None

    async def _check_tokens(self, person: Person, execution: Execution) -> Refusal | None:
        return await self._tokens.check(person.user) if self._supervisor.costs_tokens(execution.provider) else None

    async def _change_definition(
        self, command: c.ChangeDefinition, session: Session, form: Form, deadline: datetime
    ) -> Accepted | Refusal:
        """The definition is pinned before the event that names it, and only if that event would be stored."""
        if not session.prepared.from_page:
            return NOT_FROM_PAGE
        proposed = await self._deps.pinned.from_page(command.person, session.prepared.form_id, command.body.definition)
        if isinstance(proposed, Refusal):
            return proposed
        if answer := await self._answer_without_change(command, form, proposed):
            return answer
        await pin(self._deps.store, proposed, command)
        return await self._transact(command, form, deadline, proposed=proposed)

    async def _select(self, command: c.SelectExecution, form: Form, deadline: datetime) -> Accepted | Refusal:
        if answer := await self._answer_without_change(command, form):
            return answer
        execution = Execution(provider=command.body.provider, model=command.body.model)
        refusal = await self._models.check_offered(execution, command.person.user)
        return refusal or await self._transact(command, form, deadline)

    async def _start(self, command: c.Start, form: Form, deadline: datetime) -> Accepted | Refusal:
        """The revision is compared before the provider is checked, and again by the append after it."""
        if answer := await self._answer_without_change(command, form):
            return answer
        if command.person.site not in self._deps.sites:
            return UNKNOWN_SITE
        body, session_id = command.body, command.session_id
        execution = Execution(provider=body.provider, model=body.model)
        generation = body.expected_control_revision + 1
        if execution.provider == keys.PAIRED:
            pairing = await self._models.paired(execution, command.person.user)
            if isinstance(pairing, Refusal):
                return pairing
            await self._index(GenerationRef("agent", execution.model, session_id, generation), command)
            return await self._transact(command, form, deadline, Recipient(pairing.key_hash))

        if refusal := await self._models.check_launchable(execution, command.person.user, session_id):
            return refusal
        ref = GenerationRef("broker", self._deps.broker_id, session_id, generation)
        if refusal := await self._check_tokens(command.person, execution):
            return refusal
        place = await self._places.take(command.person, ref)
        if isinstance(place, Refusal):
            return place
        text, key = keys.mint(session_id, token_bytes(32), hosted=True)
        try:
            await self._index(ref, command)
            outcome = await self._transact(command, form, deadline, Recipient(key.hash, ref.holder))
        except StoreFull as no_room:
            outcome = no_room.refusal
        if place and isinstance(outcome, Refusal):
            await place.give_back()
        # The key is this attempt's alone, so of racing or repeated Starts only the one that was stored finds it.
        session = await self._deps.session(session_id)
        if session and session.key_hashes.get(generation) == key.hash:
            self._supervisor.launch(ref, execution, text, form, session.prepared.owner, mode_of(session, form))
        return outcome

    async def _index(self, ref: GenerationRef, command: c.Start) -> None:
        now = self._deps.store.clock()
        expires = now + timedelta(seconds=self._deps.idle_seconds)
        await self._deps.live.add(ref, Details(now, expires, command.from_tab, command.person.user.digest))

    async def _answer_without_change(
        self, command: SessionChange, form: Form, proposed: Form | None = None
    ) -> Accepted | Refusal | None:
        """The answer to a command that is a repeat or would be refused. None, if it would store something."""
        inputs, stamp = await self._inputs_and_stamp(command, form, proposed)
        folded = await self._deps.store.load(SESSIONS, command.session_id)
        rule = partial(_rule(command, stamp, inputs, NO_RECIPIENT), folded.state, self._deps.store.clock())
        decision = await slow_work.run_if_room(command.person.user, rule)
        if isinstance(decision, Refusal):
            return decision
        return None if decision else _accepted(command, stamp, Outcome(folded, None))

    async def _transact(
        self,
        command: SessionChange,
        form: Form,
        deadline: datetime,
        recipient: Recipient = NO_RECIPIENT,
        proposed: Form | None = None,
    ) -> Accepted | Refusal:
        inputs, stamp = await self._inputs_and_stamp(command, form, proposed)
        rule = _rule(command, stamp, inputs, recipient)
        outcome = await self._deps.store.transact(SESSIONS, command.session_id, stamp, rule, deadline)
        return _accepted(command, stamp, outcome)

    async def _inputs_and_stamp(
        self, command: c.SessionCommand, form: Form, proposed: Form | None = None
    ) -> tuple[Inputs, Stamp]:
        store = self._deps.store
        ignores_settings = isinstance(command, c.Stop | c.End | c.RecordReceipt)
        read = store.peek if ignores_settings else store.load
        settings = await read(SETTINGS, MAIN)
        return Inputs(settings.state, form, proposed), stamps.of_person(command, settings.version)


def _rule(
    command: SessionChange, stamp: Stamp, inputs: Inputs, recipient: Recipient
) -> Callable[[Session | None, datetime], Events | Refusal]:
    return lambda session, now: decide.for_person(session, command, stamp, inputs, recipient, now)


def _accepted(command: c.OnSession, stamp: Stamp, outcome: Outcome[Session | None] | Refusal) -> Accepted | Refusal:
    """The version that first stored this command, so that a repeat gets the first answer."""
    if isinstance(outcome, Refusal):
        return outcome
    folded = outcome.folded
    seen = folded.state.seen.get(stamp.command) if folded.state else None
    return Accepted(session_id=command.session_id, version=seen.version if seen else folded.version)

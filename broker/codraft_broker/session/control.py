"""Decisions that move a session through its lifecycle. Each compares the revision that its caller saw."""

from dataclasses import dataclass
from datetime import datetime

from msgspec import UNSET

from codraft_broker.keys import PAIRED
from codraft_broker.session import guards, history
from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.modes import mode_for
from codraft_broker.session.stamps import start_id
from codraft_broker.session.state import Session
from codraft_contracts import bodies, locales
from codraft_contracts import events as e
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.page_state import check_page
from codraft_contracts.forms.snapshot import check_snapshot, consent
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution, Failure, Snapshot

Events = list[e.AnyEvent]

STALE_REVISION = Refusal("stale_revision", "The session has changed since you last saw it. Read it, then try again.")
START_CANCELLED = Refusal("start_cancelled", "This Launch was stopped before it began.")
EXECUTION_MISMATCH = Refusal(
    "execution_mismatch", "That is not the session's provider and model. Select them first, then Launch."
)


@dataclass(frozen=True)
class Recipient:
    """The key that a Launch is addressed to, and the broker that will run its driver, if it is hosted."""

    key_hash: str
    broker: str | None = None


def select(session: Session, body: bodies.SelectExecution) -> Events | Refusal:
    if refusal := refuse(session.phase, "select") or _check_revision(session, body.expected_control_revision):
        return refusal
    execution = Execution(provider=body.provider, model=body.model)
    return [] if execution == session.execution else [e.ExecutionSelected(execution=execution)]


def start(session: Session, body: bodies.Start, form: Form, recipient: Recipient) -> Events | Refusal:
    if body.request_id in session.cancelled_starts:
        return START_CANCELLED
    if refusal := refuse(session.phase, "start") or _check_revision(session, body.expected_control_revision):
        return refusal
    if Execution(provider=body.provider, model=body.model) != session.execution:
        return EXECUTION_MISMATCH
    given = body.initial_snapshot
    shared = consent(form, body.shared_fields, given.fields)
    if isinstance(shared, Refusal):
        return shared
    page = given.page or {}
    if refusal := check_snapshot(form, given.fields, given.hash, shared) or check_page(form, page, shared):
        return refusal
    time_zone, locale = locales.time_zone(body.time_zone), locales.locale(body.locale)
    if isinstance(time_zone, Refusal):
        return time_zone
    if isinstance(locale, Refusal):
        return locale
    started = e.Started(
        generation=session.control_revision + 1,
        request_id=body.request_id,
        execution=session.execution,
        key_hash=recipient.key_hash,
        broker=recipient.broker,
        shared=shared,
        share_history=body.share_history is not False,
        snapshot=Snapshot(
            draft_revision=given.draft_revision, fields=given.fields, hash=given.hash.lower(), page=page or UNSET
        ),
        time_zone=time_zone,
        locale=locale,
        mode=mode_for(form, hosted=session.execution.provider != PAIRED),
        history_may_carry=history.unticked_in_transcript(session, form, shared) if body.share_history else (),
        # Where the form has a scope of that name on the server, that one is searched.
        lookups=tuple(scope for scope in dict.fromkeys(body.lookups or ()) if scope not in form.scopes),
        scope=body.scope if body.scope and session.execution.provider == PAIRED else UNSET,
    )
    return [started]


def stop(session: Session, body: bodies.Stop) -> Events | Refusal:
    """A Stop reaches the revision that it names and the Start that it names, and nothing that came after them."""
    named, launch = body.start_request_id, session.launch
    names_this_revision = body.expected_control_revision == session.control_revision
    names_the_live_start = launch is not None and launch.started.request_id == named
    stops = names_this_revision or names_the_live_start
    if session.phase == "ended" or guards.check_capacity(session):
        # No Start can land any more, so only a live generation is worth a message.
        return [e.Stopped(cause="person")] if stops and launch else []
    events: Events = []
    if named and names_a_start_to_come(session, body):
        events.append(e.StartCancelled(request_id=named))
    if stops:
        events.append(e.Stopped(cause="person"))
    if not events and body.expected_control_revision > session.control_revision:
        # If a Stop for a future revision were accepted, a late copy of it could stop whatever then has that revision.
        return STALE_REVISION
    return events


def names_a_start_to_come(session: Session, body: bodies.Stop) -> bool:
    named = body.start_request_id
    return named is not None and start_id(named) not in session.seen and named not in session.cancelled_starts


def end(session: Session) -> Events:
    return [] if session.phase == "ended" else [e.Ended()]


def driver_exited(session: Session, generation: int, failure: Failure) -> Events:
    live = session.launch is not None and session.launch.generation == generation
    return [e.Stopped(cause="driver", failure=failure)] if live else []


def tab_gone(session: Session, last_seen: datetime) -> Events:
    """A generation that was launched after the tab had left was never that tab's."""
    return [e.Stopped(cause="tab_gone")] if session.launch and session.launch.at <= last_seen else []


def unattended(session: Session, now: datetime, seconds: float, failure: Failure, *, paused: bool) -> Events:
    """For a session that no tab follows. A turn that is under way has a time limit of its own, unless it is paused."""
    launch = session.launch
    if launch is None or launch.started.broker is None or (now - session.at).total_seconds() < seconds:
        return []
    if launch.awaiting_agent and not (paused or session.is_disconnected):
        return []
    return [e.Stopped(cause="unattended", failure=failure)]


def _check_revision(session: Session, expected_revision: int) -> Refusal | None:
    return None if expected_revision == session.control_revision else STALE_REVISION

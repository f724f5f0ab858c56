"""Every decision about a session enters here, and meets the fences in one order before its own rules.

A person: is it theirs, is it a repeat, does policy allow it. So a retry gets its first answer whatever has changed.
An agent: does policy allow it, is its generation live, is it a repeat. So a fenced agent gets nothing, not even again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Answer
from codraft_broker.session import context, control, fences, outputs, releases, turns
from codraft_broker.session.control import Events, Recipient
from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.projector import as_of, has_lapsed
from codraft_broker.session.state import Launch, Session
from codraft_broker.session.view import belongs_to
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.refusals import ID_CONFLICT, SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Settings

LAUNCH_CONTEXT_REQUIRED = Refusal("context_required", "First call assisted_draft_context_get, with no message_id.")

SessionChange = c.SelectExecution | c.Start | c.StageSnapshot | c.SendMessage | c.RecordReceipt | c.Stop | c.End


@dataclass(frozen=True, slots=True)
class World:
    """What a decision depends on beyond the session: the settings at the head, and the session's pinned form."""

    settings: Settings
    form: Form
    references: ReferenceSources


@dataclass(frozen=True, slots=True)
class AgentCall:
    key_hash: str
    generation: int
    tool: t.AssistanceTool


def prepare(
    session: Session | None, command: c.Prepare, stamp: Stamp, world: World, idle_seconds: float
) -> Events | Refusal:
    if session:
        return [] if fences.repeat(session, stamp) is True else ID_CONFLICT
    manifest = world.form.manifest
    prepared = e.Prepared(
        protocol=e.PROTOCOL,
        session_id=command.session_id,
        user=command.person.name,
        identity=command.body.identity,
        form_id=manifest.id,
        form_version=manifest.version,
        form_hash=manifest.hash,
        execution=world.settings.chat_execution_default,
        idle_seconds=idle_seconds,
        site=command.person.site,
    )
    return fences.policy(world.settings) or [prepared]


def for_person(
    session: Session | None, command: SessionChange, stamp: Stamp, world: World, recipient: Recipient, now: datetime
) -> Events | Refusal:
    if session is None or not belongs_to(session, command.person):
        return SESSION_NOT_FOUND
    if repeat := fences.repeat(session, stamp):
        return repeat if isinstance(repeat, Refusal) else []
    decision = _person(as_of(session, now), command, world, recipient)
    return _after_expiry(session, now, decision) if isinstance(decision, list) and decision else decision


def for_system(session: Session | None, decide: Callable[[Session], Events], now: datetime) -> Events:
    """A driver's exit, a tab that has gone, or only the passing of time."""
    return _after_expiry(session, now, decide(as_of(session, now))) if session else []


def for_agent(session: Session | None, call: AgentCall, stamp: Stamp, world: World, now: datetime) -> Answer | Refusal:
    if session is None:
        return SESSION_NOT_FOUND
    if isinstance(launch := admit(session, call.generation, call.key_hash, world.settings, now), Refusal):
        return launch
    if repeat := fences.repeat(session, stamp):
        return repeat if isinstance(repeat, Refusal) else Answer(_first_answer(launch, call.tool), [])
    decision = _agent(session, launch, call.tool, world, now)
    return (fences.room(session) or decision) if isinstance(decision, Answer) and decision.events else decision


def admit(session: Session, generation: int, key_hash: str, settings: Settings, now: datetime) -> Launch | Refusal:
    return fences.policy(settings) or fences.generation(as_of(session, now), generation, key_hash)


def _after_expiry(session: Session, now: datetime, events: Events) -> Events:
    return [e.Expired(), *events] if has_lapsed(session, now) else events


def _person(session: Session, command: SessionChange, world: World, recipient: Recipient) -> Events | Refusal:
    match command:
        case c.Stop():
            return control.stop(session, command.body)
        case c.End():
            return control.end(session)
        case c.RecordReceipt():
            return fences.room(session) or turns.record_receipt(session, command.body)
    if refusal := fences.policy(world.settings) or fences.room(session):
        return refusal
    match command:
        case c.SelectExecution():
            return control.select(session, command.body)
        case c.Start():
            return control.start(session, command.body, world.form, recipient)
    if (refusal := refuse(session.phase, "converse")) or session.launch is None:
        return refusal or fences.STALE_BINDING
    if isinstance(command, c.StageSnapshot):
        return turns.stage(session, session.launch, command.body, world.form)
    return turns.send(session, session.launch, command.body)


def _agent(session: Session, launch: Launch, tool: t.AssistanceTool, world: World, now: datetime) -> Answer | Refusal:
    if isinstance(tool, t.GetContext):
        return context.get_context(session, launch, tool, world.form, now)
    if not launch.turns[None].consumed:
        return LAUNCH_CONTEXT_REQUIRED
    match tool:
        case t.ProposePatch():
            return outputs.propose(session, launch, tool, world.form)
        case t.SearchReference():
            return releases.search_reference(launch, tool, world.form, world.references)
        case t.Send():
            return outputs.send(session, launch, tool)
        case t.Ask():
            return outputs.ask(session, launch, tool)
        case t.Poll():
            return releases.poll(session, launch, tool)
        case t.Receive():
            return releases.receive(session, launch)
        case t.Ack():
            return outputs.acknowledge(launch, tool)


def _first_answer(launch: Launch, tool: t.AssistanceTool) -> dict[str, Any]:
    match tool:
        case t.ProposePatch():
            return {"patch_id": tool.patch_id, "replayed": True}
        case t.SearchReference():
            record = next(r for r in launch.releases.values() if r.detail.get("requestId") == tool.request_id)
            return releases.search_result(record)
        case t.Ask():
            return {"status": "pending", "replayed": True}
    return {"replayed": True}

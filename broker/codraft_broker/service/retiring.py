"""Stores the tombstones of a retirement or an erasure. The first one ends whatever is live on its subject.

A broker's own connection may neither purge nor overwrite. That is done behind the tombstones, by `erasure/`.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from codraft_broker.bridge import actions
from codraft_broker.bridge.series import neighbour
from codraft_broker.bridge.state import ATTACHMENTS, CLAIMS, Attachment, Claim, State
from codraft_broker.erasure.parts import missing_parts
from codraft_broker.log.chain import Aggregate, BrokenLog, Folded, NewerLog, Stamp, unseal
from codraft_broker.log.store import Answer
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.service.retiring_agents import agent_could_return
from codraft_broker.service.retiring_damaged import retire_damaged
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal

AGGREGATES: dict[str, Aggregate[Any]] = {each.kind: each for each in (SESSIONS, ATTACHMENTS, CLAIMS)}


async def store_tombstones(
    deps: Dependencies, endings: Endings, command: c.Retire | c.Erase, stamp: Stamp
) -> int | Refusal:
    """The last tombstone's sequence, or 0 if the subject was kept because it has changed since it was chosen."""
    aggregate = AGGREGATES.get(command.kind)
    if aggregate is None:
        return SESSION_NOT_FOUND
    try:
        return await _close_chain(deps, endings, aggregate, command, stamp)
    except NewerLog:
        raise
    except BrokenLog:
        if isinstance(command, c.Retire) and command.allow_damage:
            return await retire_damaged(deps.store, aggregate, command, stamp)
        raise


async def _close_chain(
    deps: Dependencies, endings: Endings, aggregate: Aggregate[Any], command: c.Retire | c.Erase, stamp: Stamp
) -> int | Refusal:
    store = deps.store
    while True:
        known = await store.load(aggregate, command.name)
        if known.version == 0:
            await store.check_head(aggregate, command.name)
        if known.version == 0 or (_is_open(known.state) and command.version not in (None, known.version)):
            return 0
        due = await _due(deps, known, command, stamp)
        if due is None:
            continue
        if not due:
            # Even so it goes through `transact`, which sees to it that the tombstone is in a checkpoint.
            outcome = await store.transact(aggregate, command.name, stamp, lambda *_: [])
            if isinstance(outcome, Refusal):
                return outcome
            if outcome.folded.version == known.version:
                return known.sequence
        for version, event in enumerate(due, known.version):
            outcome = await store.transact(aggregate, command.name, stamp, _appending(event), only_at=version)
            if isinstance(outcome, Refusal):
                return outcome
            if not outcome.result:
                break
        if isinstance(known.state, Session):
            await endings.unindex(known.state, await deps.session_now(command.name))


def _appending(event: e.AnyEvent) -> Callable[[object, datetime], Answer]:
    """The outcome's result says that this event was stored, and not another writer's in its place."""
    return lambda _state, _now: Answer(True, [event])


def _is_open(state: object) -> bool:
    return isinstance(state, Session | Attachment) or (isinstance(state, Claim) and state.attachment is not None)


async def _due(
    deps: Dependencies, known: Folded[Any], command: c.Retire | c.Erase, stamp: Stamp
) -> list[e.AnyEvent] | None:
    """The next messages, one event each. None if the subject has moved on meanwhile."""
    log, subject = deps.store.stream, known.aggregate.subject(command.name)
    stored = await log.first(subject, after=known.sequence - 1)
    if stored is None or stored.sequence != known.sequence:
        return await _unless_moved(deps, known, command, BrokenLog(f"The last message on {subject} is gone."))
    envelope = unseal(stored)
    if _is_open(known.state):
        await _carry_disconnect(deps, known.state, command, stamp)
        return [first_tombstone(known.state, command, envelope.at)]
    last = envelope.events[-1]
    if not isinstance(last, e.Erased):
        return []
    if isinstance(command, c.Retire):
        return [e.Retired(reason=command.reason, form_id=last.form_id)]
    try:
        return [*await missing_parts(log, subject, last)] if last.more else []
    except BrokenLog as damage:
        return await _unless_moved(deps, known, command, damage)


async def _unless_moved(
    deps: Dependencies, known: Folded[Any], command: c.Retire | c.Erase, damage: BrokenLog
) -> list[e.AnyEvent] | None:
    """Another run may have finished this one's work, and begun to overwrite."""
    if (await deps.store.load(known.aggregate, command.name)).version == known.version:
        raise damage
    return None


def first_tombstone(
    state: Session | Attachment | Claim, command: c.Retire | c.Erase, last_used_at: datetime
) -> e.Tombstone:
    if isinstance(state, Claim):
        return e.Retired(reason=command.reason) if isinstance(command, c.Retire) else e.Erased(reason=command.reason)
    opening = state.prepared if isinstance(state, Session) else state.attached
    if isinstance(command, c.Retire):
        return e.Retired(reason=command.reason, form_id=opening.form_id)
    return e.Erased(
        reason=command.reason,
        more=True,
        user=opening.user,
        site=opening.site,
        form_id=opening.form_id,
        part_of=opening.session_id if isinstance(opening, e.BridgeAttached) else None,
        last_used_at=last_used_at,
    )


async def _carry_disconnect(deps: Dependencies, state: object, command: c.Retire | c.Erase, stamp: Stamp) -> None:
    """An agent goes on in the next attachment of its series. A tombstone must not undo the person's Disconnect."""
    if not isinstance(state, Attachment) or state.connected:
        return
    attached = state.attached

    def disconnect(following: State, _: datetime) -> list[e.AnyEvent]:
        if following is None:
            return [attached, e.BridgeDisconnected()]
        if isinstance(following, Attachment) and not following.is_full:
            return actions.set_connection(following, connected=False)
        return []

    if await agent_could_return(deps.store, attached, command):
        await deps.store.transact(ATTACHMENTS, neighbour(command.name, 1), stamp, disconnect)

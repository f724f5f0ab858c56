"""Retirement. One tombstone ends whatever is live on its subject, and nothing follows it.

A broker may not purge, so no fault in one can erase history. The operator's command does that, behind the tombstone.
"""

from datetime import datetime
from typing import TypeVar

from codraft_broker import keys
from codraft_broker.bridge import actions
from codraft_broker.bridge.series import neighbour
from codraft_broker.bridge.state import ATTACHMENTS, CLAIMS, Attachment, Claim, State
from codraft_broker.log.chain import Aggregate, Stamp
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import commands as c
from codraft_contracts.events import AnyEvent, BridgeAttached, BridgeDisconnected, Retired
from codraft_contracts.refusals import Refusal

S = TypeVar("S")


async def retire(deps: Dependencies, endings: Endings, command: c.Retire, stamp: Stamp) -> int | Refusal:
    if command.kind == CLAIMS.kind:
        return await _store_tombstone(deps, CLAIMS, command, stamp)
    if command.kind == ATTACHMENTS.kind:
        await _carry_disconnect(deps, command, stamp)
        return await _store_tombstone(deps, ATTACHMENTS, command, stamp)
    before = await deps.session_now(command.name)
    tombstone = await _store_tombstone(deps, SESSIONS, command, stamp)
    await endings.unindex(before, await deps.session_now(command.name))
    return tombstone


async def _store_tombstone(
    deps: Dependencies, aggregate: Aggregate[S], command: c.Retire, stamp: Stamp
) -> int | Refusal:
    """The tombstone's sequence, or 0 if the subject was kept because it has changed since the operator chose it."""
    outcome = await deps.store.transact(aggregate, command.name, stamp, lambda state, _: decide(state, command))
    if isinstance(outcome, Refusal):
        return outcome
    return 0 if isinstance(outcome.folded.state, Session | Attachment) else outcome.folded.sequence


def decide(state: object, command: c.Retire) -> list[AnyEvent]:
    match state:
        case Session() if command.version in (None, state.version):
            return [Retired(reason=command.reason, form_id=state.prepared.form_id)]
        case Attachment() if command.version in (None, state.version):
            return [Retired(reason=command.reason, form_id=state.attached.form_id)]
        case Claim() if state.attachment:
            return [Retired(reason=command.reason)]
    return []


async def _carry_disconnect(deps: Dependencies, command: c.Retire, stamp: Stamp) -> None:
    """An agent goes on in the next attachment of its series. Retiring must not undo the person's Disconnect."""
    state = (await deps.store.load(ATTACHMENTS, command.name)).state
    if not isinstance(state, Attachment) or state.connected or not decide(state, command):
        return
    attached = state.attached

    def disconnect(following: State, _: datetime) -> list[AnyEvent]:
        if following is None:
            return [attached, BridgeDisconnected()]
        if isinstance(following, Attachment) and not following.is_full:
            return actions.set_connection(following, connected=False)
        return []

    if await _agent_could_return(deps, attached, command):
        await deps.store.transact(ATTACHMENTS, neighbour(command.name, 1), stamp, disconnect)


async def _agent_could_return(deps: Dependencies, attached: BridgeAttached, command: c.Retire) -> bool:
    if attached.session_id:
        return False
    if attached.key_hash:
        pairing = (await deps.store.load(keys.PAIRINGS, attached.recipient.model)).state
        return keys.vouches(pairing, attached.key_hash)
    # The agent is the user's own script. If the user is being retired, their name must not be stored again.
    return command.reason != "user"

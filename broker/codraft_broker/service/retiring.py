"""Retirement. One tombstone ends whatever is live on its subject, and nothing follows it.

A broker may not purge, so no fault in one can erase history. The operator's command does that, behind the tombstone.
"""

from typing import TypeVar

from codraft_broker import keys
from codraft_broker.bridge import actions
from codraft_broker.bridge.state import ATTACHMENTS, CLAIMS, Attachment, Claim
from codraft_broker.log.chain import Aggregate, Stamp
from codraft_broker.service.endings import Endings
from codraft_broker.service.parts import Parts
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import commands as c
from codraft_contracts.events import AnyEvent, BridgeAttached, Retired
from codraft_contracts.refusals import Refusal

S = TypeVar("S")


async def retire(parts: Parts, endings: Endings, command: c.Retire, stamp: Stamp) -> int | Refusal:
    if command.kind == CLAIMS.kind:
        return await _bury(parts, CLAIMS, command, stamp)
    if command.kind == ATTACHMENTS.kind:
        await _carry_disconnect(parts, command, stamp)
        return await _bury(parts, ATTACHMENTS, command, stamp)
    before = await parts.session_now(command.name)
    tombstone = await _bury(parts, SESSIONS, command, stamp)
    await endings.tidy(before, await parts.session_now(command.name))
    return tombstone


async def _bury(parts: Parts, aggregate: Aggregate[S], command: c.Retire, stamp: Stamp) -> int | Refusal:
    outcome = await parts.store.transact(aggregate, command.name, stamp, lambda state, _: decide(state, command))
    if isinstance(outcome, Refusal):
        return outcome
    return 0 if _holds_content(outcome.folded.state) else outcome.folded.sequence


def decide(state: object, command: c.Retire) -> list[AnyEvent]:
    match state:
        case Session() if command.version in (None, state.version):
            return [Retired(reason=command.reason, form_id=state.prepared.form_id)]
        case Attachment() if command.version in (None, state.version):
            return [Retired(reason=command.reason, form_id=state.attached.form_id)]
        case Claim() if state.attachment:
            return [Retired(reason=command.reason)]
    return []


def _holds_content(state: object) -> bool:
    return isinstance(state, Session | Attachment)


async def _carry_disconnect(parts: Parts, command: c.Retire, stamp: Stamp) -> None:
    """An agent goes on in the next attachment of its line. Retiring must not undo the person's Disconnect."""
    state = (await parts.store.load(ATTACHMENTS, command.name)).state
    if isinstance(state, Attachment) and not state.connected and decide(state, command):
        attached, (line, _, number) = state.attached, command.name.rpartition("-")
        if await _could_return(parts, attached, command):
            await parts.store.transact(
                ATTACHMENTS,
                f"{line}-{int(number) + 1}",
                stamp,
                lambda following, _: actions.set_connection(following, attached, connected=False),
            )


async def _could_return(parts: Parts, attached: BridgeAttached, command: c.Retire) -> bool:
    if attached.session_id:
        session = await parts.session_now(attached.session_id)
        return bool(session and session.launch and session.launch.generation == attached.generation)
    if attached.key_hash:
        return keys.vouches((await parts.store.load(keys.PAIRINGS, attached.recipient.model)).state, attached.key_hash)
    # The user's own script. Their name must not outlive their retirement for its sake.
    return command.reason != "user"

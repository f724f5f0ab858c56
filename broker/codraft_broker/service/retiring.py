"""Retirement. One tombstone ends whatever is live, and nothing follows it.

A broker may not purge, so no fault in one can erase history. The operator's command does that, behind the tombstone.
"""

from datetime import datetime

from codraft_broker.log.chain import Stamp
from codraft_broker.service.endings import Endings
from codraft_broker.service.parts import Parts
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import commands as c
from codraft_contracts.events import AnyEvent, Retired
from codraft_contracts.refusals import Refusal


async def retire(parts: Parts, endings: Endings, command: c.Retire, stamp: Stamp) -> int | Refusal:
    before = await parts.session_now(command.name)
    outcome = await parts.store.transact(SESSIONS, command.name, stamp, lambda session, _: _decide(session, command))
    if isinstance(outcome, Refusal):
        return outcome
    await endings.tidy(before, outcome.folded.state)
    return 0 if outcome.folded.state else outcome.folded.sequence


def _decide(session: Session | None, command: c.Retire) -> list[AnyEvent]:
    if session is None or _used_since(session.at, command.idle_since):
        return []
    return [Retired(reason=command.reason, form_id=session.prepared.form_id)]


def _used_since(at: datetime, since: datetime | None) -> bool:
    return since is not None and at >= since

"""An agent's search of the site's data waits here, until the person's tab has answered it or its time is up."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Any

from codraft_broker.access import grant as grants
from codraft_broker.access.admit import admit
from codraft_broker.access.gates import Caller
from codraft_broker.keys import PAIRINGS, Key
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Decision, Store
from codraft_broker.session import definitions, guards, lookups
from codraft_broker.session.binding import Binding
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal, once_admitted

# No event says that a look-up has run out of time, so the wait also wakes this often.
RECHECK_SECONDS = 0.5


async def await_lookup(
    store: Store, key: Key, binding: Binding, form: Form, call: t.SearchReference, deadline: datetime
) -> dict[str, Any] | Refusal:
    """Each time it wakes, it is admitted afresh. So a Stop, an opt-out or a revocation ends it at once."""
    caller = Caller(key)
    # The request is stored under the search's own id. Its release needs none, as the state shows a repeat.
    stamp = Stamp("CollectLookup", caller.actor)

    def rule(session: Session | None, now: datetime) -> Decision:
        grant = grants.of_launch(session, binding.generation, key.hash, form, now)
        if isinstance(grant, Refusal):
            return grant
        if refusal := definitions.check_in_force(grant.session, form):
            return refusal
        return guards.within_capacity(grant.session, lookups.collect(grant, call, now))

    changed = asyncio.Event()
    watched = SESSIONS.subject(binding.session_id), SETTINGS.subject(MAIN), PAIRINGS.subject(key.name)
    with store.watching(changed.set, *watched):
        while True:
            changed.clear()
            outcome = await admit(store, caller, SESSIONS, binding.session_id, stamp, rule, deadline)
            if isinstance(outcome, Refusal):
                return once_admitted(outcome)
            if outcome.result != lookups.PENDING:
                return dict(outcome.result)
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):
                    await changed.wait()

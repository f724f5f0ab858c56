"""The definitions that a user's page was the first to send. They count as that user's, but are never overwritten."""

import re
from contextlib import suppress

from codraft_broker.audit.kinds import subject_of
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_broker.stored_bytes.payers import DEFINITION, PINNED_FOR

_FORM_HASH = re.compile(rb'"formHash":"([0-9a-f]{64})"')


def form_hashes_in(stored: Stored) -> set[str]:
    """At least those that its events name. The message is not decoded."""
    return {found.decode() for found in _FORM_HASH.findall(stored.data)}


async def first_pinned_for(log: Stream, session_id: str, form_hashes: set[str]) -> list[Stored]:
    found = []
    for form_hash in form_hashes:
        pinned = await log.head(subject_of(DEFINITION, form_hash))
        with suppress(BrokenLog):
            if pinned and unseal(pinned).command == PINNED_FOR + session_id:
                found.append(pinned)
    return sorted(found, key=lambda stored: stored.sequence)

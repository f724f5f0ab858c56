"""The one way in for an agent's call: check the gates, decide and append, and check them again before content leaves.

An append proves only that its own subject has not moved, and the gates are on other subjects. So a call that races an
opt-out or a revocation may leave a release on record whose content was withheld, but never the reverse.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from codraft_broker.access.gates import Caller, check_pairing, check_settings
from codraft_broker.access.release import Content
from codraft_broker.keys import PAIRINGS
from codraft_broker.log.chain import Aggregate, Stamp
from codraft_broker.log.store import Decision, Outcome, Store
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.refusals import Refusal

S = TypeVar("S")


async def admit(
    store: Store,
    caller: Caller,
    aggregate: Aggregate[S],
    name: str,
    stamp: Stamp,
    decide: Callable[[S, datetime], Decision],
    deadline: datetime,
) -> Outcome[S] | Refusal:
    before = await store.peek(aggregate, name)
    # A paired key has two gates to read. On a quiet log, one read shows that the cache is right about both.
    cache_is_current = caller.paired_key is not None and await store.is_current()
    settings_version = await read_gates(store, caller, from_cache=cache_is_current)
    if isinstance(settings_version, Refusal):
        return settings_version

    stamp = replace(stamp, basis=settings_version)
    outcome = await store.transact(aggregate, name, stamp, decide, deadline, at_head=cache_is_current)
    if isinstance(outcome, Refusal) or not isinstance(outcome.result, Content):
        return outcome

    # If this append is the very next message in the whole log, no gate can have closed in between.
    if outcome.folded.sequence != before.sequence + 1:
        second_reading = await read_gates(store, caller)
        if isinstance(second_reading, Refusal):
            return second_reading
    return Outcome(outcome.folded, outcome.result.value)


async def read_gates(store: Store, caller: Caller, *, from_cache: bool = False) -> int | Refusal:
    """The version of the settings that lets this caller in, or the reason why a gate is closed."""
    read = store.peek if from_cache else store.load
    if key := caller.paired_key:
        stored = await read(PAIRINGS, key.name)
        pairing = check_pairing(stored.state, key, caller.bridged_form_id)
        if isinstance(pairing, Refusal):
            return pairing
    settings = await read(SETTINGS, MAIN)
    return check_settings(settings.state) or settings.version

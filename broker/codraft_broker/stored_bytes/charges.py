"""Whom an append to the log is charged to, and how far past their share it may go."""

from typing import Any

from codraft_broker.log.chain import Folded, Stamp
from codraft_broker.log.quota import only_winds_down
from codraft_broker.session.state import Session
from codraft_broker.stored_bytes.meter import Purpose
from codraft_broker.stored_bytes.payers import user_named_by
from codraft_contracts import events as e
from codraft_contracts.users import User

# They complete something that is stored already, and each such thing has only a few of them.
_REPORTS = (e.ReceiptRecorded, e.BridgeAnswered, e.LookupAnswered)


def payer_of(after: Folded[Any], stamp: Stamp, events: list[e.AnyEvent]) -> User | None:
    return after.owner or stamp.charged_to or user_named_by(events[0])


def purpose_of(before: Folded[Any], stamp: Stamp, events: list[e.AnyEvent]) -> Purpose:
    if _is_a_stop_that_ends_nothing(before.state, events):
        # A user can send any number of these.
        return "follow_up"
    # What a model's answer cost is always recorded. Its request had to fit.
    if only_winds_down([event for event in events if not isinstance(event, e.ModelAnswered)]):
        return "winding_down"
    if stamp.charged_to:
        return "new"
    is_report = all(isinstance(event, _REPORTS) for event in events)
    return "follow_up" if stamp.actor.kind != "person" or stamp.follows_pin or is_report else "new"


def _is_a_stop_that_ends_nothing(before: object, events: list[e.AnyEvent]) -> bool:
    if not isinstance(before, Session) or not all(isinstance(event, e.Stopped | e.StartCancelled) for event in events):
        return False
    return before.launch is None or not any(isinstance(event, e.Stopped) for event in events)

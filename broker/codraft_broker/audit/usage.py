"""The question "how much was used, and what came of it", as the command line and the Audit page both ask it."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

import msgspec
from msgspec.structs import astuple

from codraft_broker.audit.overview import Overview, label
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.usage import counts_of_answer, counts_of_receipt
from codraft_contracts import events as e
from codraft_contracts.audit import UsageCounts
from codraft_contracts.kept import AnyKept, KeptUse
from codraft_contracts.values import Receipt

NOTHING = UsageCounts()


class Use(msgspec.Struct, array_like=True):
    """What one event adds. `recipient` is the `provider/model` that the person chose."""

    at: datetime
    session: str
    user: str
    site: str
    form: str
    recipient: str
    counts: UsageCounts
    answered_by: str | None = None

    def is_in(self, selection: Selection) -> bool:
        in_time = selection.overlaps(self.at, self.at)
        is_theirs = selection.matches_owner(self.user, self.site, self.form)
        return in_time and is_theirs and selection.matches_recipient(self.recipient)


class _Proposal(msgspec.Struct, array_like=True):
    producer: str
    receipt: Receipt | None = None


class Uses:
    """Follows each patch and bridge set, because a receipt counts for the model that proposed it, however late."""

    def __init__(self) -> None:
        self._proposals = SpillMap(_Proposal)

    def of(self, overview: Overview, envelope: e.Envelope, event: e.AnyEvent) -> Use | None:
        def use(recipient: str, counts: UsageCounts, answered_by: str | None = None) -> Use:
            user, site, form = overview.user or "", overview.site or "", overview.form or ""
            return Use(envelope.at, overview.name, user, site, form, recipient, counts, answered_by)

        match event:
            case e.ModelRequested():
                return use(label(event.recipient), UsageCounts(requests=1))
            case e.ModelAnswered():
                return use(label(event.recipient), counts_of_answer(event), event.usage.model)
            case e.PatchProposed(patch_id=own_id) | e.BridgeRequested(action="form_field_set", request_id=own_id):
                self._proposals.put(f"{overview.subject} {own_id}", _Proposal(label(event.provenance.producer)))
            case e.ReceiptRecorded() if proposal := self._proposals.get(f"{overview.subject} {event.patch_id}"):
                counts, proposal.receipt = counts_of_receipt(proposal.receipt, event.receipt), event.receipt
                return use(proposal.producer, counts) if counts != NOTHING else None
        return None


def kept_uses(overview: Overview, kept: Iterable[AnyKept]) -> Iterator[Use]:
    user, site, form = overview.user or "", overview.site or "", overview.form or ""
    for row in kept:
        if isinstance(row, KeptUse):
            yield Use(row.at, overview.name, user, site, form, row.recipient, row.counts, row.answered_by)


class Total:
    def __init__(self) -> None:
        self.counts = NOTHING
        self.answered_by: set[str] = set()

    def add(self, use: Use) -> None:
        self.counts = sum_of([self.counts, use.counts])
        if use.answered_by:
            self.answered_by.add(use.answered_by)


class Totals:
    """One `Total` for each value of `key`."""

    def __init__(self, key: Callable[[Use], tuple[str, ...]]) -> None:
        self._key = key
        self.by_key: dict[tuple[str, ...], Total] = {}

    def add(self, use: Use) -> None:
        self.by_key.setdefault(self._key(use), Total()).add(use)


def sum_of(counts: Iterable[UsageCounts]) -> UsageCounts:
    return UsageCounts(*map(sum, zip(*map(astuple, counts), strict=True)))

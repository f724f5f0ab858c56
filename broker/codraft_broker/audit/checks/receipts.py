"""What an agent may be told of its own patches or sets: the latest few, each with the page's last receipt."""

from datetime import datetime
from typing import Any

import msgspec

from codraft_broker.audit.checks.hashes import quick_hash
from codraft_contracts import limits
from codraft_contracts.sections import size
from codraft_contracts.values import Receipt

Entry = dict[str, Any]


class Receipts(msgspec.Struct, array_like=True):
    """By the id that a receipt names: how the agent knows that patch or set, and its receipt if it has one."""

    latest: dict[str, tuple[dict[str, str], Receipt | None]] = {}
    changed_at: datetime | None = None

    def proposed(self, patch_id: str, name: dict[str, str]) -> None:
        self.latest[patch_id] = name, None
        if len(self.latest) > limits.HOST_RECEIPTS:
            del self.latest[next(iter(self.latest))]

    def recorded(self, patch_id: str, receipt: Receipt, at: datetime) -> None:
        if patch_id in self.latest:
            self.latest[patch_id] = self.latest[patch_id][0], receipt
            self.changed_at = at

    def entries(self) -> list[Entry]:
        return [_entry(name, receipt) for name, receipt in self.latest.values()]


def end_has_hash(entries: list[Entry], expected: str) -> bool:
    """An agent is given as many of the last entries as fit."""
    return any(quick_hash(entries[first:]) == expected for first in range(len(entries)))


def _entry(name: dict[str, str], receipt: Receipt | None) -> Entry:
    applied, pending = (receipt.applied_fields, receipt.pending_fields) if receipt else ([], [])
    status = {**name, "status": receipt.status if receipt else "proposed"}
    whole = {**status, "applied_fields": applied, "pending_fields": pending}
    if size(whole) <= limits.HOST_RECEIPTS_BYTES // 2:
        return whole
    return {**status, "applied_count": len(applied), "pending_count": len(pending)}

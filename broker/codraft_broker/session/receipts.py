"""A receipt says what the page did with a patch, or with a set over the bridge. Here it is checked, and passed on."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from codraft_contracts import bodies, limits
from codraft_contracts.forms.paths import field_name, name_of
from codraft_contracts.refusals import Refusal
from codraft_contracts.sections import size
from codraft_contracts.values import Operation, Receipt

Json = dict[str, Any]


def read_receipt(operations: list[Operation], body: bodies.RecordReceipt) -> Receipt | Refusal:
    applied = [name_of(field) for field in body.applied_fields]
    pending = [name_of(field) for field in body.pending_fields]
    touched = tuple(f"{field_name(operation.path[:1])}." for operation in operations)
    if not all(f"{name}.".startswith(touched) for name in applied + pending):
        return Refusal("invalid_request", "The receipt names a field that the patch does not touch.")
    return Receipt(
        status=body.status, applied_fields=applied, pending_fields=pending, draft_revision=body.draft_revision
    )


def recent_receipts(newest_first: Iterable[tuple[Json, Receipt | None]]) -> list[Json]:
    """What an agent is told. Each receipt comes with the name that the agent knows its patch or set by."""
    entries = (_entry(name, receipt) for name, receipt in newest_first)
    return latest_that_fit(entries, limits.HOST_RECEIPTS, limits.HOST_RECEIPTS_BYTES)


def latest_that_fit(newest_first: Iterable[Json], most: int, budget_bytes: int) -> list[Json]:
    """They are given back oldest first."""
    kept = []
    for entry in islice(newest_first, most):
        budget_bytes -= size(entry)
        if budget_bytes < 0:
            break
        kept.append(entry)
    return kept[::-1]


def _entry(name: Json, receipt: Receipt | None) -> Json:
    """For a patch of hundreds of fields, counts stand in for the lists, so that its status still fits."""
    applied, pending = (receipt.applied_fields, receipt.pending_fields) if receipt else ([], [])
    entry = name | {"status": receipt.status if receipt else "proposed"}
    whole = entry | {"applied_fields": applied, "pending_fields": pending}
    if size(whole) <= limits.HOST_RECEIPTS_BYTES // 2:
        return whole
    return entry | {"applied_count": len(applied), "pending_count": len(pending)}

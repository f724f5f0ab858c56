"""Content goes to an agent only together with the `Released` event that records it: no record, no release.

A release's id is a hash of what it is, so giving the same thing again needs no second record.
"""

from dataclasses import dataclass
from typing import Any

import msgspec

from codraft_broker.access.grant import Grant
from codraft_broker.log.store import Answer
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.events import Released, ReleaseKind
from codraft_contracts.work import expect

_BYTES_PER_STEP = 8


@dataclass(frozen=True, slots=True)
class Content:
    """A result that holds something of the person's. Only `admit` unwraps it, after its second look at the gates."""

    value: Any


def released_event(
    grant: Grant,
    kind: ReleaseKind,
    turn_id: str | None,
    content_hash: str,
    *,
    fields: tuple[str, ...] = (),
    detail: dict[str, Any] | None = None,
    may_carry: tuple[str, ...] = (),
) -> Released:
    identity = [grant.key_hash, grant.start_id, grant.generation, kind, turn_id, content_hash, detail]
    return Released(
        release_id=f"{kind}-{sha256(repr(identity).encode())[:16]}",
        kind=kind,
        generation=grant.generation,
        recipient=grant.recipient,
        turn_id=turn_id,
        hash=content_hash,
        fields=fields,
        detail=detail or {},
        may_carry=may_carry,
    )


def release(grant: Grant, content: Any, *records: Released) -> Answer:
    return Answer(Content(content), [each for each in records if each.release_id not in grant.release_ids])


def hash_of(content: Any) -> str:
    expect(len(msgspec.json.encode(content)) // _BYTES_PER_STEP)
    return sha256(canonical(content))

"""What a page posts back, and how much of it an agent is given. No record, no release."""

from typing import Any, Final

import msgspec
from msgspec.structs import replace

from codraft_broker.bridge.grants import Grant
from codraft_broker.bridge.state import Attachment, Request, State, key_of, token
from codraft_broker.log.store import Answer
from codraft_broker.session.context import recent_receipts
from codraft_broker.session.releases import hash_of
from codraft_broker.session.turns import read_receipt
from codraft_contracts import bodies, limits
from codraft_contracts import events as e
from codraft_contracts.bridge import Postback
from codraft_contracts.canonical import sha256
from codraft_contracts.forms.faults import Faults, clip
from codraft_contracts.forms.paths import field_name, path_of
from codraft_contracts.forms.reading import portable
from codraft_contracts.forms.snapshot import check_snapshot, units_in
from codraft_contracts.refusals import NOT_AWAITED, Code, Refusal
from codraft_contracts.sections import size
from codraft_contracts.values import Fields

Json = dict[str, Any]

OK: Final[Json] = {"ok": True}
NO_SUCH_SET = Refusal("not_found", "This attachment has no such set.")
NO_MORE_RECEIPTS = Refusal("limit_reached", f"This set is at its limit of {limits.RECEIPTS_PER_SET} receipts.")
NOT_SHARED = "This field is not shared with you. Ask the person to look at it."
# Any other code was about the page's own request, and would mislead the agent about its own.
_PASSED_ON: Final[tuple[Code, ...]] = ("invalid_values", "request_expired", "read_only", "store_full", "timeout")
_SENTENCE_CHARACTERS = 1_000
_SPARE_BYTES = 1_000


def settle_submit(state: State, request_id: str, postback: Postback) -> list[e.AnyEvent] | Refusal:
    """What a submit came to is a fact about the page, so it is taken however late, and whatever has ended since."""
    if awaited(state, request_id, "form_submit") is None:
        return NOT_AWAITED
    return [e.BridgeAnswered(request_id=request_id, refusal=_refusal_in(postback))]


def awaited(state: State, request_id: str, action: str) -> Request | None:
    request = state.requests.get(request_id) if isinstance(state, Attachment) else None
    return request if request and request.event.action == action and not request.answered else None


def tell_outcome(state: Attachment, grant: Grant, request: Request) -> Answer:
    told = _as_shared(grant, request.refusal) if request.refusal else OK
    record = _release(state, grant, request, "bridge_outcome", msgspec.to_builtins(told))
    return Answer(told, [] if request.told else [record])


def release_state(
    name: str, state: Attachment, previous: State, grant: Grant, request: Request, postback: Postback, only: str | None
) -> Answer | Refusal:
    """`previous` is the attachment before this one, whose last receipts the agent has yet to see."""
    request_id = request.event.request_id
    if refusal := _refusal_in(postback):
        told, records = tell_outcome(state, grant, replace(request, refusal=refusal))
        return Answer(told, [e.BridgeAnswered(request_id=request_id, refusal=refusal), *records])
    given = postback.fields or {}
    if refusal := check_snapshot(grant.form, given, sha256(portable(given) or b""), grant.attached.shared):
        return refusal
    receipts = _receipts(state, previous)
    wanted = {key: value for key, value in given.items() if not only or key == path_of(only)[0]}
    fields = _fitted(wanted, limits.TOOL_RESULT_BYTES - size(receipts) - _SPARE_BYTES)
    result = OK | {"fields": fields, "receipts": receipts}
    if too_large := [key for key in wanted if key not in fields]:
        result |= {"omitted": too_large, "how_to_read": "Too large for one result. Name one in `field` to read it."}
    record = _release(state, grant, request, "bridge_state", fields)
    detail = record.detail | {"read": key_of(name, request), "omitted": [key for key in given if key not in fields]}
    events: list[e.AnyEvent] = [
        e.BridgeAnswered(request_id=request_id, fields=fields),
        replace(record, fields=tuple(units_in(grant.form, fields)), detail=detail),
    ]
    return Answer(result, [*events, _release(state, grant, request, "receipts", receipts)] if receipts else events)


def record_receipt(state: Attachment, body: bodies.RecordReceipt) -> list[e.AnyEvent] | Refusal:
    request = state.requests.get(body.patch_id)
    if request is None or request.event.operation is None:
        return NO_SUCH_SET
    if isinstance(receipt := read_receipt([request.event.operation], body), Refusal):
        return receipt
    if receipt == request.receipt:
        return []
    if request.receipts >= limits.RECEIPTS_PER_SET:
        return NO_MORE_RECEIPTS
    return [e.ReceiptRecorded(patch_id=body.patch_id, receipt=receipt)]


def _release(state: Attachment, grant: Grant, request: Request, kind: e.ReleaseKind, content: object) -> e.Released:
    return e.Released(
        release_id=f"{kind}-{token(state.attached.key_hash, request.event.request_id, state.version)[:16]}",
        kind=kind,
        generation=state.attached.generation,
        recipient=state.attached.recipient,
        turn_id=grant.turn_id,
        hash=hash_of(content),
        detail={"requestId": request.event.request_id},
    )


def _receipts(*newest_first: State) -> list[Json]:
    return recent_receipts(
        ({"field": field_name(request.event.operation.path)}, request.receipt)
        for state in newest_first
        if isinstance(state, Attachment)
        for request in map(state.requests.__getitem__, reversed(state.sets))
        if request.event.operation
    )


def _fitted(fields: Fields, room_bytes: int) -> Fields:
    """The smallest first, so that one long text does not crowd out the rest. Each name is paid for either way."""
    if size(fields) <= room_bytes:
        return fields
    room_bytes -= size(dict.fromkeys(fields))
    kept = {
        key
        for key in sorted(fields, key=lambda k: size(fields[k]))
        if (room_bytes := room_bytes - size(fields[key])) >= 0
    }
    return {key: value for key, value in fields.items() if key in kept}


def _refusal_in(postback: Postback) -> Refusal | None:
    """The page's words, cut to fit one tool result."""
    if postback.ok:
        return None
    faults = Faults()
    for name, message in (postback.errors_by_field or {}).items():
        faults.add(name, clip(message, _SENTENCE_CHARACTERS))
    errors = faults.refusal("invalid_values", "").errors_by_field if faults else {}
    code = next((code for code in _PASSED_ON if code == postback.code), None)
    return Refusal(
        code or ("invalid_values" if errors else "page_refused"),
        clip(postback.error or "The page refused this, and gave no reason.", _SENTENCE_CHARACTERS),
        errors,
        [clip(suggestion, 240) for suggestion in (postback.suggestions or [])[: 2 * limits.REFERENCE_RESULTS]],
    )


def _as_shared(grant: Grant, refusal: Refusal) -> Refusal:
    """An error tells of its field's value ("did you mean…"), so one on a field that is not shared is only named."""
    errors = {name: why for name, why in refusal.errors_by_field.items() if _is_shared(grant, name)}
    if len(errors) == len(refusal.errors_by_field):
        return refusal
    return Refusal(
        refusal.code,
        "The form was not submitted. Some of what is wrong is in fields that are not shared with you.",
        {name: errors.get(name, NOT_SHARED) for name in refusal.errors_by_field},
        [suggestion for suggestion in refusal.suggestions if any(suggestion in why for why in errors.values())],
    )


def _is_shared(grant: Grant, name: str) -> bool:
    node = grant.form.root
    for step in path_of(name):
        if (inner := node.item or node.children.get(step)) is None:
            break
        node = inner
        if node.field.disclosure == "never" or (node.unit and node.unit not in grant.attached.shared):
            return False
    return True

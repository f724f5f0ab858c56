"""What a page posts back, and how much of it an agent is given."""

from typing import Any, Final

import msgspec

from codraft_broker.access.grant import Grant
from codraft_broker.access.release import hash_of, release, released_event
from codraft_broker.bridge.state import Attachment, Request, key_of
from codraft_broker.log.store import Answer
from codraft_broker.session.receipts import read_receipt, recent_receipts
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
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
# The codes that a page may pass on. Any other would be about the page's own HTTP request, and mislead the agent.
_PASSED_ON: Final[tuple[Code, ...]] = (
    "invalid_values",
    "request_expired",
    "read_only",
    "over_share",
    "store_full",
    "timeout",
)
_SENTENCE_CHARACTERS = 1_000
_SPARE_BYTES = 1_000


def settle_submit(attachment: Attachment, request_id: str, postback: Postback) -> list[e.AnyEvent] | Refusal:
    """A submit's outcome is a fact about the page, so it is taken however late, and whatever has ended since."""
    if _awaited(attachment, request_id, "form_submit") is None:
        return NOT_AWAITED
    return [e.BridgeAnswered(request_id=request_id, refusal=_refusal_in(postback))]


def release_outcome(grant: Grant, request_id: str, refusal: Refusal | None) -> Answer:
    """Tells the agent that the page did as it asked, or why the page refused."""
    outcome = _as_shared(grant, refusal) if refusal else OK
    content_hash = hash_of(msgspec.to_builtins(outcome))
    detail: Json = {"requestId": request_id}
    # A later version of the form may withhold more than the pinned one, so the audit cannot work these out.
    if refusal and (withheld := [name for name in refusal.errors_by_field if not _is_shared(grant, name)]):
        detail["withheld"] = withheld
    released = released_event(grant, "bridge_outcome", grant.turn_id, content_hash, detail=detail)
    return release(grant, outcome, released)


def release_state(
    grant: Grant, attachment: Attachment, previous: Attachment | None, command: c.ReleaseState
) -> Answer | Refusal:
    """`previous` is the attachment before this one, whose last receipts the agent has yet to see."""
    request_id = command.request_id
    request = _awaited(attachment, request_id, "form_get_state")
    if request is None:
        return NOT_AWAITED
    if refusal := _refusal_in(command.postback):
        content, events = release_outcome(grant, request_id, refusal)
        return Answer(content, [e.BridgeAnswered(request_id=request_id, refusal=refusal), *events])

    posted = command.postback.fields or {}
    if refusal := check_snapshot(grant.form, posted, sha256(portable(posted) or b""), grant.shared):
        return refusal
    only = command.call.field
    wanted = {name: value for name, value in posted.items() if not only or name == path_of(only)[0]}
    receipts = _receipts(attachment, previous)
    fields = _fitted(wanted, limits.TOOL_RESULT_BYTES - size(receipts) - _SPARE_BYTES)
    result = OK | {"fields": fields, "receipts": receipts}
    if too_large := [name for name in wanted if name not in fields]:
        result |= {"omitted": too_large, "how_to_read": "Too large for one result. Name one in `field` to read it."}

    omitted = [name for name in posted if name not in fields]
    detail = {"requestId": request_id, "read": key_of(command.attachment, request), "omitted": omitted}
    shown = tuple(units_in(grant.form, fields))
    released = [released_event(grant, "bridge_state", grant.turn_id, hash_of(fields), fields=shown, detail=detail)]
    if receipts:
        released.append(
            released_event(grant, "receipts", grant.turn_id, hash_of(receipts), detail={"requestId": request_id})
        )
    content, events = release(grant, result, *released)
    return Answer(content, [e.BridgeAnswered(request_id=request_id, fields=fields), *events])


def record_receipt(attachment: Attachment, body: bodies.RecordReceipt) -> list[e.AnyEvent] | Refusal:
    request = attachment.requests.get(body.patch_id)
    if request is None or request.event.operation is None:
        return NO_SUCH_SET
    receipt = read_receipt([request.event.operation], body)
    if isinstance(receipt, Refusal):
        return receipt
    if receipt == request.receipt:
        return []
    if request.receipt_count >= limits.RECEIPTS_PER_SET:
        return NO_MORE_RECEIPTS
    return [e.ReceiptRecorded(patch_id=body.patch_id, receipt=receipt)]


def _awaited(attachment: Attachment, request_id: str, action: str) -> Request | None:
    request = attachment.requests.get(request_id)
    return request if request and request.event.action == action and not request.answered else None


def _receipts(attachment: Attachment, previous: Attachment | None) -> list[Json]:
    attachments = [previous, attachment] if previous else [attachment]
    sets = [each.requests[request_id] for each in attachments for request_id in each.latest_sets]
    return recent_receipts(
        ({"field": field_name(request.event.operation.path)}, request.receipt)
        for request in reversed(sets)
        if request.event.operation
    )


def _fitted(fields: Fields, budget_bytes: int) -> Fields:
    """The fields that fit. The smallest go first, so that one long text does not crowd out the rest."""
    if size(fields) <= budget_bytes:
        return fields
    # Every name takes up space: beside its value, or in `omitted`.
    budget_bytes -= size(dict.fromkeys(fields))
    kept = set()
    for name in sorted(fields, key=lambda name: size(fields[name])):
        budget_bytes -= size(fields[name])
        if budget_bytes >= 0:
            kept.add(name)
    return {name: value for name, value in fields.items() if name in kept}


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
        inner = node.item or node.children.get(step)
        if inner is None:
            break
        node = inner
        if node.field.disclosure == "never" or (node.unit and node.unit not in grant.shared):
            return False
    return True

"""What one event adds to the counts of use. The audit sums these over the log, and `/metrics` as they are stored."""

from codraft_broker.bridge.state import Attachment
from codraft_broker.session.state import Session
from codraft_contracts import events as e
from codraft_contracts import metrics
from codraft_contracts.audit import UsageCounts
from codraft_contracts.values import Receipt

VALUE_OUTCOMES = ("applied", "suggested", "dismissed", "undone")


def counts_of_receipt(earlier: Receipt | None, receipt: Receipt) -> UsageCounts:
    """A receipt tells how a patch stands, so what has happened is its difference from the one before.

    A suggestion that has gone without being applied counts as dismissed, whoever or whatever removed it.
    """
    was_applied, was_pending = (set(earlier.applied_fields), set(earlier.pending_fields)) if earlier else (set(), set())
    applied, pending = set(receipt.applied_fields), set(receipt.pending_fields)
    return UsageCounts(
        applied=len(applied - was_applied),
        suggested=len(pending - was_pending),
        dismissed=len(was_pending - pending - (applied - was_applied)),
        undone=len(was_applied - applied) if receipt.status == "undone" else 0,
    )


def counts_of_answer(event: e.ModelAnswered) -> UsageCounts:
    usage = event.usage
    return UsageCounts(
        # A program's own requests are not on record, so its turn counts as one.
        requests=0 if usage.request_hash else 1,
        input_tokens=usage.input_tokens or 0,
        output_tokens=usage.output_tokens or 0,
        answers_without_tokens=1 if None in (usage.input_tokens, usage.output_tokens) else 0,
    )


def count_in_metrics(before: object, events: list[e.AnyEvent]) -> None:
    """`before` is the state of the subject to which this broker has just appended these events."""
    for event in events:
        match event:
            case e.ModelRequested():
                metrics.MODEL_REQUESTS.labels(event.recipient.provider).inc()
            case e.ModelAnswered():
                counts, provider = counts_of_answer(event), event.recipient.provider
                metrics.MODEL_REQUESTS.labels(provider).inc(counts.requests)
                metrics.MODEL_TOKENS.labels(provider, "input").inc(counts.input_tokens)
                metrics.MODEL_TOKENS.labels(provider, "output").inc(counts.output_tokens)
            case e.ReceiptRecorded():
                counts = counts_of_receipt(_last_receipt(before, event.patch_id), event.receipt)
                for outcome in VALUE_OUTCOMES:
                    metrics.VALUES.labels(outcome).inc(getattr(counts, outcome))


def _last_receipt(state: object, patch_id: str) -> Receipt | None:
    match state:
        case Session() if patch_id in state.patches:
            return state.patches[patch_id].receipt
        case Session():
            holders = (each for each in reversed(state.attachments.values()) if patch_id in each.requests)
            return _last_receipt(next(holders, None), patch_id)
        case Attachment() if patch_id in state.requests:
            return state.requests[patch_id].receipt
    return None

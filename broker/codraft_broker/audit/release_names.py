"""What a release held, in the words that a replay and the list of disclosures share."""

from codraft_contracts.events import Released, ReleaseKind

_NAMES: dict[ReleaseKind, str] = {
    "context": "The form and its snapshot",
    "page": "The page's options and errors",
    "history": "Earlier messages",
    "receipts": "Receipts of earlier patches",
    "message": "The message",
    "answer": "The answer",
    "reference": "Search results",
    "bridge_state": "The form's state",
    "bridge_outcome": "The outcome",
}


def name_of_release(event: Released) -> str:
    if "section" in event.detail:
        return f"Section {event.detail['section']} of the context"
    if "lookupId" in event.detail:
        return f"Results from the site's {event.detail.get('referenceKind')}"
    return _NAMES[event.kind]

"""What a release held, in the words that a replay and the list of disclosures share."""

from typing import NamedTuple

from codraft_broker.audit.checks.outcomes import SUCCESS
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
ERASED_ERRORS = "The outcome, with the page's errors"
_WITH_USER = " (with the user's name and the draft's scope)"


class Traits(NamedTuple):
    """All that an erasure keeps of a release's hash and detail."""

    names_user: bool
    is_part: bool
    has_errors: bool


def traits_of(event: Released) -> Traits:
    is_part = "section" in event.detail or "span" in event.detail
    return Traits(
        bool(event.detail.get("namesUser")), is_part, event.kind == "bridge_outcome" and event.hash != SUCCESS
    )


def name_of_release(event: Released) -> str:
    return _name_of_content(event) + (_WITH_USER if event.detail.get("namesUser") else "")


def name_of_erased_release(kind: ReleaseKind, traits: Traits) -> str:
    if kind == "file":
        return "Part of a file" if traits.is_part else "The text of a file"
    if traits.has_errors:
        return ERASED_ERRORS
    return ("A section of the context" if traits.is_part else _NAMES[kind]) + (_WITH_USER if traits.names_user else "")


def _name_of_content(event: Released) -> str:
    if event.kind == "file":
        return _name_of_file_release(event)
    if "section" in event.detail:
        return f"Section {event.detail['section']} of the context"
    if "lookupId" in event.detail:
        return f"Results from the site's {event.detail.get('referenceKind')}"
    return _NAMES[event.kind]


def _name_of_file_release(event: Released) -> str:
    file = f"the file “{event.detail.get('name')}”"
    match event.detail:
        case {"span": [0, 0]}:
            return f"The name of {file}"
        case {"span": [int(start), int(end)], "characters": int(characters)}:
            return f"Characters {start + 1:,} to {end:,} of {characters:,} in {file}"
    return f"The text of {file}"


def file_of_release(event: Released) -> tuple[str | None, str | None]:
    """The name and the SHA-256 of the file, if this is the release of one."""
    return (str(event.detail.get("name")), str(event.detail.get("fileHash"))) if event.kind == "file" else (None, None)

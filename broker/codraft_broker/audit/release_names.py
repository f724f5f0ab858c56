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
    name = _name_of_content(event)
    return f"{name} (with the user's name and the draft's scope)" if event.detail.get("namesUser") else name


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

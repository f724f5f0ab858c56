"""Follows one session's files, to tell which text each `file` release held."""

from codraft_broker.audit.checks.files import released_part
from codraft_broker.audit.overview import label
from codraft_contracts import events as e
from codraft_contracts.file_text import count_lines, without_lines
from codraft_contracts.values import FileText


class TurnFiles:
    def __init__(self) -> None:
        self._attached: dict[str, FileText] = {}
        # By the ids of a message and of a file that it sent.
        self._sent: dict[tuple[str | None, str], str] = {}
        # By a recipient's label, and then by the id of a file that it was given: that file's name.
        self._released: dict[str, dict[str, str]] = {}

    def names_by_recipient(self) -> dict[str, list[str]]:
        return {recipient: list(names.values()) for recipient, names in self._released.items()}

    def name_of(self, file_id: str | None) -> str | None:
        return self._attached[file_id].name if file_id in self._attached else None

    def follow(self, event: e.AnyEvent) -> str | None:
        """The text, if this event is a `file` release."""
        match event:
            case e.FileAttached():
                self._attached[event.file_id] = event.file
            case e.MessageSent():
                for each in event.files:
                    text = self._attached[each.file_id].text if each.file_id in self._attached else ""
                    lines = range(1, count_lines(text) + 1)
                    struck_lines = [number for number in each.struck_lines if number in lines]
                    self._sent[event.message_id, each.file_id] = without_lines(text, struck_lines)
            case e.Released(kind="file", detail={"fileId": str(file_id)}):
                self._released.setdefault(label(event.recipient), {})[file_id] = str(event.detail.get("name"))
                return released_part(self._sent.get((event.turn_id, file_id), ""), event)
        return None

"""Every session's files, and the check of a release that was made from one."""

from typing import NamedTuple

from codraft_broker.audit.checks.fields import Breach
from codraft_broker.audit.checks.hashes import quick_hash
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts.file_text import count_lines, without_lines
from codraft_contracts.values import FileText

NOT_THE_FILE = "releases a file's text that is not what the person sent of it"
FILES_IN_MEMORY = 32


class SentText(NamedTuple):
    file: FileText
    text: str


class Files:
    def __init__(self) -> None:
        # By a session's subject and a file's id; and by its subject, a message's id and a file's id.
        self._attached = SpillMap(FileText, in_memory=FILES_IN_MEMORY)
        self._struck_lines: SpillMap[list[int]] = SpillMap(list[int])

    def attached(self, subject: str, event: e.FileAttached) -> None:
        key = f"{subject} {event.file_id}"
        if self._attached.get(key):
            raise Breach("attaches a file under an id that another has")
        self._attached.put(key, event.file)

    def sent(self, subject: str, event: e.MessageSent) -> None:
        for each in event.files:
            file = self._attached.get(f"{subject} {each.file_id}")
            if file is None:
                raise Breach("is a message with a file that was not attached to its session")
            lines = count_lines(file.text)
            if not all(1 <= number <= lines for number in each.struck_lines):
                raise Breach("strikes out a line that its file does not have")
            self._struck_lines.put(f"{subject} {event.message_id} {each.file_id}", list(each.struck_lines))

    def as_sent(self, subject: str, message_id: str | None, file_id: object) -> SentText | None:
        """None unless that message sent that file."""
        struck_lines = self._struck_lines.get(f"{subject} {message_id} {file_id}")
        file = self._attached.get(f"{subject} {file_id}")
        return SentText(file, without_lines(file.text, struck_lines)) if file and struck_lines is not None else None

    def check_release(self, subject: str, event: e.Released) -> str | None:
        sent = self.as_sent(subject, event.turn_id, event.detail.get("fileId"))
        if sent is None:
            return "releases a file that the person did not send with that turn"
        if (event.detail.get("name"), event.detail.get("fileHash")) != (sent.file.name, sent.file.hash):
            return "releases a file under another's name or hash"
        return None if quick_hash(released_part(sent.text, event)) == event.hash else NOT_THE_FILE


def released_part(text: str, event: e.Released) -> str:
    match event.detail.get("span"):
        case [int(start), int(end)]:
            return text[start:end]
    return text

"""The files that a Launch has sent, as its agent gets them: without their struck lines, and only on record."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codraft_broker.access.grant import LaunchGrant
from codraft_broker.access.release import hash_of, released_event
from codraft_broker.session.state import Turn
from codraft_contracts import sections
from codraft_contracts.events import Released, SentFile
from codraft_contracts.file_text import count_pages, page_at, without_lines
from codraft_contracts.values import FileText

Json = dict[str, Any]


@dataclass(frozen=True)
class SharedFile:
    """`number` counts the files of the Launch, and names this one's sections."""

    number: int
    turn: Turn
    sent: SentFile
    file: FileText

    @cached_property
    def text(self) -> str:
        return without_lines(self.file.text, self.sent.struck_lines)

    @cached_property
    def spans(self) -> dict[str, tuple[int, int]]:
        """Where in `text` each section starts and ends, by the section's name."""
        spans = sections.text_spans(self.text)
        return {f"file-{self.number}-{part}": span for part, span in enumerate(spans, 1)}

    def whole(self) -> Json:
        return self._about() | {"text": self.text}

    def listed(self) -> Json:
        return self._about() | {"sections": list(self.spans)}

    def section(self, name: str) -> Json:
        start, end = self.spans[name]
        return self._about() | {"first_page": page_at(self.text, start), "text": self.text[start:end]}

    def released(self, grant: LaunchGrant, span: tuple[int, int] | None = None) -> Released:
        """The record of the whole text or, with `span`, of that part. An empty span gives only the name."""
        detail: Json = {"fileId": self.sent.file_id, "name": self.file.name, "fileHash": self.file.hash}
        text = self.text
        if span:
            start, end = span
            text, detail = text[start:end], detail | {"span": [start, end], "characters": len(text)}
        turn = self.turn
        return released_event(grant, "file", turn.message_id, hash_of(text), detail=detail, may_carry=turn.may_carry)

    def _about(self) -> Json:
        about: Json = {"file_id": self.sent.file_id, "name": self.file.name, "pages": count_pages(self.file.text)}
        return about | ({"lines_left_out": len(self.sent.struck_lines)} if self.sent.struck_lines else {})


def sent_files(grant: LaunchGrant) -> list[SharedFile]:
    sent = [(turn, each) for turn in grant.launch.turns.values() for each in turn.files]
    files = grant.session.files
    return [SharedFile(number, turn, each, files[each.file_id]) for number, (turn, each) in enumerate(sent, 1)]


def readable_files(grant: LaunchGrant, turn: Turn) -> list[SharedFile]:
    """The files that this turn may read. One that was sent twice is there as last sent, without those struck lines."""
    latest = {file.sent.file_id: file for file in given_files(grant) if file.turn.number <= turn.number}
    return sorted(latest.values(), key=lambda file: file.number)


def given_files(grant: LaunchGrant) -> list[SharedFile]:
    """Those that are on record as released to this generation, whole or in part."""
    if not (sent := sent_files(grant)):
        return []
    released = {(each.turn_id, each.detail["fileId"]) for each in grant.launch.releases.values() if each.kind == "file"}
    return [file for file in sent if (file.turn.message_id, file.sent.file_id) in released]

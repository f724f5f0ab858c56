"""What has been read of a file so far. Every format adds its pages here, so the limits are kept in one place."""

from collections.abc import Callable
from dataclasses import dataclass, field

from codraft_contracts import limits
from codraft_contracts.file_text import PAGE_BREAK
from codraft_dashboard.files import refusals
from codraft_dashboard.files.messages import Ocr
from codraft_dashboard.files.refusals import NeedsOcr, Unreadable


@dataclass
class Document:
    ocr: Ocr
    on_page: Callable[[int, int], None]
    # What the mail around this document, if any, has used of the limits.
    pages_before: int = 0
    text_bytes: int = 0
    mail_level: int = 0
    pages: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def begin_page(self, page: int, pages: int) -> None:
        if self.pages_before + pages > limits.FILE_PAGES:
            raise Unreadable(refusals.TOO_MANY_PAGES)
        self.on_page(self.pages_before + page, self.pages_before + pages)

    def add_page(self, text: str) -> None:
        self.pages.append("")
        if self.pages_before + len(self.pages) > limits.FILE_PAGES:
            raise Unreadable(refusals.TOO_MANY_PAGES)
        if self.pages_before + len(self.pages) > 1:
            self.text_bytes += len(PAGE_BREAK)
        self.replace_page(len(self.pages), text)

    def replace_page(self, page: int, text: str) -> None:
        self.text_bytes += len(text.encode()) - len(self.pages[page - 1].encode())
        self.expect_text(0)
        self.pages[page - 1] = text
        if "\ufffd" in text:
            self.note(refusals.UNKNOWN_CHARACTERS)

    def expect_text(self, least_bytes: int) -> None:
        """Refuses before the work of laying out a text that cannot fit."""
        if self.text_bytes + least_bytes > limits.FILE_TEXT_BYTES:
            raise Unreadable(refusals.TOO_MUCH_TEXT)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def can_ocr(self) -> bool:
        if self.ocr == "elsewhere":
            raise NeedsOcr
        return self.ocr == "here"

    def attachment(self) -> "Document":
        """An empty document that has what is left of this one's limits."""
        return Document(self.ocr, self.on_page, self.pages_before + len(self.pages), self.text_bytes, self.mail_level)

"""Every sentence that tells a person why a file, or a part of one, was not read. The page translates them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Final

from codraft_contracts import limits
from codraft_contracts.refusals import Limit, Refusal, over_share

_MIB = 1024 * limits.KIB
# Codraft is not on PyPI, so the command names its folder.
OCR_COMMAND: Final = 'pip install ".[ocr]"'


class Unreadable(Exception):
    """Carries a refusal out of the reading of a file."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.error)
        self.refusal = refusal


class NeedsOcr(Exception):
    """No refusal: the file is for the worker that has OCR."""


@contextmanager
def instead_of_errors() -> Iterator[None]:
    """Each library has its own errors for a file that it cannot parse. Their texts may quote the file."""
    try:
        yield
    except (Unreadable, NeedsOcr):
        raise
    except MemoryError as error:
        raise Unreadable(TOO_MUCH_MEMORY) from error
    except Exception as error:
        raise Unreadable(DAMAGED) from error


def _unreadable(sentence: str) -> Refusal:
    return Refusal("unreadable_file", sentence)


def _too_large(sentence: str) -> Refusal:
    return Refusal("too_large", sentence)


EMPTY = _unreadable("This file is empty.")
NO_TEXT = _unreadable("No text was found in this file.")
LOCKED = _unreadable("This file is locked with a password. Attach a copy that has none.")
DAMAGED = _unreadable("This file is damaged, so it cannot be read.")
UNKNOWN_KIND = _unreadable(
    "This kind of file cannot be read. Attach a PDF, DOCX, XLSX, CSV, EML, HTML or text file, "
    "or a PNG, JPEG, WebP or HEIC picture."
)
OLD_OFFICE = _unreadable("This older Office format cannot be read. Save it as DOCX, XLSX or PDF, and attach that.")
OUTLOOK_MESSAGE = _unreadable("An Outlook MSG file cannot be read. Save the mail as EML or PDF, and attach that.")
NO_OCR = _unreadable(
    "Pictures and scans need OCR, which is not installed. "
    f"An operator can add it by running this in Codraft's source folder: {OCR_COMMAND}"
)
CRASHED = _unreadable("Reading this file failed. It may be damaged, or need too much memory.")

TOO_MANY_BYTES = _too_large(f"This file is over the limit of {limits.FILE_BYTES // _MIB} MiB.")
TOO_MANY_PAGES = _too_large(f"This file is over the limit of {limits.FILE_PAGES} pages.")
TOO_MANY_PIXELS = _too_large(f"This picture is over the limit of {limits.FILE_PIXELS // 1_000_000} megapixels.")
TOO_MUCH_TEXT = _too_large(f"The text of this file is over the limit of {limits.FILE_TEXT_BYTES // limits.KIB} KiB.")
TOO_SLOW = _too_large(
    f"This file takes over {limits.FILE_READING_SECONDS} seconds to read. Attach fewer pages, or try again later."
)
TOO_MUCH_MEMORY = _too_large(f"This file takes over {limits.FILE_READING_BYTES // _MIB} MiB of memory to read.")
TOO_MUCH_UNPACKED = _too_large(f"This file unpacks to over the limit of {limits.FILE_UNPACKED_BYTES // _MIB} MiB.")
TOO_MANY_CELLS = _too_large(f"A sheet in this file spans over {limits.FILE_SHEET_CELLS // 1_000_000} million cells.")
TOO_MANY_ATTACHMENTS = _too_large(f"This mail is over the limit of {limits.FILE_ATTACHMENTS} attachments.")
TOO_DEEP = _too_large(f"Mail inside mail is read to a depth of {limits.FILE_MAIL_LEVELS}.")

OWN_QUEUE_FULL = over_share(
    "uploads", "Your own share of files that wait to be read is full. Attach this one again when one has been read."
)
QUEUE_FULL = Refusal(
    "rate_limited",
    "This server has as many files to read as it takes from everybody together. Attach this one again soon.",
    limit=Limit("uploads", "server"),
)
ARRIVED_TOO_SLOWLY = Refusal("timeout", "This file arrived too slowly. Attach this one again soon.")
NO_WORKER = Refusal("unavailable", "Files cannot be read just now. Attach this one again soon.")


def reading_time_used(frees: datetime) -> Refusal:
    cause = "Your own share of reading time is used up, and files of others are waiting."
    when = f"Attach this one again when they have been read, or after {frees + timedelta(minutes=1):%H:%M} UTC."
    return over_share("reading_time", f"{cause} {when}", frees)


# Notes, which go with the text of a file that was read in part.

PICTURES_NOT_READ: Final = "The pictures in this document were not read."
COMMENTS_NOT_READ: Final = "The comments in this file were not read."
EMBEDDED_FILES_NOT_READ: Final = "The files embedded in this file were not read."
FIRST_PICTURE_ONLY: Final = "Only the first picture in this file was read."
CROSSED_OUT_NOT_READ: Final = "The text that is crossed out in this file was not read."
CUT_SHORT: Final = "This file ends too early, so its last part may be missing."
ENCODING_GUESSED: Final = "This file does not name its encoding. Check its accents and currency signs."
UNKNOWN_CHARACTERS: Final = "Some characters could not be read. Each is shown as \ufffd."


def scans_not_read(pages: list[int]) -> str:
    return f"The scans or pictures on these pages were not read: {_listed(pages)}. {NO_OCR.error}"


def no_text_on(pages: list[int]) -> str:
    return f"No text was found on these pages: {_listed(pages)}."


def hidden_sheet(name: str) -> str:
    return f'The hidden sheet "{name}" was not read.'


def formulas_without_results(name: str) -> str:
    return f'Some formulas in the sheet "{name}" were saved without their results, and were not read.'


def attachment_not_read(name: str, why: Refusal) -> str:
    return f'The attachment "{name}" was not read. {why.error}'


def attachment_read_in_part(name: str, note: str) -> str:
    return f'The attachment "{name}" was read in part. {note}'


def _listed(pages: list[int]) -> str:
    return ", ".join(map(str, pages))

"""From a file's bytes to its text, in this process. The server never imports this: it asks a worker."""

from collections.abc import Callable

from codraft_contracts.file_text import PAGE_BREAK
from codraft_dashboard.files import pdf, plain, refusals
from codraft_dashboard.files.document import Document, NeedsOcr
from codraft_dashboard.files.encoding import decode
from codraft_dashboard.files.kinds import kind_of
from codraft_dashboard.files.messages import Ocr, Read
from codraft_dashboard.files.reading import has_ocr
from codraft_dashboard.files.refusals import Unreadable


def text_of(data: bytes) -> str:
    """For tests and tools, with files that they trust: no cap on time or memory holds. Raises `Unreadable`."""
    return read(data, "here" if has_ocr() else "missing").text


def read(data: bytes, ocr: Ocr, on_page: Callable[[int, int], None] = lambda _page, _pages: None) -> Read:
    document = Document(ocr, on_page)
    _read_into(data, document)
    return Read(PAGE_BREAK.join(document.pages), document.notes)


def warm_up() -> None:
    """Loads the models that tell kinds and encodings, which their libraries leave until first use."""
    read("Reçu du café, payé à Noël".encode("cp1252"), "missing")


def _read_into(data: bytes, document: Document) -> None:
    if not data:
        raise Unreadable(refusals.EMPTY)
    try:
        _read_by_kind(data, document)
    except (Unreadable, NeedsOcr):
        raise
    except MemoryError as error:
        raise Unreadable(refusals.TOO_MUCH_MEMORY) from error
    except Exception as error:
        # Each library has its own errors for a file that it cannot parse.
        raise Unreadable(refusals.DAMAGED) from error
    if not any(document.pages):
        raise Unreadable(refusals.NO_TEXT)


def _read_by_kind(data: bytes, document: Document) -> None:
    match kind_of(data):
        case "pdf":
            pdf.read(data, document)
        case "text":
            plain.read(decode(data), document)
        case _:
            raise Unreadable(refusals.UNKNOWN_KIND)

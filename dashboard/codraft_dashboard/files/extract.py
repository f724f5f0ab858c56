"""From a file's bytes to its text, in this process. The server never imports this: it asks a worker."""

from collections.abc import Callable

from codraft_contracts.file_text import PAGE_BREAK
from codraft_dashboard.files import mail, office, pdf, pictures, plain, refusals, sheets, web_page, word
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.encoding import decode
from codraft_dashboard.files.kinds import kind_of
from codraft_dashboard.files.messages import Ocr, Read
from codraft_dashboard.files.reading import has_ocr
from codraft_dashboard.files.refusals import Unreadable

_SMALLEST_PDF = b"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents 4 0 R>> endobj
4 0 obj <</Length 35>> stream
BT /F 9 Tf 9 9 Td (Two words) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""


def text_of(data: bytes) -> str:
    """For tests and tools, with files that they trust: no cap on time or memory holds. Raises `Unreadable`."""
    return read(data, "here" if has_ocr() else "missing").text


def read(data: bytes, ocr: Ocr, on_page: Callable[[int, int], None] = lambda _page, _pages: None) -> Read:
    document = Document(ocr, on_page)
    _read_into(data, document)
    return Read(PAGE_BREAK.join(document.pages), document.notes)


def warm_up() -> None:
    """Loads the models and the fonts that the libraries leave until first use."""
    read("Reçu du café, payé à Noël".encode("cp1252"), "missing")
    pdf.read(_SMALLEST_PDF, Document("missing", lambda _page, _pages: None))


def _read_into(data: bytes, document: Document) -> None:
    if not data:
        raise Unreadable(refusals.EMPTY)
    with refusals.instead_of_errors():
        _read_by_kind(data, document)
    if not any(document.pages):
        raise Unreadable(refusals.NO_TEXT)


def _read_by_kind(data: bytes, document: Document) -> None:
    text, is_doubtful = decode(data) or (None, False)
    kind = kind_of(data, text)
    if kind == "text" and mail.is_mime(data):
        kind = "mail"
    if is_doubtful and kind in ("html", "text"):
        document.note(refusals.ENCODING_GUESSED)
    match kind:
        case "pdf":
            pdf.read(data, document)
        case "picture":
            pictures.read(pictures.opened(data, otherwise=refusals.DAMAGED), document)
        case "docx":
            word.read(data, document)
        case "xlsx":
            sheets.read(data, document)
        case "mail":
            mail.read(data, text, document, _read_into)
        case "html" if text is not None:
            web_page.read(text, document)
        case "text" if text is not None:
            plain.read(text, document)
        case _:
            # Magika has no label for HEIC, and mostly calls it MP4, which has the same container.
            pictures.read(pictures.opened(data, otherwise=office.why_not_read(data)), document)

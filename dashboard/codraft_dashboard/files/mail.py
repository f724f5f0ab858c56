"""An EML file: its headers and body on one page, then each attachment on further pages, under its name."""

import email
import email.policy
import re
from collections.abc import Callable, Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from typing import cast

from codraft_contracts import limits
from codraft_dashboard.files import plain, refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.encoding import decode
from codraft_dashboard.files.refusals import Unreadable
from codraft_dashboard.files.rows import Row, clean, page_of
from codraft_dashboard.files.web_page import rows_of_html

ReadFile = Callable[[bytes, Document], None]

_HEADERS = ("From", "To", "Cc", "Reply-To", "Date", "Subject")
# A program wrote a mail that has one of these.
_ENVELOPE = ("MIME-Version", "Content-Type", "Message-ID", "Received")
_SIGNATURES = {"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"}
_ENCRYPTED = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}


def is_mime(data: bytes) -> bool:
    """Whether it starts with the headers of a mail program. Magika takes a very short mail for plain text."""
    headers = email.message_from_bytes(data[: 4 * limits.KIB])
    return "MIME-Version" in headers and "From" in headers


def read(data: bytes, text: str | None, document: Document, read_file: ReadFile) -> None:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    if text is None or any(header in message for header in _ENVELOPE):
        _read_message(message, document, read_file)
        if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
            document.note(refusals.CUT_SHORT)
    else:
        # There is nothing to decode. It may be a note that only looks like a mail, whose every line matters.
        plain.read(text, document)


def _read_message(message: EmailMessage, document: Document, read_file: ReadFile) -> None:
    document.mail_level += 1
    if document.mail_level > limits.FILE_MAIL_LEVELS:
        raise Unreadable(refusals.TOO_DEEP)
    if message.get_content_type() in _ENCRYPTED and message.get_param("smime-type") != "signed-data":
        raise Unreadable(refusals.LOCKED)
    rows: list[Row] = [[f"{name}:", _header(value)] for name in _HEADERS for value in message.get_all(name, [])]
    attachments = []
    for part in _parts(message):
        if not _is_body(part):
            attachments.append(part)
        elif part.get_content_subtype() == "html":
            rows += [[], *rows_of_html(_text(part), document)]
        else:
            rows += [[], *plain.rows_of_prose(_text(part))]
    if len(attachments) > limits.FILE_ATTACHMENTS:
        raise Unreadable(refusals.TOO_MANY_ATTACHMENTS)
    document.begin_page(1, 1)
    document.add_page(page_of(rows))
    for part in attachments:
        _read_attachment(part, document, read_file)


def _header(value: object) -> str:
    # Bytes that a header did not escape come as surrogates.
    return str(value).encode(errors="surrogateescape").decode(errors="replace")


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives, the last and richest: the plain one is often a stub, and has no tables."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        if part.get_content_type() not in _SIGNATURES:
            yield part
        return
    members = [list(_parts(cast(EmailMessage, member))) for member in part.iter_parts()]
    bodies = [leaves for leaves in members if any(_is_body(leaf) and _text(leaf).strip() for leaf in leaves)]
    passed_over = bodies[:-1] if part.get_content_subtype() == "alternative" else []
    for leaves in members:
        yield from (leaf for leaf in leaves if not (leaves in passed_over and _is_body(leaf)))


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def _bytes(part: EmailMessage) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _text(part: EmailMessage) -> str:
    # Mail programs write "iso-8859-1" over Windows' euro signs and quotes, and browsers read it so too.
    charset = re.sub("^(iso-8859-1|latin1)$", "cp1252", part.get_content_charset("us-ascii"))
    try:
        return _bytes(part).decode(charset)
    except (LookupError, ValueError):
        decoded = decode(_bytes(part))
        return decoded.text if decoded else _bytes(part).decode(errors="replace")


def _read_attachment(part: EmailMessage, document: Document, read_file: ReadFile) -> None:
    name = clean(_header(part.get_filename(""))) or part.get_content_type()
    name = clean(name if len(name) <= limits.FILE_NAME_CHARACTERS else name[: limits.FILE_NAME_CHARACTERS - 1] + "…")
    heading = page_of([["Attachment:", name]]) + "\n\n"
    attached = document.attachment()
    attached.text_bytes += len(heading.encode())
    try:
        with refusals.instead_of_errors():
            if part.get_content_type() in ("message/rfc822", "message/global"):
                _read_message(cast(EmailMessage, part.get_payload(0)), attached, read_file)
            elif part.is_multipart():
                raise Unreadable(refusals.UNKNOWN_KIND)
            else:
                read_file(_bytes(part), attached)
    except Unreadable as unreadable:
        document.note(refusals.attachment_not_read(name, unreadable.refusal))
        return
    document.notes += [refusals.attachment_read_in_part(name, note) for note in attached.notes]
    document.pages += [(heading + attached.pages[0]).rstrip("\n"), *attached.pages[1:]]
    document.text_bytes = attached.text_bytes

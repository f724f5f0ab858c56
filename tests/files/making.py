"""Makes the files that the tests and the benchmarks read."""

import io
import zipfile
from email.message import EmailMessage

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from codraft_dashboard.files import extract
from codraft_dashboard.files.refusals import Unreadable

RECEIPT = "Café Zürich\t£12.50\nTotal\t€14.80"


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def pdf(*pages, **options):
    """Each page is a function that draws it. The origin is at the bottom left of an A4 sheet, 595 by 842 points."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def saying(text):
    return lambda canvas: canvas.drawString(50, 800, text)


def showing(picture):
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, *canvas._pagesize)


def receipt():
    """A small picture of `RECEIPT`."""

    def draw(canvas):
        for y, line in zip((36, 22), RECEIPT.split("\n"), strict=True):
            label, amount = line.split("\t")
            canvas.drawString(15, y, label)
            canvas.drawRightString(225, y, amount)

    return pypdfium2.PdfDocument(pdf(draw, pagesize=(240, 66)))[0].render(scale=2).to_pil().convert("RGB")


def encoded(picture, kind="PNG", **options):
    return saved(lambda file: picture.save(file, kind, **options))


def mail(body="Hello Bob,\n\nthe invoice is attached, as agreed.\n", attachments=()):
    message = EmailMessage()
    message["Message-ID"] = "<20250303100000.4711@mail.example.com>"
    message["Date"] = "Mon, 03 Mar 2025 10:00:00 +0000"
    message["From"] = "Zoë Adams <zoe@example.com>"
    message["To"] = "bob@example.com"
    message["Subject"] = "Reçu 42"
    message.set_content(body)
    for name, content in attachments:
        if isinstance(content, bytes):
            message.add_attachment(content, "application", "octet-stream", filename=name)
        else:
            message.add_attachment(content, filename=name)
    return message


def repacked(package, path, change):
    """A DOCX or an XLSX with one member changed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == path else old.read(name))
    return file.getvalue()


def read(data, ocr="here"):
    return extract.read(data, ocr)


def refusal_of(data, ocr="here"):
    with pytest.raises(Unreadable) as raised:
        extract.read(data, ocr)
    return raised.value.refusal

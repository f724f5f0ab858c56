"""Pictures and scans, by the real OCR. They are small, because OCR is slow."""

from pathlib import Path

import pytest
from PIL import ExifTags, Image, ImageOps

from codraft_contracts import limits
from codraft_dashboard.files import extract, refusals
from files.making import RECEIPT, encoded, pdf, read, receipt, refusal_of, showing


def turned(degrees):
    return receipt().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def from_a_mirrored_camera():
    # Only the EXIF data can undo a mirror image.
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 5
    return encoded(receipt().transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif, quality=90)


def on_nothing(colour):
    picture = Image.new("RGBA", receipt().size, colour)
    picture.putalpha(ImageOps.invert(receipt().convert("L")))
    return encoded(picture)


PICTURES = {
    "JPEG with EXIF": from_a_mirrored_camera,
    "WebP, sideways": lambda: encoded(turned(90), "WEBP"),
    "upside down": lambda: encoded(turned(180)),
    "sideways and slanted": lambda: encoded(turned(274)),
    "slanted": lambda: encoded(turned(-4)),
    "black on transparent": lambda: on_nothing("black"),
    "white on transparent": lambda: on_nothing("white"),
    # `receipt()`, stored sideways. The HEIC library that Codraft uses cannot write one.
    "HEIC": Path(__file__).with_name("receipt.heic").read_bytes,
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_is_read_upright_with_its_rows_accents_and_currency_signs(kind):
    assert read(PICTURES[kind]()).text == RECEIPT


def test_a_scan_among_text_pages_is_read_and_its_own_text_is_not_repeated():
    def stamped(canvas):
        showing(receipt().resize((960, 264)))(canvas)
        canvas.drawString(15, 4, "Copy 1")

    found = read(pdf(lambda canvas: canvas.drawString(15, 30, "Cover"), stamped, pagesize=(200, 60)))
    assert (found.text, found.notes) == (f"Cover\fCopy 1\n\n{RECEIPT}", [])


def test_a_scan_that_cannot_finish_in_time_is_refused_after_two_pages(monkeypatch):
    monkeypatch.setattr(limits, "FILE_READING_SECONDS", 0)
    reported = []
    with pytest.raises(refusals.Unreadable) as raised:
        extract.read(pdf(*[showing(receipt())] * 3, pagesize=(60, 17)), "here", lambda page, _: reported.append(page))
    assert (raised.value.refusal, max(reported)) == (refusals.TOO_SLOW, 2)


def test_without_ocr_a_picture_gets_the_command_that_adds_it():
    assert refusal_of(encoded(receipt()), "missing").error.endswith('pip install ".[ocr]"')


def test_a_picture_that_cannot_be_read_says_why():
    whole = encoded(receipt())
    assert refusal_of(encoded(Image.new("1", (10_000, 5_001)))) == refusals.TOO_MANY_PIXELS
    assert refusal_of(whole[: len(whole) // 2]) == refusals.DAMAGED
    assert refusal_of(encoded(Image.new("RGB", (200, 200), "white"))) == refusals.NO_TEXT
    assert refusal_of(encoded(Image.linear_gradient("L").resize((64, 64)))) == refusals.NO_TEXT
    assert refusal_of(encoded(receipt(), "GIF")) == refusals.UNKNOWN_KIND

"""A PDF: its text and what is filled in on it, and by OCR whatever it has only as a picture."""

import ctypes
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import repeat
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageDraw

from codraft_contracts import limits
from codraft_contracts.file_text import CELL_BREAK
from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.layout import Word, lay_out
from codraft_dashboard.files.pdf_annotations import filled_in_words
from codraft_dashboard.files.pdf_words import Box, PageWords, text_of_page, unchecked, upright, words_of_page
from codraft_dashboard.files.pictures import LONGEST_SIDE, is_blank
from codraft_dashboard.files.refusals import Unreadable

# Pictures that cover this much of a page are taken for a scan, unless the page has text on top of them.
_SCAN_SHARE = 0.2
# Smaller pictures than that are not read. Those that cover this much are more than a logo, so a note says so.
_NOTED_SHARE = 0.05
# A scanner's stamp or a page number is less than this many characters.
_LEAST_TEXT_OVER_SCAN = 100
_MOST_DOTS_PER_POINT = 300 / 72
# An image's dictionary is never compressed. So a file without this has no image that is 200 pixels high, and its
# pages need not be searched for scans. The height may be given by reference, and in an inline image by one letter.
_LARGE_IMAGE = re.compile(rb"/H(?:eight)?\s+(?:[2-9]\d\d|\d{4}|\d+\s+\d+\s+R)")
# What a font gives that does not say which characters it draws.
_GARBLED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")

_get_object = unchecked(pdfium.FPDFPage_GetObject, pdfium.FPDF_PAGEOBJECT)
_get_object_type = unchecked(pdfium.FPDFPageObj_GetType)


def read(data: bytes, document: Document) -> None:
    with closing(_open(data)) as pdf:
        if pdfium.FPDF_GetFormType(pdf) != pdfium.FORMTYPE_NONE:
            pdf.init_forms()
        if pdf.count_attachments():
            document.note(refusals.EMBEDDED_FILES_NOT_READ)
        scans = _read_text(pdf, document, has_images=_LARGE_IMAGE.search(data) is not None)
        if scans and document.can_ocr():
            _read_scans(pdf, scans, document)
        elif scans and not any(document.pages):
            raise Unreadable(refusals.NO_OCR)
        elif scans:
            document.note(refusals.scans_not_read(list(scans)))


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise Unreadable(refusals.LOCKED if is_locked else refusals.DAMAGED) from None


def _read_text(pdf: Any, document: Document, *, has_images: bool) -> dict[int, PageWords]:
    """Returns the pages that need OCR, by their numbers, with the words that they have without it."""
    scans: dict[int, PageWords] = {}
    count = len(pdf)
    for number in range(1, count + 1):
        if not scans:
            document.begin_page(number, count)
        with _loaded(pdf, number) as (page, text_page):
            text = text_of_page(text_page)
            is_garbled = len(_GARBLED.findall(text[:300])) > len(text[:300]) / 3
            found = words_of_page(text_page, "" if is_garbled else text)
            pictured = _share_of_pictures(page, found) if has_images else 0
            is_scan = not found.words or pictured > _SCAN_SHARE
            if pictured > _NOTED_SHARE and not is_scan:
                document.note(refusals.PICTURES_NOT_READ)
            found.words.extend(filled_in_words(pdf, page, found.quarter_turns, document))
        document.add_page(_page_text(found.words, found.asides))
        if is_scan and not is_blank(_render(pdf, number, longest_side=400)):
            scans[number] = found
    return scans


@contextmanager
def _loaded(pdf: Any, number: int) -> Iterator[tuple[Any, Any]]:
    page = pdfium.FPDF_LoadPage(pdf.raw, number - 1)
    if not page:
        raise Unreadable(refusals.DAMAGED)
    text_page = pdfium.FPDFText_LoadPage(page)
    try:
        yield page, text_page
    finally:
        pdfium.FPDFText_ClosePage(text_page)
        pdfium.FPDF_ClosePage(page)


def _page_text(words: list[Word], asides: list[str]) -> str:
    """The words are clean already, so this is `page_of` without its cost."""
    return "\n".join([CELL_BREAK.join(row).rstrip(CELL_BREAK) for row in lay_out(words, asides)]).rstrip("\n")


def _share_of_pictures(page: Any, found: PageWords) -> float:
    """How much of the page is covered by pictures that have no text over them."""
    area = 0.0
    for box in _picture_boxes(page):
        left, right, top, bottom = upright(box, found.quarter_turns)
        over = (word for word in found.words if left <= word[0] <= right and top <= word[2] <= bottom)
        if sum(len(word[4]) for word in over) < _LEAST_TEXT_OVER_SCAN:
            area += (right - left) * (bottom - top)
    return float(area / max(1, pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page)))


def _picture_boxes(page: Any) -> Iterator[Box]:
    objects = list(map(_get_object, repeat(page), range(pdfium.FPDFPage_CountObjects(page))))
    for each, kind in zip(objects, map(_get_object_type, objects), strict=True):
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE or (kind == pdfium.FPDF_PAGEOBJ_FORM and _holds_picture(each)):
            left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
            if pdfium.FPDFPageObj_GetBounds(each, *sides):
                yield left.value, top.value, right.value, bottom.value


def _holds_picture(group: Any) -> bool:
    for place in range(pdfium.FPDFFormObj_CountObjects(group)):
        member = pdfium.FPDFFormObj_GetObject(group, place)
        kind = _get_object_type(member)
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE or (kind == pdfium.FPDF_PAGEOBJ_FORM and _holds_picture(member)):
            return True
    return False


def _read_scans(pdf: Any, scans: dict[int, PageWords], document: Document) -> None:
    from codraft_dashboard.files import ocr

    quickest = float("inf")
    for done, (number, found) in enumerate(scans.items(), 1):
        document.begin_page(number, len(pdf))
        started = time.monotonic()
        picture = _render(pdf, number, LONGEST_SIDE, without=found)
        # The page's own text is exact, so OCR is not asked to read it again. What OCR adds goes beneath it.
        parts = (document.pages[number - 1], ocr.text_in(picture))
        document.replace_page(number, "\n\n".join(filter(None, parts)))
        quickest = min(quickest, time.monotonic() - started)
        if done >= 2 and quickest * len(scans) > 1.5 * limits.FILE_READING_SECONDS:
            raise Unreadable(refusals.TOO_SLOW)
    if without_text := [number for number in scans if not document.pages[number - 1]]:
        document.note(refusals.no_text_on(without_text))


def _render(pdf: Any, number: int, longest_side: int, without: PageWords | None = None) -> Image.Image:
    with closing(pdf[number - 1]) as page:
        scale = min(longest_side / max(page.get_size()), _MOST_DOTS_PER_POINT)
        bitmap = page.render(scale=scale, may_draw_forms=False, draw_annots=False)
        picture: Image.Image = bitmap.to_pil().convert("RGB")
        if without:
            to_bitmap = bitmap.get_posconv(page).to_bitmap
            for left, right, top, bottom, _ in without.words:
                # Turning on through the rest of a full circle gives the place on the page again.
                left, right, top, bottom = upright((left, -top, right, -bottom), -without.quarter_turns % 4)
                xs, ys = zip(to_bitmap(left, -top), to_bitmap(right, -bottom), strict=True)
                ImageDraw.Draw(picture).rectangle((min(xs), min(ys), max(xs), max(ys)), "white")
        return picture

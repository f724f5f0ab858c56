"""What a person has filled in on a PDF page: form fields, and text typed over it. Neither is in the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2.raw as pdfium

from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.layout import Word
from codraft_dashboard.files.pdf_words import upright
from codraft_dashboard.files.rows import clean

# In points. A field's box is often much larger than its text.
_LINE_HEIGHT = 12.0
_TICKABLE = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def filled_in_words(pdf: Any, page: Any, quarter_turns: int, document: Document) -> Iterator[Word]:
    for place in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, place)
        try:
            lines = [line for line in map(clean, _text(pdf, annotation, document).splitlines()) if line]
            box = pdfium.FS_RECTF()
            if lines and pdfium.FPDFAnnot_GetRect(annotation, box):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield from _placed(lines, *upright((left, top, right, bottom), quarter_turns))
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _placed(lines: list[str], left: float, right: float, top: float, bottom: float) -> Iterator[Word]:
    if bottom - top < 2.5 * _LINE_HEIGHT:
        top = (top + bottom - _LINE_HEIGHT * len(lines)) / 2
    for number, line in enumerate(lines):
        end = min(right, left + len(line) * _LINE_HEIGHT / 2)
        yield left, end, top + number * _LINE_HEIGHT, top + (number + 1) * _LINE_HEIGHT, line


def _text(pdf: Any, annotation: Any, document: Document) -> str:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if kind == pdfium.FPDF_ANNOT_LINK or pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
        return ""
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        return _value(pdf.formenv, annotation) if pdf.formenv else ""
    contents = _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        return contents
    if kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        document.note(refusals.EMBEDDED_FILES_NOT_READ)
    elif contents:
        document.note(refusals.COMMENTS_NOT_READ)
    return ""


def _value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKABLE:
        state = _string(partial(pdfium.FPDFAnnot_GetStringValue, field, b"AS"))
        return "[ ]" if state in ("", "Off") else "[x]"
    if kind in _CHOICES:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, field))
        if chosen := [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, field, option)]:
            return ", ".join(_string(partial(pdfium.FPDFAnnot_GetOptionLabel, form, field, each)) for each in chosen)
    elif kind != pdfium.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    elif pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
        # The page shows only dots.
        return ""
    return _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, field))


def _string(get: Callable[[Any, int], int]) -> str:
    size = get(None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")

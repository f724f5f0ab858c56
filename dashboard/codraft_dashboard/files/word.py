"""A DOCX file, as Word shows it with its changes accepted.

python-docx opens the package. Its own lists of paragraphs leave out content controls, text boxes and tracked
insertions, where a filled-in template keeps its values, so the XML is walked here.
"""

import io
from collections.abc import Iterator
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.package import OpcPackage
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.office import open_package
from codraft_dashboard.files.rows import Row, TableCell, page_of, raised, rows_of_table

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN, _TEXT_BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:txbxContent"))
_VALUE = qn("w:val")
# A drawing is saved twice, the second time for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = {_FALLBACK, qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:rPr")}
_TEXTS = {qn("w:t"), qn("m:t")}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_PICTURES = (qn("a:blip"), "{urn:schemas-microsoft-com:vml}imagedata")
_OFF = ("0", "false", "off")
_CROSSED_OUT = (qn("w:strike"), qn("w:dstrike"))
# The tick boxes in Wingdings, by their codes. Any other symbol is shown as unknown.
_BOXES = dict.fromkeys(("FE", "FD", "78"), "[x]") | dict.fromkeys(("A8", "6F", "71", "72"), "[ ]")
_MOST_COLUMNS = 63


def read(data: bytes, document: Document) -> None:
    open_package(data).close()
    # `docx.Document` would refuse a template, and a document with macros.
    main = OpcPackage.open(io.BytesIO(data)).main_document_part
    body: Any = (main.element if isinstance(main, XmlPart) else parse_xml(main.blob)).find(qn("w:body"))
    pages = [rows for rows in _pages(body) if any(map(any, rows))] or [[]]
    headers, footers = (_parts(main, kind) for kind in (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER))
    notes = _parts(main, RELATIONSHIP_TYPE.FOOTNOTES) + _parts(main, RELATIONSHIP_TYPE.ENDNOTES)
    pages[0] = headers + pages[0]
    pages[-1] += [[], *notes, *footers]
    for number, rows in enumerate(pages, 1):
        document.begin_page(number, len(pages))
        document.add_page(page_of(rows))
    if any(_has_style(run, *_CROSSED_OUT) for run in body.iter(_RUN)):
        document.note(refusals.CROSSED_OUT_NOT_READ)
    if next(body.iter(*_PICTURES), None) is not None:
        document.note(refusals.PICTURES_NOT_READ)
    if next(body.iter(qn("w:commentReference")), None) is not None:
        document.note(refusals.COMMENTS_NOT_READ)
    if next(body.iter(qn("w:object"), qn("w:altChunk")), None) is not None:
        document.note(refusals.EMBEDDED_FILES_NOT_READ)


def _parts(main: Any, kind: str) -> list[Row]:
    """The text of all headers, say. Sections often have the same one, which is given once."""
    found: list[list[Row]] = []
    for link in main.rels.values():
        if link.reltype == kind and not link.is_external:
            rows = _rows(parse_xml(link.target_part.blob))
            if rows not in found:
                found.append(rows)
    return [row for rows in found for row in (*rows, [])]


def _pages(body: Any) -> list[list[Row]]:
    """A page ends at a typed page break, and where Word last ended one. A paragraph or a table is not split."""
    pages: list[list[Row]] = [[]]
    for block in _within(body, _PARAGRAPH, _TABLE):
        before, after = _page_breaks(block)
        if before:
            pages.append([])
        pages[-1] += _rows_of_block(block)
        if after:
            pages.append([])
    return pages


def _page_breaks(block: Any) -> tuple[bool, bool]:
    """Whether the block has a page break before its first text, and whether it has one later."""
    before = after = has_text = False
    for mark in block.iter(qn("w:t"), qn("w:br"), qn("w:lastRenderedPageBreak"), qn("w:pageBreakBefore")):
        if mark.tag == qn("w:t"):
            has_text = True
        elif mark.get(_VALUE) not in _OFF and (mark.tag != qn("w:br") or mark.get(qn("w:type")) == "page"):
            before, after = before or not has_text, after or has_text
    return before, after


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, through whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _within(child, *tags)


def _rows(parent: Any) -> list[Row]:
    return [row for block in _within(parent, _PARAGRAPH, _TABLE) for row in _rows_of_block(block)]


def _rows_of_block(block: Any) -> list[Row]:
    if block.tag == _TABLE:
        return rows_of_table([_cells(row) for row in _within(block, _ROW)])
    # People press Tab until a value stands where they want it, so several tabs are one gap.
    rows = [[cell for cell in line.split("\t") if cell.strip()] for line in "".join(_characters(block)).split("\n")]
    for box in _within(block, _TEXT_BOX):
        rows += [[], *_rows(box), []]
    return rows


def _cells(row: Any) -> list[TableCell]:
    skipped = _count(row.find(f"{qn('w:trPr')}/{qn('w:gridBefore')}"), default=0)
    cells = [TableCell([], skipped)] if skipped else []
    for cell in _within(row, _CELL):
        cells.append(TableCell(_rows(cell), max(1, _count(cell.find(f"{qn('w:tcPr')}/{qn('w:gridSpan')}"), default=1))))
    return cells


def _count(setting: Any, default: int) -> int:
    return default if setting is None else min(int(setting.get(_VALUE)), _MOST_COLUMNS)


def _characters(parent: Any) -> Iterator[str]:
    for child in parent:
        if child.tag in _TEXTS:
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag == qn("w:checkBox"):
            state = next((each for tag in ("w:checked", "w:default") for each in child.iter(qn(tag))), None)
            yield "[x]" if state is not None and state.get(_VALUE) not in _OFF else "[ ]"
        elif child.tag == qn("w:sym"):
            boxes = _BOXES if child.get(qn("w:font")) == "Wingdings" else {}
            yield boxes.get(child.get(qn("w:char"), "")[-2:].upper(), "\ufffd")
        elif child.tag == _RUN:
            yield _text_of_run(child)
        elif child.tag not in _NOT_SHOWN and child.tag != _TEXT_BOX:
            yield from _characters(child)


def _text_of_run(run: Any) -> str:
    if _has_style(run, qn("w:vanish"), *_CROSSED_OUT):
        return ""
    text = "".join(_characters(run))
    is_raised = run.find(f"{qn('w:rPr')}/{qn('w:vertAlign')}[@{_VALUE}='superscript']") is not None
    return raised(text) if is_raised else text


def _has_style(run: Any, *tags: str) -> bool:
    styles = run.find(qn("w:rPr"))
    return styles is not None and any(each.get(_VALUE) not in _OFF for each in styles.iterchildren(*tags))

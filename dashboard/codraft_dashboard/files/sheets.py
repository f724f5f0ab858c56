"""An XLSX file. Each sheet that is shown is a page, under its name.

Calamine gives the values. It does not give their formats, and it sets aside memory for every cell between a sheet's
corners, so each sheet's XML is first looked through for its formats and its extent.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from zipfile import ZipFile

from lxml import etree
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from codraft_contracts import limits
from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.number_formats import BUILT_IN, shown
from codraft_dashboard.files.office import open_package
from codraft_dashboard.files.refusals import Unreadable
from codraft_dashboard.files.rows import Row, page_of

_ADDRESS = re.compile(r"([A-Z]+)(\d+)")


@dataclass
class _Survey:
    """`formats` and `errors` are by row and column, from 0. Calamine gives an error, such as #REF!, as empty."""

    formats: dict[tuple[int, int], str] = field(default_factory=dict)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)
    lacks_results: bool = False


def read(data: bytes, document: Document) -> None:
    with open_package(data) as package, CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        formats, paths = _formats_by_style(package), _paths_by_sheet(package)
        names = []
        for sheet in workbook.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                document.note(refusals.hidden_sheet(sheet.name))
            elif sheet.typ == SheetTypeEnum.WorkSheet:
                names.append(sheet.name)
        for number, name in enumerate(names, 1):
            document.begin_page(number, len(names))
            survey = _survey(package, paths[name], formats, document)
            if survey.lacks_results:
                document.note(refusals.formulas_without_results(name))
            values = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for (y, x), error in survey.errors.items():
                values[y][x] = error
            rows = (
                ["" if value == "" else shown(value, survey.formats.get((y, x))) for x, value in enumerate(row)]
                for y, row in enumerate(values)
            )
            text = page_of(chain(rows, _rows_of_text_boxes(package, paths[name])))
            document.add_page(text and f"{page_of([[name]])}\n\n{text}")
        for folder, note in (("xl/media/", refusals.PICTURES_NOT_READ), ("xl/comments", refusals.COMMENTS_NOT_READ)):
            if any(member.startswith(folder) for member in package.namelist()):
                document.note(note)


def _xml(package: ZipFile, path: str) -> etree._Element:
    return etree.fromstring(package.read(path), etree.XMLParser(resolve_entities=False))


def _formats_by_style(package: ZipFile) -> list[str | None]:
    if "xl/styles.xml" not in package.namelist():
        return []
    styles = _xml(package, "xl/styles.xml")
    own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    return [(BUILT_IN | own).get(int(style.get("numFmtId", 0))) for style in styles.iterfind("{*}cellXfs/{*}xf")]


def _links(package: ZipFile, path: str) -> Iterator[tuple[etree._Element, str]]:
    """What the member at `path` refers to: each link, with the path that it leads to."""
    folder, name = posixpath.split(path)
    if (links := f"{folder}/_rels/{name}.rels") in package.namelist():
        for link in _xml(package, links).iterfind("{*}Relationship"):
            yield link, posixpath.normpath(posixpath.join(f"/{folder}", link.attrib["Target"]))[1:]


def _rows_of_text_boxes(package: ZipFile, sheet_path: str) -> Iterator[Row]:
    for link, path in _links(package, sheet_path):
        if link.get("Type", "").endswith("/drawing") and path in package.namelist():
            for box in _xml(package, path).iter("{*}txBody"):
                yield []
                for paragraph in box.iterfind("{*}p"):
                    yield ["".join(each.text or " " for each in paragraph.iter("{*}t", "{*}br"))]


def _paths_by_sheet(package: ZipFile) -> dict[str, str]:
    targets = {link.get("Id"): path for link, path in _links(package, "xl/workbook.xml")}
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in _xml(package, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _survey(package: ZipFile, path: str, formats: list[str | None], document: Document) -> _Survey:
    survey = _Survey()
    y = height = width = least_bytes = 0
    for _, row in etree.iterparse(package.open(path), tag="{*}row", resolve_entities=False):
        y, x = int(row.get("r", y + 1)), 0
        for cell in row:
            x += 1
            if address := _ADDRESS.fullmatch(cell.get("r", "")):
                x, y = _column_number(address[1]), int(address[2])
            if not len(cell):
                continue
            height, width = max(height, y), max(width, x)
            if value := cell.findtext("{*}v"):
                if cell.get("t") == "e":
                    survey.errors[y - 1, x - 1] = value
                # A number takes at least a digit and a tab. A string may be blank.
                least_bytes += 2 if cell.get("t", "n") == "n" else 0
            elif cell.find("{*}f") is not None and cell.get("t") != "str":
                survey.lacks_results = True
            if (style := int(cell.get("s", 0))) < len(formats) and (number_format := formats[style]):
                survey.formats[y - 1, x - 1] = number_format
        row.clear()
        if height * width > limits.FILE_SHEET_CELLS:
            raise Unreadable(refusals.TOO_MANY_CELLS)
        document.expect_text(least_bytes)
    return survey


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number

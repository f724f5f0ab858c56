"""HTML, as the text that a browser would show. Nothing is fetched or run, and style sheets are not applied."""

import re

from lxml import etree

from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.plain import rows_of_prose
from codraft_dashboard.files.refusals import Unreadable
from codraft_dashboard.files.rows import Row, TableCell, clean, page_of, raised, rows_of_table

Element = etree._Element

_NOT_SHOWN = {"title", "script", "style", "template", "noscript", "iframe", "object", "datalist", "desc", "xml"}
_OWN_BLOCK = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "blockquote", "hr", "address", "fieldset"}
_OWN_BLOCK |= {"section", "article", "header", "footer", "aside", "nav", "main", "figure", "form"}
_OWN_LINE = {"div", "li", "tr", "dt", "caption", "figcaption", "legend", "summary", "details", "center", "text"}
_HIDDEN_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_CROSSED_OUT_STYLE = re.compile(r"text-decoration[a-z-]*\s*:[^;]*line-through", re.IGNORECASE)
# An inline style, or a class of Bootstrap's or Tailwind's, that sets an element's children apart.
_SIDE_BY_SIDE = re.compile(r"\b(?:flex|grid)\b")
_INPUTS_WITHOUT_TEXT = {"hidden", "password", "submit", "button", "reset", "image", "file"}
_MOST_SPAN = 100


def read(html: str, document: Document) -> None:
    document.begin_page(1, 1)
    document.add_page(page_of(rows_of_html(html, document)))


def rows_of_html(html: str, document: Document) -> list[Row]:
    # The text is decoded already, so a charset that the page names must not count.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop what follows these, such as a mail server's footer. A browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body)\s*>", "", html).encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        # It stops at a fatal error, such as too deep a nesting, and the rest would be lost.
        raise Unreadable(refusals.DAMAGED)
    if root is None:
        return []
    if any(_is_crossed_out(element) and "".join(element.itertext()).strip() for element in root.iter()):
        document.note(refusals.CROSSED_OUT_NOT_READ)
    return _rows_within(root)


def _rows_within(element: Element) -> list[Row]:
    flow = _Flow()
    flow.add_content(element)
    return flow.rows


def _is_shown(element: Element) -> bool:
    is_hidden = element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", ""))
    return element.tag not in _NOT_SHOWN and not is_hidden and not _is_crossed_out(element)


def _is_crossed_out(element: Element) -> bool:
    """Such as the price before a discount, which in plain text would look like the price."""
    return element.tag in ("s", "strike", "del") or bool(_CROSSED_OUT_STYLE.search(element.get("style", "")))


class _Flow:
    """The rows so far. Text goes at the end of the last one."""

    def __init__(self) -> None:
        self.rows: list[Row] = [[""]]

    def add_content(self, element: Element) -> None:
        self._write(element.text)
        for child in element:
            if _is_shown(child):
                self._add(child)
            self._write(child.tail)

    def _add(self, element: Element) -> None:
        tag = element.tag
        if tag == "br":
            self.rows.append([""])
        elif tag == "table":
            self._add_block(_rows_of_table(element))
        elif tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self._add_block(rows_of_prose("".join(element.itertext())))
        elif tag == "sup":
            self._write(raised("".join(element.itertext())))
        elif tag in ("input", "select"):
            self._write(f" {_value(element)} ")
        elif tag in ("dd", "td", "th"):
            self._add_beside(element)
        elif tag in _OWN_BLOCK or tag in _OWN_LINE:
            # Several lines in one element, such as an address, belong together.
            is_block = tag in _OWN_BLOCK or element.find("br") is not None
            self._end_line(and_block=is_block)
            self.add_content(element)
            self._end_line(and_block=is_block)
        else:
            self._part_from_neighbour(element)
            self.add_content(element)

    def _add_beside(self, element: Element) -> None:
        """A definition goes beside its term."""
        before = element.getprevious()
        if before is not None and before.tag == "dt" and len(self.rows) > 1 and self._is_at_line_start():
            self.rows.pop()
        self.rows[-1].append("")
        self.add_content(element)

    def _part_from_neighbour(self, element: Element) -> None:
        """Starts a cell where a style sheet would set this element apart from the one before it.

        That is so in a flex or grid box, and for a label and its value that are all there is of a line.
        """
        before, parent = element.getprevious(), element.getparent()
        if before is None or parent is None or parent.tag not in ("div", "li") or self._is_at_line_start():
            return
        if any(text and text.strip() for text in (parent.text, before.tail, element.tail)):
            return
        is_pair = len(parent) == 2 and (before.tag == "label" or element.tag == before.tag == "span")
        if is_pair or _SIDE_BY_SIDE.search(f"{parent.get('style', '')} {parent.get('class', '')}"):
            self.rows[-1].append("")

    def _add_block(self, rows: list[Row]) -> None:
        self.rows += [[], *rows, [], [""]]

    def _write(self, text: str | None) -> None:
        if text and (text.strip() or self.rows[-1][-1]):
            self.rows[-1][-1] += text

    def _is_at_line_start(self) -> bool:
        return not any(self.rows[-1])

    def _end_line(self, *, and_block: bool) -> None:
        if not self._is_at_line_start():
            self.rows.append([""])
        if and_block:
            self.rows.append([""])


def _value(control: Element) -> str:
    kind = control.get("type", "").lower()
    if control.tag == "select":
        chosen = control.findall(".//option[@selected]") or control.findall(".//option")[:1]
        return ", ".join(option.text or "" for option in chosen)
    if kind in ("checkbox", "radio"):
        return "[ ]" if control.get("checked") is None else "[x]"
    return "" if kind in _INPUTS_WITHOUT_TEXT else control.get("value", "")


def _rows_of_table(table: Element) -> list[Row]:
    cells_by_row: list[list[TableCell]] = []
    # By column, the last row that a cell from above reaches down to.
    taken_until: dict[int, int] = {}
    for number, elements in enumerate(_cell_elements(table)):
        cells: list[TableCell] = []
        column = 0
        for element in elements:
            while taken_until.get(column, -1) >= number:
                cells.append(TableCell([]))
                column += 1
            across, down = _span(element, "colspan"), _span(element, "rowspan")
            taken_until |= dict.fromkeys(range(column, column + across), number + down - 1)
            cells.append(TableCell(_rows_within(element), across))
            column += across
        cells_by_row.append(cells)
    return rows_of_table(cells_by_row)


def _cell_elements(parent: Element) -> list[list[Element]]:
    """By row. What stands in a table outside any cell, such as its caption, is a row of its own."""
    rows: list[list[Element]] = []
    cells: list[Element] = []
    for text in (parent.text, *(child.tail for child in parent)):
        if text and text.strip():
            stray = etree.Element("td")
            stray.text = clean(text)
            rows.append([stray])
    for child in filter(_is_shown, parent):
        if child.tag in ("td", "th"):
            if not cells:
                rows.append(cells)
            cells.append(child)
        elif child.tag != "table" and child.tag != "caption" and next(child.iter("td", "th"), None) is not None:
            rows += _cell_elements(child)
        else:
            rows.append([child])
    return rows


def _span(cell: Element, attribute: str) -> int:
    given = re.match(r"\s*([0-9]{1,4})", cell.get(attribute, ""))
    return min(max(int(given[1]), 1), _MOST_SPAN) if given else 1

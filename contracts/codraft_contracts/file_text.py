"""A file's text, as the page, the log and every agent have it.

A form feed ends a page, a line feed ends a line, and a tab ends a cell. There is no other control character. An empty
line ends a block. Within a block the cells line up: the third cell of one line is under the third of the line above.
"""

import re
from collections.abc import Collection
from typing import Final

PAGE_BREAK: Final = "\f"
CELL_BREAK: Final = "\t"

_LINE_BREAK = re.compile("([\n\f])")


def pages_of(text: str) -> list[str]:
    return text.split(PAGE_BREAK)


def count_pages(text: str) -> int:
    return text.count(PAGE_BREAK) + 1


def page_at(text: str, offset: int) -> int:
    """Pages count from 1."""
    return text.count(PAGE_BREAK, 0, offset) + 1


def count_lines(text: str) -> int:
    return text.count("\n") + text.count(PAGE_BREAK) + 1


def without_lines(text: str, struck: Collection[int]) -> str:
    """Lines count from 1, through all pages. A struck line stays as an empty one, so that no other takes its place."""
    if not struck:
        return text
    lines_and_breaks = _LINE_BREAK.split(text)
    for number in struck:
        lines_and_breaks[2 * (number - 1)] = ""
    return "".join(lines_and_breaks)

"""The words of a PDF page, with their places.

PDFium gives a page's text in one call, but a place only for one character at a time. Asking for each would take longer
than all of PDFium's own work. So this asks only for the two ends of each word, without pypdfium2's checks of the
arguments, and joins the words into phrases with NumPy.
"""

import ctypes
import math
from collections import deque
from collections.abc import Callable, Iterator
from itertools import repeat
from statistics import median_low, mode
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from codraft_dashboard.files.layout import CELL_GAP, Word
from codraft_dashboard.files.rows import clean, is_clean, raised

# Left, top, right and bottom in the page's own space, where y grows upwards.
Box = tuple[float, float, float, float]
Floats = NDArray[np.float32]
Positions = NDArray[np.intp]

# PDFium's mark for a hyphen at the end of a line. No line break follows it.
_LINE_END_HYPHEN = "\ufffe"
# In heights of the text. A space that is wider than the first parts two cells, unless its line is justified. One that
# is wider than the second always does.
_WIDE_SPACE, _WIDEST_SPACE = 0.7, 1.5
_OTHER_LINE = 1000
# In heights of the text. Two pieces with less than this between them are one word.
_TOUCHING = 0.1
# In heights of the text. A character whose foot is this far above the others is a superscript.
_RAISED = 0.25
# Chinese and Japanese start here. They may be written downwards.
_VERTICAL_SCRIPTS = "\u3000"
_BOX_BYTES = ctypes.sizeof(pdfium.FS_RECTF)
_BATCH = 2048
_BOXES = np.zeros((_BATCH, 4), np.float32)
_BOX_POINTERS = [ctypes.byref(ctypes.c_char.from_buffer(_BOXES.data), _BOX_BYTES * place) for place in range(_BATCH)]


class PageWords(NamedTuple):
    """`words` are placed as if the page were turned upright, which takes `quarter_turns` anticlockwise.

    `asides` are the texts that run in another direction, such as up the margin.
    """

    words: list[Word]
    asides: list[str]
    quarter_turns: int


def unchecked(function: Any, returns: Any = ctypes.c_int) -> Callable[..., Any]:
    """The same function of PDFium at a fifth of the cost of a call. Its arguments must be ints and ctypes pointers."""
    bare = ctypes.PYFUNCTYPE(returns)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


_get_box = unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_angle = unchecked(pdfium.FPDFText_GetCharAngle, ctypes.c_float)
_get_unicode = unchecked(pdfium.FPDFText_GetUnicode)
_is_generated = unchecked(pdfium.FPDFText_IsGenerated)


def text_of_page(text_page: Any) -> str:
    """One character for each of PDFium's, so that a position in it is one that PDFium knows."""
    count = pdfium.FPDFText_CountChars(text_page)
    if count <= 0:
        return ""
    units = (ctypes.c_ushort * (count + 1))()
    written = pdfium.FPDFText_GetText(text_page, 0, count, units) - 1
    text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
    if written == count == len(text):
        return text
    codes = map(_get_unicode, repeat(text_page), range(count))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)


def upright(box: Any, quarter_turns: int) -> tuple[Any, Any, Any, Any]:
    """From a `Box`, or four arrays, to the left, right, top and bottom that layout takes."""
    left, top, right, bottom = box
    for _ in range(quarter_turns):
        left, top, right, bottom = -top, right, -bottom, left
    return left, right, -top, -bottom


def words_of_page(text_page: Any, text: str) -> PageWords:
    text = text.replace("\x02", _LINE_END_HYPHEN)
    bounds = _word_bounds(text)
    if not len(bounds):
        return PageWords([], [], 0)
    handle = ctypes.byref(text_page.contents)
    angles = [_get_angle(handle, start) for start in bounds[:: 2 * (len(bounds) // 14 + 1)].tolist()]
    turns = mode(round(angle / (math.pi / 2)) % 4 for angle in angles)
    characters = _Characters(text, handle, turns, bounds)
    if splits := list(_jumps_within_words(characters)):
        characters = _Characters(text, handle, turns, np.sort(np.append(bounds, [*splits, *np.add(splits, 1)])))
    return _joined(characters, _with_superscripts(characters))


class _Characters:
    """The two ends of each word. Every array has the first word's first character, then its last, and so on."""

    def __init__(self, text: str, handle: Any, turns: int, positions: Positions) -> None:
        self.text = text
        self.handle = handle
        self.turns = turns
        self.positions = positions
        self.lefts, self.rights, tops, bottoms = upright(_boxes(handle, positions).T, turns)
        heights = bottoms - tops
        # For each word. Its taller end places it, because a ligature or a raised character has a smaller box.
        self.heights = np.maximum(np.maximum(heights[::2], heights[1::2]), 0.01)
        self.bottoms = np.where(heights[1::2] > heights[::2], bottoms[1::2], bottoms[::2])
        self.rises = (bottoms[::2] - bottoms[1::2]) / self.heights
        self.is_uneven = np.abs(self.rises) > 0.4
        # For each gap between two words.
        self.is_new_line = np.abs(self.bottoms[1:] - self.bottoms[:-1]) > 0.3 * self.heights[1:]

    def is_aside(self, position: int) -> bool:
        return math.cos(_get_angle(self.handle, position) - self.turns * math.pi / 2) < 0.95


def _jumps_within_words(ends: _Characters) -> Iterator[int]:
    """PDFium runs a lone character on to the text above it. This gives the position before each such jump."""
    for word in ends.is_uneven.nonzero()[0].tolist():
        first, last = ends.positions[2 * word : 2 * word + 2].tolist()
        if not ends.is_aside(first) and ends.text[first] < _VERTICAL_SCRIPTS:
            _, _, _, bottoms = upright(_boxes(ends.handle, np.arange(first, last + 1)).T, ends.turns)
            yield from (first + (np.abs(np.diff(bottoms)) > 0.6 * ends.heights[word]).nonzero()[0]).tolist()


def _with_superscripts(ends: _Characters) -> str:
    """The page's text, with the raised digits at the end of a word as superscripts."""
    text = ends.text
    for word in (ends.rises > _RAISED).nonzero()[0].tolist():
        first, last = ends.positions[2 * word : 2 * word + 2].tolist()
        if text[last].isdigit() and not ends.is_aside(first):
            _, _, _, bottoms = upright(_boxes(ends.handle, np.arange(first, last + 1)).T, ends.turns)
            start = first + int((bottoms[0] - bottoms <= _RAISED * ends.heights[word]).nonzero()[0][-1]) + 1
            text = text[:start] + raised(text[start : last + 1]) + text[last + 1 :]
    return text


def _joined(ends: _Characters, text: str) -> PageWords:
    """Joins each run of words that have only spaces between them."""
    starts, lasts = ends.positions[::2], ends.positions[1::2]
    # A script that runs from right to left has the last character on the left.
    left, right = np.minimum(ends.lefts[::2], ends.lefts[1::2]), np.maximum(ends.rights[::2], ends.rights[1::2])
    top, height, turns = ends.bottoms - ends.heights, ends.heights, ends.turns
    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height[1:]
    gaps[ends.is_new_line] = _OTHER_LINE
    text = _without_breaks_within_words(text, (lasts[:-1][gaps < _TOUCHING] + 1).tolist())
    parts = gaps > CELL_GAP
    if doubtful := (parts & (gaps < _WIDEST_SPACE)).nonzero()[0].tolist():
        parts[list(_wide_spaces(gaps, doubtful, ends))] = False

    is_aside = ends.is_uneven.copy()
    if has_asides := is_aside.any():
        # A raised character makes a word uneven too, and a short word is even whichever way it runs.
        asked = (is_aside | (lasts - starts < 2)).nonzero()[0]
        is_aside[asked] = list(map(ends.is_aside, starts[asked].tolist()))
        parts = np.where(is_aside[1:] | is_aside[:-1], is_aside[1:] != is_aside[:-1], parts)

    edges = np.concatenate(((True,), parts, (True,))).nonzero()[0]
    firsts = edges[:-1]
    texts = _phrases(text, starts[firsts].tolist(), (lasts[edges[1:] - 1] + 1).tolist())
    sides = np.minimum.reduceat(left, firsts), np.maximum.reduceat(right, firsts), top[firsts], ends.bottoms[firsts]
    words: list[Word] = list(zip(*(side.tolist() for side in sides), texts, strict=True))
    if not has_asides and all(texts):
        return PageWords(words, [], turns)
    marked = [(word, aside) for word, aside in zip(words, is_aside[firsts].tolist(), strict=True) if word[4]]
    return PageWords([word for word, aside in marked if not aside], [word[4] for word, aside in marked if aside], turns)


def _without_breaks_within_words(text: str, joints: list[int]) -> str:
    """PDFium takes some sparse pages for vertical writing, and then breaks the line after nearly every letter.

    `joints` are the positions after the pieces that touch the next. Zero-width spaces keep all positions as they are.
    """
    if not joints:
        return text
    characters = list(text)
    for joint in joints:
        if text.startswith("\r\n", joint):
            characters[joint : joint + 2] = "\u200b\u200b"
    return "".join(characters)


def _word_bounds(text: str) -> Positions:
    """The positions of the first word's first and last characters, then the second word's, and so on."""
    codes = np.frombuffer(f" {text} ".replace("\xa0", " ").encode("utf-32-le", "surrogatepass"), np.uint32)
    in_word = codes > ord(" ")
    bounds: Positions = (in_word[1:] != in_word[:-1]).nonzero()[0]
    if _LINE_END_HYPHEN in text:
        splits = ((codes[:-1] == ord(_LINE_END_HYPHEN)) & in_word[1:]).nonzero()[0]
        bounds = np.sort(np.concatenate((bounds, splits, splits)))
    bounds[1::2] -= 1
    return bounds


def _boxes(handle: Any, characters: Positions) -> Floats:
    boxes = np.empty((len(characters), 4), np.float32)
    for start in range(0, len(characters), _BATCH):
        batch = characters[start : start + _BATCH].tolist()
        deque(map(_get_box, repeat(handle), batch, _BOX_POINTERS), maxlen=0)
        boxes[start : start + _BATCH] = _BOXES[: len(batch)]
    return boxes


def _wide_spaces(all_gaps: Floats, doubtful: list[int], ends: _Characters) -> Iterator[int]:
    """Those of the `doubtful` gaps that are spaces between words, and not gaps between cells."""
    handle, gaps, spaces = ends.handle, all_gaps.tolist(), (ends.positions[1::2] + 1).tolist()
    # In a font of fixed width, a space is as wide as the characters on each side of it. So are all digits in any font.
    widths, gap_widths = ends.rights - ends.lefts, all_gaps * ends.heights[1:]
    is_fixed = np.abs(widths[1:-1:2] - gap_widths) + np.abs(widths[2::2] - gap_widths) < 0.04 * gap_widths
    narrow = (all_gaps < _WIDE_SPACE).nonzero()[0]
    sample = narrow[:: len(narrow) // 15 + 1].tolist()
    # PDFium adds a space of its own at a gap where it finds none. TeX and some browsers write none at all.
    writes_spaces = len(sample) < 5 or not all(_is_generated(handle, spaces[place]) for place in sample)
    widest = _WIDE_SPACE if writes_spaces else 1.6 * median_low(gaps[place] for place in sample)
    for place in doubtful:
        space = spaces[place]
        if is_fixed[place] and not ends.text[space - 1 : space + 2 : 2].isdigit():
            yield place
        elif ends.positions[2 * place + 2] == space + 1 and not (writes_spaces and _is_generated(handle, space)):
            # A justified line has equal gaps. So may a table, where nothing but their number tells them from spaces.
            equal = sum(abs(gap - gaps[place]) < 0.1 for gap in gaps[max(0, place - 3) : place + 4])
            if gaps[place] < widest or equal >= (2 if writes_spaces else 4):
                yield place


def _phrases(text: str, starts: list[int], ends: list[int]) -> list[str]:
    text = text.replace(_LINE_END_HYPHEN, "-").replace("\xa0", " ")
    phrases = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    if is_clean("".join(phrases)):
        return phrases
    return [phrase if is_clean(phrase) else clean(_with_pairs_joined(phrase)) for phrase in phrases]


def _with_pairs_joined(text: str) -> str:
    """PDFium gives some characters, such as emoji, as two surrogates."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

"""The words of a PDF page, with their places.

PDFium gives a page's text in one call, but a place only for one character at a time. Asking for each would take longer
than all of PDFium's own work. So this asks only for the two ends of each word, without pypdfium2's checks of the
arguments, and joins the words into phrases with NumPy.
"""

import ctypes
import math
from collections import Counter, deque
from collections.abc import Callable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from codraft_dashboard.files.layout import CELL_GAP, Word
from codraft_dashboard.files.rows import clean

# Left, top, right and bottom in the page's own space, where y grows upwards.
Box = tuple[float, float, float, float]

# PDFium's marks for a hyphen at the end of a line. No line break follows them.
_LINE_END_HYPHENS = ("\ufffe", "\x02")
# In heights of the text. A space that is wider than the first parts two cells, unless its line is justified. One that
# is wider than the second always does.
_WIDE_SPACE, _WIDEST_SPACE = 0.7, 1.5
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
    starts, ends = _word_bounds(text)
    if not len(starts):
        return PageWords([], [], 0)
    handle = ctypes.byref(text_page.contents)
    sample = starts[:: len(starts) // 7 + 1].tolist()
    turns = Counter(_quarter_turns(text_page, start) for start in sample).most_common(1)[0][0]
    first = upright(_boxes(handle, starts).T, turns)
    last = upright(_boxes(handle, ends - 1).T, turns)
    left, right = np.minimum(first[0], last[0]), np.maximum(first[1], last[1])
    top, bottom = first[2], np.maximum(first[3], first[2] + 0.01)
    height = bottom - top

    is_aside = np.zeros(len(starts), bool)
    steps_down = np.abs(last[3] - bottom) > 0.4 * height
    if steps_down.any():
        # A raised character steps too, so PDFium is asked: about these words, and about any too short to step.
        for word in np.flatnonzero(steps_down | (ends - starts < 3)).tolist():
            angle = pdfium.FPDFText_GetCharAngle(text_page, int(starts[word]))
            is_aside[word] = math.cos(angle - turns * math.pi / 2) < 0.95

    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height[1:]
    on_one_line = np.abs(bottom[1:] - bottom[:-1]) < 0.3 * height[1:]
    joins = on_one_line & _are_spaces(gaps, on_one_line, handle, ends[:-1], starts[1:])
    joins = np.where(is_aside[1:] | is_aside[:-1], is_aside[1:] & is_aside[:-1], joins)

    firsts = np.flatnonzero(np.concatenate(([True], ~joins)))
    lasts = np.append(firsts[1:], len(starts)) - 1
    texts = _phrases(text, starts[firsts].tolist(), ends[lasts].tolist())
    sides = (np.minimum.reduceat(left, firsts), np.maximum.reduceat(right, firsts), top[firsts], bottom[firsts])
    words: list[Word] = list(zip(*(side.tolist() for side in sides), texts, strict=True))
    if not is_aside.any() and all(texts):
        return PageWords(words, [], turns)
    marked = [(word, aside) for word, aside in zip(words, is_aside[firsts].tolist(), strict=True) if word[4]]
    return PageWords([word for word, aside in marked if not aside], [word[4] for word, aside in marked if aside], turns)


def _word_bounds(text: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each word starts, and where the white space after it does."""
    for hyphen in _LINE_END_HYPHENS:
        text = text.replace(hyphen, "\ufffe")
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
    in_word = (codes > 0x20) & (codes != 0xA0)
    goes_on = in_word & (codes != 0xFFFE)
    return np.flatnonzero(in_word[1:] & ~goes_on[:-1]), np.flatnonzero(in_word[:-1] & ~(in_word[1:] & goes_on[:-1]))


def _boxes(handle: Any, characters: NDArray[np.intp]) -> NDArray[np.float32]:
    boxes = np.empty((len(characters), 4), np.float32)
    for start in range(0, len(characters), _BATCH):
        batch = characters[start : start + _BATCH].tolist()
        deque(map(_get_box, repeat(handle), batch, _BOX_POINTERS), maxlen=0)
        boxes[start : start + _BATCH] = _BOXES[: len(batch)]
    return boxes


def _quarter_turns(text_page: Any, character: int) -> int:
    return int(round(pdfium.FPDFText_GetCharAngle(text_page, character) / (math.pi / 2)) % 4)


def _are_spaces(gaps: Any, on_one_line: Any, handle: Any, starts: Any, ends: Any) -> NDArray[np.bool_]:
    """Which gaps between words are spaces, and not gaps between cells. `starts` and `ends` bound their characters."""
    are_spaces: NDArray[np.bool_] = gaps <= CELL_GAP
    doubtful = np.flatnonzero(on_one_line & ~are_spaces & (gaps < _WIDEST_SPACE) & (ends - starts == 1))
    if not len(doubtful):
        return are_spaces
    # PDFium adds a space of its own at a gap where the file has none. Some programs, such as TeX, never write one.
    narrow = np.flatnonzero(on_one_line & (gaps < _WIDE_SPACE))
    sample = starts[narrow[:: len(narrow) // 15 + 1]].tolist()
    if len(sample) < 5 or not all(map(_is_generated, repeat(handle), sample)):
        doubtful = doubtful[np.fromiter(map(_is_generated, repeat(handle), starts[doubtful].tolist()), int) == 0]
    like_next = np.abs(np.diff(gaps, prepend=np.inf, append=np.inf)) < 0.1
    is_justified = like_next[:-1] | like_next[1:]
    are_spaces[doubtful] = (gaps[doubtful] < _WIDE_SPACE) | is_justified[doubtful]
    return are_spaces


def _phrases(text: str, starts: list[int], ends: list[int]) -> list[str]:
    for hyphen in _LINE_END_HYPHENS:
        text = text.replace(hyphen, "-")
    phrases = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    together = "".join(phrases)
    if together.isascii() and together.isprintable() and "  " not in together:
        return phrases
    # PDFium gives some characters, such as emoji, as two surrogates.
    return [clean(phrase.encode("utf-16", "surrogatepass").decode("utf-16", "replace")) for phrase in phrases]

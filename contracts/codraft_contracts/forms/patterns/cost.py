"""The most work that matching a pattern can take, told from the pattern and the length of the text.

A match holds the GIL and cannot be interrupted, so its cost must be known before it starts. The unit is one character
tried against one part of the pattern.
"""

import math
import re
import sys

from codraft_contracts.forms.patterns.pieces import Alternatives, Piece, parse, times, within
from codraft_contracts.forms.patterns.syntax import tokens
from codraft_contracts.work import spend

# The first and the last position in the text at which a piece may be tried.
_Window = tuple[float, float]

_IGNORES_CASE = re.compile(r"\(\?[a-zA-Z]{0,8}i")
_CODE_POINTS_PER_STEP = 150
_ANYWHERE: _Window = (0, math.inf)
# What a backtracking engine does at each choice, beside trying characters.
_CHOICE = 8


class Cost:
    def __init__(self, pattern: str) -> None:
        self._whole = parse(pattern)
        self.folding_steps = sum(map(_folding_steps, tokens(pattern))) if _IGNORES_CASE.search(pattern) else 0
        self.backtracks = self._whole.backtracks
        # About the size of the compiled pattern, with each count spelled out.
        self.states = self._whole.states
        pieces = list(within(self._whole))
        # One with a back reference or a lookaround inside, which the engine can take seconds to compile.
        self.has_tangled_lookbehind = any(piece.kind == "behind" and _backtracks(piece.inside) for piece in pieces)
        self.repeats_a_group = any(piece.inside and piece.most > 1 for piece in pieces)

    def of_match(self, length: int, backtracks: int) -> float:
        """With the engine that backtracks, a match gives up after `backtracks` of them."""
        if not self.backtracks:
            return _linear(self._whole, _ANYWHERE, length)[0]
        leading, rest = _split_leading(self._whole.inside)
        once = sum(_one_pass([[piece]], length) for piece in leading)
        # Each pass ends at a choice, which is either backtracked to or still open, at one of the text's positions.
        passes = (backtracks + length + 1) * (_one_pass(rest, length) + _CHOICE)
        return once + passes + (backtracks + 1) * _tail(rest, length)


def _folding_steps(token: str) -> int:
    """To ignore letter case, the engine goes through each range of a class one code point at a time."""
    if unbounded := sum(map(token.count, (r"\p", r"\P", r"\u{", r"\x{", r"\U"))):
        return unbounded * sys.maxunicode // _CODE_POINTS_PER_STEP
    highest = 0xFFFF if r"\u" in token else ord(max(token))
    return 40 + token.count("-") * highest // _CODE_POINTS_PER_STEP if token.startswith("[") else 0


def _linear(piece: Piece, window: _Window, length: int) -> tuple[float, _Window]:
    """The cost in the engine that never backtracks, and the window after the piece.

    That engine tries each copy of a repeated piece at most once at each position at which it can be reached.
    """
    spend(3)
    first, last = window
    if piece.kind == "start" and piece.least:
        return 1, (0, 0)
    if piece.kind == "group" and piece.least == piece.most == 1:
        return _linear_alternatives(piece.inside, window, length)
    after = (first + piece.shortest * piece.least, last + times(piece.longest, piece.most))
    if piece.most == math.inf:
        copies, reach = piece.least + 1, (first, math.inf)
    else:
        copies, reach = int(piece.most), (first, last + times(piece.longest - piece.shortest, max(piece.most - 1, 0)))
    if piece.shortest:
        copies = min(copies, length + 1)
    if piece.kind == "group":
        return copies * _linear_alternatives(piece.inside, reach, length)[0], after
    return copies * (min(reach[1] - reach[0], length) + 1), after


def _linear_alternatives(alternatives: Alternatives, window: _Window, length: int) -> tuple[float, _Window]:
    total = min(window[1] - window[0], length) + 1 if len(alternatives) > 1 else 0
    ends = []
    for pieces in alternatives:
        reached = window
        for piece in pieces:
            cost, reached = _linear(piece, reached, length)
            total += cost
        ends.append(reached)
    return total, (min(first for first, _ in ends), max(last for _, last in ends))


def _split_leading(alternatives: Alternatives) -> tuple[list[Piece], Alternatives]:
    """The lookarounds right after `^`, as in a password's rule, which are run only once. And all the rest."""
    pieces = alternatives[0]
    if len(alternatives) > 1 or not pieces or pieces[0].kind != "start" or not pieces[0].least:
        return [], alternatives
    end = 1
    while end < len(pieces) and pieces[end].kind == "ahead" and not _backtracks(pieces[end].inside):
        end += 1
    return pieces[1:end], [pieces[end:]]


def _backtracks(alternatives: Alternatives) -> bool:
    return any(piece.backtracks for pieces in alternatives for piece in pieces)


def _one_pass(alternatives: Alternatives, length: int) -> float:
    """The most that the engine that backtracks can do between two choices."""
    total = 0.0
    for piece in (piece for pieces in alternatives for piece in pieces):
        spend(3)
        if piece.kind == "group":
            cost = _one_pass(piece.inside, length) + 1
        elif piece.kind == "reference":
            cost = length + 1
        elif _backtracks(piece.inside):
            cost = (length + 1) * (_one_pass(piece.inside, length) + _CHOICE) + _tail(piece.inside, length)
        elif piece.inside:
            cost = _linear_alternatives(piece.inside, (0, piece.looks_back), length)[0] + _CHOICE
        else:
            cost = 1
        total += cost * max(piece.least, 1)
    return total


def _tail(alternatives: Alternatives, length: int) -> float:
    """The end of a pattern that needs no backtracking is handed to the other engine, anew after each backtrack."""
    total = 0.0
    for pieces in alternatives:
        start = max((position + 1 for position, piece in enumerate(pieces) if piece.backtracks), default=0)
        total += _linear_alternatives([pieces[start:]], (0, 0), length)[0]
        if start and start == len(pieces) and pieces[-1].kind == "group":
            total += _tail(pieces[-1].inside, length)
    return total

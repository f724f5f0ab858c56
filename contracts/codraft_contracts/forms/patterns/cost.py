"""The most work that matching a pattern can take, told from the pattern and the length of the text.

A match holds the GIL and cannot be interrupted, so its cost must be known before it starts. The unit is one character
tried against one part of the pattern.
"""

import math
import re
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codraft_contracts.forms.patterns.syntax import count_of, tokens
from codraft_contracts.work import spend

_Kind = Literal["character", "start", "assertion", "group", "ahead", "behind", "reference"]
_Alternatives = list[list["_Piece"]]
# The first and the last position in the text at which a piece may be tried.
_Window = tuple[float, float]

_LOOKAROUNDS: dict[str, _Kind] = {"(?=": "ahead", "(?!": "ahead", "(?<=": "behind", "(?<!": "behind"}
_BACK_REFERENCE = re.compile(r"\\[1-9k]")
_MULTILINE = re.compile(r"\(\?[a-zA-Z]{0,8}m")
_IGNORES_CASE = re.compile(r"\(\?[a-zA-Z]{0,8}i")
_CODE_POINTS_PER_STEP = 150
_ANYWHERE: _Window = (0, math.inf)
# What a backtracking engine does at each choice, beside trying characters.
_CHOICE = 8
# A lookbehind of varying length takes this many times as long to compile as the same pattern would elsewhere.
_VARYING_LOOKBEHIND = 150


class _Piece(NamedTuple):
    """`shortest` and `longest` are the lengths of one repetition. `backtracks` is whether it needs that engine."""

    kind: _Kind
    inside: _Alternatives = []  # noqa: RUF012 - It is never changed.
    shortest: float = 0
    longest: float = 0
    backtracks: bool = False
    least: int = 1
    most: float = 1
    states: int = 1
    looks_back: float = 0


class Cost:
    def __init__(self, pattern: str) -> None:
        self._anchors = () if _MULTILINE.search(pattern) else ("^", r"\A")
        spend(len(pattern))
        every = tokens(pattern)
        self._whole = _group("group", self._alternatives(iter(every)))
        self.folding_steps = sum(map(_folding_steps, every)) if _IGNORES_CASE.search(pattern) else 0
        self.backtracks = self._whole.backtracks
        # About the size of the compiled pattern, with each count spelled out.
        self.states = self._whole.states
        self.has_tangled_lookbehind = _has_tangled_lookbehind(self._whole)

    def of_match(self, length: int, backtracks: int) -> float:
        """With the engine that backtracks, a match gives up after `backtracks` of them."""
        if not self.backtracks:
            return _linear(self._whole, _ANYWHERE, length)[0]
        leading, rest = _split_leading(self._whole.inside)
        once = sum(_one_pass([[piece]], length) for piece in leading)
        # Each pass ends at a choice, which is either backtracked to or still open, at one of the text's positions.
        passes = (backtracks + length + 1) * (_one_pass(rest, length) + _CHOICE)
        return once + passes + (backtracks + 1) * _tail(rest, length)

    def _alternatives(self, rest: Iterator[str]) -> _Alternatives:
        """Reads up to the end of the group."""
        alternatives: _Alternatives = [[]]
        after_count = False
        for token in rest:
            pieces, count = alternatives[-1], count_of(token)
            if token == ")":
                break
            if token == "|":
                alternatives.append([])
            elif count is None:
                pieces.append(self._piece(token, rest))
            elif pieces and after_count and token == "+":
                # A possessive count scans ahead, and never comes back.
                pieces[-1] = _group("group", [[_group("ahead", [[pieces[-1]]]), pieces[-1]]])
            elif pieces and not (after_count and token == "?"):
                pieces[-1] = _repeated(_group("group", [[pieces[-1]]]) if after_count else pieces[-1], *count)
            after_count = count is not None
        return alternatives

    def _piece(self, token: str, rest: Iterator[str]) -> _Piece:
        if token.startswith("("):
            return _group(_LOOKAROUNDS.get(token, "group"), self._alternatives(rest))
        if token in self._anchors:
            return _Piece("start")
        if token in ("^", "$", r"\A", r"\z", r"\b", r"\B"):
            return _Piece("assertion")
        if _BACK_REFERENCE.match(token):
            return _Piece("reference", longest=math.inf, backtracks=True)
        return _Piece("character", shortest=1, longest=1, states=_states_of(token))


def _states_of(token: str) -> int:
    """The engine works on UTF-8, in which a class of letters is hundreds of ranges of bytes."""
    if properties := token.lower().count(r"\p{"):
        return 300 * properties
    if token in (".", r"\s", r"\S", r"\W", r"\D") or token.startswith("[^"):
        return 8 + len(token) // 4
    return 1 + len(token) // 4


def _folding_steps(token: str) -> int:
    """To ignore letter case, the engine goes through each range of a class one code point at a time."""
    if unbounded := sum(map(token.count, (r"\p", r"\P", r"\u{", r"\x{", r"\U"))):
        return unbounded * sys.maxunicode // _CODE_POINTS_PER_STEP
    highest = 0xFFFF if r"\u" in token else ord(max(token))
    return 40 + token.count("-") * highest // _CODE_POINTS_PER_STEP if token.startswith("[") else 0


def _group(kind: _Kind, inside: _Alternatives) -> _Piece:
    pieces = [piece for alternative in inside for piece in alternative]
    states = 1 + sum(piece.states for piece in pieces)
    shortest = min(sum(piece.shortest * piece.least for piece in each) for each in inside)
    longest = max(sum(_times(piece.longest, piece.most) for piece in each) for each in inside)
    if kind == "behind" and shortest != longest:
        states *= _VARYING_LOOKBEHIND
    if kind != "group":
        return _Piece(kind, inside, backtracks=True, states=states, looks_back=longest if kind == "behind" else 0)
    return _Piece(kind, inside, shortest, longest, any(piece.backtracks for piece in pieces), states=states)


def _has_tangled_lookbehind(piece: _Piece) -> bool:
    """One with a back reference or a lookaround inside, which the engine can take seconds to compile."""
    if piece.kind == "behind" and _backtracks(piece.inside):
        return True
    spend(1)
    return any(_has_tangled_lookbehind(inner) for pieces in piece.inside for inner in pieces)


def _repeated(piece: _Piece, least: int, most: int | None) -> _Piece:
    copies = max(least, most or 1)
    return piece._replace(least=least, most=math.inf if most is None else most, states=piece.states * copies)


def _times(length: float, count: float) -> float:
    return length * count if length and count else 0


def _linear(piece: _Piece, window: _Window, length: int) -> tuple[float, _Window]:
    """The cost in the engine that never backtracks, and the window after the piece.

    That engine tries each copy of a repeated piece at most once at each position at which it can be reached.
    """
    spend(3)
    first, last = window
    if piece.kind == "start" and piece.least:
        return 1, (0, 0)
    if piece.kind == "group" and piece.least == piece.most == 1:
        return _linear_alternatives(piece.inside, window, length)
    after = (first + piece.shortest * piece.least, last + _times(piece.longest, piece.most))
    if piece.most == math.inf:
        copies, reach = piece.least + 1, (first, math.inf)
    else:
        copies, reach = int(piece.most), (first, last + _times(piece.longest - piece.shortest, max(piece.most - 1, 0)))
    if piece.shortest:
        copies = min(copies, length + 1)
    if piece.kind == "group":
        return copies * _linear_alternatives(piece.inside, reach, length)[0], after
    return copies * (min(reach[1] - reach[0], length) + 1), after


def _linear_alternatives(alternatives: _Alternatives, window: _Window, length: int) -> tuple[float, _Window]:
    total = min(window[1] - window[0], length) + 1 if len(alternatives) > 1 else 0
    ends = []
    for pieces in alternatives:
        reached = window
        for piece in pieces:
            cost, reached = _linear(piece, reached, length)
            total += cost
        ends.append(reached)
    return total, (min(first for first, _ in ends), max(last for _, last in ends))


def _split_leading(alternatives: _Alternatives) -> tuple[list[_Piece], _Alternatives]:
    """The lookarounds right after `^`, as in a password's rule, which are run only once. And all the rest."""
    pieces = alternatives[0]
    if len(alternatives) > 1 or not pieces or pieces[0].kind != "start" or not pieces[0].least:
        return [], alternatives
    end = 1
    while end < len(pieces) and pieces[end].kind == "ahead" and not _backtracks(pieces[end].inside):
        end += 1
    return pieces[1:end], [pieces[end:]]


def _backtracks(alternatives: _Alternatives) -> bool:
    return any(piece.backtracks for pieces in alternatives for piece in pieces)


def _one_pass(alternatives: _Alternatives, length: int) -> float:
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


def _tail(alternatives: _Alternatives, length: int) -> float:
    """The end of a pattern that needs no backtracking is handed to the other engine, anew after each backtrack."""
    total = 0.0
    for pieces in alternatives:
        start = max((position + 1 for position, piece in enumerate(pieces) if piece.backtracks), default=0)
        total += _linear_alternatives([pieces[start:]], (0, 0), length)[0]
        if start and start == len(pieces) and pieces[-1].kind == "group":
            total += _tail(pieces[-1].inside, length)
    return total

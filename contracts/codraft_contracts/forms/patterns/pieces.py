"""A pattern as a tree of pieces, each with its count, the lengths that it can match and its compiled size."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codraft_contracts.forms.patterns.syntax import count_of, tokens
from codraft_contracts.work import spend

_Kind = Literal["character", "start", "assertion", "group", "ahead", "behind", "reference"]
Alternatives = list[list["Piece"]]

_LOOKAROUNDS: dict[str, _Kind] = {"(?=": "ahead", "(?!": "ahead", "(?<=": "behind", "(?<!": "behind"}
_BACK_REFERENCE = re.compile(r"\\[1-9k]")
_MULTILINE = re.compile(r"\(\?[a-zA-Z]{0,8}m")
# A lookbehind of varying length takes this many times as long to compile as the same pattern would elsewhere.
_VARYING_LOOKBEHIND = 150


class Piece(NamedTuple):
    """`shortest` and `longest` are the lengths of one repetition. `backtracks` is whether it needs that engine.

    `token` is the character, class or assertion as it is written, or the opening of the group.
    """

    kind: _Kind
    inside: Alternatives = []  # noqa: RUF012 - It is never changed.
    shortest: float = 0
    longest: float = 0
    backtracks: bool = False
    least: int = 1
    most: float = 1
    states: int = 1
    looks_back: float = 0
    token: str = ""
    is_lazy: bool = False


def parse(pattern: str) -> Piece:
    """The whole pattern, as one group."""
    spend(len(pattern))
    return _group("group", _Parser(pattern).alternatives(iter(tokens(pattern))))


def within(piece: Piece) -> Iterator[Piece]:
    """In the order in which they are written."""
    waiting = [piece]
    while waiting:
        spend(1)
        yield (outer := waiting.pop())
        waiting += reversed([inner for pieces in outer.inside for inner in pieces])


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._anchors = () if _MULTILINE.search(pattern) else ("^", r"\A")

    def alternatives(self, rest: Iterator[str]) -> Alternatives:
        """Reads up to the end of the group."""
        alternatives: Alternatives = [[]]
        after_count = False
        for token in rest:
            pieces, count = alternatives[-1], count_of(token)
            if token == ")":
                break
            if token == "|":
                alternatives.append([])
            elif count is None:
                pieces.append(self._piece(token, rest)._replace(token=token))
            elif pieces and after_count and token == "+":
                # A possessive count scans ahead, and never comes back.
                pieces[-1] = _group("group", [[_group("ahead", [[pieces[-1]]]), pieces[-1]]])
            elif pieces and after_count and token == "?":
                pieces[-1] = pieces[-1]._replace(is_lazy=True)
            elif pieces:
                pieces[-1] = _repeated(_group("group", [[pieces[-1]]]) if after_count else pieces[-1], *count)
            after_count = count is not None
        return alternatives

    def _piece(self, token: str, rest: Iterator[str]) -> Piece:
        if token.startswith("("):
            return _group(_LOOKAROUNDS.get(token, "group"), self.alternatives(rest))
        if token in self._anchors:
            return Piece("start")
        if token in ("^", "$", r"\A", r"\z", r"\b", r"\B"):
            return Piece("assertion")
        if _BACK_REFERENCE.match(token):
            return Piece("reference", longest=math.inf, backtracks=True)
        return Piece("character", shortest=1, longest=1, states=_states_of(token))


def _states_of(token: str) -> int:
    """The engine works on UTF-8, in which a class of letters is hundreds of ranges of bytes."""
    if properties := token.lower().count(r"\p"):
        return 300 * properties
    if token in (".", r"\s", r"\S", r"\W", r"\D") or token.startswith("[^"):
        return 8 + len(token) // 4
    return 1 + len(token) // 4


def _group(kind: _Kind, inside: Alternatives) -> Piece:
    pieces = [piece for alternative in inside for piece in alternative]
    states = 1 + sum(piece.states for piece in pieces)
    shortest = min(sum(piece.shortest * piece.least for piece in each) for each in inside)
    longest = max(sum(times(piece.longest, piece.most) for piece in each) for each in inside)
    if kind == "behind" and shortest != longest:
        states *= _VARYING_LOOKBEHIND
    if kind != "group":
        return Piece(kind, inside, backtracks=True, states=states, looks_back=longest if kind == "behind" else 0)
    return Piece(kind, inside, shortest, longest, any(piece.backtracks for piece in pieces), states=states)


def _repeated(piece: Piece, least: int, most: int | None) -> Piece:
    copies = max(least, most or 1)
    return piece._replace(least=least, most=math.inf if most is None else most, states=piece.states * copies)


def times(length: float, count: float) -> float:
    return length * count if length and count else 0

"""Matches a pattern one counted step at a time, so a text is charged what it takes and not what the worst could.

This is far slower than the library, but it can be stopped, and it shares the GIL. It only puts the pieces together:
which characters a class takes is still the library's word.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codraft_contracts import limits
from codraft_contracts.forms.patterns.pieces import Alternatives, Piece, parse, within
from codraft_contracts.forms.patterns.syntax import count_of, tokens
from codraft_contracts.work import spend

_LEADING_FLAGS = re.compile(r"(?:\(\?[is]{1,2}\))?")
_CAPTURES = re.compile(r"\((?:\?<([^=!>][^>]*)>)?")
_GROUPS_OF_ECMASCRIPT = re.compile(r"\((?:\?(?::|<?[=!]|<\w+>))?")
_WORD_CHARACTER = r"\b"
# Each is compiled by itself, and they must all fit the cache of patterns.
_MOST_DIFFERENT_TOKENS = 200
_STEPS_PER_MOVE = 2
_CHARACTERS_PER_STEP = 8
# Each takes about a kilobyte, and Python's collector holds the GIL while it looks through them.
_MOST_OPEN_CHOICES = 20_000


class _Next(NamedTuple):
    """What is left to match: `pieces[at:]`, and `then` whatever follows their group.

    The first of them has been matched `times` already, the last time from `began`.
    """

    pieces: list[Piece]
    at: int
    then: "_Next | None"
    times: int = 0
    began: int = -1


# Where each group that is referred back to began and ended.
_Captured = dict[int, tuple[int, int]]
_State = tuple[int, _Next | None, _Captured]


class _GaveUp(Exception):
    pass


def can_step_through(pattern: str) -> bool:
    """Whether it has several pieces, all of them ECMAScript's. The flags `i` and `s` may come first."""
    every = tokens(_LEADING_FLAGS.sub("", pattern, count=1))
    spend(len(every))
    if len(set(every)) > _MOST_DIFFERENT_TOKENS:
        return False
    depth = 0
    for before, token in zip(["(", *every], every, strict=False):
        depth += token.startswith("(") - (token == ")")
        is_count = count_of(token) is not None
        # As in the flags `(?m)`, or the possessive `a*+`.
        counts_nothing = is_count and (before.startswith("(") or before == "|" or (count_of(before) and token != "?"))
        is_foreign_group = token.startswith("(") and not _GROUPS_OF_ECMASCRIPT.fullmatch(token)
        is_long_number = token.isdigit() and before.startswith("\\") and before[1:].isdigit()
        if depth < 0 or counts_nothing or is_foreign_group or is_long_number or token == r"\Z":
            return False
    return depth == 0 and sum(token != ")" and not token.startswith("(") for token in every) > 1


class Stepwise:
    """`match_alone` is given one of the patterns in `alone`, which has one for each piece, and one character.

    Raises `ValueError` if a back reference leads nowhere.
    """

    def __init__(self, pattern: str, match_alone: Callable[[str, str], bool | None]) -> None:
        self.match_alone = match_alone
        body = _LEADING_FLAGS.sub("", pattern, count=1)
        flags = pattern.removesuffix(body)
        self.ignores_case = "i" in flags
        self.whole = parse(body)
        pieces = list(within(self.whole))
        self.numbers = _numbers_referred_to(pieces)
        written = {piece.token for piece in pieces if piece.kind == "character"}
        # In a pattern that backtracks, the library's `\w` and `\d` take all of Unicode's letters and digits.
        template = flags + ("(?={})" if self.whole.backtracks else "{}")
        self.alone = {token: template.format(token) for token in written | {_WORD_CHARACTER}}

    def match(self, text: str) -> bool | None:
        """None if it would take too long to tell."""
        attempt = _Attempt(self, text)
        is_anchored = all(pieces and pieces[0].kind == "start" and pieces[0].least for pieces in self.whole.inside)
        starts = range(1 if is_anchored else len(text) + 1)
        try:
            return any(attempt.search(self.whole.inside, start, {}) is not None for start in starts)
        except _GaveUp:
            return None


def _numbers_referred_to(pieces: list[Piece]) -> dict[int, int]:
    """By its `id`, the group's number for each back reference, and for each group that one leads to."""
    groups = [(piece, opening[1]) for piece in pieces if (opening := _CAPTURES.fullmatch(piece.token))]
    by_reference = {}
    for number, (group, name) in enumerate(groups, 1):
        by_reference[rf"\{number}"] = by_reference[rf"\k<{name}>"] = number, group
    numbers = {}
    for reference in (piece for piece in pieces if piece.kind == "reference"):
        if reference.token not in by_reference:
            raise ValueError(f"{reference.token} refers to no group")
        number, group = by_reference[reference.token]
        numbers[id(reference)] = numbers[id(group)] = number
    return numbers


class _Attempt:
    """Of one text. It backtracks with a stack of its own, so only lookarounds recurse."""

    def __init__(self, pattern: Stepwise, text: str) -> None:
        self._pattern, self._text = pattern, text
        self._steps_left = limits.MATCH_STEPS + len(text)
        self._taken: dict[str, dict[str, bool]] = {}

    def search(self, inside: Alternatives, start: int, captured: _Captured, end: int | None = None) -> _Captured | None:
        """None if no alternative matches from `start`, and up to `end` if that is given."""
        choices: list[Iterator[_State]] = [((start, _Next(pieces, 0, None), captured) for pieces in inside)]
        while choices:
            self._spend(_STEPS_PER_MOVE)
            if len(choices) > _MOST_OPEN_CHOICES:
                raise _GaveUp
            if (state := next(choices[-1], None)) is None:
                choices.pop()
                continue
            position, left, found = state
            while left and left.at == len(left.pieces):
                left = left.then
            if left:
                choices.append(self._moves(position, left, found))
            elif end in (None, position):
                return found
        return None

    def _spend(self, steps: int) -> None:
        spend(steps)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _GaveUp

    def _moves(self, position: int, left: _Next, captured: _Captured) -> Iterator[_State]:
        """Each way to go on, the preferred one first."""
        piece, after = left.pieces[left.at], _Next(left.pieces, left.at + 1, left.then)
        if piece.kind == "character":
            yield from ((end, after, captured) for end in self._ends_of_run(piece, position))
            return
        if left.times and piece.kind == "group" and (number := self._pattern.numbers.get(id(piece))):
            captured = captured | {number: (left.began, position)}
        may_stop = left.times >= piece.least
        may_repeat = left.times < piece.most and not (may_stop and left.began == position)
        if may_stop and piece.is_lazy:
            yield position, after, captured
        if may_repeat:
            again = _Next(left.pieces, left.at, left.then, left.times + 1, position)
            yield from self._once(piece, position, again, captured)
        if may_stop and not piece.is_lazy:
            yield position, after, captured

    def _once(self, piece: Piece, position: int, then: _Next, captured: _Captured) -> Iterator[_State]:
        if piece.kind == "group":
            yield from ((position, _Next(pieces, 0, then), captured) for pieces in piece.inside)
        elif piece.kind == "reference":
            if (end := self._end_of_copy(piece, position, captured)) is not None:
                yield end, then, captured
        elif piece.kind in ("ahead", "behind"):
            found = self._look_around(piece, position, captured)
            if piece.token.endswith("!") and found is None:
                yield position, then, captured
            elif piece.token.endswith("=") and found is not None:
                yield position, then, found
        elif self._holds(piece.token, position):
            yield position, then, captured

    def _look_around(self, piece: Piece, position: int, captured: _Captured) -> _Captured | None:
        if piece.kind == "ahead":
            return self.search(piece.inside, position, captured)
        for start in range(position, int(max(position - piece.looks_back, 0)) - 1, -1):
            if (found := self.search(piece.inside, start, captured, end=position)) is not None:
                return found
        return None

    def _end_of_copy(self, reference: Piece, position: int, captured: _Captured) -> int | None:
        """The copy of a group that took no part in the match is empty."""
        span = captured.get(self._pattern.numbers[id(reference)], (0, 0))
        end = position + span[1] - span[0]
        self._spend((end - position) // _CHARACTERS_PER_STEP)
        original, copy = self._text[span[0] : span[1]], self._text[position:end]
        if self._pattern.ignores_case:
            original, copy = original.lower(), copy.lower()
        return end if original == copy else None

    def _holds(self, assertion: str, position: int) -> bool:
        if assertion in ("^", r"\A"):
            return position == 0
        if assertion in ("$", r"\z"):
            return position == len(self._text)
        beside = self._text[max(position - 1, 0) : position + 1]
        is_boundary = sum(self._takes(_WORD_CHARACTER, character) for character in beside) == 1
        return is_boundary == (assertion == r"\b")

    def _ends_of_run(self, piece: Piece, start: int) -> range:
        """Where a character with a count, such as `[a-z]+`, may end."""
        end, last = start, min(len(self._text), start + piece.most)
        while end < last and self._takes(piece.token, self._text[end]):
            end += 1
            if (end - start) % _CHARACTERS_PER_STEP == 0:
                self._spend(_STEPS_PER_MOVE)
        ends = range(start + piece.least, end + 1)
        return ends if piece.is_lazy else ends[::-1]

    def _takes(self, token: str, character: str) -> bool:
        try:
            return self._taken[token][character]
        except KeyError:
            self._spend(_STEPS_PER_MOVE)
        is_taken = self._pattern.match_alone(self._pattern.alone[token], character)
        if is_taken is None:
            raise _GaveUp
        self._taken.setdefault(token, {})[character] = is_taken
        return is_taken

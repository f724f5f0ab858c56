"""Texts that a pattern takes, made from the pattern itself. Each is checked against it, so none is ever wrong."""

import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.forms.patterns.syntax import count_of, tokens
from codraft_contracts.work import spend

KEYBOARD = string.digits + string.ascii_letters + " " + string.punctuation

_LONGEST = 40
_MOST_STEPS = 400
_OPEN_ENDED_REPEATS = 3
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ASSERTIONS = ("^", "$", r"\b", r"\B")
# A class gives a character of the first of these that it has. Their order makes "12345" and "abc".
_PREFERRED = (string.ascii_lowercase, string.ascii_uppercase, "1234567890", "-", " ", string.punctuation)


class _Piece(NamedTuple):
    """`what` is one token that matches a character, or a group's alternatives."""

    what: "str | list[list[_Piece]]"
    least: int = 1
    most: int | None = 1


@lru_cache(maxsize=256)
def examples(pattern: str) -> tuple[str, ...]:
    """Its shortest and its fullest form, in the first alternatives and then in the last. There may be none."""
    spend(len(pattern))
    whole = _Piece(_alternatives(iter(tokens(pattern))))
    made = (_example(whole, alternative, full=full) for alternative in (0, -1) for full in (False, True))
    return tuple(dict.fromkeys(text for text in made if 0 < len(text) <= _LONGEST and matcher(pattern)(text)))


@lru_cache(maxsize=256)
def characters(pattern: str) -> str:
    """Those of the keyboard that the pattern has a place for."""
    spend(3 * len(pattern))
    allowed = set().union(*map(_matched_by, _tokens_in(_alternatives(iter(tokens(pattern))))))
    return "".join(character for character in KEYBOARD if character in allowed)


def _alternatives(rest: Iterator[str]) -> list[list[_Piece]]:
    """Reads up to the end of the group. What matches no character, such as a lookahead, is left out."""
    alternatives: list[list[_Piece]] = [[]]
    after_count = False
    for token in rest:
        pieces, count = alternatives[-1], count_of(token)
        if token == ")":
            break
        if token == "|":
            alternatives.append([])
        elif count:
            # A second count, as in `+?`, only makes the first one lazy.
            if pieces and not after_count:
                pieces[-1] = _Piece(pieces[-1].what, *count)
        elif token.startswith("("):
            group = _alternatives(rest)
            pieces.append(_Piece([[]] if token in _LOOKAROUNDS else group))
        elif token not in _ASSERTIONS:
            pieces.append(_Piece(token))
        after_count = count is not None
    return alternatives


def _tokens_in(alternatives: list[list[_Piece]]) -> Iterator[str]:
    for pieces in alternatives:
        for piece in pieces:
            yield from [piece.what] if isinstance(piece.what, str) else _tokens_in(piece.what)


@lru_cache(maxsize=1024)
def _matched_by(token: str) -> str:
    if len(token) == 1 and token != ".":
        return token
    try:
        return "".join(filter(matcher(f"^{token}$"), KEYBOARD))
    except ValueError:  # A back reference means nothing alone.
        return ""


def _example(whole: _Piece, alternative: int, *, full: bool) -> str:
    text = ""
    for allowed in islice(_steps(whole, alternative, full=full), _MOST_STEPS):
        text += _next_character(allowed, text)
    return text.strip()


def _steps(piece: _Piece, alternative: int, *, full: bool) -> Iterator[str]:
    """The characters that may stand at each place. Entering a group is a step too, so that empty loops end."""
    repeats = piece.least
    if piece.most is None and (full or repeats) and isinstance(piece.what, str):
        repeats = max(repeats, _OPEN_ENDED_REPEATS)
    elif full:
        repeats = piece.most if piece.most is not None and piece.most <= _LONGEST // 2 else max(repeats, 1)
    for _ in range(repeats):
        if isinstance(piece.what, str):
            yield _matched_by(piece.what)
            continue
        yield ""
        for inner in piece.what[alternative]:
            spend(1)
            yield from _steps(inner, alternative, full=full)


def _next_character(allowed: str, before: str) -> str:
    spend(2 + len(before) // 4)
    for alphabet in _PREFERRED:
        start = sum(character in alphabet for character in before) % len(alphabet)
        for character in alphabet[start:] + alphabet[:start]:
            if character in allowed:
                return character
    return allowed[:1]

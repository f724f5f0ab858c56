"""A pattern means what it means to a browser's `new RegExp(pattern)`.

The validator takes only the strict syntax of ECMAScript's `u` flag, so the looser spellings are rewritten into it.
"""

import re

from codraft_contracts.work import spend

_ESCAPE = (
    r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|[pPux]\{[^}]{0,80}\}|[pP][LMNPSZC]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|c[A-Za-z]"
    r"|k<[^>]{0,80}>|.)"
)
_CLASS = re.compile(r"\[(?:\\.|[^\]\\])*+\]", re.DOTALL)
_GROUP = r"\(\?(?:<?[=!]|<[^>]{0,80}>|[a-z-]{0,16}:)"
# A class that is never closed takes the rest of the pattern, so that no part of it is read twice.
_TOKEN = re.compile(rf"{_ESCAPE}|{_CLASS.pattern}|\[.*|{_GROUP}|\{{\d+(?:,\d*)?\}}|.", re.DOTALL)
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_CLASS_MEMBER = re.compile(f"{_ESCAPE}|.", re.DOTALL)
_SHORTHAND = re.compile(r"\\[dDsSwW]|\\[pP].+")
_SURROGATE = re.compile(r"\\u([dD][89a-fA-F][0-9a-fA-F]{2})")
# Without the `u` flag an emoji is two surrogates. The validator sees it as one character.
_PAIR_OF_HALVES = re.compile(r"\[\\uD800-\\uDBFF\]\[\\uDC00-\\uDFFF\]", re.IGNORECASE)
_BOTH_HALVES = re.compile(r"\\uD800-\\uDFFF", re.IGNORECASE)
_BEYOND_16_BITS = r"\u{10000}-\u{10FFFF}"
# After a backslash, any other single character stands for itself. `\A`, `\z` and `\Z` are left for the validator to
# refuse or take: in a schema that was written for another language they are anchors, and never letters.
_MEANINGFUL_ESCAPES = frozenset("^$\\.*+?()[]{}|/bBdDsSwWfnrtv0123456789AzZ")
_VERBOSE = re.compile(r"\(\?([a-z]{0,8})x([a-z]{0,8})\)")
# The first group is what the flag `x` leaves as it is.
_SPACE_OR_COMMENT = re.compile(rf"(\\.|{_CLASS.pattern}|\[.*)|#[^\n]*|[ \t\r\n]", re.DOTALL)
_ANY, _NONE = r"[\s\S]", r"[^\s\S]"


def tokens(pattern: str) -> list[str]:
    """Each is a character, an escape, a whole class, the opening of a group, or a count in braces."""
    return _TOKEN.findall(pattern)


def count_of(token: str) -> tuple[int, int | None] | None:
    """How often a token such as `+` or `{2,5}` repeats what is before it, at least and at most."""
    if not token.startswith("{") or len(token) == 1:
        return _COUNTS.get(token)
    least, comma, most = token[1:-1].partition(",")
    if not comma:
        return int(least), int(least)
    return int(least), int(most) if most else None


def strict(pattern: str) -> str:
    spend(len(pattern))
    pattern = _without_verbose_flag(pattern)
    whole_characters = _BOTH_HALVES.sub(lambda _: _BEYOND_16_BITS, _PAIR_OF_HALVES.sub(r"[\\uD800-\\uDFFF]", pattern))
    return "".join(map(_strict_token, tokens(whole_characters)))


def _without_verbose_flag(pattern: str) -> str:
    """A pattern from a Python program may open with `(?x)`, after which spaces and comments mean nothing."""
    if not (verbose := _VERBOSE.match(pattern)):
        return pattern
    other_flags = verbose[1] + verbose[2]
    compact = _SPACE_OR_COMMENT.sub(r"\1", pattern[verbose.end() :])
    return f"(?{other_flags}){compact}" if other_flags else compact


def _strict_token(token: str) -> str:
    if token in ("{", "}", "]"):
        return f"\\{token}"
    if _CLASS.fullmatch(token):
        return _strict_class(token[1:-1])
    return _strict_escape(token) if token.startswith("\\") else token


def _strict_escape(escape: str) -> str:
    if len(escape) == 2 and escape[1] not in _MEANINGFUL_ESCAPES:
        return escape[1]
    if len(halves := _SURROGATE.findall(escape)) == 2:
        return bytes.fromhex("".join(halves)).decode("utf-16-be")
    return escape


def _strict_class(inside: str) -> str:
    if inside in ("", "^"):
        return _ANY if inside else _NONE
    members = _CLASS_MEMBER.findall(inside)
    written = []
    for position, member in enumerate(members):
        neighbours = members[max(position - 1, 0) : position + 2]
        # A hyphen beside `\w` or `\d` cannot make a range, so it is a hyphen.
        if member == r"\-" or (member == "-" and any(map(_SHORTHAND.fullmatch, neighbours))):
            written.append(r"\-")
        else:
            written.append(_strict_escape(member) if member.startswith("\\") else member)
    return f"[{''.join(written)}]"

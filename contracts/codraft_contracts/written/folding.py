"""Text made uniform for matching. Every character keeps its position, so a span of the result is one of the text."""

import re
import unicodedata

_UNUSUAL = re.compile(r"[^\x00-\x7f]")
_PLAIN = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2018\u2019\u02bc", "'"),
    **dict.fromkeys("\ufeff\u200b\u200e\u200f", " "),
    "\u0130": "i",  # Its lower case is two characters.
}


def fold(text: str) -> str:
    """In lower case, with ASCII digits, spaces, hyphens and apostrophes."""
    return _UNUSUAL.sub(_plain, text).lower()


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Zs":
        return " "
    if "\uff01" <= character <= "\uff5e":  # The full-width forms of ASCII.
        return unicodedata.normalize("NFKC", character)
    return _PLAIN.get(character, character)

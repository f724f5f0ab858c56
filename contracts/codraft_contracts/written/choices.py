"""Which of a field's choices a text names, by its value or its label."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from codraft_contracts.forms.presentation import spelled

# Signs, and marks before a digit, are kept: they are all that tells A+ from A-, and 1.5 from 15.
_IGNORED = re.compile(r"[\s_]|[-.,'\u2019/()](?=[^\W\d]|\s)|[.)]$")


def matching_choices(typed: str, values: Sequence[Any], labels: Sequence[str]) -> list[int]:
    """Their positions. The closest spelling wins, and at each closeness a value wins over a label."""
    spellings: tuple[Callable[[str], str], ...] = (str.strip, _caseless, _loose)
    for spell in spellings:
        wanted = spell(typed)
        for names in (map(spelled, values), labels):
            if wanted and (found := [at for at, name in enumerate(names) if spell(name) == wanted]):
                return found
    return []


def _caseless(text: str) -> str:
    return text.strip().casefold()


def _loose(text: str) -> str:
    letters = unicodedata.normalize("NFKD", _caseless(text))
    return _IGNORED.sub("", re.sub("[\u0300-\u036f]", "", letters))

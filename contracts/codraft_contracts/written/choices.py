"""Which of a field's choices a text names, by its value or its label."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from codraft_contracts.forms.presentation import spelled
from codraft_contracts.unicode_forms import normalized
from codraft_contracts.work import expect

# Signs, and marks before a digit, are kept: they are all that tells A+ from A-, and 1.5 from 15.
_IGNORED = re.compile(r"[\s_]|[-.,'\u2019/()](?=[^\W\d]|\s)|[.)]$")


class ChoiceIndex:
    """The closest spelling wins, and at each closeness a value wins over a label."""

    def __init__(self, values: Sequence[Any], labels: Sequence[str]) -> None:
        self._tables: list[tuple[Callable[[str], str], dict[str, list[int]]]] = []
        expect(sum(12 + len(label) // 2 for label in labels))
        for spell in (_exact, _caseless, _loose):
            for names in (map(spelled, values), labels):
                positions: dict[str, list[int]] = {}
                for position, name in enumerate(names):
                    positions.setdefault(spell(name), []).append(position)
                self._tables.append((spell, positions))

    def positions(self, typed: str) -> list[int]:
        expect(10 + len(typed) // 4)
        for spell, positions in self._tables:
            if (wanted := spell(typed)) and wanted in positions:
                return positions[wanted]
        return []


def positions_with_words(labels: Sequence[str], typed: str) -> list[int]:
    """The labels that have every typed word, as "H-204 Home insurance" has "home"."""
    wanted = _words(typed)
    return [position for position, label in enumerate(labels) if wanted and wanted <= _words(label)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+[+#]*", _without_accents(text)))


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalized("NFKD", _caseless(text)))


def _exact(text: str) -> str:
    return text.strip()


def _caseless(text: str) -> str:
    return text.strip().casefold()


def _loose(text: str) -> str:
    return _IGNORED.sub("", _without_accents(text))

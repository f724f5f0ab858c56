"""Ranks a form's fields by the words that they share with a text. A rare word counts for more. No model is used."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from codraft_contracts.caching import cache_for_short_texts
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node

# "treated" and "treatment" agree this far.
_STEM_LETTERS = 5
# One match of a regular expression holds the interpreter's lock, so a long file is read in pieces.
_PIECE_CHARACTERS = 10_000

# What a word counts for, by where the form has it.
_IN_LABEL, _IN_SECTION, _IN_ROW, _IN_CHOICE, _IN_DESCRIPTION = 1.0, 0.8, 0.6, 0.5, 0.4
# An address is given whole, though only one of its lines may be named.
_FROM_NEIGHBOUR = 0.7

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}]{{2,}}|\d{{3,}}")
_COMMON = """
about after all also am an and any are as at be been but by can did do does for from had has have he her him his how if
in into is it its me my no not of on or our please set she so that the their them then there they this to up us was we
were what when which who will with would yes you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())

# What people write, and the words that forms use for it.
_HINTS = [
    (re.compile(pattern, re.IGNORECASE), words)
    for pattern, words in {
        r"\w@\w": "email",
        r"\b\d{3}\W{1,2}\d{3}\W\d{4}\b|\+\d\d|\b(?:call|cell|mobile|tel|telephone)\b": "phone telephone",
        r"\b(?:liv(?:e|es|ing)|moved?|moving|resides?)\b": "address",
        r"\b(?:street|st|road|rd|avenue|ave|lane|boulevard|blvd)\b": "address street city zip postal",
        r"\b(?:born|birthday|dob)\b": "birth dob",
        r"\b(?:died|passed away|deceased)\b": "death deceased",
        r"\b(?:wife|husband|married|partner|divorced|widowed)\b": "spouse marital marriage",
        r"\b(?:sons?|daughters?|kids?|child|children)\b": "child dependent",
        r"\b(?:i am|i['\u2019]m|called|named|surname|mrs?|ms)\b": "name",
        r"\b(?:work(?:s|ed|ing)?|jobs?)\b": "employer employment occupation",
        r"\b(?:earn(?:s|ed)?|salary|wages?|paid)\b": "income earnings salary",
        r"[$€£]\s?\d|\b(?:dollars|euros|pounds)\b": "amount",
        r"\b(?:served|enlisted|discharged|army|navy|air force|marines)\b": "service branch",
        r"\b(?:studied|graduated|college|university|school)\b": "education school",
        r"\b(?:diagnosed|suffer(?:s|ing)?|injur(?:y|ed)|pain|illness)\b": "condition disability",
        r"\b(?:male|female|man|woman)\b": "gender sex",
    }.items()
]


def terms_of(text: str) -> set[str]:
    """The stems of a text's words, and of the words that a form would use for what it says."""
    terms: set[str] = set()
    for start in range(0, len(text), _PIECE_CHARACTERS):
        # The pieces overlap, so that each word is whole in one of them.
        piece = text[max(start - 50, 0) : start + _PIECE_CHARACTERS]
        hinted = [words for pattern, words in _HINTS if pattern.search(piece)]
        terms.update(_stems(" ".join([piece, *hinted])))
    return terms


@cache_for_short_texts(8_192)
def terms_of_label(label: str) -> frozenset[str]:
    return frozenset(_stems(label))


def _stems(text: str) -> Iterator[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", text))).casefold()
    for word in set(_WORD.findall(plain)) - _COMMON_WORDS:
        singular = re.sub("ies$", "y", word).removesuffix("s") if len(word) > 3 else word
        yield singular[:_STEM_LETTERS]


class Relevance:
    def __init__(self, fields: Mapping[str, list[Node]]) -> None:
        """Each field by name, with its nodes: the sections around it, itself, and the fields of its rows."""
        self._weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._sections: dict[str, tuple[str, ...]] = {}
        for name, nodes in fields.items():
            own = next(node for node in nodes if node.field.name == name)
            self._sections[name] = own.path[:-1]
            for node in nodes:
                weight = _IN_LABEL if node is own else _IN_SECTION if len(node.path) < len(own.path) else _IN_ROW
                self._add(name, terms_of_label(f"{node.field.key} {node.field.label}"), weight)
                self._add(name, _stems(node.field.description), _IN_DESCRIPTION)
                for choice in node.field.choices:
                    self._add(name, terms_of_label(f"{spelled(choice.value)} {choice.label}"), _IN_CHOICE)

    def _add(self, name: str, terms: Iterable[str], weight: float) -> None:
        for term in terms:
            self._weights[term][name] = max(weight, self._weights[term].get(name, 0))

    def scores(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Of the fields that have any of these terms, and of their neighbours. Each term has its weight in the text."""
        own: Counter[str] = Counter()
        # Sorted, so that the sums, and with them the order of equal fields, are the same in every process.
        for term in sorted(terms.keys() & self._weights.keys()):
            rarity = math.log(1 + len(self._sections) / len(self._weights[term]))
            own.update({name: terms[term] * weight * rarity for name, weight in self._weights[term].items()})
        best_in: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for name, score in own.items():
            if section := self._sections[name]:
                best_in[section] = max(best_in[section], score)
        scores = {name: max(own[name], _FROM_NEIGHBOUR * best_in[section]) for name, section in self._sections.items()}
        return {name: score for name, score in scores.items() if score}

"""English words, reduced so that a label and a sentence can be compared."""

import re
from typing import NamedTuple

import snowballstemmer

from codraft_agents.reader.span import Span
from codraft_contracts.caching import cache_for_short_texts

STEM_LETTERS = 7
_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)?")
_STEMMER = snowballstemmer.stemmer("english")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(alternatives: str) -> re.Pattern[str]:
    """Whole words, in any case."""
    return re.compile(rf"\b(?:{alternatives})\b", re.I)


FUNCTION_WORDS = word_set(
    "a an the and or of to for in on at by with from as is are was were be been being am do does did have has had "
    "will would shall should can could may might i you we he she it they me us him them my your our his her its "
    "their this that these those what which who when where why how if any please so there here also"
)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_NEGATION = re.compile(
    r"\b(?:no|not|never|neither|nor|none|nobody|without|non|cannot|instead of|rather than)\b|n['\u2019]t\b", re.I
)


class Word(NamedTuple):
    """`plain` is the word without case, a possessive or a plural s. `stem` also joins "injured" and "injuries"."""

    span: Span
    plain: str
    stem: str


def content_words(text: str) -> list[Word]:
    return [
        Word(Span(*match.span()), *_reduced(match[0]))
        for match in _WORD.finditer(text)
        if re.split("['\u2019]", match[0].casefold())[0] not in FUNCTION_WORDS
    ]


def stems(text: str) -> frozenset[str]:
    return frozenset(word.stem for word in content_words(text))


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


@cache_for_short_texts(8192)
def _reduced(word: str) -> tuple[str, str]:
    word = re.sub("['\u2019]s$", "", word.casefold())
    word = _DIGITS.get(word, word)
    plain = word.removesuffix("s") if len(word) > 3 else word
    return plain, _STEMMER.stemWord(word)[:STEM_LETTERS]

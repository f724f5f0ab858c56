"""People's names in a letter, and which of them is the writer's."""

import re
from collections.abc import Iterator

import nameparser

from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import FUNCTION_WORDS, word_set

_CAPITALISED = r"(?![a-z])[^\W\d_](?:[^\W\d_]|['\u2019-](?!s\b)[^\W\d_]){1,40}"
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Mx|Prof)\.? "
_PARTICLE = r"(?:van|von|der|den|de|del|della|da|di|dos|du|la|le|bin|al|ter)"
_SUFFIX = r",? (?:Jr\.|Sr\.|MD\b|PhD\b|DDS\b)"
_SPACE = r"(?: {1,3}| *\n *)"
_NAME = rf"(?:{_TITLE})?{_CAPITALISED}(?:(?: [A-Z]\.)*(?: {_PARTICLE})*{_SPACE}{_CAPITALISED})*(?:{_SUFFIX})?"
_ANY_NAME = re.compile(rf"(?<![\w'\u2019&-]){_NAME}(?![\w@])")
_BEFORE_OWN_NAME = re.compile(r"(?:\bmy (?:full |legal )?name(?: is|['\u2019]s)|\bI,|\bme,)\s+$", re.I)
_BEFORE_LIKELY_OWN_NAME = re.compile(r"\b(?:I am|I['\u2019]m|this is)\s+$", re.I)
MOST_NAME_WORDS = 5
# Capitalised words that show a run of them to be something other than a person.
_NOT_IN_NAMES = word_set(
    "inc llc ltd co corp corporation company group partners associates services solutions systems technologies "
    "university college school institute academy hospital clinic center centre council foundation bank department "
    "team office committee agency studio studios gallery labs form application request report agreement program "
    "programme project number name address date type amount level id degree manager officer director coordinator "
    "engineer analyst specialist monday tuesday wednesday thursday friday saturday sunday street avenue road"
)
# These are capitalised only because they start a sentence.
_OPENERS = (FUNCTION_WORDS - {"will", "may", "do", "an"}) | word_set(
    "dear hi hello hey thanks meet contact applicant patient policyholder student artist "
    "additionally furthermore currently yesterday today"
)


def find_names(letter: Letter) -> list[Span]:
    """Runs of two or more capitalised words that may name a person."""
    return [span for span in _capitalised_runs(letter) if len(letter.at(span).split()) > 1]


def writers_names(letter: Letter) -> Iterator[tuple[Span, bool]]:
    """Each place where the writer gives a name, and whether they say there that it is theirs."""
    first_line = letter.signature[0] if letter.signature else None
    for span in _capitalised_runs(letter):
        before = letter.text[max(0, span.start - 30) : span.start]
        is_signed = first_line is not None and 0 <= span.start - first_line.start <= len("- ")
        is_sender = "from" in letter.headers and letter.headers["from"].holds(span)
        if _BEFORE_OWN_NAME.search(before):
            yield span, True
        elif is_signed or is_sender or _BEFORE_LIKELY_OWN_NAME.search(before):
            yield span, False


def name_parts(name: str) -> dict[str, str]:
    """Of `given`, `middle` and `family`, those that the name has."""
    parsed = nameparser.parse(name)
    parts = {"given": parsed.given, "middle": parsed.middle, "family": parsed.family}
    return {part: words for part, words in parts.items() if words}


def _capitalised_runs(letter: Letter) -> Iterator[Span]:
    for sentence in letter.sentences:
        for match in _ANY_NAME.finditer(letter.text, *sentence):
            start, words = match.start(), match[0].split()
            while words and words[0].casefold() in _OPENERS:
                start = letter.text.find(words[1], start + len(words[0])) if words[1:] else match.end()
                del words[0]
            is_a_thing = any(word.casefold() in _NOT_IN_NAMES for word in words)
            if words and len(words) <= MOST_NAME_WORDS and not is_a_thing:
                yield Span(start, match.end())

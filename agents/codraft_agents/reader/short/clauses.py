"""A short message as clauses, and which of them the claims so far leave unexplained."""

import re

from codraft_agents.reader.claims import Claim
from codraft_agents.reader.fields.cues import with_alike
from codraft_agents.reader.fields.targets import Kind
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.phrases import trimmed
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import stems

SHORT_WORDS = 30
SHORT_CHARACTERS = 400
SHORT_LINES = 6

# What may come before the point of a clause.
# "No" opens "no, Biscuit" and "no it's Biscuit", but is the point of "no grooming".
OPENING = (
    r"(?:(?:please|actually|oh|oops|u+m+|h+m+|ok|okay|also|now|then|sorry|and|can you|could you"
    r"|no(?=,|\s+(?:it|that|the|my|make|set|change|call|I)\b))\b[,\s]*)*"
)
_BETWEEN_CLAUSES = re.compile(r"\s*(?:[,;]\s+(?:and\s+)?|\n|(?<=\w\w\w)\.\s+|\s(?:and|but)\s)\s*")
_FILLER = stems(
    "make set change mark put use actually ok okay also now then just instead need should really very no not"
)
_SMALL_TALK = re.compile(
    r"\W*+(?:(?:hi|hello|hey|thank you|thanks|ok|okay|yes|no idea|no|nope|sure|skip|later|help|undo|stop|wait|great"
    r"|good|cool|perfect|please|never ?mind|nothing|done|submit|bye|go on|that['\u2019]s (?:all|it|wrong)"
    r"|h+m+|u+[mh]+|e+r+m*|a+h+|o+h+|huh|oops|lol|idk|n/a|none|unknown|dunno|maybe|yeah|yep|what|sorry|nice|fine"
    r"|(?:hold|hang) on|(?:one|just a) (?:sec|second|moment|minute)|let me (?:check|look|see|think)"
    r"|there|it|that|very much|a lot|(?:I )?(?:don['\u2019]?t|do not) (?:know|have (?:one|it))"
    r"|(?:I['\u2019]m )?not sure|not (?:now|yet))\b\W*+)*+",
    re.I,
)
_QUESTION = re.compile(r"\s*(?:what|why|how|who|where|which|can|could|is|are|do|does)\b.*\?\s*", re.I | re.S)


def is_short(letter: Letter) -> bool:
    words = letter.text.split()
    has_few_words = len(words) <= SHORT_WORDS and sum(map(len, words)) <= SHORT_CHARACTERS
    return has_few_words and len(letter.lines) <= SHORT_LINES and not letter.headers


def gives_nothing(words: str) -> bool:
    """Thanks, a greeting, "I don't know", or a question."""
    return bool(_SMALL_TALK.fullmatch(words) or _QUESTION.fullmatch(words))


def clauses_of(inquiry: Inquiry) -> list[Span]:
    """A comma inside a date, an address, a number or a quotation parts nothing."""
    text, mentions = inquiry.letter.text, inquiry.mentions
    whole = [*inquiry.letter.quoted, *mentions[Kind.DATE], *mentions[Kind.ADDRESS], *mentions[Kind.NUMBER]]
    gaps = [Span(*gap.span()) for gap in _BETWEEN_CLAUSES.finditer(text)]
    gaps = [gap for gap in gaps if not any(span.overlaps(gap) for span in whole)]
    starts = [len(text) - len(text.lstrip()), *(gap.end for gap in gaps)]
    ends = [*(gap.start for gap in gaps), len(text.rstrip())]
    return [Span(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def unexplained(letter: Letter, clauses: list[Span], claims: list[Claim]) -> list[Span]:
    """A clause is explained if it has no words beside values, their labels, and words such as "make it"."""

    def is_explained(clause: Span) -> bool:
        inside = [claim for claim in claims if claim.span.overlaps(clause)]
        labels = frozenset[str]().union(*(claim.target.label_terms | claim.target.terms for claim in inside))
        return bool(inside) and not other_words(letter, clause, [claim.span for claim in inside]) - with_alike(labels)

    return [clause for clause in clauses if not is_explained(clause) and not gives_nothing(letter.at(clause))]


def other_words(letter: Letter, clause: Span, values: list[Span]) -> set[str]:
    """The stems of a clause's words outside `values`, but for words such as "make it"."""
    outside = (word for word in letter.words_in(clause) if not any(value.overlaps(word.span) for value in values))
    return {word.stem for word in outside} - _FILLER


def value_in(letter: Letter, words: Span, kind: Kind) -> Span | None:
    """Without quotation marks around all of it. Only long text keeps its full stop."""
    inner = Span(words.start + 1, words.start + len(words.of(letter.text).rstrip(".! ")) - 1)
    if inner in letter.quoted:
        return inner
    return words if kind is Kind.SENTENCES and words.start < words.end else trimmed(letter, words, lead_in=False)

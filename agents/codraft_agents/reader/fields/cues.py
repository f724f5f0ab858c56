"""How far the words around a value repeat its field's label: "policy number D902", "14 pages"."""

import re

from codraft_agents.reader.fields.targets import Target
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import stems

# What a whole label beside a value adds to a score.
CUE_WEIGHT = 7.0
WORDS_BEFORE = 5
WORDS_AFTER = 2
# Words that a sentence uses where a label has the first of them.
_ALIKE = [
    stems(words)
    for words in (
        "start begin began beginning commence effective",
        "end conclude finish until through expire",
        "birth born dob",
        "phone telephone tel mobile cell call",
        "title titled entitled called",
        "organization organisation company employer",
        "role position",
        "action step",
        "priority severity urgency",
        "shipping ship deliver delivery",
        "billing bill invoice",
        "cost price quote estimate",
        "income salary earn",
    )
]


def cue(letter: Letter, target: Target, span: Span, others: list[Span]) -> float:
    """From 0 to 1. A label reaches back no further than the last of `others`, the values of the same kind."""
    sentence = letter.sentence_at(span.start)
    start = max([sentence.start, *(other.end for other in others if other.end <= span.start)])
    before = letter.words_in(Span(start, span.start))[-WORDS_BEFORE:]
    # The words after it are its own only up to the next mark or conjunction.
    tail = re.split(r"[,.;:]|\b(?:and|or|with)\b", letter.text[span.end : sentence.end][:80])[0]
    after = letter.words_in(Span(span.end, span.end + len(tail)))[:WORDS_AFTER]
    return overlap(target, frozenset(word.stem for word in before + after))


def with_alike(terms: frozenset[str]) -> frozenset[str]:
    return terms.union(*(group for group in _ALIKE if group & terms))


def overlap(target: Target, present: frozenset[str]) -> float:
    """The share of the target's terms that are present. Of "Role or Position", either word is the whole label."""
    present = with_alike(present)
    wanted = [stems(f"{target.section} {option}") & target.terms for option in target.label.split(" or ")]
    wanted = [terms for terms in wanted if terms] or [target.label_terms]
    return max(len(terms & present) / max(1, len(terms)) for terms in wanted)

"""Words that nothing else accounts for answer the last reply's question: they go to the text fields it asked for."""

import re
from collections.abc import Iterator

from codraft_agents.reader.claims import LABELLED, Claim
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.short.clauses import OPENING, gives_nothing, unexplained, value_in
from codraft_agents.reader.short.shapes import has_the_shape, is_a_verdict
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.words import is_negative

FREE_TEXT = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES, Kind.PERSON, Kind.ADDRESS, Kind.IDENTIFIER)
_BEFORE_AN_ANSWER = re.compile(
    rf"{OPENING}(?:(?:it['\u2019]?s|it is|that['\u2019]s|that is|I['\u2019]m|I am|this is|make it"
    r"|remind me to|I (?:need|have|want) to|(?:add|create) an? \w+ to)\s+)?",
    re.I,
)


def answer_claims(inquiry: Inquiry, clauses: list[Span], sure: list[Claim], wanted: list[Target]) -> Iterator[Claim]:
    """Answers come in the order of `wanted`. One for a field that was not asked for is only suggested."""
    letter, filled = inquiry.letter, {claim.target for claim in sure}
    waiting = [target for target in wanted if target.kind in FREE_TEXT and target not in filled]
    text_of_others = [claim.span for claim in sure if claim.target.kind in FREE_TEXT]
    left = [clause for clause in unexplained(letter, clauses, sure) if not any(map(clause.overlaps, text_of_others))]
    if not left or gives_nothing(letter.text):
        return
    if len(waiting) == 1 and clauses.index(left[-1]) - clauses.index(left[0]) == len(left) - 1:
        left = [Span(left[0].start, left[-1].end)]
    for position, clause in enumerate(left):
        fitting = [(target, span) for target in waiting if (span := _answer_in(inquiry, target, clause))]
        if fitting:
            target, span = fitting[0]
            is_in_order = len(fitting) <= len(left) - position <= len(waiting)
            is_a_name = target.kind is Kind.PERSON and span in inquiry.mentions[Kind.PERSON]
            doubtful = target not in inquiry.asked or not (is_in_order or is_a_name)
            if (value := inquiry.value_of(target, letter.at(span))) is not None:
                yield Claim(target, span, value, LABELLED, doubtful, shares_words=True)
                waiting.remove(target)


def _answer_in(inquiry: Inquiry, target: Target, clause: Span) -> Span | None:
    """None if the words do not look like what the field wants."""
    letter = inquiry.letter
    opening = _BEFORE_AN_ANSWER.match(letter.text, *clause) if target.kind is not Kind.SENTENCES else None
    if not (span := value_in(letter, Span(opening.end() if opening else clause.start, clause.end), target.kind)):
        return None
    words = letter.at(span)
    wants_a_name = target.wants_a_proper_name or Kind.PERSON in (target.kind, target.part_of)
    if (wants_a_name and is_negative(words)) or (target.kind is not Kind.SENTENCES and is_a_verdict(words)):
        return None
    return span if has_the_shape(target, words) else None

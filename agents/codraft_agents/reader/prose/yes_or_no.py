"""Claims of checkboxes and yes-or-no choices: the clause that speaks of the label, and whether it denies it."""

import re
from collections.abc import Iterator
from typing import Any

from codraft_agents.reader.claims import PLAIN, WORTH_SUGGESTING, Claim
from codraft_agents.reader.fields.targets import Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.words import is_negative, stems

# A label's words that do not say what it is about: "Do you currently need parking?"
_FRAMING = stems(
    "need require required want like currently ever anyone anybody someone own get receive interested able "
    "include request previously before now yet"
)
# A sentence this like the label is worth suggesting, though it has none of its words.
LIKE_ENOUGH = 0.45
_UNSURE = re.compile(r"\?|\b(?:if|whether|unless|maybe|perhaps|might|unsure|not sure|used to|no longer|quit)\b", re.I)
_SOMEONE_ELSE = re.compile(r"\b(?:he|she|they|his|her|their)\b|\bmy \w+ (?:is|has|does|\w+s)\b", re.I)
_ANSWER = re.compile(r"\W{0,3}\s*(?:(yes|true)|no|false|none)\b", re.I)


def yes_or_no_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    letter = inquiry.letter
    terms = target.label_terms - _FRAMING or target.label_terms
    clauses = {letter.clause_around(word.span): word.span for word in letter.words if word.stem in terms}
    for clause, last_word in clauses.items():
        words = letter.at(clause)
        share = len(terms & {word.stem for word in letter.words_in(clause)}) / len(terms)
        if share < 0.5 or letter.is_about_the_recipient(clause):
            continue
        answer = _ANSWER.match(letter.text, last_word.end, letter.sentence_at(clause.start).end)
        is_yes = bool(answer[1]) if answer else not is_negative(words) or is_negative(target.label)
        is_hedged = not answer and bool(_UNSURE.search(words) or _SOMEONE_ELSE.search(words))
        doubtful = share < 1 or is_hedged or is_negative(target.label)
        yield Claim(target, clause, answer_value(target, is_yes), PLAIN * share - PLAIN / 2, doubtful)
    sentence = max(inquiry.sentences, key=lambda each: inquiry.likeness(target, each), default=Span(0, 0))
    if inquiry.likeness(target, sentence) >= LIKE_ENOUGH and not target.is_declaration:
        yield Claim(target, sentence, answer_value(target, not is_negative(letter.at(sentence))), WORTH_SUGGESTING)


def answer_value(target: Target, is_yes: bool) -> Any:
    choices = (value for value, label in target.choices if (label[0].lower() in "yt") == is_yes)
    return next(choices, is_yes)

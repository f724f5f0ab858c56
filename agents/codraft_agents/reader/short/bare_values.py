"""A date, a number or a choice goes to the field whose label stands by it, or else to one that was asked for."""

import re
from collections.abc import Iterator

from codraft_agents.reader.claims import CLOSE, PLAIN, WORTH_ASKING_ABOUT, Claim
from codraft_agents.reader.fields.cues import cue
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.choices import find_namings, scale_claims
from codraft_agents.reader.prose.typed import TYPED_KINDS, typed_value
from codraft_agents.reader.prose.yes_or_no import answer_value
from codraft_agents.reader.short.clauses import other_words
from codraft_agents.reader.span import Span
from codraft_contracts.written import is_past

# A label beside the value counts for more than any question that was asked.
BESIDE_ITS_LABEL = 60.0
ENOUGH_OF_A_LABEL = 0.5
MOST_RANKED = 8
_YES_OR_NO = re.compile(r"(?:(yes|yeah|yep|y)|no|nope|n)\W*", re.I)


def bare_value_claims(inquiry: Inquiry, clause: Span) -> Iterator[Claim]:
    said = _YES_OR_NO.fullmatch(inquiry.letter.text, *clause)
    for target in inquiry.targets:
        if target.kind in TYPED_KINDS:
            yield from _typed_claims(inquiry, target, clause)
        elif target.kind is Kind.CHOICE:
            yield from (claim for claim in _choice_claims(inquiry, target, clause) if clause.holds(claim.span))
        elif target.kind is Kind.YES_OR_NO and target in inquiry.asked and said:
            yield Claim(target, clause, answer_value(target, bool(said[1])), _score(inquiry, target, 0))


def _typed_claims(inquiry: Inquiry, target: Target, clause: Span) -> Iterator[Claim]:
    letter, mentions = inquiry.letter, inquiry.mentions[target.kind]
    for span in filter(clause.holds, mentions):
        label_share = cue(letter, target, span, mentions)
        has_one_place = inquiry.count_of_kind[target.kind] == 1 and not other_words(letter, clause, [span])
        is_meant = label_share >= ENOUGH_OF_A_LABEL or target in inquiry.asked or has_one_place
        if (value := typed_value(inquiry, target, span)) is None:
            continue
        if is_meant:
            yield Claim(target, span, value, _score(inquiry, target, label_share))
        elif target.kind is Kind.DATE and not is_past(target.field):
            # A date in so short a message is meant for some field. If nothing says which, the first is suggested.
            yield Claim(target, span, value, WORTH_ASKING_ABOUT)


def _choice_claims(inquiry: Inquiry, target: Target, clause: Span) -> Iterator[Claim]:
    letter = inquiry.letter
    for claim in scale_claims(letter, target):
        yield Claim(target, claim.span, claim.value, PLAIN, claim.doubtful)
    for naming in find_namings(letter, target):
        label_share = cue(letter, target, naming.span, [])
        stands_out = label_share >= ENOUGH_OF_A_LABEL or not other_words(letter, clause, [naming.span])
        if target in inquiry.asked or (naming.exact and stands_out):
            yield Claim(target, naming.span, naming.value, _score(inquiry, target, label_share))


def _score(inquiry: Inquiry, target: Target, label_share: float) -> float:
    """Of several fields that were asked for, the first gets the first value, by a lead that leaves no doubt."""
    rank = max(1, MOST_RANKED - inquiry.asked.index(target)) if target in inquiry.asked else 0
    return PLAIN + BESIDE_ITS_LABEL * label_share + (CLOSE + 1) * rank

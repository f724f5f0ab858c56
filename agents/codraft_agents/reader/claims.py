"""A claim is one field's bid for some words of the text. Fields compete, and the same words go to one of them.

A score is on the scale of the model's margins, where 0 means that a span is as likely as "no answer". Other evidence,
such as a label just before the words, adds to it.
"""

from dataclasses import dataclass, replace
from typing import Any

from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.span import Span

# A value is applied from this score, and suggested from the next.
SURE = 3.0
WORTH_SUGGESTING = -6.0
# Words with two readings are a question to the person, which takes more of their time than a suggestion.
WORTH_ASKING_ABOUT = -3.0
# What the person wrote under the field's own label, and what the text says plainly enough to need no model.
LABELLED = 100.0
PLAIN = 12.0
# A rival that comes this close makes a value doubtful.
CLOSE = 2.0

# One of these is seldom right for two fields, even where the text repeats it.
_NAMES_ONE_THING = (Kind.PERSON, Kind.PHRASE, Kind.IDENTIFIER, Kind.EMAIL, Kind.PHONE, Kind.URL, Kind.ADDRESS)
# These rest on whole clauses or sentences, in which other fields have their values too.
_SHARES_WORDS = (Kind.SENTENCES, Kind.YES_OR_NO, Kind.CHOICES)


@dataclass(frozen=True)
class Claim:
    """`value` may be `Ambiguous`. A `doubtful` claim is only suggested, whatever its score.

    One that `shares_words` leaves a date or a choice inside it to its own field, as in "call the bank tomorrow".
    """

    target: Target
    span: Span
    value: Any
    score: float
    doubtful: bool = False
    shares_words: bool = False

    @property
    def is_sure(self) -> bool:
        return self.score >= SURE and not self.doubtful


def settle(claims: list[Claim]) -> list[Claim]:
    """At most one claim for each target, best first."""
    ranked = sorted((claim for claim in claims if claim.score >= WORTH_SUGGESTING), key=lambda claim: -claim.score)
    won: dict[Target, Claim] = {}
    for claim in ranked:
        if claim.target not in won and not any(_exclude_each_other(claim, other) for other in won.values()):
            won[claim.target] = claim
    return [replace(claim, doubtful=True) if _is_contested(claim, ranked, won) else claim for claim in won.values()]


def _exclude_each_other(claim: Claim, other: Claim) -> bool:
    kinds = (claim.target.kind, other.target.kind)
    if claim.score >= LABELLED and other.score >= LABELLED:
        return False
    if (claim.shares_words or other.shares_words) and claim.span != other.span:
        return False
    if other.target in claim.target.parts.values() or claim.target in other.target.parts.values():
        return False
    if kinds in ((Kind.PHRASE, Kind.CHOICES), (Kind.CHOICES, Kind.PHRASE)):
        return claim.span == other.span
    if any(kind in _SHARES_WORDS for kind in kinds):
        return kinds == (Kind.SENTENCES, Kind.SENTENCES) and claim.span.overlaps(other.span)
    is_repeated = all(kind in _NAMES_ONE_THING for kind in kinds) and _same(claim.value, other.value)
    # "Billing address: the same" is rare beside a wrong guess, so a repeat needs plain words of its own.
    return claim.span.overlaps(other.span) or (is_repeated and claim.score < PLAIN)


def _is_contested(claim: Claim, ranked: list[Claim], won: dict[Target, Claim]) -> bool:
    """Whether its field has another free value that is nearly as good, or a field left empty wants its words."""
    if claim.score >= LABELLED:
        return False
    for rival in (each for each in ranked if each is not claim and each.score > claim.score - CLOSE):
        if rival.target is claim.target:
            is_free = not any(_exclude_each_other(rival, other) for other in won.values() if other is not claim)
            if is_free and not _same(rival.value, claim.value) and not rival.span.overlaps(claim.span):
                return True
        elif rival.target not in won and _exclude_each_other(rival, claim):
            return True
    return False


def _same(value: Any, other: Any) -> bool:
    return str(value).casefold() == str(other).casefold()

"""All claims on a letter. Short fields are asked for first, then the doubtful ones again, and long text last."""

from collections.abc import Callable, Iterable

from codraft_agents.reader.claims import LABELLED, PLAIN, Claim, settle
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.choices import choice_claims, list_claims
from codraft_agents.reader.prose.passages import passage_claims, passage_text
from codraft_agents.reader.prose.persons import person_claims
from codraft_agents.reader.prose.phrases import phrase_claims
from codraft_agents.reader.prose.typed import TYPED_KINDS, typed_claims
from codraft_agents.reader.prose.yes_or_no import yes_or_no_claims
from codraft_agents.reader.span import Span

_WORTH_ASKING_TWICE = (Kind.PHRASE, Kind.PERSON, Kind.DATE, Kind.NUMBER, Kind.IDENTIFIER)
_CLAIMS_OF_KIND: dict[Kind, Callable[[Inquiry, Target], Iterable[Claim]]] = {
    **dict.fromkeys(TYPED_KINDS, typed_claims),
    Kind.CHOICE: choice_claims,
    Kind.CHOICES: list_claims,
    Kind.YES_OR_NO: yes_or_no_claims,
    Kind.PERSON: person_claims,
    Kind.PHRASE: phrase_claims,
    Kind.PHRASES: phrase_claims,
}


def prose_claims(inquiry: Inquiry, given: list[Claim]) -> list[Claim]:
    """Beside `given`, the claims that needed no model."""
    done = {claim.target for claim in given if claim.score >= LABELLED}
    targets = inquiry.likeliest_first([each for each in inquiry.targets if _is_worth_asking(inquiry, each, done)])
    short = [target for target in targets if target.kind in _CLAIMS_OF_KIND]
    claims = [claim for target in short for claim in _claims_of(inquiry, target)]

    settled = {claim.target for claim in settle(given + claims) if claim.is_sure}
    for target in short:
        if target not in settled and target.kind in _WORTH_ASKING_TWICE:
            claims += _claims_of(inquiry, target)

    taken = [claim.span for claim in settle(given + claims) if claim.is_sure]
    for target in (target for target in targets if target.kind is Kind.SENTENCES):
        if inquiry.asked == [target] and not taken and inquiry.sentences:
            # The last reply asked for this alone, and nothing in the message is for another field.
            whole = Span(inquiry.sentences[0].start, inquiry.sentences[-1].end)
            claims.append(Claim(target, whole, passage_text(inquiry.letter, whole), 2 * PLAIN))
        else:
            claims += passage_claims(inquiry, target, taken)
    return claims


def _claims_of(inquiry: Inquiry, target: Target) -> Iterable[Claim]:
    if target.kind is Kind.ADDRESS and not inquiry.mentions[Kind.ADDRESS] and not target.parts:
        return phrase_claims(inquiry, target)
    return _CLAIMS_OF_KIND[target.kind](inquiry, target)


def _is_worth_asking(inquiry: Inquiry, target: Target, done: set[Target]) -> bool:
    """A part of a name or an address comes from the whole, unless the text speaks of that part or has no whole."""
    if target in done or (target.parts and done.issuperset(target.parts.values())):
        return False
    if target.part_of is Kind.ADDRESS:
        return not inquiry.mentions[Kind.ADDRESS]
    return target.part_of is None or target.label.casefold() in inquiry.letter.text.casefold()

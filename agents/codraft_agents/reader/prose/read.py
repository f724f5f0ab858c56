"""Reads one message: gathers every field's claims, lets them compete, and says which of the winners are sure."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from codraft_agents.findings import Placed, Reading, Unsettled
from codraft_agents.reader.messages import Request
from codraft_agents.reader.prose.addresses import address_parts
from codraft_agents.reader.prose.choices import choice_claims, list_claims
from codraft_agents.reader.prose.claims import LABELLED, WORTH_SUGGESTING, Claim, settle
from codraft_agents.reader.prose.inquiry import Inquiry
from codraft_agents.reader.prose.instructions import Instructions, is_brief
from codraft_agents.reader.prose.labelled import Labels, labelled_claims
from codraft_agents.reader.prose.letter import Letter
from codraft_agents.reader.prose.names import name_parts
from codraft_agents.reader.prose.passages import passage_claims
from codraft_agents.reader.prose.persons import person_claims
from codraft_agents.reader.prose.phrases import phrase_claims
from codraft_agents.reader.prose.targets import Kind, Target, targets_of
from codraft_agents.reader.prose.typed import TYPED_KINDS, typed_claims
from codraft_agents.reader.prose.yes_or_no import yes_or_no_claims
from codraft_agents.reader.span import Span
from codraft_agents.required import value_at
from codraft_contracts import limits
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.written import Ambiguous

if TYPE_CHECKING:
    from codraft_agents.reader.model.answering import Answerer
    from codraft_agents.reader.model.similarity import Similarity


_TEXT_KINDS = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES)
_WORTH_ASKING_TWICE = (Kind.PHRASE, Kind.PERSON, Kind.DATE, Kind.NUMBER, Kind.IDENTIFIER)
_CLAIMS_OF_KIND: dict[Kind, Callable[[Inquiry, Target], Iterable[Claim]]] = {
    Kind.CHOICE: choice_claims,
    Kind.CHOICES: list_claims,
    Kind.YES_OR_NO: yes_or_no_claims,
    Kind.PERSON: person_claims,
    Kind.PHRASE: phrase_claims,
    Kind.PHRASES: phrase_claims,
}


def read(request: Request, answerer: "Answerer", similarity: "Similarity") -> Reading:
    letter, targets = Letter(request.text), targets_of(request.fields)
    inquiry, labels = Inquiry(letter, request.writer, targets, answerer, similarity), Labels(targets)
    unreadable: dict[Target, str] = {}
    claims = list(labelled_claims(inquiry, labels, unreadable))
    if is_brief(letter):
        claims = _brief_claims(request, inquiry, labels, targets, claims)
    else:
        claims += _prose_claims(inquiry, targets, claims)

    won = _in_parts(inquiry, settle(claims))
    reading = Reading()
    for target in targets:
        if claim := won.get(target):
            _add(reading, request, letter, claim)
        elif target in unreadable:
            reading.unplaced.append(f"{target.field['label']}: {unreadable[target]}")
    return reading


def _asked(request: Request, targets: list[Target]) -> list[Target]:
    """Where several parts of a name or an address were asked for, the answer is likely to be the whole."""
    asked = [target for target in targets if target.field["path"] in request.asked]
    wholes = [each for each in targets if sum(part in asked for part in each.parts.values()) > 1]
    parts = [part for whole in wholes for part in whole.parts.values()]
    return [target for target in targets if target in wholes or (target in asked and target not in parts)]


def _brief_claims(
    request: Request, inquiry: Inquiry, labels: Labels, targets: list[Target], given: list[Claim]
) -> list[Claim]:
    """The model reads a short message only if some of it is left that no instruction accounts for.

    In so few words it finds something for every text field, so its doubtful guesses at text are dropped.
    """
    instructions = Instructions(inquiry, labels, targets, _asked(request, targets))
    claims = given + list(instructions.claims())
    if instructions.unexplained(settle(claims)):
        guesses = _prose_claims(inquiry, targets, claims)
        claims += [claim for claim in guesses if claim.is_sure or claim.target.kind not in _TEXT_KINDS]
    required = [
        each for each in targets if each.field.get("required") and is_blank(value_at(request.held, each.field["path"]))
    ]
    return claims + list(instructions.answers(settle(claims), required))


def _prose_claims(inquiry: Inquiry, targets: list[Target], given: list[Claim]) -> list[Claim]:
    """Short fields are asked for first, then the doubtful ones again. Long text takes the sentences that are left."""
    done = {claim.target for claim in given if claim.score >= LABELLED}
    open_targets = [target for target in targets if target not in done and _is_worth_asking(inquiry, target, done)]
    open_targets = inquiry.likeliest_first(open_targets)
    short = [target for target in open_targets if target.kind is not Kind.SENTENCES]
    of_kind = Counter(target.kind for target in targets if not target.part_of)
    claims = [claim for target in short for claim in _claims_of(inquiry, target, of_kind[target.kind])]

    settled = {claim.target for claim in settle(given + claims) if claim.is_sure}
    for target in short:
        if target not in settled and target.kind in _WORTH_ASKING_TWICE:
            claims += _claims_of(inquiry, target, of_kind[target.kind])

    taken = [claim.span for claim in settle(given + claims) if claim.is_sure]
    for target in open_targets:
        if target.kind is Kind.SENTENCES:
            claims += passage_claims(inquiry, target, taken)
    return claims


def _claims_of(inquiry: Inquiry, target: Target, targets_of_kind: int) -> Iterable[Claim]:
    if target.kind is Kind.ADDRESS and not inquiry.mentions[Kind.ADDRESS] and not target.parts:
        return phrase_claims(inquiry, target)
    if target.kind in TYPED_KINDS:
        return typed_claims(inquiry, target, targets_of_kind)
    return _CLAIMS_OF_KIND[target.kind](inquiry, target) if target.kind in _CLAIMS_OF_KIND else ()


def _is_worth_asking(inquiry: Inquiry, target: Target, done: set[Target]) -> bool:
    """A part of a name or an address comes from the whole, unless the text speaks of that part or has no whole."""
    if target.parts:
        return not done.issuperset(target.parts.values())
    if target.part_of is None or (target.part_of is Kind.ADDRESS and not inquiry.mentions[Kind.ADDRESS]):
        return True
    return target.part_of is Kind.PERSON and target.label.casefold() in inquiry.letter.text.casefold()


def _in_parts(inquiry: Inquiry, claims: list[Claim]) -> dict[Target, Claim]:
    """A whole name or address gives its parts. A part that was labelled by itself keeps that value."""
    won = {claim.target: claim for claim in claims if not claim.target.parts}
    for whole in (claim for claim in claims if claim.target.parts):
        split = name_parts if whole.target.kind is Kind.PERSON else address_parts
        parts = split(whole.value)
        for name, target in whole.target.parts.items():
            value = inquiry.value_of(target, parts[name]) if name in parts else None
            if value is not None and not (target in won and won[target].score > whole.score):
                won[target] = replace(whole, target=target, value=value)
    return won


def _add(reading: Reading, request: Request, letter: Letter, claim: Claim) -> None:
    field = next(each for each in request.fields if each["path"] == claim.target.field["path"])
    held = value_at(request.held, field["path"])
    if isinstance(claim.value, Ambiguous):
        if claim.score >= WORTH_SUGGESTING / 2:
            reading.ambiguous.append(Unsettled(field, letter.at(claim.span), claim.value.choices))
        return
    if claim.value == held or (claim.target.is_declaration and claim.value is False):
        return
    # What a letter mentions does not replace what the form holds. An instruction does.
    is_taken = not is_blank(held) and held is not False and held != field.get("default")
    overwrites = is_taken and claim.score < LABELLED and not is_brief(letter)
    sure = claim.is_sure and not overwrites and not claim.target.is_declaration
    reading.placed.append(Placed(field, claim.value, _quote(letter, claim.span), sure))


def _quote(letter: Letter, span: Span) -> str:
    """The page shows a quote where it first occurs, so one that also occurs earlier takes in the words before it."""
    message, start = letter.message, span.start
    end = min(span.end, start + limits.QUOTE_CHARACTERS // 2)

    def occurs_earlier() -> bool:
        return " ".join(message[start:end].casefold().split()) in " ".join(message[: end - 1].casefold().split())

    while occurs_earlier() and end - start < limits.QUOTE_CHARACTERS // 2 and message[:start].strip():
        start = len(message[:start].rstrip()) - len(message[:start].split()[-1])
    return message[start:end]

"""Reads one message: gathers every field's claims, lets them compete, and says which of the winners are sure."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs

from codraft_agents.findings import Placed, Reading, Unsettled
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.document import Document
from codraft_agents.layout.pairs import blanked
from codraft_agents.layout.rows import lists_of_rows
from codraft_agents.new_rows import add_rows
from codraft_agents.reader.claims import LABELLED, PLAIN, WORTH_ASKING_ABOUT, Claim, settle
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.fields.units import in_another_unit
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.messages import Request
from codraft_agents.reader.periods import in_order_of_time
from codraft_agents.reader.prose.gather import prose_claims
from codraft_agents.reader.prose.in_files import cv_claims, doubted_by_layout
from codraft_agents.reader.prose.labelled import labelled_claims
from codraft_agents.reader.short.clauses import is_short
from codraft_agents.reader.short.gather import short_message_claims
from codraft_agents.reader.span import Span
from codraft_agents.reader.tables import read_tables
from codraft_agents.reader.text.addresses import address_parts
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.names import name_parts
from codraft_agents.reader.unlisted import unlisted_words
from codraft_agents.replies import listed
from codraft_contracts import limits
from codraft_contracts.forms.paths import value_at
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.written import Ambiguous

if TYPE_CHECKING:
    from codraft_agents.reader.model.answering import Answerer
    from codraft_agents.reader.model.similarity import Similarity

MOST_WORDS_ADDED_TO_A_QUOTE = 12
_FILES = re.compile(r"\b(?:receipts?|invoices?|bills?|files?|attach\w+|documents?|photos?|scans?|pdfs?|cv)\b", re.I)


def read(request: Request, answerer: "Answerer", similarity: "Similarity") -> Reading:
    """A pasted table gives a list its rows, and the rest of the message is read without it."""
    tables, stretches = Reading(), list[tuple[int, int]]()
    if re.search(r"[\t|]", request.text) and lists_of_rows(request.fields):
        bill = Bill(Document(request.text, request.writer.today))
        tables, stretches = read_tables(bill, request.fields, request.writer, is_a_bill=False)
    reading = Reading(notes=tables.notes)
    if (rest := blanked(request.text, stretches)).strip():
        reading = read_prose(structs.replace(request, text=rest), request.text, answerer, similarity)
        reading.notes += tables.notes
    given_whole = [each.field["path"] for each in reading.placed]
    add_rows(reading, [row for row in tables.placed if row.field["path"] not in given_whole], request.held)
    return reading


def read_prose(request: Request, original: str, answerer: "Answerer", similarity: "Similarity") -> Reading:
    """Quotes are taken from `original`, which is the request's text before parts of it were blanked."""
    inquiry = Inquiry(request, answerer, similarity)
    held = {target: value_at(request.held, target.field["path"]) for target in inquiry.targets}
    claims, unreadable = labelled_claims(inquiry)
    if request.kind == "file":
        # Further down a CV, "Name" and "Email" are a referee's.
        own = cv_claims(inquiry)
        settled = {target for claim in own for target in (claim.target, *claim.target.parts.values())}
        claims = own + [claim for claim in claims if claim.target not in settled]
    repeated = _given_more_than_once(claims)
    if request.kind == "file":
        claims = [replace(claim, doubtful=True) if claim.target in repeated else claim for claim in claims]
        claims = [doubted_by_layout(inquiry, claim) for claim in claims + prose_claims(inquiry, claims)]
    elif not is_short(inquiry.letter):
        claims += prose_claims(inquiry, claims)
    else:
        required = [target for target in inquiry.targets if target.field.get("required") and is_blank(held[target])]
        claims += short_message_claims(inquiry, claims, required if request.kind == "message" else [])
    if request.kind == "message_with_files":
        claims = [claim for claim in claims if not _speaks_of_the_files(inquiry.letter, claim)]

    won, reading = _in_parts(inquiry, in_order_of_time(inquiry.targets, settle(claims))), Reading()
    if repeated:
        labels = listed([target.field["label"] for target in repeated])
        reading.unplaced.append(f"More than one value for {labels}. I kept the first.")
    unlisted = unlisted_words(inquiry)
    for target in inquiry.targets:
        claim = won.get(target)
        if (span := unlisted.get(target)) and not (claim and claim.is_sure):
            reading.unlisted.append(Placed(target.field, inquiry.letter.at(span), _quote(original, span)))
        elif claim is None and target in unreadable:
            reading.unplaced.append(f"{target.field['label']}: {unreadable[target]}")
        elif claim and (written := _in_another_unit(inquiry.letter, claim)):
            reading.unplaced.append(f"{target.field['label']}: you wrote {written}. What is that in {target.unit}?")
        elif claim and isinstance(claim.value, Ambiguous):
            if claim.score >= WORTH_ASKING_ABOUT:
                reading.ambiguous.append(Unsettled(target.field, inquiry.letter.at(claim.span), claim.value.choices))
        elif claim and (placed := _placed(inquiry.letter, original, claim, held[target])):
            reading.placed.append(placed)
    return reading


def _given_more_than_once(claims: list[Claim]) -> list[Target]:
    """The fields with several labelled values, as when more than one row of a spreadsheet is pasted."""
    values: dict[Target, set[str]] = defaultdict(set)
    for claim in claims:
        if claim.score >= LABELLED:
            values[claim.target].add(str(claim.value))
    return [target for target, given in values.items() if len(given) > 1]


def _speaks_of_the_files(letter: Letter, claim: Claim) -> bool:
    """Neither "my receipt" nor the "three" of "three receipts" is a value."""
    return claim.score < PLAIN and bool(_FILES.search(letter.text[claim.span.start : claim.span.end + 12]))


def _in_parts(inquiry: Inquiry, claims: list[Claim]) -> dict[Target, Claim]:
    """A whole name or address gives its parts. A part with a better claim of its own keeps that."""
    won = {claim.target: claim for claim in claims if not claim.target.parts}
    for whole in (claim for claim in claims if claim.target.parts):
        if whole.value is None:
            won |= {part: replace(whole, target=part) for part in whole.target.parts.values()}
            continue
        parts = name_parts(whole.value) if whole.target.kind is Kind.PERSON else address_parts(whole.value)
        for name, target in whole.target.parts.items():
            value = inquiry.value_of(target, parts[name]) if name in parts else None
            if value is not None and not (target in won and won[target].score > whole.score):
                won[target] = replace(whole, target=target, value=value)
    return won


def _in_another_unit(letter: Letter, claim: Claim) -> str | None:
    if claim.target.kind is not Kind.NUMBER or not claim.target.unit or claim.value is None:
        return None
    return in_another_unit(claim.target.unit, letter.text, claim.span)


def _placed(letter: Letter, original: str, claim: Claim, held: Any) -> Placed | None:
    """None if it would change nothing. What a letter mentions does not replace a value; an instruction does."""
    target, value = claim.target, claim.value
    is_instructed = claim.score >= (PLAIN if is_short(letter) else LABELLED)
    replaces = not is_blank(held) and held is not False and held != target.field.get("default")
    if target.kind is Kind.CHOICES and claim.score < LABELLED and isinstance(held, list):
        value, replaces = held + [choice for choice in value if choice not in held], False
    is_known_to_be_the_same = target.field.get("shared", True) and (value == held or (value is None and is_blank(held)))
    if is_known_to_be_the_same or (target.is_declaration and value is False and not held):
        return None
    sure = claim.is_sure and (is_instructed or not replaces) and not target.is_declaration
    return Placed(target.field, value, _quote(original, claim.span), sure)


def _quote(message: str, span: Span) -> str:
    """The page shows a quote where it first occurs, so one that also occurs earlier takes in the words before it."""
    start, end = span.start, min(span.end, span.start + limits.QUOTE_CHARACTERS // 2)
    earlier = " ".join(message[: end - 1].casefold().split())
    for _ in range(MOST_WORDS_ADDED_TO_A_QUOTE):
        before = message[:start].rstrip()
        if not before or " ".join(message[start:end].casefold().split()) not in earlier:
            break
        start = max(len(before) - len(before.rsplit(maxsplit=1)[-1]), end - limits.QUOTE_CHARACTERS)
    return message[start:end]

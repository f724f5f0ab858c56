"""Clauses that name a field: "change the project to Apollo", "my phone is …", "call it …", "clear the due date"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from codraft_agents.reader.claims import LABELLED, Claim
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.typed import TYPED_KINDS
from codraft_agents.reader.short.bare_values import bare_value_claims
from codraft_agents.reader.short.clauses import OPENING, gives_nothing, value_in
from codraft_agents.reader.short.shapes import has_the_shape, is_a_verdict, opens_like_a_remark
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.words import is_negative

LABEL_WORDS = 6
_FREE_TEXT = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES, Kind.ADDRESS)
_MAY_RUN_ON = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES, Kind.CHOICES)
_SETS = re.compile(rf"{OPENING}(?:(?:set|change|make|update|put|move|switch)\s+)?(?:(?:the|my|its)\s+)?", re.I)
_VERB = re.compile(r"\s*(?:\b(?:should be|will be|is now|is to|is|are|was|to|as)\b|['\u2019]s\b|[:=])\s*", re.I)
_CLEARS = re.compile(rf"{OPENING}(?:clear|remove|delete|empty|unset)\s+(?:(?:the|my)\s+)?(.+?)(?: field)?[.!]?", re.I)
_NAMES_IT = re.compile(rf"{OPENING}(?:call|name|rename|retitle|title) (?:it|this)(?: to| as)?\s+", re.I)
_TO_BE = re.compile(r"\s*(?:is now|is|are|was|['\u2019]s)\s*", re.I)


class Statement(NamedTuple):
    """A field's label, a verb and `words`. After "to" or a colon they are a value; after "is", maybe a remark."""

    target: Target
    words: Span
    may_be_a_remark: bool


def instruction_claims(inquiry: Inquiry, clauses: list[Span]) -> Iterator[Claim]:
    """A clause that names no field may still hold a value that shows whose it is."""
    for position, clause in enumerate(clauses):
        if claim := _instruction(inquiry, clause):
            yield _run_on(inquiry, claim, clauses[position + 1 :])
        else:
            yield from bare_value_claims(inquiry, clause)


def _instruction(inquiry: Inquiry, clause: Span) -> Claim | None:
    text = inquiry.letter.text
    if (clears := _CLEARS.fullmatch(text, *clause)) and (target := _named(inquiry, clears[1])):
        return Claim(target, clause, None, LABELLED)
    if (names_it := _NAMES_IT.match(text, *clause)) and (target := _named(inquiry, "title") or _named(inquiry, "name")):
        return _set(inquiry, target, Span(names_it.end(), clause.end))
    statement = statement_in(inquiry, clause)
    claim = _set(inquiry, statement.target, statement.words) if statement else None
    if claim and statement and statement.may_be_a_remark and claim.target.kind in _FREE_TEXT:
        return replace(claim, doubtful=opens_like_a_remark(inquiry.letter.at(statement.words)))
    return claim


def is_a_remark(inquiry: Inquiry, clause: Span) -> bool:
    """Whether it speaks of a field and gives it no value: "the phone is my wife's", "my name is wrong"."""
    statement = statement_in(inquiry, clause)
    if not statement or not statement.may_be_a_remark:
        return False
    target, words = statement.target, inquiry.letter.at(statement.words).rstrip(".!")
    if target.kind in (Kind.CHOICE, Kind.CHOICES, Kind.YES_OR_NO):
        return False
    if target.kind in TYPED_KINDS and any(map(statement.words.overlaps, inquiry.mentions[target.kind])):
        return is_negative(words)
    return is_a_verdict(words) or not has_the_shape(target, words)


def statement_in(inquiry: Inquiry, clause: Span) -> Statement | None:
    text = inquiry.letter.text
    opening = _SETS.match(text, *clause)
    start = opening.end() if opening else clause.start
    for verb in _VERB.finditer(text, start, clause.end):
        label = text[start : verb.start()]
        if 0 < len(label.split()) <= LABEL_WORDS and (target := _named(inquiry, label)):
            return Statement(target, Span(verb.end(), clause.end), bool(_TO_BE.fullmatch(verb[0])))
    return None


def _named(inquiry: Inquiry, label: str) -> Target | None:
    found = inquiry.labels.named_by(label)
    found = [target for target in found if target in inquiry.asked] or found
    return found[0] if len(found) == 1 else None


def _set(inquiry: Inquiry, target: Target, words: Span) -> Claim | None:
    span = value_in(inquiry.letter, words, target.kind)
    if span is None or (value := inquiry.value_of(target, inquiry.letter.at(span))) is None:
        return None
    if target.kind in (Kind.EMAIL, Kind.PHONE) and not has_the_shape(target, inquiry.letter.at(span)):
        return None
    return Claim(target, span, value, LABELLED)


def _run_on(inquiry: Inquiry, claim: Claim, following: list[Span]) -> Claim:
    """In "call it Salt and Pepper" the value does not end at "and". It would if what follows were about a field."""
    letter, end = inquiry.letter, claim.span.end
    if claim.value is None or claim.span in letter.quoted or claim.target.kind not in _MAY_RUN_ON:
        return claim
    for clause in following:
        is_on_a_new_line = "\n" in letter.text[end : clause.start]
        is_about_a_field = _instruction(inquiry, clause) or any(
            each.is_sure for each in bare_value_claims(inquiry, clause)
        )
        if is_on_a_new_line or is_about_a_field or gives_nothing(letter.at(clause)):
            break
        end = clause.end
    longer = _set(inquiry, claim.target, Span(claim.span.start, end))
    return replace(longer, doubtful=claim.doubtful) if longer else claim

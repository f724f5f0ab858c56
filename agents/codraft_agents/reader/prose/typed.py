"""Claims of fields whose values can be told by their shape. The shape finds the candidates, and the model chooses."""

import re
from collections.abc import Iterator
from typing import Any

from codraft_agents.reader.claims import PLAIN, Claim
from codraft_agents.reader.fields.cues import CUE_WEIGHT, cue
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.addresses import on_one_line
from codraft_agents.reader.text.words import stems

# The margin of a candidate that the model did not read.
UNREAD = -12.0
# What it adds that a candidate has the right shape. An e-mail address says much, and a bare number little.
_SHAPE = {
    Kind.EMAIL: 4.0,
    Kind.PHONE: 4.0,
    Kind.URL: 4.0,
    Kind.ADDRESS: 4.0,
    Kind.DATE: 1.5,
    Kind.DATE_AND_TIME: 3.0,
    Kind.TIME: 3.0,
    Kind.IDENTIFIER: 1.5,
    Kind.NUMBER: 0.0,
}
TYPED_KINDS = frozenset(_SHAPE)
# What it adds that the text has only one value of the kind, and the form only one field.
ONLY_ONE = 4.0
SIGNED = 6.0
_COUNT_WORDS = stems("years months weeks days hours count quantity age number")
_CURRENCY = re.compile(r"[$€£¥]|\b(?:USD|EUR|GBP|dollars?|euros?|pounds?)\b", re.I)
_SOMEONE_ELSES = re.compile(r"\b(?:his|her|him|their|them|he|she)\b|(?<!\bit)(?<!\bhere)(?<!\bthat)['\u2019]s\b", re.I)
_OWN = re.compile(r"\b(?:my|me|I|mine)\b", re.I)


def typed_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    letter, mentions = inquiry.letter, inquiry.mentions[target.kind]
    values = {span: value for span in mentions if (value := typed_value(inquiry, target, span)) is not None}
    is_only_one = inquiry.count_of_kind[target.kind] == 1 and len({str(value) for value in values.values()}) == 1
    cues = {span: cue(letter, target, span, mentions) for span in values}

    if is_only_one and _needs_no_question(target, max(cues.values())):
        yield from (Claim(target, span, value, PLAIN) for span, value in values.items())
        return

    answers = inquiry.ask(target, list(values)) if values else None
    for span, value in values.items():
        margin = answers.margin_of(span) if answers else None
        score = max(UNREAD, UNREAD if margin is None else margin) + CUE_WEIGHT * cues[span] + _SHAPE[target.kind]
        score += _whose(inquiry, target, span) + _unit_agreement(inquiry, target, span)
        if is_only_one:
            score += ONLY_ONE
        yield Claim(target, span, value, score)


def typed_value(inquiry: Inquiry, target: Target, span: Span) -> Any:
    words = inquiry.letter.at(span)
    if target.kind is Kind.ADDRESS:
        words = on_one_line(span.of(inquiry.letter.text))
    elif target.kind is Kind.DATE and target.field.get("format"):
        words = inquiry.dates_of_ranges.get(span, words)
    elif target.kind is Kind.URL and target.field.get("format") and "://" not in words:
        words = f"https://{words}"
    value = inquiry.value_of(target, words)
    if isinstance(value, int | float) and not target.field.get("minimum", value) <= value <= target.field.get(
        "maximum", value
    ):
        return None
    return value


def _needs_no_question(target: Target, best_cue: float) -> bool:
    """For the only value of its kind."""
    if target.kind in (Kind.EMAIL, Kind.PHONE):
        return target.is_the_writers
    return best_cue == 1 and target.kind in (Kind.DATE, Kind.TIME, Kind.URL, Kind.ADDRESS)


def _whose(inquiry: Inquiry, target: Target, span: Span) -> float:
    """The writer's own e-mail and phone are in the signature, in the From header, or after "me" or "my"."""
    if target.kind not in (Kind.EMAIL, Kind.PHONE):
        return 0.0
    letter = inquiry.letter
    before = letter.text[letter.sentence_at(span.start).start : span.start]
    is_signed = any(line.holds(span) for line in [*letter.signature, letter.headers.get("from", Span(0, 0))])
    if not is_signed and _SOMEONE_ELSES.search(before):
        return -SIGNED if target.is_the_writers else SIGNED / 2
    if is_signed or _OWN.search(before):
        if not target.is_the_writers:
            return -SIGNED
        return 2 * SIGNED if is_signed else SIGNED
    return 0.0


def _unit_agreement(inquiry: Inquiry, target: Target, span: Span) -> float:
    """An amount of money suits a price, and does not suit a count or an id."""
    if target.kind not in (Kind.NUMBER, Kind.IDENTIFIER):
        return 0.0
    is_money = bool(_CURRENCY.search(inquiry.letter.text[max(0, span.start - 1) : span.end + 8]))
    if target.wants_money:
        return 2.0 if is_money else -4.0
    return -8.0 if is_money and target.label_terms & _COUNT_WORDS else 0.0

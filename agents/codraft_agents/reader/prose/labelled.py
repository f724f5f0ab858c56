"""Claims from labelled lines and tables, which need no model."""

import re

from codraft_agents.reader.claims import LABELLED, Claim
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import MOST_WORDS_OF_A_NAME, Inquiry
from codraft_agents.reader.prose.passages import passage_text
from codraft_agents.reader.prose.phrases import trimmed
from codraft_agents.reader.prose.typed import TYPED_KINDS
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.addresses import on_one_line
from codraft_agents.reader.text.words import stems
from codraft_contracts.written import Labelled, Unreadable, find_labelled, read_value

# A short field's labelled value is cut to its first sentence if it is longer than this.
PHRASE_CHARACTERS = 120
LOOSELY_LABELLED = 9.0
# Words in brackets are a template's blank, unless they are a JSON list.
_NO_VALUE = re.compile(r"(?:n/?a|not (?:applicable|provided|specified)|tbd|-+|\[(?!\s*[{\"])[^\]]*\]|_+)\.?", re.I)
_INLINE_LABEL = re.compile(r"[.;,]\s+((?:[\w/&'()$-]+ ){0,5}[\w/&'()$?-]+):\s")


def labelled_claims(inquiry: Inquiry) -> tuple[list[Claim], dict[Target, str]]:
    """Also gives advice for each field that cannot take the value under its label."""
    letter, labels = inquiry.letter, inquiry.labels
    claims, unreadable = [], {}
    pairs = find_labelled(letter.message, lambda label: bool(labels.named_by(label)))
    next_starts = [pair.start for pair in pairs[1:]] + [len(letter.text)]
    for pair, next_start in zip(pairs, next_starts, strict=False):
        span = Span(pair.start, pair.end)
        heading = letter.heading_above(pair.start)
        target, *namesakes = labels.named_by(pair.label, heading)
        is_exact = bool(labels.exactly(pair.label))
        is_heading = not is_exact and not re.search("[:=\t|]", span.of(letter.message))
        if namesakes or is_heading or _NO_VALUE.fullmatch(pair.value) or letter.is_about_the_recipient(span):
            continue
        span, words = _value_words(inquiry, target, pair, next_start)
        if _is_prose(inquiry, target, pair, words):
            continue
        result = read_value(target.field, words, inquiry.writer)
        if isinstance(result, Unreadable):
            if is_exact:
                unreadable[target] = result.advice
        elif is_exact or _has_its_shape(inquiry, target, span):
            score = LABELLED if is_exact else LOOSELY_LABELLED
            # A bare "Email" is the writer's, though the form may only ask for a referee's.
            says_whose = is_exact or bool(target.terms & stems(f"{heading} {pair.label}"))
            doubtful = target.is_about_someone_else and not says_whose
            claims.append(Claim(target, span, inquiry.value_of(target, words), score, doubtful))
    return claims, unreadable


def _is_prose(inquiry: Inquiry, target: Target, pair: Labelled, words: str) -> bool:
    """Whether a sentence follows the label where a few words were wanted. The model then finds the value in it."""
    if target.kind is Kind.PERSON:
        return len(words.split()) > MOST_WORDS_OF_A_NAME
    is_under_a_heading = "\n" in inquiry.letter.message[pair.start : pair.end].removesuffix(pair.value)
    return target.kind is Kind.PHRASE and is_under_a_heading and len(words) > PHRASE_CHARACTERS


def _value_words(inquiry: Inquiry, target: Target, pair: Labelled, limit: int) -> tuple[Span, str]:
    """A value may run on over wrapped lines, and a line of prose may hold more than the value."""
    letter = inquiry.letter
    start = letter.message.rfind(pair.value, pair.start, pair.end)
    if start < 0 or "\t" in letter.message[max(0, start - 1) : pair.end + 1] or target.kind is Kind.OTHER:
        return Span(pair.start, pair.end), pair.value
    end = pair.end
    if not letter.message[end:].partition("\n")[0].strip():
        end = min(limit, max(end, letter.sentence_at(end - 1).end))
    if target.kind is not Kind.SENTENCES and end - start > PHRASE_CHARACTERS:
        end = min(end, letter.sentence_at(start).end)
    inline = (found for found in _INLINE_LABEL.finditer(letter.text, start, end) if inquiry.labels.exactly(found[1]))
    span = Span(start, next((found.start() for found in inline), end))
    if quoted := next((each for each in letter.quoted if each.start == start + 1 and span.end - each.end <= 2), None):
        span = quoted
    if target.kind is Kind.SENTENCES:
        return span, passage_text(letter, span)
    if target.kind in TYPED_KINDS - {Kind.IDENTIFIER}:
        mentions = [each for each in inquiry.mentions[target.kind] if each.overlaps(span)]
        if len(mentions) == 1 and (target.kind is not Kind.ADDRESS or mentions[0].holds(span)):
            return mentions[0], on_one_line(mentions[0].of(letter.text))
    is_whole_line = span == Span(start, pair.end) and target.kind is Kind.PHRASE
    return span, letter.at(span if is_whole_line else trimmed(letter, span, lead_in=False) or span)


def _has_its_shape(inquiry: Inquiry, target: Target, span: Span) -> bool:
    if target.kind in (*TYPED_KINDS, Kind.PERSON):
        return any(
            span.end - span.start - (each.end - each.start) < 2 and each.overlaps(span)
            for each in inquiry.mentions[target.kind]
        )
    return target.kind is not Kind.PHRASE or span.end - span.start < PHRASE_CHARACTERS

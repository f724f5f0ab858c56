"""Claims from labelled lines and tables, which need no model."""

import re
from collections.abc import Iterator

from codraft_agents.reader.prose.addresses import on_one_line
from codraft_agents.reader.prose.claims import LABELLED, Claim
from codraft_agents.reader.prose.cues import with_alike
from codraft_agents.reader.prose.inquiry import Inquiry
from codraft_agents.reader.prose.passages import passage_text
from codraft_agents.reader.prose.phrases import trimmed
from codraft_agents.reader.prose.targets import Kind, Target
from codraft_agents.reader.prose.typed import TYPED_KINDS
from codraft_agents.reader.prose.words import stems
from codraft_agents.reader.span import Span
from codraft_contracts.written import Labelled, Unreadable, find_labelled, read_value

# A short field's labelled value is cut to its first sentence if it is longer than this.
PHRASE_CHARACTERS = 120
LOOSELY_LABELLED = 9.0
_WRITERS_OWN = {Kind.PERSON: ["name"], Kind.EMAIL: ["email"], Kind.PHONE: ["phone", "tel", "phone number"]}
_NO_VALUE = re.compile(r"(?:n/?a|not (?:applicable|provided|specified)|tbd|-+|\[[^\]]*\]|_+)\.?", re.I)
_INLINE_LABEL = re.compile(r"[.;,]\s+((?:[\w/&'()$-]+ ){0,5}[\w/&'()$?-]+):\s")


class Labels:
    """Which targets a label names: by its very words, or else by some of them, as "Account" names "Account ID"."""

    def __init__(self, targets: list[Target]) -> None:
        self._targets = targets
        self._exact: dict[str, list[Target]] = {}
        for target in targets:
            path = target.field["path"]
            names = [target.field["label"], target.label, target.topic, path[-1], "".join(path)]
            if target.is_the_writers:
                names += _WRITERS_OWN[target.kind]
            for name in {_plain(name) for name in names} - {""}:
                self._exact.setdefault(name, []).append(target)

    def exactly(self, label: str) -> list[Target]:
        return self._exact.get(_plain(label), [])

    def loosely(self, label: str) -> list[Target]:
        said = stems(label)
        return [each for each in self._targets if said and said <= with_alike(each.label_terms) | each.terms]


def labelled_claims(inquiry: Inquiry, labels: Labels, unreadable: dict[Target, str]) -> Iterator[Claim]:
    """`unreadable` gains the advice for each labelled value that its field cannot take."""
    letter = inquiry.letter
    pairs = find_labelled(letter.message, lambda label: bool(labels.exactly(label) or labels.loosely(label)))
    for pair, following in zip(pairs, [*pairs[1:], None], strict=False):
        span = Span(pair.start, pair.end)
        is_exact = bool(labels.exactly(pair.label))
        named = labels.exactly(pair.label) or labels.loosely(pair.label)
        if len(named) > 1 and is_exact:
            # With nothing to say whose it is, "Phone" is the writer's.
            named = [target for target in named if target.is_the_writers] or named
        is_heading = not is_exact and not re.search("[:=\t|]", span.of(letter.message))
        if len(named) != 1 or is_heading or _NO_VALUE.fullmatch(pair.value) or letter.is_about_the_recipient(span):
            continue
        (target,) = named
        span, words = _value_words(inquiry, labels, target, pair, following.start if following else len(letter.text))
        result = read_value(target.field, words, inquiry.writer)
        if isinstance(result, Unreadable):
            if is_exact:
                unreadable[target] = result.advice
        elif is_exact or _has_its_shape(inquiry, target, span):
            yield Claim(target, span, inquiry.value_of(target, words), LABELLED if is_exact else LOOSELY_LABELLED)


def _value_words(inquiry: Inquiry, labels: Labels, target: Target, pair: Labelled, limit: int) -> tuple[Span, str]:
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
    inline = (found for found in _INLINE_LABEL.finditer(letter.text, start, end) if labels.exactly(found[1]))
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


def _plain(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.casefold())

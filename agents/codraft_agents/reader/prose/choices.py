"""Claims of fields with choices. A choice that the text names is applied; one that it only implies is suggested."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from codraft_agents.reader.claims import PLAIN, SURE, Claim
from codraft_agents.reader.fields.cues import CUE_WEIGHT, cue
from codraft_agents.reader.fields.targets import Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.phrases import trimmed
from codraft_agents.reader.prose.typed import UNREAD
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import content_words, is_negative, stems, word_set

# What it adds that the text has a choice's own words. A word that any letter may hold adds nothing.
NAMED = 4.0
NAMED_IN_SEVERAL_WORDS = 4.5
# From this much, the only choice that is named needs no question.
NAMED_PLAINLY = 6.5
CAPITALISED = 2.0
# The model often sees no answer in a choice that is named in passing, so its margin counts for no less than this.
LOWEST_FOR_THE_ONLY_ONE = -3.0
_EVERYDAY = word_set("other none yes no all any new high low medium normal good not general unknown n/a")
# A cosine from which some words and a choice mean much the same: "brother" and "Sibling".
SAME_MEANING = 0.5
MOST_CHOICES_COMPARED = 40
NEGATION_CHARACTERS = 25
_SCALES = stems("urgency priority severity importance")
_TOP_OF_SCALE = re.compile(r"\b(?:urgent(?:ly)?|asap|top priority|emergency)\b", re.I)
_BOTTOM_OF_SCALE = re.compile(r"(?:\bnot|n['\u2019]t) (?:\w+ )?urgent\b|\bno (?:rush|hurry)\b|\bnon-?urgent\b", re.I)


class Naming(NamedTuple):
    """Where the text names a choice. One that is not `exact` has other endings, or only some of the words."""

    span: Span
    value: Any
    weight: float
    exact: bool


def choice_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    letter = inquiry.letter
    namings = list(find_namings(letter, target))
    spans = [naming.span for naming in namings]
    cues = {naming: cue(letter, target, naming.span, spans) for naming in namings}
    exact = [naming for naming in namings if naming.exact]
    yield from scale_claims(letter, target)
    yield from _denial_claims(letter, target)
    if is_only_one := len({str(naming.value) for naming in exact}) == 1:
        best = max(exact, key=lambda naming: cues[naming])
        if best.weight + CUE_WEIGHT * cues[best] >= NAMED_PLAINLY:
            yield Claim(target, best.span, best.value, PLAIN + cues[best])
            return
    if not (answers := inquiry.ask(target, spans if exact else None)):
        return
    for naming in namings:
        margin = answers.margin_of(naming.span)
        floor = LOWEST_FOR_THE_ONLY_ONE if naming.exact and is_only_one else UNREAD
        score = max(floor, UNREAD if margin is None else margin) + naming.weight + CUE_WEIGHT * cues[naming]
        if exact and not naming.exact:
            score -= NAMED
        is_loose = not naming.exact and (bool(exact) or score < NAMED)
        yield Claim(target, naming.span, naming.value, score, doubtful=is_loose)
    if not exact:
        for pointed, margin in answers.best(1, 12):
            yield from _implied(inquiry, target, pointed, margin)


def list_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    """Every choice that is named in the sentences where the model finds the list."""
    letter = inquiry.letter
    namings = [naming for naming in find_namings(letter, target) if naming.weight > 0]
    if not namings or not (answers := inquiry.ask(target, [naming.span for naming in namings])):
        return
    by_sentence: dict[Span, list[Naming]] = {}
    for naming in sorted(namings, key=lambda naming: naming.span):
        by_sentence.setdefault(letter.sentence_at(naming.span.start), []).append(naming)

    def score(together: list[Naming]) -> float:
        margin = max(answers.margin_of(naming.span) or UNREAD for naming in together)
        several = NAMED if len({str(naming.value) for naming in together}) > 1 else 0.0
        return margin + NAMED + several + CUE_WEIGHT * cue(letter, target, together[0].span, [])

    best = max(map(score, by_sentence.values()))
    kept = [each for together in by_sentence.values() if score(together) >= min(best, SURE) for each in together]
    values = [choice for choice in target.field["choices"] if any(naming.value == choice for naming in kept)]
    is_partial = any(naming.value not in values for naming in namings)
    yield Claim(target, Span(kept[0].span.start, kept[-1].span.end), values, best, doubtful=is_partial)


def scale_claims(letter: Letter, target: Target) -> Iterator[Claim]:
    """ "Urgent" is the top of a scale of urgency that has no such choice, and "no rush" its bottom."""
    by_label = {label.casefold(): value for value, label in target.choices}
    if not target.label_terms & _SCALES:
        return
    bottom, top = _BOTTOM_OF_SCALE.search(letter.text), _TOP_OF_SCALE.search(letter.text)
    wanted = ("low",) if bottom else ("urgent", "high")
    if (said := bottom or top) and (label := next((each for each in wanted if each in by_label), None)):
        is_one_of_several = not bottom and label == "high" and "critical" in by_label
        yield Claim(target, Span(*said.span()), by_label[label], NAMED, doubtful=is_one_of_several)


def _denial_claims(letter: Letter, target: Target) -> Iterator[Claim]:
    """ "No dietary restrictions" is the choice None."""
    none = next((value for value, label in target.choices if label.casefold() == "none"), None)
    first_term = next((word.stem for word in content_words(target.label) if word.stem in target.terms), None)
    for word in (word for word in letter.words if none is not None and word.stem == first_term):
        clause = letter.clause_around(word.span)
        if is_negative(letter.text[clause.start : word.span.start]):
            yield Claim(target, Span(clause.start, word.span.end), none, NAMED)


def find_namings(letter: Letter, target: Target) -> Iterator[Naming]:
    """Denied ones are left out, and so is one inside a longer one: "Paper" in "Short Paper"."""
    choices = target.choices
    shared = Counter([*target.label_terms, *(stem for _, label in choices for stem in stems(label))])
    found = [naming for value, label in choices for naming in _namings_of(letter, value, label, shared)]
    for naming in found:
        span = naming.span
        is_inside = any(
            other.span.holds(span) and (other.span != span or other.exact > naming.exact) for other in found
        )
        before = letter.text[max(letter.clause_around(span).start, span.start - NEGATION_CHARACTERS) : span.start]
        if not is_inside and not is_negative(before) and not letter.is_about_the_recipient(span):
            yield naming


def _namings_of(letter: Letter, value: Any, label: str, shared: Counter[str]) -> Iterator[Naming]:
    bare = re.sub(r"\([^)]*\)", "", label).strip()
    wanted = content_words(bare)
    if len(bare) <= 3 and not bare.isdigit():
        # "A+" is not "a", and "IT" is not "it".
        for match in re.finditer(rf"(?<![\w'\u2019-]){re.escape(bare)}(?![\w+'\u2019-])", letter.text):
            yield Naming(Span(*match.span()), value, 0.0, exact=True)
        return
    if not wanted:
        return
    weight = NAMED_IN_SEVERAL_WORDS if len(wanted) > 1 else NAMED
    if (wanted[0].plain in _EVERYDAY and len(wanted) == 1) or bare.isdigit():
        weight = 0.0
    own_stems = {word.stem for word in wanted if shared[word.stem] == 1 and word.plain not in _EVERYDAY}
    for position, word in enumerate(letter.words):
        if word.stem != wanted[0].stem and word.stem not in own_stems:
            continue
        run = letter.words[position : position + len(wanted)]
        span = Span(word.span.start, run[-1].span.end)
        if [each.stem for each in run] == [each.stem for each in wanted]:
            is_exact = len(wanted) > 1 or word.plain == wanted[0].plain
            is_capitalised = letter.text[span.start].isupper() and span.start > letter.sentence_at(span.start).start
            for_words = weight if is_exact else 0.0
            for_capitals = CAPITALISED if is_capitalised else 0.0
            yield Naming(span, value, for_words + for_capitals, is_exact)
        elif word.stem in own_stems and not word.plain.isdigit():
            yield Naming(word.span, value, 0.0, exact=False)


def _implied(inquiry: Inquiry, target: Target, pointed: Span, margin: float) -> Iterator[Claim]:
    choices = [(value, label) for value, label in target.choices if stems(label) - _EVERYDAY]
    if 0 < len(choices) <= MOST_CHOICES_COMPARED and margin > -NAMED and (span := trimmed(inquiry.letter, pointed)):
        cosines = inquiry.similarity.between([label for _, label in choices], [inquiry.letter.at(span)])[:, 0]
        if cosines.max() >= SAME_MEANING:
            yield Claim(target, span, choices[int(cosines.argmax())][0], min(margin, 0.0), doubtful=True)

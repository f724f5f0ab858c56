"""Claims of long text fields. These want whole sentences, and are applied only where the text marks them out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from codraft_agents.reader.claims import PLAIN, WORTH_SUGGESTING, Claim
from codraft_agents.reader.fields.cues import cue, overlap
from codraft_agents.reader.fields.targets import Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.phrases import PHRASE_CUE_WEIGHT, rounded, trimmed
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import is_negative, stems

MOST_PIECES = 120
SPANS_WEIGHED = 40
FEWEST_WORDS = 5
# A name is seldom what a field for sentences wants, so one is applied only from this score.
SURE_OF_A_NAME = 6.0
# A sentence this like the label is worth suggesting, though the model points at nothing in it.
LIKE_ENOUGH = 0.15
_LIST_ITEM = re.compile(r"(?:\d{1,2}[.)]|[-*•])\s")
_FIRST_ITEM = re.compile(r"(?<![\w.])1[.)]\s")
# What leads up to a statement: "In terms of my goals, I would like…"
_PREAMBLE = re.compile(r"[:;]\s+|(?:,|\bas|\band|\bthat)\s+(?=(?:I|we)\b)")
_CONTINUES = re.compile(
    r"(?!(?:Additionally|Furthermore|Lastly|Finally|Also|In addition|As (?:to|for)|For|Regarding|Please|I|We|My)\b)"
)
_INTRODUCTION = re.compile(
    r"""[^:.;]{0,40}?:\s+|["\u201d]?\s*(?:\w+\s+){0,3}?"""
    r"""(?:(?:is|was|are|were)(?: that| as follows|(?: \w+ly)? \w+ed as)?|includes?|involves?)[:,]?\s+"""
)
_CHANGE_OF_SUBJECT = re.compile(r"[;,] (?:however|whereas|while|yet)\b|;\s")
_COURTESY = re.compile(
    r"\b(?:thank|look(?:ing)? forward to (?:your|hearing|the opp)|I am writing"
    r"|please (?:let|feel|do not|don't|find|get|contact)"
    r"|hope (?:this|you)|your (?:prompt|attention|consideration|time)"
    r"|reach(?:ed)? (?:me|at)|contact(?:ed)? (?:me|at)|enclosed|attached)",
    re.I,
)


def passage_claims(inquiry: Inquiry, target: Target, taken: list[Span]) -> Iterator[Claim]:
    """`taken` is the words that other fields have won. A passage is mostly in sentences that have none."""
    letter = inquiry.letter
    if introduced := _after_label(letter, target):
        yield _claim(letter, target, introduced, PLAIN, doubtful=False)
        return
    free = _free_sentences(inquiry, taken)
    speaks_of_it = [
        sentence
        for sentence in inquiry.sentences
        if overlap(target, frozenset(word.stem for word in letter.words_in(sentence))) >= 0.5
    ]
    for about in (free + speaks_of_it, None):
        if found := _pointed_at(inquiry, target, about, taken):
            span, score = found
            yield _around(letter, target, span, score, free)
            if score > 0:
                break
    for sentence in free:
        if (likeness := inquiry.likeness(target, sentence)) >= LIKE_ENOUGH:
            yield _claim(letter, target, _run_on(letter, sentence, free), WORTH_SUGGESTING + likeness, doubtful=True)


def _pointed_at(
    inquiry: Inquiry, target: Target, about: list[Span] | None, taken: list[Span]
) -> tuple[Span, float] | None:
    letter, answers = inquiry.letter, inquiry.ask(target, about)
    out_of_bounds = [*taken, *_repeats(letter, taken), *letter.headers.values()]
    for pointed, margin in answers.best(SPANS_WEIGHED, MOST_PIECES) if answers else ():
        span = trimmed(letter, pointed)
        if span and not any(span.overlaps(other) for other in out_of_bounds) and not _is_denied(letter, span):
            return span, margin + PHRASE_CUE_WEIGHT * cue(letter, target, span, [])
    return None


def _repeats(letter: Letter, taken: list[Span]) -> list[Span]:
    """Quotations of another field's value, such as a title that the text names again."""
    values = {stems(letter.at(span)) for span in taken}
    return [quoted for quoted in letter.quoted if stems(letter.at(quoted)) in values]


def _around(letter: Letter, target: Target, span: Span, score: float, free: list[Span]) -> Claim:
    """The model points at a few words. The value is the quotation, the list, the name or the sentence that has them."""
    sentence = letter.sentence_at(span.start)
    if quoted := next((quoted for quoted in letter.quoted if quoted.overlaps(span)), None):
        return _claim(letter, target, quoted, score, doubtful=len(letter.at(quoted).split()) < FEWEST_WORDS)
    if item := _FIRST_ITEM.search(letter.text, sentence.start, sentence.end):
        return _claim(letter, target, Span(item.start(), _end_of_list(letter, item.start())), score, doubtful=False)
    is_a_name = letter.text[span.start].isupper() and span.start > sentence.start
    if (
        is_a_name
        and (name := rounded(letter, span))
        and len(letter.at(name).split()) <= FEWEST_WORDS
        and not letter.at(name).startswith("I ")
    ):
        return _claim(letter, target, name, score, doubtful=score < SURE_OF_A_NAME)
    preamble = [*_PREAMBLE.finditer(letter.text, sentence.start, span.start + len("I "))]
    start = min(span.start, preamble[-1].end()) if preamble else sentence.start
    return _claim(
        letter, target, _run_on(letter, Span(start, letter.sentence_at(span.end - 1).end), free), score, doubtful=True
    )


def _is_denied(letter: Letter, span: Span) -> bool:
    return is_negative(letter.text[letter.clause_around(span).start : span.start])


def _claim(letter: Letter, target: Target, span: Span, score: float, *, doubtful: bool) -> Claim:
    words = passage_text(letter, span)
    return Claim(target, span, words[0].upper() + words[1:], score, doubtful)


def passage_text(letter: Letter, span: Span) -> str:
    """Lists and paragraphs keep their lines. Lines that a mail program wrapped are joined."""
    parts = [
        Span(max(span.start, each.start), min(span.end, each.end)) for each in letter.sentences if each.overlaps(span)
    ]
    gaps = [
        "",
        *("\n" * letter.text.count("\n", a.end, b.start) or " " for a, b in pairwise(parts)),
    ]
    return "".join(gap[:2] + letter.at(part) for gap, part in zip(gaps, parts, strict=True)).rstrip(",;")


def _after_label(letter: Letter, target: Target) -> Span | None:
    """What follows the field's whole label and a colon or "is": a quotation, a list, or the rest of the sentence."""
    for label in _labels_in(letter, target):
        sentence = letter.sentence_at(label.start)
        if _is_denied(letter, label) or not (introduction := _INTRODUCTION.match(letter.text, label.end)):
            continue
        start = introduction.end()
        if quoted := next((quoted for quoted in letter.quoted if quoted.start == start + 1), None):
            return quoted
        if _LIST_ITEM.match(letter.text, start):
            return Span(start, _end_of_list(letter, start))
        if start < sentence.end:
            change = _CHANGE_OF_SUBJECT.search(letter.text, start, sentence.end)
            return Span(start, change.start() if change else sentence.end)
    return None


def _labels_in(letter: Letter, target: Target) -> Iterator[Span]:
    if not (count := len(target.label_terms)):
        return
    for first in range(len(letter.words) - count + 1):
        words = letter.words[first : first + count]
        if words[0].stem in target.label_terms and {word.stem for word in words} == target.label_terms:
            yield Span(words[0].span.start, words[-1].span.end)


def _end_of_list(letter: Letter, start: int) -> int:
    end = letter.sentence_at(start).end
    for sentence in (sentence for sentence in letter.sentences if sentence.start >= end):
        if not _LIST_ITEM.match(letter.text, sentence.start):
            break
        end = sentence.end
    return end


def _run_on(letter: Letter, span: Span, free: list[Span]) -> Span:
    """With the next sentence of the paragraph, if no other field has words in it and it opens no new subject."""
    following = next((sentence for sentence in letter.sentences if sentence.start >= span.end), None)
    if (
        following in free
        and following
        and letter.in_one_paragraph(span, following)
        and _CONTINUES.match(letter.at(following))
    ):
        return Span(span.start, following.end)
    return span


def _free_sentences(inquiry: Inquiry, taken: list[Span]) -> list[Span]:
    letter = inquiry.letter
    return [
        sentence
        for sentence in inquiry.sentences
        if len(letter.at(sentence).split()) >= FEWEST_WORDS
        and not _COURTESY.search(letter.at(sentence))
        and not any(sentence.overlaps(span) for span in [*taken, *letter.headers.values()])
    ]

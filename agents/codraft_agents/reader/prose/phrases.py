"""Claims of short text fields. The model points at some words, which are then rounded to a whole name or quotation."""

import re
from collections.abc import Iterator

from codraft_agents.reader.claims import PLAIN, Claim
from codraft_agents.reader.fields.cues import cue
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.words import stems

SPANS_WEIGHED = 300
MOST_CLAIMS = 5
PHRASE_CUE_WEIGHT = 4.0
MOST_PIECES = 30
LONGEST_PHRASE = 200
# What it adds that the text itself marks where the value starts and ends, with quotation marks or capitals.
QUOTED = 3.0
PROPER_NAME = 1.0
ONE_COMMON_WORD = -2.5
MISFIT = -12.0
SUBJECT = 4.0
_NAME_WORD = r"(?:[A-Z][\w'\u2019&+-]*|&)"
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Prof|St)\."
_NAME_BEFORE = re.compile(rf"(?<![\w'\u2019])(?:{_TITLE} |{_NAME_WORD} )+$")
_NAME_AFTER = re.compile(rf"(?: (?!I\b){_NAME_WORD})*(?:,? (?:Inc|Ltd|Co|Corp)\b\.?|, LL[CP]\b)?")
_LEAD_IN = re.compile(r"""(?:[\s"'\u201c\u2018(,:;-]+|(?:a|an|the|my|our|as|at|in|on|for|by|with|is|of)\s+)+""")
_LOOSE_END = re.compile(
    r"""[\s"'\u201d\u2019(,:;!?-]*(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<!\bJr)\.?[\s"\u201d]*$"""
)
_OF_ANOTHER_KIND = (Kind.EMAIL, Kind.PHONE, Kind.DATE, Kind.URL)
_SUBJECT_TERMS = stems("title subject topic")


def phrase_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    letter = inquiry.letter
    subject = letter.headers.get("subject")
    if subject and target.label_terms <= _SUBJECT_TERMS and (title := without_reply_marks(letter, subject)):
        yield Claim(target, title, letter.at(title), SUBJECT, doubtful=bool(stems(target.section)))
    yield from _named_before_the_label(inquiry, target)
    if not (answers := inquiry.ask(target)):
        return
    typed = [span for kind in _OF_ANOTHER_KIND if kind is not target.kind for span in inquiry.mentions[kind]]
    seen: list[Span] = []
    for pointed, margin in answers.best(SPANS_WEIGHED, MOST_PIECES):
        if any(pointed.overlaps(other) for other in seen) or len(seen) == MOST_CLAIMS:
            continue
        span = rounded(letter, pointed)
        if span is None or any(span.overlaps(other) for other in seen + typed):
            continue
        span = _full_name(inquiry, span)
        words = letter.at(span)
        if (
            stems(words) <= target.label_terms
            or inquiry.labels.is_a_label_or_choice(words)
            or (value := inquiry.value_of(target, words)) is None
        ):
            continue
        seen.append(span)
        score = margin + PHRASE_CUE_WEIGHT * cue(letter, target, span, []) + _fit(letter, target, span)
        # A field for an address or a name had candidates of that shape. Other words are a guess, as is a list.
        yield Claim(target, span, value, score, doubtful=target.kind is not Kind.PHRASE)


def _named_before_the_label(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    """ "In the Production environment": a capitalised word after "the", and then the label in small letters."""
    label = re.escape(target.label.lower())
    for match in re.finditer(rf"""\bthe ["\u201c]?([A-Z][\w-]+)["\u201d]? {label}\b""", inquiry.letter.text):
        if not inquiry.labels.is_a_label_or_choice(match[1]) and not target.wants_a_proper_name:
            yield Claim(target, Span(*match.span(1)), match[1], PLAIN)


def _full_name(inquiry: Inquiry, span: Span) -> Span:
    """ "Dr. Brown" stands for the "Dr. Michael Brown" that the text has elsewhere."""
    title, *rest = inquiry.letter.at(span).split()
    if len(rest) != 1 or not re.fullmatch(_TITLE, title):
        return span
    fuller = (name for name in inquiry.mentions[Kind.PERSON] if inquiry.letter.at(name).split()[2:][-1:] == rest)
    return next(fuller, span)


def _fit(letter: Letter, target: Target, span: Span) -> float:
    """What the look of the words adds."""
    words = letter.at(span)
    is_capitalised = words[0].isupper() and not re.search(r"\d{3}", words)
    if target.wants_a_proper_name and not is_capitalised and not letter.text.islower():
        return MISFIT
    if re.match(r"[$€£]", words) and not target.wants_money:
        return MISFIT
    if len(words) > LONGEST_PHRASE:
        return MISFIT
    if any(quoted.holds(span) for quoted in letter.quoted):
        return QUOTED
    if is_capitalised and " " in words:
        return 2 * PROPER_NAME if target.wants_a_proper_name else PROPER_NAME
    return ONE_COMMON_WORD if words.isalpha() and not is_capitalised else 0.0


def rounded(letter: Letter, span: Span) -> Span | None:
    """None if the words run over the end of a sentence."""
    text, sentence = letter.text, letter.sentence_at(span.start)
    if not (inner := trimmed(letter, span)) or inner.end > sentence.end:
        return None
    if quoted := next((quoted for quoted in letter.quoted if quoted.overlaps(inner)), None):
        return trimmed(letter, quoted, lead_in=False)
    start, end = inner
    while start > sentence.start and re.match(r"[\w@-]{2}|\.\w|\w\.\w", text[start - 1 : start + 2]):
        start -= 1
    while end < sentence.end and re.match(r"\w[\w@]|\w[-./]\w|[-./@]\w", text[end - 1 : end + 2]):
        end += 1
    if text[start].isupper() and (before := _NAME_BEFORE.search(text, sentence.start, start)):
        # The first word of a sentence is capitalised whatever it is.
        start, first_word = before.start(), before[0].split()[0]
        if start == sentence.start and not stems(first_word):
            start += len(first_word) + 1
    if text[start:end].split()[-1][0].isupper() and (after := _NAME_AFTER.match(text, end, sentence.end)):
        end = after.end()
    return Span(start, end)


def trimmed(letter: Letter, span: Span, *, lead_in: bool = True) -> Span | None:
    """Without the marks around it, and without a leading article or preposition."""
    opening = _LEAD_IN.match(letter.text, *span) if lead_in else None
    start = opening.end() if opening else span.start
    closing = _LOOSE_END.search(letter.text, start, span.end)
    end = closing.start() if closing else span.end
    if letter.text.count(")", start, end) > letter.text.count("(", start, end):
        end = letter.text.rindex(")", start, end)
    elif letter.text.count("(", start, end) > letter.text.count(")", start, end) and letter.text[end : end + 1] == ")":
        end += 1
    return Span(start, end) if start < end else None


def without_reply_marks(letter: Letter, subject: Span) -> Span | None:
    marks = re.compile(r"(?:(?:re|fwd?):\s*)*", re.I).match(letter.text, *subject)
    return trimmed(letter, Span(marks.end() if marks else subject.start, subject.end), lead_in=False)

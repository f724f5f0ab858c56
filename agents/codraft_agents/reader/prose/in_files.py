"""What a file's layout adds to the claims on it, and takes from them. The model was trained on sentences, and much of
a CV or a paper form is none.
"""

import re
from dataclasses import replace

from codraft_agents.reader.claims import LABELLED, PLAIN, Claim
from codraft_agents.reader.fields.cues import cue
from codraft_agents.reader.fields.targets import Kind
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.persons import NOT_A_PERSON, likeness_to_a_person
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter

_CV_TITLE = re.compile(r"curriculum vitae|cv|r[eé]sum[eé]", re.I)
_CV_HEADING = re.compile(
    r"(?:(?:personal|professional|work|employment|career|key|technical) )?"
    r"(?:profile|summary|objective|experience|history|employment|education|qualifications|skills|references):?",
    re.I,
)
# A report may have a summary and references too.
_ONLY_IN_A_CV = re.compile(r"profile|experience|employment|education|work history", re.I)
_MOST_LINES_OF_A_HEAD = 10
_FEWEST_SMALL_WORDS_OF_A_SENTENCE = 4
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|me)\b")


def cv_claims(inquiry: Inquiry) -> list[Claim]:
    """The name that opens a CV is its writer's, as are the only e-mail and phone above its first heading."""
    letter = inquiry.letter
    head = head_of_a_cv(letter)
    if not head:
        return []
    whole = Span(head[0].start, head[-1].end)
    found = {kind: [each for each in inquiry.mentions[kind] if whole.holds(each)] for kind in (Kind.EMAIL, Kind.PHONE)}
    first_cell = Span(head[0].start, head[0].start + len(head[0].of(letter.text).partition("\t")[0]))
    if first_cell in inquiry.mentions[Kind.PERSON]:
        is_a_person = likeness_to_a_person(inquiry, [first_cell])[first_cell] > NOT_A_PERSON
        found[Kind.PERSON] = [first_cell] if is_a_person else []
    claims = []
    for target in (each for each in inquiry.targets if each.is_the_writers):
        spans = found.get(target.kind, [])
        if len(spans) == 1 and (value := inquiry.value_of(target, letter.at(spans[0]))) is not None:
            claims.append(Claim(target, spans[0], value, LABELLED))
    return claims


def head_of_a_cv(letter: Letter) -> list[Span]:
    """The lines above the first heading, less the title. A text that is no CV has none."""
    headings = [line for line in letter.lines if _CV_HEADING.fullmatch(letter.at(line))]
    if not headings:
        return []
    above = [line for line in letter.lines if line.start < headings[0].start]
    head = [line for line in above if not _CV_TITLE.fullmatch(letter.at(line))]
    is_a_cv = head != above or any(_ONLY_IN_A_CV.search(letter.at(line)) for line in headings)
    is_a_letter = any(map(letter.is_about_the_recipient, head))
    return head if is_a_cv and not is_a_letter and len(head) <= _MOST_LINES_OF_A_HEAD else []


def doubted_by_layout(inquiry: Inquiry, claim: Claim) -> Claim:
    if claim.score >= LABELLED:
        is_doubtful = _may_be_the_next_label(inquiry, claim)
    else:
        is_doubtful = _is_a_guess_outside_sentences(inquiry.letter, claim)
    return replace(claim, doubtful=True) if is_doubtful else claim


def _may_be_the_next_label(inquiry: Inquiry, claim: Claim) -> bool:
    """On a form that was left empty, the line under a label is another label."""
    letter = inquiry.letter
    if claim.span not in letter.lines or re.search(r"[\d@]", letter.at(claim.span)):
        return False
    if claim.target.kind in (Kind.IDENTIFIER, Kind.PHONE, Kind.EMAIL):
        return True
    position = letter.lines.index(claim.span)
    return position >= 2 and bool(inquiry.labels.exactly(letter.at(letter.lines[position - 2])))


def _is_a_guess_outside_sentences(letter: Letter, claim: Claim) -> bool:
    """A signature, a mail's header, the field's label beside the value or a shape such as an e-mail's is no guess."""
    sentence = letter.sentence_at(claim.span.start)
    words = sentence.of(letter.text)
    if _is_a_sentence(words):
        return False
    if "\t" not in words and any(line.overlaps(claim.span) for line in [*letter.signature, *letter.headers.values()]):
        return False
    if cue(letter, claim.target, claim.span, []) == 1:
        return False
    follows_a_label = re.search(r"[:\t]\s*$", letter.text[sentence.start : claim.span.start])
    return claim.score < PLAIN or bool(follows_a_label)


def _is_a_sentence(words: str) -> bool:
    is_long = sum(word.islower() for word in words.split()) >= _FEWEST_SMALL_WORDS_OF_A_SENTENCE
    has_a_stop = words.endswith((".", "!"))
    if "\t" in words:
        # A wide space in a PDF's sentence may be read as the end of a cell.
        return is_long and has_a_stop
    return is_long or has_a_stop or bool(_FIRST_PERSON.search(words))

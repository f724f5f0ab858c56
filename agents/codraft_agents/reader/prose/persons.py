"""Claims of fields that want a person's name."""

import re
from collections.abc import Iterator

from codraft_agents.reader.claims import PLAIN, Claim
from codraft_agents.reader.fields.cues import CUE_WEIGHT, cue
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.typed import SIGNED, UNREAD
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.names import name_parts, writers_names

# Capitals do not tell "Grace Hill" from "Interior Design". Likeness to the first of these lists, less the second, does.
_PEOPLE = ("John Smith", "Maria Garcia", "Wei Chen", "Priya Patel", "Amara Okafor", "Anna Kowalski", "Ahmed Hassan")
_THINGS = ("Senior Manager", "Acme Industries", "New York", "Medical Services", "Annual Report", "Computer Science")
LIKENESS_WEIGHT = 40.0
NOT_A_PERSON = -0.04
MOST_NAMES = 24
# What it adds, for the form's main person, that the text names nobody else, or names this person first.
ONLY_PERSON = 5.0
FIRST_PERSON = 2.0
IN_AN_EMAIL_ADDRESS = 3.0
_COURTESY_TITLE = re.compile(r"^(?:Mr|Mrs|Ms|Mx)\.? ")


def person_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    letter = inquiry.letter
    own = list(_own_name_claims(inquiry, target)) if target.is_the_writers else []
    yield from own
    if any(claim.score >= PLAIN for claim in own):
        return
    likeness = likeness_to_a_person(inquiry, inquiry.mentions[Kind.PERSON][:MOST_NAMES])
    names = {span: letter.at(span) for span in likeness if likeness[span] > NOT_A_PERSON}
    if target.parts or target.is_the_writers:
        # "Mr. Tran" is somebody who has a full name elsewhere.
        names = {span: name for span, name in names.items() if "given" in name_parts(name)}
    people = list(dict.fromkeys(name for span, name in names.items() if likeness[span] > -NOT_A_PERSON))
    answers = inquiry.ask(target, list(names)) if names else None
    for span, name in names.items():
        margin = answers.margin_of(span) if answers else None
        score = max(UNREAD, UNREAD if margin is None else margin) + min(2.0, LIKENESS_WEIGHT * likeness[span])
        score += CUE_WEIGHT * cue(letter, target, span, list(names))
        if target.is_the_writers:
            score += _prominence(inquiry, name, people, signed=[claim.value for claim in own])
        yield Claim(target, span, _COURTESY_TITLE.sub("", name) if name.count(" ") > 1 else name, score)


def _prominence(inquiry: Inquiry, name: str, people: list[str], signed: list[str]) -> float:
    if signed:
        return SIGNED if any(name.split()[0] == each.split()[0] for each in signed) else 0.0
    if name.startswith(("Dr.", "Dr ")):
        # A doctor in somebody else's letter is seldom the one whose form it is.
        return 0.0
    mailboxes = " ".join(inquiry.letter.at(span).partition("@")[0] for span in inquiry.mentions[Kind.EMAIL]).casefold()
    prominence = 0.0
    if people == [name]:
        prominence += ONLY_PERSON
    if people[:1] == [name]:
        prominence += FIRST_PERSON
    if name.split()[-1].casefold() in mailboxes:
        prominence += IN_AN_EMAIL_ADDRESS
    return prominence


def _own_name_claims(inquiry: Inquiry, target: Target) -> Iterator[Claim]:
    found = dict(writers_names(inquiry.letter))
    likeness = likeness_to_a_person(inquiry, list(found)[:MOST_NAMES])
    for span in likeness:
        name, is_stated = inquiry.letter.at(span), found[span]
        if " " not in name:
            # A first name is not a full one.
            yield Claim(target, span, name, SIGNED if is_stated else -SIGNED / 2, doubtful=not target.parts)
        elif is_stated or likeness[span] > NOT_A_PERSON:
            yield Claim(target, span, name, PLAIN if is_stated else SIGNED)


def likeness_to_a_person(inquiry: Inquiry, spans: list[Span]) -> dict[Span, float]:
    cosines = inquiry.similarity.between([*_PEOPLE, *_THINGS], [inquiry.letter.at(span) for span in spans])
    leads = cosines[: len(_PEOPLE)].mean(axis=0) - cosines[len(_PEOPLE) :].mean(axis=0)
    return dict(zip(spans, map(float, leads), strict=True))

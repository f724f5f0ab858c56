"""All claims on a short message."""

from codraft_agents.reader.claims import LABELLED, Claim, settle
from codraft_agents.reader.fields.cues import overlap
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.gather import prose_claims
from codraft_agents.reader.short.answers import answer_claims
from codraft_agents.reader.short.clauses import clauses_of, unexplained
from codraft_agents.reader.short.instructions import instruction_claims, is_a_remark

_TEXT = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES)


def short_message_claims(inquiry: Inquiry, labelled: list[Claim], required: list[Target]) -> list[Claim]:
    """Beside `labelled`. With no question before it, a message may be meant for the one empty `required` field."""
    remarks = [clause for clause in clauses_of(inquiry) if is_a_remark(inquiry, clause)]
    clauses = [clause for clause in clauses_of(inquiry) if clause not in remarks]
    claims = list(instruction_claims(inquiry, clauses))
    wanted = inquiry.asked or (required if len(required) == 1 else [])
    if unexplained(inquiry.letter, clauses, settle(labelled + claims)):
        claims += [
            claim
            for claim in prose_claims(inquiry, labelled + claims)
            if _is_credible(inquiry, claim, wanted) and not any(map(claim.span.overlaps, remarks))
        ]
    sure = [claim for claim in settle(labelled + claims) if claim.is_sure or claim.score >= LABELLED]
    answers = list(answer_claims(inquiry, clauses, sure, wanted))
    return [claim for claim in claims if not _is_a_stray_number(claim, answers)] + answers


def _is_a_stray_number(claim: Claim, answers: list[Claim]) -> bool:
    """The digits inside an answer, as in the schedule `0 7 * * *`, are no guess for another field."""
    is_inside = any(answer.span.holds(claim.span) for answer in answers)
    return claim.target.kind is Kind.NUMBER and not claim.is_sure and is_inside


def _is_credible(inquiry: Inquiry, claim: Claim, wanted: list[Target]) -> bool:
    """In so few words the model finds something for every text field. It must be sure, and not take an answer."""
    if claim.target.kind not in _TEXT:
        return True
    is_spoken_of = overlap(claim.target, frozenset(word.stem for word in inquiry.letter.words)) > 0
    return claim.is_sure and (is_spoken_of or claim.target in wanted or not wanted)

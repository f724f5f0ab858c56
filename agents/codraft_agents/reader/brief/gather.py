"""All claims on a short message."""

from codraft_agents.reader.brief.answers import answer_claims
from codraft_agents.reader.brief.clauses import clauses_of, unexplained
from codraft_agents.reader.brief.instructions import instruction_claims
from codraft_agents.reader.claims import Claim, settle
from codraft_agents.reader.fields.cues import overlap
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.prose.gather import prose_claims

_TEXT = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES)


def brief_claims(inquiry: Inquiry, labelled: list[Claim], required: list[Target]) -> list[Claim]:
    """Beside `labelled`. With no question before it, a message may be meant for the one empty `required` field."""
    clauses = clauses_of(inquiry)
    claims = list(instruction_claims(inquiry, clauses))
    wanted = inquiry.asked or (required if len(required) == 1 else [])
    if unexplained(inquiry.letter, clauses, settle(labelled + claims)):
        claims += [claim for claim in prose_claims(inquiry, labelled + claims) if _is_credible(inquiry, claim, wanted)]
    sure = [claim for claim in settle(labelled + claims) if claim.is_sure]
    return claims + list(answer_claims(inquiry, clauses, sure, wanted))


def _is_credible(inquiry: Inquiry, claim: Claim, wanted: list[Target]) -> bool:
    """In so few words the model finds something for every text field. It must be sure, and not take an answer."""
    if claim.target.kind not in _TEXT:
        return True
    is_spoken_of = overlap(claim.target, frozenset(word.stem for word in inquiry.letter.words)) > 0
    return claim.is_sure and (is_spoken_of or claim.target in wanted or not wanted)

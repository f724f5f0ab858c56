"""A period does not end before it starts. The model often finds both of its dates, and takes one for the other."""

from dataclasses import replace
from itertools import pairwise

from codraft_agents.reader.claims import LABELLED, Claim
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.text.words import any_of

_STARTS = any_of(r"start\w*|begin\w*|from|first|arriv\w+|check[ -]?in|move[ -]?in|effective")
_ENDS = any_of(r"end\w*|to|until|last|depart\w*|return\w*|check[ -]?out|move[ -]?out|expir\w+")


def in_order_of_time(targets: list[Target], claims: list[Claim]) -> list[Claim]:
    """Dates that the person has labelled stay as they are."""
    won = {claim.target: claim for claim in claims}
    for first, last in pairwise(target for target in targets if target.kind is Kind.DATE):
        start, end = won.get(first), won.get(last)
        if not (start and end and _STARTS.search(first.label) and _ENDS.search(last.label)):
            continue
        is_reversed = isinstance(start.value, str) and isinstance(end.value, str) and start.value > end.value
        if is_reversed and end.span < start.span and max(start.score, end.score) < LABELLED:
            won[first], won[last] = replace(end, target=first), replace(start, target=last)
    return list(won.values())

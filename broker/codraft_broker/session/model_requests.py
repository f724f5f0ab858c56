"""The record of a hosted driver's requests to its model, and of what each answer cost."""

from msgspec.structs import replace

from codraft_broker.access.grant import STALE_BINDING
from codraft_broker.session.guards import check_capacity
from codraft_broker.session.state import Session
from codraft_contracts import events as e
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution, Usage

MODEL_NAME_CHARACTERS = 240
MOST_TOKENS = 10**9


def requested(session: Session, generation: int, request_hash: str) -> list[e.AnyEvent] | Refusal:
    launch = session.launch
    if launch is None or launch.generation != generation:
        return STALE_BINDING
    event = e.ModelRequested(generation=generation, recipient=launch.started.execution, hash=request_hash)
    return check_capacity(session) or [event]


def answered(session: Session, generation: int, recipient: Execution, usage: Usage) -> list[e.AnyEvent] | Refusal:
    """Tokens that were spent are a fact, so this is taken in any phase."""
    event = e.ModelAnswered(generation=generation, recipient=recipient, usage=believable(usage))
    return check_capacity(session) or [event]


def believable(usage: Usage) -> Usage:
    """A provider's words are not trusted."""
    model = "".join(filter(str.isprintable, (usage.model or "")[:MODEL_NAME_CHARACTERS])).strip()
    return replace(
        usage,
        model=model or None,
        input_tokens=_plausible(usage.input_tokens),
        output_tokens=_plausible(usage.output_tokens),
    )


def _plausible(tokens: object) -> int | None:
    return tokens if type(tokens) is int and 0 <= tokens <= MOST_TOKENS else None

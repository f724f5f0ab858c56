"""What an attachment's events add up to: one agent, one user and one form, whichever of the user's tabs acts.

An attachment is bounded. When it is full it takes no new action, and the agent goes on in the next of its line.
"""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from codraft_broker.log.chain import Aggregate, BrokenLog
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.canonical import sha256
from codraft_contracts.refusals import Refusal
from codraft_contracts.sections import size
from codraft_contracts.values import Person, Receipt


class Request(msgspec.Struct, frozen=True):
    """`refusal` is the page's, once it has `answered`. A read's fields are left in the log."""

    event: e.BridgeRequested
    version: int
    digest: str | None
    answered: bool = False
    refusal: Refusal | None = None
    told: bool = False
    receipt: Receipt | None = None
    receipts: int = 0


class Shown(NamedTuple):
    """The last state that the agent was given: which read, in which turn, and the fields that it left out."""

    key: str
    turn_id: str | None
    omitted: frozenset[str]


class Attachment(msgspec.Struct, frozen=True):
    attached: e.BridgeAttached
    version: int
    connected: bool = True
    # In the order of the log, and the latest of them that are sets.
    requests: dict[str, Request] = {}
    sets: tuple[str, ...] = ()
    shown: Shown | None = None
    releases: int = 0
    value_bytes: int = 0

    @property
    def is_full(self) -> bool:
        """Never while disconnected, or the agent could go on in the next."""
        over = self.version >= limits.STORED_MESSAGES_PER_ATTACHMENT or self.value_bytes > limits.ATTACHMENT_VALUE_BYTES
        return over and self.connected

    def belongs_to(self, person: Person) -> bool:
        return self.attached.owner == person.user and person.may_use(self.attached.form_id)


class Claim(NamedTuple):
    """`attachment` is none once it has been retired."""

    attachment: str | None


State = Attachment | e.Retired | None


def token(*parts: object) -> str:
    return sha256(msgspec.json.encode(parts))[:32]


def line_of(attached: e.BridgeAttached) -> str:
    """Attachments are named `LINE-0`, `LINE-1` and so on."""
    return token(attached.owner.key, attached.form_hash, attached.key_hash)


def key_of(name: str, request: Request) -> str:
    return f"{name}:{request.version}"


def fold(state: State, envelope: e.Envelope) -> State:
    for event in envelope.events:
        if isinstance(event, e.BridgeAttached):
            state = Attachment(event, envelope.version)
        elif isinstance(event, e.Retired):
            state = event
        elif isinstance(state, Attachment):
            state = evolve(replace(state, version=envelope.version), event, envelope.digest)
        else:
            raise BrokenLog("A bridge attachment has an event from before it was attached.")
    return state


def evolve(state: Attachment, event: e.AnyEvent, digest: str | None) -> Attachment:
    match event:
        case e.BridgeRequested():
            return _requested(state, Request(event, state.version, digest))
        case e.BridgeAnswered():
            return _with(state, replace(state.requests[event.request_id], answered=True, refusal=event.refusal))
        case e.ReceiptRecorded():
            request = state.requests[event.patch_id]
            return _with(state, replace(request, receipt=event.receipt, receipts=request.receipts + 1))
        case e.Released():
            return _released(replace(state, releases=state.releases + 1), event)
        case e.BridgeDisconnected() | e.BridgeReconnected():
            return replace(state, connected=isinstance(event, e.BridgeReconnected))
    raise BrokenLog(f"A bridge attachment has a {type(event).__name__}, which belongs elsewhere.")


def _requested(state: Attachment, request: Request) -> Attachment:
    request_id, operation = request.event.request_id, request.event.operation
    requests = dict(state.requests)
    # A read may come again under the same id.
    requests.pop(request_id, None)
    requests[request_id] = request
    if operation is None:
        return replace(state, requests=requests)
    sets = (*state.sets, request_id)[-limits.HOST_RECEIPTS :]
    return replace(state, requests=requests, sets=sets, value_bytes=state.value_bytes + size(operation))


def _released(state: Attachment, event: e.Released) -> Attachment:
    if event.kind == "bridge_state":
        return replace(state, shown=Shown(event.detail["read"], event.turn_id, frozenset(event.detail["omitted"])))
    if event.kind == "bridge_outcome":
        return _with(state, replace(state.requests[event.detail["requestId"]], told=True))
    return state


def _with(state: Attachment, request: Request) -> Attachment:
    return replace(state, requests=state.requests | {request.event.request_id: request})


def _fold_claim(_: Claim | None, envelope: e.Envelope) -> Claim:
    return Claim(next((event.attachment for event in envelope.events if isinstance(event, e.SubmitClaimed)), None))


ATTACHMENTS: Aggregate[State] = Aggregate("bridge", None, fold)
# Named by user and request id, so that a submit happens once however many attachments come and go.
CLAIMS: Aggregate[Claim | None] = Aggregate("submit", None, _fold_claim)

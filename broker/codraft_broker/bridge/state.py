"""What an attachment's events add up to: one agent, one user and one form, whichever of the user's tabs acts.

A walkthrough's attachment is part of its session. Any other has a subject of its own, of bounded size: when that is
full, the agent goes on in the next attachment of its series.
"""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from codraft_broker.log.chain import Aggregate, BrokenLog
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.canonical import sha256
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal
from codraft_contracts.sections import size
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Person, Receipt


class Request(msgspec.Struct, frozen=True):
    """One action. `refusal` is the page's, once it has `answered`. A read's fields are left in the log."""

    event: e.BridgeRequested
    version: int
    answered: bool = False
    refusal: Refusal | None = None
    receipt: Receipt | None = None
    receipt_count: int = 0


class LastRead(NamedTuple):
    """The last state that the agent was given: the read's key, its turn, and the fields that it left out."""

    key: str
    turn_id: str | None
    omitted: frozenset[str]


class Attachment(msgspec.Struct, frozen=True):
    """`version` is that of the last stored message that changed it, and 0 until there is one."""

    attached: e.BridgeAttached
    version: int = 0
    connected: bool = True
    # All requests by id, in the order of the log; and the ids of the latest sets.
    requests: dict[str, Request] = {}
    latest_sets: tuple[str, ...] = ()
    last_read: LastRead | None = None
    release_ids: frozenset[str] = frozenset()
    value_bytes: int = 0

    @property
    def is_full(self) -> bool:
        """Only for one of a series. It is never full while disconnected, or the agent could go on in the next."""
        over = self.version >= limits.STORED_MESSAGES_PER_ATTACHMENT or self.value_bytes > limits.ATTACHMENT_VALUE_BYTES
        return over and self.connected

    def belongs_to(self, person: Person) -> bool:
        return self.attached.owner == person.user and person.may_use(self.attached.form_id)


class Claim(NamedTuple):
    """The one attachment that may hold a submit's request id. It is none once that has been retired or erased."""

    attachment: str | None


State = Attachment | e.Tombstone | None


def attached_without_launch(
    user: User, form: Form, recipient: Execution, key_hash: str | None = None
) -> e.BridgeAttached:
    """With no Launch, nobody has ticked any field. So the shared ones are those that would be ticked by default."""
    return e.BridgeAttached(
        user=user.name,
        site=user.site,
        form_id=form.manifest.id,
        form_version=form.manifest.version,
        form_hash=form.manifest.hash,
        recipient=recipient,
        key_hash=key_hash,
        session_id=None,
        generation=0,
        shared=tuple(name for name, unit in form.units.items() if unit.field.disclosure == "on_launch"),
    )


def hashed_id(*values: object) -> str:
    return sha256(msgspec.json.encode(values))[:32]


def series_of(attached: e.BridgeAttached) -> str:
    """The attachments of a series are named `SERIES-0`, `SERIES-1` and so on."""
    return hashed_id(attached.owner.key, attached.form_hash, attached.key_hash)


def key_of(attachment_id: str, request: Request) -> str:
    return f"{attachment_id}:{request.version}"


def fold(state: State, envelope: e.Envelope) -> State:
    for event in envelope.events:
        if isinstance(event, e.BridgeAttached):
            state = Attachment(event, envelope.version)
        elif isinstance(event, e.TOMBSTONES):
            state = event
        elif isinstance(state, Attachment):
            state = evolve(state, event, envelope.version)
        else:
            raise BrokenLog("A bridge attachment has an event from before it was attached.")
    return state


def evolve(attachment: Attachment, event: e.AnyEvent, version: int) -> Attachment:
    attachment = replace(attachment, version=version)
    match event:
        case e.BridgeRequested():
            return _requested(attachment, Request(event, version))
        case e.BridgeAnswered():
            request = attachment.requests[event.request_id]
            return _with_request(attachment, replace(request, answered=True, refusal=event.refusal))
        case e.ReceiptRecorded():
            request = attachment.requests[event.patch_id]
            request = replace(request, receipt=event.receipt, receipt_count=request.receipt_count + 1)
            return _with_request(attachment, request)
        case e.Released():
            return _released(attachment, event)
        case e.BridgeDisconnected() | e.BridgeReconnected():
            return replace(attachment, connected=isinstance(event, e.BridgeReconnected))
    raise BrokenLog(f"A bridge attachment has a {type(event).__name__}, which belongs elsewhere.")


def _requested(attachment: Attachment, request: Request) -> Attachment:
    request_id, operation = request.event.request_id, request.event.operation
    requests = dict(attachment.requests)
    # A read may come again under the same id, and then moves to the end.
    requests.pop(request_id, None)
    requests[request_id] = request
    if operation is None:
        return replace(attachment, requests=requests)
    latest_sets = (*attachment.latest_sets, request_id)[-limits.HOST_RECEIPTS :]
    value_bytes = attachment.value_bytes + size(operation)
    return replace(attachment, requests=requests, latest_sets=latest_sets, value_bytes=value_bytes)


def _released(attachment: Attachment, event: e.Released) -> Attachment:
    attachment = replace(attachment, release_ids=attachment.release_ids | {event.release_id})
    if event.kind != "bridge_state":
        return attachment
    last_read = LastRead(event.detail["read"], event.turn_id, frozenset(event.detail["omitted"]))
    return replace(attachment, last_read=last_read)


def _with_request(attachment: Attachment, request: Request) -> Attachment:
    return replace(attachment, requests=attachment.requests | {request.event.request_id: request})


def _fold_claim(_: Claim | None, envelope: e.Envelope) -> Claim:
    return Claim(next((event.attachment for event in envelope.events if isinstance(event, e.SubmitClaimed)), None))


ATTACHMENTS: Aggregate[State] = Aggregate(
    "bridge", None, fold, owner=lambda state: state.attached.owner if isinstance(state, Attachment) else None
)
# Named by user and request id, so that a submit happens once however many attachments come and go.
CLAIMS: Aggregate[Claim | None] = Aggregate("submit", None, _fold_claim)

"""What ends a consent from another subject: its key's revocation, or the end of its walkthrough in format 1."""

from datetime import datetime, timedelta

import msgspec

from codraft_broker.audit.kinds import subject_of
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.session.lifecycle import ENDS_GENERATION
from codraft_contracts import events as e
from codraft_contracts.audit import AuditPhase

# Format 1 stored a revocation as the agent's own exit, with these words, and did not name the operator.
FORMAT_1_REVOKED = "This agent's key was revoked. Choose another model to go on."


class Closing(msgspec.Struct, array_like=True):
    """The phase in which no consent is live, since when, and by whose doing. Nobody closes what merely lapses."""

    phase: AuditPhase
    at: datetime
    by: str | None = None


class Support(msgspec.Struct, array_like=True):
    """What an attachment rests on: a key, which this subject issued or launched."""

    subject: str
    key_hash: str


class _Holder(msgspec.Struct, array_like=True):
    """An agent's subject, or a session of format 1: the key that is live there, and when all of them went."""

    key_hash: str | None = None
    idle_seconds: float | None = None
    last_at: datetime | None = None
    retired: Closing | None = None


def revocation_in(envelope: e.Envelope, event: e.AnyEvent) -> Closing | None:
    """Of a Launch that this event stops because its agent's key was revoked."""
    failure = event.failure if isinstance(event, e.Stopped) else None
    if failure and failure.code == "revoked":
        return Closing("revoked", envelope.at, str(envelope.actor))
    if failure and failure.message == FORMAT_1_REVOKED:
        return Closing("revoked", envelope.at)
    return None


def support_of(attached: e.BridgeAttached) -> Support | None:
    """A user's own script rests on no key."""
    if attached.key_hash is None:
        return None
    if attached.session_id:
        return Support(subject_of("session", attached.session_id), attached.key_hash)
    return Support(subject_of("agent", attached.recipient.model), attached.key_hash)


class Closings:
    def __init__(self) -> None:
        self._holders = SpillMap(_Holder)
        self._by_key = SpillMap(Closing)

    def follow(self, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> None:
        match event:
            case e.KeyIssued():
                self._holders.put(subject, _Holder(event.key_hash))
            case e.Prepared() if envelope.format == 1:
                self._holders.put(subject, _Holder(idle_seconds=event.idle_seconds))
            case e.Retired() | e.Erased() if self._holders.get(subject) is None:
                self._holders.put(subject, _Holder())
        holder = self._holders.get(subject)
        if holder is None:
            return
        if isinstance(event, (e.KeyRevoked, *ENDS_GENERATION)):
            phase: AuditPhase = "revoked" if isinstance(event, e.KeyRevoked) else "ended"
            closing = Closing(phase, envelope.at, str(envelope.actor))
            if holder.key_hash:
                self._by_key.put(holder.key_hash, _lapse(holder, envelope.at) or closing)
            holder.key_hash = event.key_hash if isinstance(event, e.Started) else None
            holder.retired = closing if isinstance(event, e.TOMBSTONES) else None
        holder.last_at = envelope.at

    def of(self, support: Support, now: datetime) -> Closing | None:
        if closing := self._by_key.get(support.key_hash):
            return closing
        holder = self._holders.get(support.subject)
        return (holder.retired or _lapse(holder, now)) if holder else None


def _lapse(holder: _Holder, now: datetime) -> Closing | None:
    if holder.last_at is None or holder.idle_seconds is None:
        return None
    at = holder.last_at + timedelta(seconds=holder.idle_seconds)
    return Closing("ended", at) if at <= now else None

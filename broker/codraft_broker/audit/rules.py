"""Follows each session's consent from event to event, and says what is wrong with an event that lacks one."""

from datetime import datetime

import msgspec

from codraft_broker.audit.consent import LAUNCH, Grant
from codraft_broker.audit.gates import Gates, is_late
from codraft_broker.audit.kinds import subject_of
from codraft_broker.audit.quotes import Quotes
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts.users import User

# Not yet a fault: the session may turn out to have been retired.
NO_SESSION = "is part of a walkthrough whose session is not in the log"


class Head(msgspec.Struct, array_like=True):
    """A subject's last message, and what its session has come to.

    `retired` is the version of its tombstone. `ended` has the generations that a walkthrough could still be racing.
    """

    version: int = 0
    sequence: int = 0
    hash: str | None = None
    at: datetime | None = None
    retired: int = 0
    user: User | None = None
    idle_seconds: float | None = None
    generation: int = 0
    grant: Grant | None = None
    ended: dict[int, datetime] = {}

    def end_grant(self, at: datetime) -> None:
        if self.grant:
            self.ended = {n: when for n, when in self.ended.items() if not is_late(at, when)} | {self.generation: at}
            self.grant = None

    def live_grant(self, at: datetime) -> Grant | None:
        lapsed = self.at and self.idle_seconds and (at - self.at).total_seconds() > self.idle_seconds
        return self.grant if self.grant and self.grant.connected and not lapsed else None


class Rules:
    def __init__(self, heads: SpillMap[Head]) -> None:
        self.releases = self.raced = 0
        self._heads = heads
        self._gates = Gates()
        self._quotes = Quotes()

    def check(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> str | None:
        """What is wrong, as the end of a sentence, or nothing."""
        grant = head.live_grant(envelope.at)
        match event:
            case e.Released():
                self._quotes.released(subject, event)
                return self._release(head, grant, envelope, event) if grant else "is a release with no live consent"
            case e.Replied() | e.Asked() | e.PatchProposed() | e.BridgeRequested():
                if grant is None:
                    return "is an agent's output with no live consent"
                return grant.produce(event.provenance) or self._sources(subject, grant, event)
            case e.SnapshotStaged():
                return grant.stage(event.message_id, event.snapshot) if grant else "is a snapshot with no live consent"
            case e.MessageSent():
                self._quotes.sent(subject, event)
                return grant.send(event) if grant else "is a message with no live consent"
            case e.Started():
                return self._start(head, envelope, event)
        self._note(head, subject, envelope, event)
        return None

    def _sources(self, subject: str, grant: Grant, event: e.AnyEvent) -> str | None:
        if isinstance(event, e.PatchProposed):
            return self._quotes.check(subject, grant.generation, event.operations)
        if not (isinstance(event, e.BridgeRequested) and event.operation and event.operation.source):
            return None
        if grant.session:
            # A walkthrough's messages are on its session's subject, and go when that is retired.
            subject = subject_of("session", grant.session)
            if (session := self._heads.get(subject)) is None:
                return NO_SESSION
            if session.retired:
                return None
        return self._quotes.check(subject, grant.generation, [event.operation])

    def _start(self, head: Head, envelope: e.Envelope, event: e.Started) -> str | None:
        if not _is_by(envelope, head.user):
            return "is a consent that does not come from the user of an open session"
        if event.generation <= head.generation:
            return f"starts generation {event.generation} again"
        head.end_grant(envelope.at)
        head.generation = event.generation
        head.grant = Grant(event.generation, event.execution, event.key_hash, frozenset(event.shared))
        verdict = self._gates.check(envelope, head.grant)
        return verdict if isinstance(verdict, str) else head.grant.stage(LAUNCH, event.snapshot)

    def _release(self, head: Head, grant: Grant, envelope: e.Envelope, event: e.Released) -> str | None:
        self.releases += 1
        if wrong := grant.release(event):
            return wrong
        if grant.key_hash is None and not _is_by(envelope, head.user):
            return "is a release to a token that is not the user's own"
        verdict = self._gates.check(envelope, grant)
        if grant.session and not isinstance(verdict, str):
            verdict = self._walkthrough(grant, head.user, envelope.at) or verdict
        if isinstance(verdict, str):
            return verdict
        self.raced += verdict
        return None

    def _walkthrough(self, grant: Grant, user: User | None, at: datetime) -> str | bool:
        """Its consent is a Launch on another subject. What is wrong; or else whether it raced that one's end."""
        if (session := self._heads.get(subject_of("session", grant.session or ""))) is None:
            return NO_SESSION
        if session.grant and session.generation == grant.generation:
            covered = session.user == user and session.grant.covers(grant)
            return False if covered else "goes beyond the Launch of its walkthrough"
        ended = session.at if session.retired else session.ended.get(grant.generation)
        return "came after its walkthrough had been stopped" if ended is None or is_late(at, ended) else True

    def _note(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> None:
        match event:
            case e.ExecutionSelected() | e.Stopped():
                head.end_grant(envelope.at)
            case e.Expired() | e.Ended() | e.Retired():
                head.end_grant(envelope.at)
                head.user = None
            case e.Prepared():
                head.grant, head.user, head.idle_seconds = None, event.owner, event.idle_seconds
            case e.BridgeAttached():
                shared, head.user = frozenset(event.shared), event.owner
                head.grant = Grant(
                    event.generation, event.recipient, event.key_hash, shared, event.form_id, event.session_id
                )
            case e.BridgeAnswered() if head.grant:
                head.grant.page_answered(event.fields)
            case e.BridgeDisconnected() | e.BridgeReconnected() if head.grant:
                head.grant.connected = isinstance(event, e.BridgeReconnected) and _is_by(envelope, head.user)
            case e.SettingsSaved():
                self._gates.settings_saved(envelope, event.settings)
            case e.KeyIssued():
                self._gates.key_issued(subject, event)
            case e.KeyRevoked():
                self._gates.key_revoked(subject, envelope.at)


def _is_by(envelope: e.Envelope, user: User | None) -> bool:
    return user is not None and envelope.actor == e.Actor.of(user)

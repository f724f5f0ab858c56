"""What the audit keeps of a session: who, when, and which fields went to whom. Never a value, nor a message."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from codraft_broker.audit.kinds import SESSION_KINDS, split
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.stream import Stored
from codraft_broker.session.lifecycle import TRANSITIONS, Move, move_of
from codraft_contracts import events as e
from codraft_contracts.audit import AuditPhase, AuditSession
from codraft_contracts.values import Execution


def label(recipient: Execution) -> str:
    return f"{recipient.provider}/{recipient.model}"


class Consent(msgspec.Struct, array_like=True):
    by: str
    at: datetime
    recipient: str


class Overview(msgspec.Struct, array_like=True):
    """`exposure` counts releases by recipient and field. A field that was consented to and never released has 0.

    `unpurged` is a tombstone that was read after some of what it retires.
    """

    subject: str
    began_at: datetime
    last_at: datetime
    version: int = 0
    user: str | None = None
    form: str | None = None
    phase: AuditPhase = "prepared"
    idle_seconds: float | None = None
    consent: Consent | None = None
    last_recipient: str = ""
    exposure: dict[str, dict[str, int]] = {}
    releases: int = 0
    patches: int = 0
    part_of: str | None = None
    unpurged: bool = False

    @property
    def name(self) -> str:
        return split(self.subject)[1]

    def apply(self, envelope: e.Envelope, event: e.AnyEvent) -> None:
        if move := move_of(event):
            self.phase, self.consent = self._after(move), None
        match event:
            case e.Released():
                self.releases += 1
                counts = self.exposure.setdefault(label(event.recipient), {})
                counts.update({name: counts.get(name, 0) + 1 for name in event.fields})
            case e.PatchProposed() | e.BridgeRequested(action="form_field_set"):
                self.patches += 1
            case e.Prepared():
                self.user, self.form, self.idle_seconds = str(event.owner), event.form_id, event.idle_seconds
                self.phase = "prepared" if event.protocol == e.PROTOCOL else "restart_required"
            case e.Started():
                self._consented(str(envelope.actor), envelope.at, event.execution, event.shared)
            case e.BridgeAttached():
                self.user, self.form = str(event.owner), event.form_id
                self.phase, self.part_of = "attached", event.session_id
                self._consented(str(event.owner), envelope.at, event.recipient, event.shared)
            case e.BridgeDisconnected():
                self.consent = None
                # A walkthrough's session keeps its own phase.
                self.phase = "disconnected" if self.phase == "attached" else self.phase
            case e.BridgeReconnected():
                self.consent = Consent(str(envelope.actor), envelope.at, self.last_recipient)
                self.phase = "attached" if self.phase == "disconnected" else self.phase
            case e.Retired():
                self.form, self.phase = event.form_id, "retired"
                self.user = self.consent = None
                self.exposure, self.releases, self.patches = {}, 0, 0
                self.began_at, self.unpurged = envelope.at, self.version > 0
        self.version, self.last_at = envelope.version, envelope.at

    def _after(self, move: Move) -> AuditPhase:
        match self.phase:
            case "attached" | "disconnected" | "retired":
                return self.phase
            case phase:
                return TRANSITIONS[phase].get(move, phase)

    def _consented(self, by: str, at: datetime, to: Execution, shared: tuple[str, ...]) -> None:
        recipient = self.last_recipient = label(to)
        self.consent = Consent(by, at, recipient)
        self.exposure[recipient] = dict.fromkeys(shared, 0) | self.exposure.get(recipient, {})

    def view(self, now: datetime) -> AuditSession:
        lapsed = self.idle_seconds is not None and (now - self.last_at).total_seconds() >= self.idle_seconds
        return AuditSession(
            session=self.name,
            kind=split(self.subject)[0],
            user=self.user,
            form=self.form,
            phase=self._after("expire") if lapsed else self.phase,
            recipients=list(self.exposure),
            began_at=self.began_at,
            last_at=self.last_at,
            version=self.version,
            releases=self.releases,
            patches=self.patches,
            part_of=self.part_of,
        )


class Overviews:
    """Every session's overview. A damaged or newer message is noted and skipped, so that it hides nothing else."""

    def __init__(self) -> None:
        self.damaged = self.newer = False
        self._by_subject = SpillMap(Overview)

    def follow(self, stored: Stored) -> Iterator[tuple[Overview, e.Envelope, e.AnyEvent]]:
        """Each event of a session, with the overview as that event left it."""
        if split(stored.subject)[0] not in SESSION_KINDS:
            return
        try:
            envelope = unseal(stored)
        except NewerLog:
            self.newer = True
            return
        except BrokenLog:
            self.damaged = True
            return
        overview = self._by_subject.get(stored.subject)
        overview = overview or self._by_subject.put(stored.subject, Overview(stored.subject, envelope.at, envelope.at))
        follows = envelope.version == overview.version + 1
        for event in envelope.events:
            overview.apply(envelope, event)
            yield overview, envelope, event
        # A newer message that was read past leaves a gap too.
        if not follows and overview.phase != "retired" and not self.newer:
            self.damaged = True

    def take(self, batch: list[Stored]) -> None:
        for stored in batch:
            for _ in self.follow(stored):
                pass

    def get(self, subject: str) -> Overview | None:
        return self._by_subject.get(subject)

    def all(self, *, newest_first: bool = False) -> Iterator[Overview]:
        return self._by_subject.values(newest_first=newest_first)

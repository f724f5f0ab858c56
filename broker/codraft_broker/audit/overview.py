"""What the audit keeps of a session: who, when, and which fields went to whom. Never a value, nor a message."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.closings import Closing, Closings, Support, revocation_in, support_of
from codraft_broker.audit.format_1_history import Format1History
from codraft_broker.audit.kinds import SESSION_KINDS, split
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.stream import Stored
from codraft_broker.session.lifecycle import TRANSITIONS, Move, move_of
from codraft_contracts import events as e
from codraft_contracts import kept as k
from codraft_contracts.audit import AuditPhase, AuditSession
from codraft_contracts.users import User
from codraft_contracts.values import Address, Execution

CLOSED: tuple[AuditPhase, ...] = ("stopped", "ended", "expired", "disconnected", "retired", "erased")


def label(recipient: Execution) -> str:
    return f"{recipient.provider}/{recipient.model}"


class Consent(msgspec.Struct, array_like=True):
    by: str
    at: datetime
    recipient: str


class Overview(msgspec.Struct, array_like=True):
    """`exposure` counts releases by recipient and field. A field that was consented to and never released has 0.

    `carried` has the fields that the messages given to each recipient may have held. `phase` does not show a
    revocation: `Overviews.view` does. `form_hash` names the definition that is in force. `kept_so_far` is from the
    parts of an erasure whose last one has not been read. An erased session's `last_at` is when it was last used.
    """

    subject: str
    began_at: datetime
    last_at: datetime
    version: int = 0
    owner: User | None = None
    address: Address | None = None
    form: str | None = None
    phase: AuditPhase = "prepared"
    idle_seconds: float | None = None
    consent: Consent | None = None
    last_recipient: str = ""
    exposure: dict[str, dict[str, int]] = {}
    releases: int = 0
    patches: int = 0
    part_of: str | None = None
    carried: dict[str, set[str]] = {}
    closing: Closing | None = None
    support: Support | None = None
    form_hash: str = ""
    earlier_form_hashes: list[str] = []
    kept_so_far: list[k.AnyKept] = []

    @property
    def name(self) -> str:
        return split(self.subject)[1]

    @property
    def user(self) -> str | None:
        return str(self.owner) if self.owner else None

    @property
    def site(self) -> str | None:
        return self.owner.site if self.owner else None

    def apply(self, envelope: e.Envelope, event: e.AnyEvent) -> None:
        before = self.phase
        lapse = self.lapse(envelope.at) if isinstance(event, e.Expired) else None
        if isinstance(event, e.TOMBSTONES):
            self.address = None
        if move := move_of(event):
            self.phase, self.consent = self._after(move), None
        match event:
            case e.Released():
                self._released(event)
            case e.PatchProposed() | e.BridgeRequested(action="form_field_set"):
                self.patches += 1
            case e.Prepared():
                self.owner, self.form, self.idle_seconds = event.owner, event.form_id, event.idle_seconds
                self.form_hash, self.address = event.form_hash, event.address
                self.phase = "prepared" if event.protocol == e.PROTOCOL else "restart_required"
            case e.DefinitionChanged():
                self.earlier_form_hashes.append(self.form_hash)
                self.form_hash = event.form_hash
            case e.Started():
                self._consented(str(envelope.actor), envelope.at, event.execution, event.shared)
            case e.BridgeAttached():
                self.owner, self.form, self.form_hash = event.owner, event.form_id, event.form_hash
                self.phase, self.part_of, self.support = "attached", event.session_id, support_of(event)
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
                self.owner = self.consent = self.support = None
                self.exposure, self.carried, self.releases, self.patches = {}, {}, 0, 0
                self.began_at, self.kept_so_far = envelope.at, []
            case e.Erased():
                self._erased(event)
        if self.phase not in CLOSED:
            self.closing = None
        elif self.phase != before:
            closed = Closing(self.phase, envelope.at, str(envelope.actor))
            self.closing = lapse or revocation_in(envelope, event) or closed
        self.version = envelope.version
        self.last_at = (event.last_used_at or self.last_at) if isinstance(event, e.Erased) else envelope.at

    def _released(self, release: e.Released | k.KeptRelease) -> None:
        self.releases += 1
        counts = self.exposure.setdefault(label(release.recipient), {})
        counts.update({name: counts.get(name, 0) + 1 for name in release.fields})
        if release.may_carry:
            self.carried.setdefault(label(release.recipient), set()).update(release.may_carry)

    def _erased(self, event: e.Erased) -> None:
        """Any number of the session's own messages may have been read before, so the last part counts afresh."""
        self.phase, self.consent, self.support, self.idle_seconds = "erased", None, None, None
        if event.part == 0:
            self.owner, self.form, self.part_of = event.owner, event.form_id, event.part_of
        if event.more or not event.kept:
            return
        self.exposure, self.carried, self.releases, self.patches = {}, {}, 0, 0
        self.began_at, form_hashes = event.kept[0].at, []
        for row in event.kept:
            match row:
                case k.KeptDefinition():
                    form_hashes.append(row.form_hash)
                case k.KeptConsent():
                    self.exposure[row.recipient] = dict.fromkeys(row.shared, 0) | self.exposure.get(row.recipient, {})
                case k.KeptRelease():
                    self._released(row)
                case k.KeptPatch():
                    self.patches += 1
        *self.earlier_form_hashes, self.form_hash = form_hashes or [""]

    def gathered(self, part: e.Erased) -> e.Erased:
        """The last part with all that the erasure kept, and any other with nothing."""
        kept = [*self.kept_so_far, *part.kept]
        self.kept_so_far = kept if part.more else []
        return replace(part, kept=() if part.more else tuple(kept))

    def lapse(self, now: datetime) -> Closing | None:
        """A session expires by the time alone, whether or not an event records that."""
        if self.idle_seconds is None or self.phase == "expired" or self._after("expire") != "expired":
            return None
        at = self.last_at + timedelta(seconds=self.idle_seconds)
        return Closing("expired", at) if at <= now else None

    def _after(self, move: Move) -> AuditPhase:
        match self.phase:
            case "attached" | "disconnected" | "revoked" | "retired" | "erased":
                return self.phase
            case phase:
                return TRANSITIONS[phase].get(move, phase)

    def _consented(self, by: str, at: datetime, to: Execution, shared: tuple[str, ...]) -> None:
        recipient = self.last_recipient = label(to)
        self.consent = Consent(by, at, recipient)
        self.exposure[recipient] = dict.fromkeys(shared, 0) | self.exposure.get(recipient, {})


class Overviews:
    """Every session's overview. A damaged or newer message is noted and skipped, so that it hides nothing else."""

    def __init__(self) -> None:
        self.damaged = self.newer = False
        self.forms = LoggedForms()
        self._by_subject = SpillMap(Overview)
        self._retired = SpillMap(Overview)
        self._closings = Closings()
        self._format_1 = Format1History(self.forms)

    def follow(self, stored: Stored) -> Iterator[tuple[Overview, e.Envelope, e.AnyEvent]]:
        """Each event of a session, with the overview as that event left it. An erasure's are `Overview.gathered`."""
        kind, name = split(stored.subject)
        if kind not in (*SESSION_KINDS, "agent", "form"):
            return
        try:
            envelope = unseal(stored)
        except NewerLog:
            self.newer = True
            return
        except BrokenLog:
            self.damaged = True
            return
        for event in envelope.events:
            if isinstance(event, e.FormPinned):
                self.forms.pin(name, event.schema)
            self._closings.follow(stored.subject, envelope, event)
        if kind in SESSION_KINDS:
            yield from self._follow_session(stored.subject, envelope)

    def _follow_session(self, subject: str, envelope: e.Envelope) -> Iterator[tuple[Overview, e.Envelope, e.AnyEvent]]:
        overview = self._by_subject.get(subject)
        overview = overview or self._by_subject.put(subject, Overview(subject, envelope.at, envelope.at))
        follows = envelope.version == overview.version + 1
        for recorded in envelope.events:
            event = self._format_1.completed(subject, recorded) if envelope.format == 1 else recorded
            if isinstance(event, e.Erased):
                follows = follows or event.part == 0
                event = overview.gathered(event)
            overview.apply(envelope, event)
            yield overview, envelope, event
        if overview.phase == "retired":
            self._retired.put(subject, overview)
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

    def retired(self) -> Iterator[Overview]:
        return self._retired.values()

    def closed_elsewhere(self, overview: Overview, now: datetime) -> Closing | None:
        """The revocation, or the end of a walkthrough, that has closed an attachment for good."""
        return self._closings.of(overview.support, now) if overview.support else None

    def view(self, overview: Overview, now: datetime) -> AuditSession:
        closing = self.closed_elsewhere(overview, now) or overview.lapse(now) or overview.closing
        return AuditSession(
            session=overview.name,
            kind=split(overview.subject)[0],
            user=overview.user,
            site=overview.site,
            address=str(overview.address) if overview.address else None,
            form=overview.form,
            phase=closing.phase if closing else overview.phase,
            recipients=list(overview.exposure),
            began_at=overview.began_at,
            last_at=overview.last_at,
            version=overview.version,
            releases=overview.releases,
            patches=overview.patches,
            part_of=overview.part_of,
            closed_at=closing.at if closing else None,
            closed_by=closing.by if closing else None,
        )

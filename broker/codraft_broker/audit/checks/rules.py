"""Follows each session's consent from event to event, and says what is wrong with an event that lacks one."""

from datetime import datetime

import msgspec

from codraft_broker.audit.checks.confirmation import NO_YES
from codraft_broker.audit.checks.consent import LiveConsent
from codraft_broker.audit.checks.content import Content
from codraft_broker.audit.checks.definitions import check_definition, check_page_form, ticks_after
from codraft_broker.audit.checks.fields import NO_DEFINITION
from codraft_broker.audit.checks.files import Files
from codraft_broker.audit.checks.gates import ALLOWED, RACED, Gates, Verdict, is_late
from codraft_broker.audit.checks.hashes import has_hash
from codraft_broker.audit.checks.lookups import Lookups
from codraft_broker.audit.checks.quotes import Quotes
from codraft_broker.audit.checks.receipts import Receipts
from codraft_broker.audit.checks.sign_ins import SignIns
from codraft_broker.audit.checks.transcript import Transcripts
from codraft_broker.audit.kinds import split, subject_of
from codraft_broker.audit.lineage import Lineage
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.keys import PAIRED
from codraft_contracts import events as e
from codraft_contracts.values import Execution

# Not yet a fault: the session may turn out to have been retired.
NO_SESSION = "is part of a walkthrough whose session is not in the log"
HOSTED_AGENT = e.Actor(kind="agent", name="hosted")
_FROM_THE_PERSON = {e.SnapshotStaged: "a snapshot", e.FileAttached: "a file", e.MessageSent: "a message"}


class Head(msgspec.Struct, array_like=True):
    """A subject's last message, and what its session has come to.

    `retired` is the version of its tombstone. `person` is its user, while it is open. `ended` says when each recent
    generation ended, because a walkthrough of format 1 had a subject of its own, where a release could race that end.
    """

    version: int = 0
    sequence: int = 0
    format: int = 0
    hash: str | None = None
    at: datetime | None = None
    retired: int = 0
    person: e.Actor | None = None
    idle_seconds: float | None = None
    generation: int = 0
    consent: LiveConsent | None = None
    ended: dict[int, datetime] = {}
    form_hash: str = ""
    lineage: Lineage = msgspec.field(default_factory=Lineage)
    form_is_from_page: bool = False
    is_salted: bool = False

    def end_consent(self, at: datetime) -> None:
        if self.consent:
            self.ended = {number: when for number, when in self.ended.items() if not is_late(at, when)}
            self.ended[self.generation] = at
            self.consent = None

    def live_consent(self, at: datetime) -> LiveConsent | None:
        if self.at and self.idle_seconds and (at - self.at).total_seconds() > self.idle_seconds:
            return None
        return self.consent if self.consent and self.consent.connected else None


class Rules:
    def __init__(self, heads: SpillMap[Head]) -> None:
        self.releases = self.raced = self.ended_by_operators = 0
        self._heads = heads
        self._gates = Gates()
        self._sign_ins = SignIns()
        self._forms = LoggedForms()
        transcripts, files = Transcripts(), Files()
        self._quotes = Quotes(transcripts, files)
        self.content = Content(self._forms, transcripts, files, self._sets_on)

    def check(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> str | None:
        """What is wrong, as the end of a sentence, or nothing."""
        wrong = self._check_consent(head, subject, envelope, event) or _check_walkthrough(head, envelope, event)
        if wrong in (None, NO_SESSION):
            return self._check_content(head, subject, envelope, event) or wrong
        return wrong

    def _check_content(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> str | None:
        if isinstance(event, e.FormPinned):
            form_hash = split(subject)[1]
            self._forms.pin(form_hash, event.schema)
            return None if has_hash(event.schema, form_hash) else "pins a form that does not have its hash"
        if head.consent is None:
            return None
        if isinstance(event, e.Released):
            return self.content.check(subject, head.consent, head.lineage, envelope, event)
        return self.content.follow(subject, head.consent, head.lineage, envelope, event)

    def _sets_on(self, subject: str) -> Receipts | None:
        head = self._heads.get(subject)
        return head.consent.sets if head and head.consent else None

    def _check_consent(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> str | None:
        consent = head.live_consent(envelope.at)
        match event:
            case e.Released():
                self._quotes.released(subject, event)
                return self._release(head, consent, envelope, event) if consent else "is a release with no live consent"
            case e.Replied() | e.Asked() | e.PatchProposed() | e.BridgeRequested():
                if consent is None:
                    return "is an agent's output with no live consent"
                return consent.produce(envelope.actor, event.provenance) or self._sources(subject, consent, event)
            case e.SnapshotStaged() | e.FileAttached() | e.MessageSent():
                what = _FROM_THE_PERSON[type(event)]
                if consent is None:
                    return f"is {what} with no live consent"
                return (
                    None if envelope.actor == head.person else f"is {what} that does not come from the session's user"
                )
            case e.LookupRequested() | e.LookupAnswered():
                return _check_lookup(head, consent, envelope, event) if consent else "is a look-up with no live consent"
            case e.ModelRequested():
                is_covered = consent and (consent.generation, consent.recipient) == (event.generation, event.recipient)
                return None if is_covered else "is a request to a model with no live consent for it"
            case e.ModelAnswered() if event.generation not in head.lineage.generations and head.person:
                return "is a model's answer under a Launch that there never was"
            case e.Ended(by_operator=True):
                if envelope.actor.kind != "person":
                    return "is an operator's End that names no operator"
                self.ended_by_operators += 1
            case e.Ended() if head.person not in (None, envelope.actor):
                return "is an End that comes from neither the session's user nor an operator"
            case e.Started():
                return self._start(head, envelope, event)
            case e.DefinitionChanged():
                return self._redefine(head, envelope, event)
            case e.Prepared() | e.BridgeAttached():
                return self._open(head, event)
            case e.SignedOut() | e.SignInsRevoked():
                return self._sign_ins.check(subject, envelope, event)
        self._follow(head, subject, envelope, event)
        return None

    def _sources(self, subject: str, consent: LiveConsent, event: e.AnyEvent) -> str | None:
        if isinstance(event, e.PatchProposed):
            return self._quotes.check(subject, event.provenance, event.operations)
        if not (isinstance(event, e.BridgeRequested) and event.operation):
            return None
        if consent.session and event.operation.source:
            # This is a walkthrough of format 1. Its messages are on its session's subject, unless that was retired.
            subject = subject_of("session", consent.session)
            if (session := self._heads.get(subject)) is None:
                return NO_SESSION
            if session.retired:
                return None
        return self._quotes.check(subject, event.provenance, [event.operation])

    def _open(self, head: Head, event: e.Prepared | e.BridgeAttached) -> str | None:
        if head.form_hash:
            return "opens its session a second time"
        head.person, head.form_hash = e.Actor.of(event.owner), event.form_hash
        if isinstance(event, e.Prepared):
            head.idle_seconds, head.form_is_from_page = event.idle_seconds, event.from_page
            return check_page_form(self._forms.get(event.form_hash)) if event.from_page else None
        head.consent = LiveConsent(
            event.generation,
            event.recipient,
            event.key_hash,
            _actor_of(event.recipient) if event.key_hash else head.person,
            frozenset(event.shared),
            event.form_hash,
            form=event.form_id,
            session=event.session_id,
        )
        return self._gates.check_key(head.consent, head.person)

    def _redefine(self, head: Head, envelope: e.Envelope, event: e.DefinitionChanged) -> str | None:
        if envelope.actor != head.person:
            return "is a definition that does not come from the user of an open session"
        if not head.form_is_from_page:
            return "changes the definition of a form that did not come from its page"
        earlier, later = self._forms.get(head.form_hash), self._forms.get(event.form_hash)
        if earlier is None or later is None:
            return NO_DEFINITION
        shared = head.consent.shared if head.consent else frozenset()
        if wrong := check_page_form(later) or check_definition(earlier, later, shared, event):
            return wrong
        head.form_hash = event.form_hash
        head.lineage.redefined(head.generation, event.withdrawn, ticks_after(earlier, later))
        if head.consent:
            head.consent.form_hash, head.consent.shared = event.form_hash, shared.difference(event.withdrawn)
            head.consent.was_redefined = True
        return None

    def _start(self, head: Head, envelope: e.Envelope, event: e.Started) -> str | None:
        if envelope.actor != head.person:
            return "is a consent that does not come from the user of an open session"
        if event.generation <= head.generation:
            return f"starts generation {event.generation} again"
        head.end_consent(envelope.at)
        head.generation = event.generation
        head.lineage.launched(event.generation, event.shared)
        head.consent = LiveConsent(
            event.generation,
            event.execution,
            event.key_hash,
            _actor_of(event.execution),
            frozenset(event.shared),
            head.form_hash,
            mode=event.mode,
            form_is_from_page=head.form_is_from_page,
            shares_history=event.share_history,
            lookups=Lookups(frozenset(event.lookups)),
            history_may_carry=frozenset(event.history_may_carry) if envelope.format > 1 else None,
        )
        return self._gates.check(envelope, head.consent).wrong or self._gates.check_key(head.consent, head.person)

    def _release(self, head: Head, consent: LiveConsent, envelope: e.Envelope, event: e.Released) -> str | None:
        self.releases += 1
        if wrong := consent.release(envelope.actor, event):
            return wrong
        verdict = self._gates.check(envelope, consent)
        if consent.session and not verdict.wrong:
            of_launch = self._format_1_walkthrough(consent, head.person, envelope.at)
            verdict = verdict if of_launch == ALLOWED else of_launch
        if verdict.raced:
            self.raced += 1
        return verdict.wrong

    def _format_1_walkthrough(self, consent: LiveConsent, person: e.Actor | None, at: datetime) -> Verdict:
        """Its consent is a Launch on another subject, so a release can race the Stop."""
        session = self._heads.get(subject_of("session", consent.session or ""))
        if session is None:
            return Verdict(NO_SESSION)
        if session.consent and session.generation == consent.generation:
            covered = session.person == person and session.consent.covers(consent)
            return ALLOWED if covered else Verdict("goes beyond the Launch of its walkthrough")
        ended = session.at if session.retired else session.ended.get(consent.generation)
        if ended is None or is_late(at, ended):
            return Verdict("came after its walkthrough had been stopped")
        return RACED

    def _follow(self, head: Head, subject: str, envelope: e.Envelope, event: e.AnyEvent) -> None:
        match event:
            # These two cases and `_start` restate `ENDS_GENERATION` in session/lifecycle.py, on purpose.
            case e.ExecutionSelected() | e.Stopped():
                head.end_consent(envelope.at)
            case e.Expired() | e.Ended() | e.Retired() | e.Erased():
                head.end_consent(envelope.at)
                head.person, head.lineage = None, Lineage()
            case e.BridgeDisconnected() | e.BridgeReconnected() if head.consent:
                head.consent.connected = isinstance(event, e.BridgeReconnected) and envelope.actor == head.person
            case e.SettingsSaved():
                self._gates.settings_saved(envelope, event.settings)
            case e.KeyIssued():
                self._gates.key_issued(subject, event)
            case e.KeyRevoked():
                self._gates.key_revoked(subject, envelope.at)


def _check_lookup(
    head: Head, consent: LiveConsent, envelope: e.Envelope, event: e.LookupRequested | e.LookupAnswered
) -> str | None:
    if isinstance(event, e.LookupRequested):
        return consent.produce(envelope.actor, event.provenance) or consent.lookups.request(event)
    if envelope.actor != head.person:
        return "is an answer to a look-up that does not come from the session's user"
    return consent.lookups.answer(event)


def _check_walkthrough(head: Head, envelope: e.Envelope, event: e.AnyEvent) -> str | None:
    """An agent keeps to its Launch's mode, and from format 2 on submits only after the person's Yes."""
    consent = head.consent
    if consent is None:
        return None
    if consent.form:
        # No Yes is ever stored on a `bridge` subject, so only format 1 may have a walkthrough's submit there.
        is_submit = isinstance(event, e.BridgeRequested) and event.action == "form_submit"
        return NO_YES if is_submit and consent.session and envelope.format > 1 else None
    if isinstance(event, e.BridgeRequested) and consent.mode == "patches":
        return "is an action on the page, under a Launch that was not a walkthrough"
    if isinstance(event, e.PatchProposed) and consent.mode == "walkthrough":
        return "is a patch, under a Launch that was a walkthrough"
    return consent.confirmation.follow(event)


def _actor_of(recipient: Execution) -> e.Actor:
    return e.Actor(kind="agent", name=recipient.model) if recipient.provider == PAIRED else HOSTED_AGENT

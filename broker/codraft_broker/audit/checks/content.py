"""Works out what each release held from the events before it, and checks its hash and its fields against that.

Values are judged as they enter the log, so one that the person did not share is found even if it was never released.
"""

from collections.abc import Callable
from datetime import datetime
from typing import assert_never

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.checks.consent import LAUNCH, LiveConsent, Turn, Values
from codraft_broker.audit.checks.fields import Breach, FieldRules, field_rules
from codraft_broker.audit.checks.files import Files
from codraft_broker.audit.checks.gates import is_late
from codraft_broker.audit.checks.hashes import exact_hash, has_hash, quick_hash
from codraft_broker.audit.checks.outcomes import NOT_THE_OUTCOME, check_outcome
from codraft_broker.audit.checks.receipts import Receipts, end_has_hash
from codraft_broker.audit.checks.transcript import Transcripts
from codraft_broker.audit.lineage import Lineage
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.audit.written_fields import written_fields
from codraft_contracts import events as e
from codraft_contracts import sections
from codraft_contracts.forms.definition_change import shared_part
from codraft_contracts.forms.paths import field_name
from codraft_contracts.values import Snapshot

NOT_ITS_SNAPSHOT = "releases a context that is not its turn's snapshot"
NOT_ITS_PAGE = "releases options or errors that are not the ones the page showed in that turn"
SNAPSHOTS_IN_MEMORY = 256

NOT_THE_RECEIPTS = "releases receipts that are not the ones the page reported"


class Content:
    """`unchecked` counts the releases whose content the log does not settle.

    `sets_on` gives the sets of the attachment on a subject, unless that is not in the log or has been retired.
    """

    def __init__(
        self, forms: LoggedForms, transcripts: Transcripts, files: Files, sets_on: Callable[[str], Receipts | None]
    ) -> None:
        self.unchecked = 0
        self._forms = forms
        self._transcripts = transcripts
        self._files = files
        self._sets_on = sets_on
        # Snapshots that have a page's state, or that a later definition may cut down, as JSON.
        self._snapshots = SpillMap(bytes, in_memory=SNAPSHOTS_IN_MEMORY)

    def follow(
        self, subject: str, consent: LiveConsent, lineage: Lineage, envelope: e.Envelope, event: e.AnyEvent
    ) -> str | None:
        """Notes what a later release may hold."""
        try:
            self._follow(subject, consent, lineage, envelope, event)
        except Breach as breach:
            return str(breach)
        return None

    def check(
        self, subject: str, consent: LiveConsent, lineage: Lineage, envelope: e.Envelope, event: e.Released
    ) -> str | None:
        """For a release that `LiveConsent.release` has accepted."""
        lineage.shown(consent.generation, event.fields)
        match event.kind:
            case "context":
                return self._check_context(consent, envelope, event)
            case "page":
                return self._check_page(consent, envelope, event)
            case "history":
                return self._transcripts.check_history(subject, consent, lineage, event, envelope.format)
            case "message" | "answer":
                return _check_message(consent.turns[event.turn_id or LAUNCH], event)
            case "file":
                turn = consent.turns[event.turn_id or LAUNCH]
                return self._files.check_release(subject, event) or _check_may_carry(turn, event, "a file")
            case "reference":
                if not has_hash(event.detail.get("results"), event.hash):
                    return "releases search results that are not the ones on record"
                return consent.lookups.check_release(event)
            case "receipts":
                return self._check_receipts(subject, consent, envelope.at, event)
            case "bridge_state":
                wrong = "releases a state that is not the one the page answered with"
                return _check_values(consent.page_state, event, wrong)
            case "bridge_outcome":
                return self._check_outcome(consent, envelope, event)
        assert_never(event.kind)

    def _follow(
        self, subject: str, consent: LiveConsent, lineage: Lineage, envelope: e.Envelope, event: e.AnyEvent
    ) -> None:
        match event:
            case e.Started():
                rules = self._rules(consent, envelope)
                rules.check_shareable(event.shared + event.history_may_carry)
                consent.turns[LAUNCH] = self._take_snapshot(subject, consent, envelope, event.snapshot, consent.shared)
            case e.SnapshotStaged():
                ticked = consent.shared.difference(event.unticked)
                consent.staged[event.message_id] = self._take_snapshot(
                    subject, consent, envelope, event.snapshot, ticked
                )
            case e.FileAttached():
                self._files.attached(subject, event)
            case e.MessageSent():
                self._files.sent(subject, event)
                self._message_sent(subject, consent, event)
                if event.may_carry:
                    lineage.learned(consent.generation, event.may_carry)
            case e.Replied() | e.Asked():
                self._transcripts.add(subject, consent.generation, event)
            case e.PatchProposed():
                consent.patches.proposed(event.patch_id, {"patch_id": event.agent_patch_id})
                lineage.learned(consent.generation, written_fields(self._rules(consent, envelope).form, event))
            case e.BridgeRequested() if event.operation:
                consent.sets.proposed(event.request_id, {"field": field_name(event.operation.path)})
                lineage.learned(consent.generation, written_fields(self._rules(consent, envelope).form, event))
            case e.ReceiptRecorded():
                for receipts in (consent.patches, consent.sets):
                    receipts.recorded(event.patch_id, event.receipt, envelope.at)
            case e.BridgeAnswered() if event.fields is not None:
                rules = self._rules(consent, envelope)
                held = rules.ticks_for(event.fields, consent.shared, launched=consent.is_launched)
                consent.page_state = Values(exact_hash(event.fields), held)
            case e.BridgeAnswered():
                consent.page_state = None
                consent.outcomes[event.request_id] = event.refusal

    def _rules(self, consent: LiveConsent, envelope: e.Envelope) -> FieldRules:
        return field_rules(self._forms, consent.form_hash, envelope.format)

    def _take_snapshot(
        self, subject: str, consent: LiveConsent, envelope: e.Envelope, snapshot: Snapshot, ticked: frozenset[str]
    ) -> Turn:
        rules = self._rules(consent, envelope)
        turn = _turn_of(snapshot, ticked, rules)
        rules.ticks_for_page(snapshot.page or (), ticked)
        if snapshot.page or consent.form_is_from_page:
            turn.stored_as = f"{subject} {envelope.version}"
            self._snapshots.put(turn.stored_as, msgspec.json.encode(snapshot))
        return turn

    def _snapshot_of(self, turn: Turn) -> Snapshot | None:
        stored = self._snapshots.get(turn.stored_as) if turn.stored_as else None
        return msgspec.json.decode(stored, type=Snapshot) if stored else None

    def _check_context(self, consent: LiveConsent, envelope: e.Envelope, event: e.Released) -> str | None:
        """After a change of definition, a context holds only the part of its turn's snapshot that is still shared."""
        turn = consent.turns[event.turn_id or LAUNCH]
        if consent.was_redefined and (snapshot := self._snapshot_of(turn)):
            rules = self._rules(consent, envelope)
            fields = shared_part(rules.form.root, snapshot.fields, consent.shared)
            try:
                turn = _turn_of(replace(snapshot, fields=fields, hash=exact_hash(fields)), consent.shared, rules)
            except Breach as breach:
                return str(breach)
        return _check_context_of(turn, event)

    def _check_page(self, consent: LiveConsent, envelope: e.Envelope, event: e.Released) -> str | None:
        snapshot = self._snapshot_of(consent.turns[event.turn_id or LAUNCH])
        page, names = (snapshot.page if snapshot else None), event.detail.get("names")
        if not (page and isinstance(names, list) and all(isinstance(name, str) and name in page for name in names)):
            return NOT_ITS_PAGE
        try:
            ticks = self._rules(consent, envelope).ticks_for_page(names, consent.shared)
        except Breach as breach:
            return str(breach)
        content = msgspec.to_builtins({name: page[name] for name in names})
        return _check_values(Values(exact_hash(content), ticks), event, NOT_ITS_PAGE)

    def _message_sent(self, subject: str, consent: LiveConsent, event: e.MessageSent) -> None:
        # An answer may go with the last snapshot that the person shared.
        staged = consent.staged.pop(event.message_id, None) or next(reversed(consent.turns.values()), None)
        if staged is None:
            raise Breach("is a message outside any Launch")
        turn = replace(staged, message=quick_hash(event.text), answer=None, may_carry=event.may_carry)
        consent.turns[event.message_id] = turn
        if event.in_reply_to and (question := self._transcripts.get(subject, event.in_reply_to)):
            turn.answer = quick_hash(event.text == "Yes") if question.asks_yes_or_no else turn.message
        self._transcripts.add(subject, consent.generation, event)

    def _check_receipts(self, subject: str, consent: LiveConsent, at: datetime, event: e.Released) -> str | None:
        entries = (consent.sets if "requestId" in event.detail else consent.patches).entries()
        if end_has_hash(entries, event.hash):
            return None
        series, _, number = subject.rpartition("-")
        if consent.form and number.isdecimal() and int(number) > 0:
            # An agent is also told of its last sets in the attachment before this one, where a receipt can race this.
            previous = self._sets_on(f"{series}-{int(number) - 1}")
            if previous and end_has_hash(previous.entries() + entries, event.hash):
                return None
            if previous is None or (previous.changed_at and not is_late(at, previous.changed_at)):
                self.unchecked += 1
                return None
        return NOT_THE_RECEIPTS

    def _check_outcome(self, consent: LiveConsent, envelope: e.Envelope, event: e.Released) -> str | None:
        request_id = str(event.detail.get("requestId"))
        if request_id not in consent.outcomes:
            return NOT_THE_OUTCOME
        try:
            return check_outcome(consent.outcomes[request_id], event, self._rules(consent, envelope), consent.shared)
        except Breach as breach:
            return str(breach)


def _turn_of(snapshot: Snapshot, ticked: frozenset[str], rules: FieldRules) -> Turn:
    # If the quick hash is true of the whole snapshot, then it is true of each section.
    hash_of = quick_hash if quick_hash(snapshot.fields) == snapshot.hash else exact_hash
    if hash_of is exact_hash and exact_hash(snapshot.fields) != snapshot.hash:
        raise Breach("holds a snapshot that does not have its hash")
    whole = Values(snapshot.hash, rules.ticks_for(snapshot.fields, ticked, launched=True))
    by_name = sections.pack("snapshot", sections.split(snapshot.fields))
    parts = {}
    for name, section in by_name.items():
        held = whole.fields if len(by_name) == 1 else rules.ticks_for(sections.join(section), ticked, launched=True)
        parts[name] = Values(hash_of(section), held)
    return Turn(whole, parts)


def _check_context_of(turn: Turn, event: e.Released) -> str | None:
    section = event.detail.get("section")
    if section is None:
        return _check_values(turn.snapshot, event, NOT_ITS_SNAPSHOT)
    if str(section).startswith("snapshot"):
        return _check_values(turn.sections.get(str(section)), event, NOT_ITS_SNAPSHOT)
    # An outline, or a part of the list of fields, holds none of the person's values.
    return None if not event.fields and has_hash(section, event.hash) else NOT_ITS_SNAPSHOT


def _check_message(turn: Turn, event: e.Released) -> str | None:
    if event.hash != (turn.message if event.kind == "message" else turn.answer):
        return "releases a message that is not the one the person sent"
    return _check_may_carry(turn, event, "a message")


def _check_may_carry(turn: Turn, event: e.Released, what: str) -> str | None:
    if unsaid := set(turn.may_carry).difference(event.may_carry):
        return f"releases {what} that may carry {min(unsaid)!r}, and does not say so"
    return None


def _check_values(values: Values | None, event: e.Released, other_hash: str) -> str | None:
    if values is None or values.hash != event.hash:
        return other_hash
    if unsaid := values.fields.difference(event.fields):
        return f"releases {min(unsaid)!r}, and does not say so"
    return None

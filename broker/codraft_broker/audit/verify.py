"""Checks a log in one pass, and stops at the first message that is wrong.

Each subject's messages must form a chain, each event must pass the rules in `checks/`, and each sequence that is absent
must be one that a tombstone retired. With an earlier export, all that it holds must still be there.
With signed checkpoints, so must all that they cover.
"""

import msgspec

from codraft_broker.audit.checks.content import NOT_THE_RECEIPTS
from codraft_broker.audit.checks.erasures import Erasures
from codraft_broker.audit.checks.rules import NO_SESSION, Head, Rules
from codraft_broker.audit.kinds import CLAIM, SESSION_KINDS, split
from codraft_broker.audit.misstated import MISSTATES, first_misstated
from codraft_broker.audit.signed import Proof, Signed
from codraft_broker.audit.source import Source
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.damage.log_damage import carried_damage
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored
from codraft_contracts.canonical import sha256
from codraft_contracts.events import DamageCarried, Envelope, Erased, Retired


class Fault(msgspec.Struct, frozen=True):
    """`error` is a whole sentence, which names the rest where they are known."""

    error: str
    sequence: int | None = None
    subject: str | None = None
    version: int | None = None


class Report(msgspec.Struct):
    """Counts of what was checked before the fault, if there is one.

    `raced` releases were stored just after an opt-out or a revocation. `unpurged` tombstones still have content
    before them. `compared` messages of the earlier export were found unchanged, or retired. `unchecked`
    releases had a consent, but the log does not settle what they held. Of `erased` sessions, only the consent for their
    `erased_releases` could be checked. Those that are `half_erased` still have content before their tombstones.
    """

    whole: bool
    messages: int = 0
    chains: int = 0
    releases: int = 0
    retired: int = 0
    unpurged: int = 0
    raced: int = 0
    compared: int = 0
    fault: Fault | None = None
    unchecked: int = 0
    ended_by_operators: int = 0
    checkpoints: Proof | None = None
    erased: int = 0
    erased_releases: int = 0
    half_erased: int = 0


async def verify(source: Source, earlier: Source | None = None, signed: Signed | None = None) -> Report:
    return await _Verifier(source, earlier, signed).run()


class _Verifier:
    def __init__(self, source: Source, earlier: Source | None, signed: Signed | None) -> None:
        self._signed = signed
        self._has_read_all = False
        self._source = source
        self._earlier = earlier
        self._report = Report(source.whole)
        self._heads = SpillMap(Head)
        self._rules = Rules(self._heads)
        # Each message's hash by subject and version. A restore numbers the stream afresh, but never a subject.
        self._hashes = SpillMap(str)
        # Faults in walkthroughs of format 1 whose session is missing. That session's tombstone, later on, clears one.
        self._orphans: dict[str, Fault] = {}
        # Faults that a later message on this subject may clear: an erasure's last part, or a tombstone.
        self._doubts: dict[str, Fault] = {}
        self._erasures = Erasures(remembers=earlier is not None)
        self._half_erased: set[str] = set()
        self._sequence = self._absent = self._first_absent = 0

    async def run(self) -> Report:
        report = self._report
        report.fault = await self._read()
        if self._earlier and not report.fault:
            report.fault = await self._compare(self._earlier)
        if self._signed:
            report.checkpoints = self._signed.proof
            report.fault = self._with_checkpoints(self._signed, report.fault)
        if self._half_erased and not report.fault:
            report.fault = await self._misstated_erasure()
        report.releases, report.raced = self._rules.releases, self._rules.raced
        report.unchecked += self._rules.content.unchecked
        report.erased_releases, report.half_erased = self._erasures.releases, len(self._half_erased)
        report.ended_by_operators = self._rules.ended_by_operators
        return report

    async def _misstated_erasure(self) -> Fault | None:
        found = await first_misstated(self._source.on(*sorted(self._half_erased)))
        return _fault(*found, MISSTATES) if found else None

    def _with_checkpoints(self, signed: Signed, fault: Fault | None) -> Fault | None:
        """The stream shows only that sequences are missing. Checkpoints can say of which subject."""
        wrong = signed.check(whole=self._source.whole) if self._has_read_all else None
        if wrong is None:
            return fault
        error = f"{fault.error} {wrong.error}" if fault else wrong.error
        return Fault(error, fault.sequence if fault else None, wrong.subject, wrong.version)

    async def _read(self) -> Fault | None:
        try:
            async for batch in self._source.read():
                for stored in batch:
                    if fault := self._take(stored):
                        return fault
        except BrokenLog as damage:
            # Where an export only miscounts its lines, the gap in the sequences says which one went.
            gap = self._absences() if self._source.end else None
            return gap or Fault(str(damage))
        self._has_read_all = True
        return self._absences() or next(iter(self._doubts.values()), None)

    def _absences(self) -> Fault | None:
        """No chain shows that its own end, or all of it, has gone. The stream's sequences do."""
        if not self._source.whole:
            return None
        self._skip_to(self._source.end + 1)
        if self._absent <= (self._signed.lost_messages if self._signed else 0):
            return next(iter(self._orphans.values()), None)
        many = f"{self._absent:,} messages are" if self._absent > 1 else "A message is"
        where = f"at {'or after ' if self._report.retired or self._report.erased else ''}sequence {self._first_absent}"
        return Fault(f"{many} missing {where}, with no tombstone to account for that.", self._first_absent)

    async def _compare(self, earlier: Source) -> Fault | None:
        async for batch in earlier.read():
            for stored in batch:
                envelope, head = unseal(stored), self._heads.get(stored.subject)
                version = envelope.version
                if head is None and not self._source.whole:
                    continue
                known = self._hashes.get(f"{stored.subject} {version}")
                if known is None and not (head and version < head.retired):
                    return _fault(stored, version, "is in the earlier export and is gone: history was shortened")
                if known not in (None, sha256(stored.data)):
                    return _fault(stored, version, "is not as in the earlier export: history was rewritten")
                if self._erasures.has_lost(stored.subject, envelope):
                    return _fault(
                        stored, version, "has a release that its erasure does not keep: history was rewritten"
                    )
                self._report.compared += 1
        return None

    def _take(self, stored: Stored) -> Fault | None:
        subject, sequence, data = stored
        try:
            envelope = unseal(stored)
        except BrokenLog as damage:
            return Fault(str(damage), sequence, subject)
        if sequence <= self._sequence:
            return _fault(stored, envelope.version, f"is out of order: it comes after message {self._sequence}")
        self._skip_to(sequence)
        head = self._heads.get(subject) or Head()
        if head.retired and not (envelope.events and self._erasures.may_follow(subject, envelope.events[0])):
            return _fault(stored, envelope.version, "comes after a tombstone")
        if fault := _link(head, stored, envelope) or self._check(head, stored, envelope):
            return fault
        self._report.messages += 1
        if head.version == 0:
            self._report.chains += 1
        head.version = envelope.version
        head.sequence = sequence
        head.format = envelope.format
        head.hash = sha256(data)
        head.at = envelope.at
        head.is_salted = envelope.salt is not None
        self._heads.put(subject, head)
        if self._signed:
            self._signed.see(subject, head.version, head.hash)
        if self._earlier:
            self._hashes.put(f"{subject} {head.version}", head.hash)
        return None

    def _skip_to(self, sequence: int) -> None:
        if self._absent <= 0:
            self._first_absent = self._sequence + 1
        self._absent += sequence - self._sequence - 1
        self._sequence = sequence

    def _check(self, head: Head, stored: Stored, envelope: Envelope) -> Fault | None:
        for event in envelope.events:
            wrong = self._rules.check(head, stored.subject, envelope, event)
            if wrong is NOT_THE_RECEIPTS and (previous := _attachment_before(stored.subject)):
                # Its receipts were released here too, and it may be halfway through being overwritten.
                self._doubts.setdefault(f"{previous} receipts", _fault(stored, envelope.version, wrong))
            elif wrong:
                if wrong is not NO_SESSION or head.consent is None:
                    return _fault(stored, envelope.version, wrong)
                self._orphans.setdefault(head.consent.session or "", _fault(stored, envelope.version, wrong))
            elif type(event) is DamageCarried and (carried := carried_damage(stored)):
                # Reported at the end, so that all that was stored since the restore is checked too.
                self._doubts[stored.subject] = Fault(carried.error, stored.sequence, stored.subject, envelope.version)
            elif type(event) is Retired:
                self._retire(head, stored.subject, envelope)
            elif type(event) is Erased and (fault := self._erase(head, stored, envelope, event)):
                return fault
        return None

    def _retire(self, head: Head, subject: str, envelope: Envelope) -> None:
        self._report.retired += 1
        if head.version > 0:
            self._report.unpurged += 1
        if self._erasures.retire(subject) and split(subject)[0] != CLAIM:
            self._report.erased -= 1
        self._half_erased.discard(subject)
        self._doubts.pop(subject, None)
        self._account_for_absence(head, subject, envelope)

    def _erase(self, head: Head, stored: Stored, envelope: Envelope, event: Erased) -> Fault | None:
        subject = stored.subject
        if split(subject)[0] not in (*SESSION_KINDS, CLAIM) or len(envelope.events) > 1:
            return _fault(stored, envelope.version, "is an erasure where none belongs")
        if wrong := self._erasures.check(subject, event):
            return _fault(stored, envelope.version, wrong)
        if event.part == 0:
            self._report.erased += split(subject)[0] != CLAIM
            if head.version > 0:
                self._half_erased.add(subject)
            if envelope.version > head.version + 1:
                wrong = "is an erasure that lacks its last part, though messages before it are gone"
                self._doubts[subject] = _fault(stored, envelope.version, wrong)
            self._account_for_absence(head, subject, envelope)
        if not event.more:
            self._doubts.pop(subject, None)
        return None

    def _account_for_absence(self, head: Head, subject: str, envelope: Envelope) -> None:
        absent = envelope.version - 1 - head.version
        # Never below zero: a restore closes up the gaps that a tombstone once explained.
        self._absent = max(0, self._absent - absent)
        if absent > 0 and self._doubts.pop(f"{subject} receipts", None) is not None:
            self._report.unchecked += 1
        self._orphans.pop(split(subject)[1], None)
        head.retired = envelope.version
        if self._earlier and envelope.prev:
            # A tombstone still names the last message that it retired, and through that one all the others.
            self._hashes.put(f"{subject} {envelope.version - 1}", envelope.prev)


def _link(head: Head, stored: Stored, envelope: Envelope) -> Fault | None:
    version = envelope.version
    if envelope.format < head.format:
        # A version appends only to a subject that it has read, and it cannot read a newer format.
        return _fault(stored, version, f"is of format {envelope.format}, after one of format {head.format}")
    if version != head.version + 1:
        may_retire = split(stored.subject)[0] in (*SESSION_KINDS, CLAIM) and version > head.version
        if may_retire and _is_tombstone(envelope):
            return None
        cause = "a message was dropped, or they were reordered" if version > head.version else "it is a repeat"
        return _fault(stored, version, f"stands where version {head.version + 1} belongs: {cause}")
    if envelope.prev == head.hash:
        return None
    if envelope.prev is None and not head.is_salted and _is_tombstone(envelope):
        return None
    if head.hash is None:
        return _fault(stored, version, "is the first, but names one before it")
    wrong = f"does not have the hash that message {stored.sequence} gives it: one of the two was altered"
    return _fault(Stored(stored.subject, head.sequence, b""), head.version, wrong)


def _is_tombstone(envelope: Envelope) -> bool:
    """One that may stand in place of all before it. An erasure's later parts may not."""
    match envelope.events:
        case [Retired() | Erased(part=0)]:
            return True
    return False


def _attachment_before(subject: str) -> str | None:
    series, _, number = subject.rpartition("-")
    return f"{series}-{int(number) - 1}" if number.isdecimal() and int(number) > 0 else None


def _fault(stored: Stored, version: int, wrong: str) -> Fault:
    error = f"Message {stored.sequence} (version {version} of {stored.subject}) {wrong}."
    return Fault(error, stored.sequence, stored.subject, version)

"""Lists all that is missing or altered in a log. No I/O.

`audit verify` judges what each event says, and stops at the first fault. This looks only at chains and sequences, and
goes on to the end.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from codraft_broker.audit.signed import Signed
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.checkpoints import linking
from codraft_broker.damage.wording import messages
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import events as e
from codraft_contracts.canonical import sha256
from codraft_contracts.inventory import DAMAGE_SUBJECTS, Damage
from codraft_contracts.losses import Loss
from codraft_contracts.stored import FORMAT, UNREADABLE, format_of

_SETTINGS_SUBJECT = SETTINGS.subject(MAIN)

SEE_THE_FENCE = " See `codraft fence status`."


class _Head(msgspec.Struct, array_like=True):
    version: int = 0
    sequence: int = 0
    hash: str | None = None


class LogDamage:
    """`signed` is what shows a cut end, or a rewritten last message."""

    def __init__(self, signed: Signed | None = None) -> None:
        self._signed = signed
        self._heads = SpillMap(_Head)
        self._broken: defaultdict[str, list[Damage]] = defaultdict(list)
        self._gaps: Counter[str] = Counter()
        self._lost_on_record_of: Counter[str] = Counter()
        self._unacknowledged: list[Loss] = []
        self._sequence = self._absent = self._first_absent = self._lost_on_record = 0
        self._is_place_sure = True
        self._has_newer = False

    def take(self, stored: Stored) -> None:
        subject, sequence, data = stored
        self._skip_to(sequence)
        head, own_hash = self._heads.get(subject) or _Head(), sha256(data)
        version = head.version + 1
        if message := linking.outline(stored):
            version = message.version
            self._link(head, stored, message)
        elif _is_newer(data):
            self._has_newer = True
        else:
            self._add(subject, sequence, f"Message {sequence} on {subject} cannot be read.")
        self._heads.put(subject, _Head(version, sequence, own_hash))
        if self._signed:
            self._signed.see(subject, version, own_hash)
        if subject == _SETTINGS_SUBJECT:
            self._follow_losses(stored)
        elif subject.startswith(DAMAGE_SUBJECTS) and (carried := carried_damage(stored)):
            self._broken[subject].append(carried)

    def found(self, end: int, unreadable: Counter[str]) -> list[Damage]:
        """`end` is the stream's last sequence."""
        found = list(self._in_the_log(end, unreadable))
        if self._signed and not self._has_newer:
            named = {each.subject for each in found}
            wrongs = (wrong for wrong in self._signed.contradictions(whole=True) if wrong.subject not in named)
            found += (Damage(stream="log", error=wrong.error, subject=wrong.subject) for wrong in wrongs)
        return found

    def _in_the_log(self, end: int, unreadable: Counter[str]) -> Iterator[Damage]:
        self._skip_to(end + 1)
        for broken in self._broken.values():
            yield from broken
        at_the_ends = unreadable - self._gaps - self._lost_on_record_of
        for subject, count in at_the_ends.items():
            head = self._heads.get(subject)
            where = f", after version {head.version}" if head else ""
            error = f"NATS can no longer read {messages(count)} of {subject}{where}."
            yield Damage(stream="log", error=error, subject=subject)
        absent = self._absent - at_the_ends.total() - self._lost_on_record
        if absent > 0 and not self._has_newer:
            is_sure = self._is_place_sure and absent == self._absent
            where = f"{'from' if is_sure else 'at or after'} sequence {self._first_absent}"
            error = f"The log lacks {messages(absent)} {where}, with no tombstone to account for that."
            yield Damage(stream="log", error=error, sequence=self._first_absent)
        for loss in self._unacknowledged:
            yield Damage(stream="log", error=loss.summary() + SEE_THE_FENCE)
            yield from (Damage(stream="log", error=str(lost), subject=lost.subject) for lost in loss.lost)

    def _link(self, head: _Head, stored: Stored, message: linking.Outline) -> None:
        subject, sequence, version = stored.subject, stored.sequence, message.version
        skipped = version - head.version - 1
        if skipped > 0:
            # Never below zero: a restore closes up the gaps.
            self._absent, self._is_place_sure = max(0, self._absent - skipped), False
        if skipped >= 0 and message.is_tombstone and message.events[0].part == 0:
            # It stands in place of all before it, of which an erasure may have overwritten any part so far.
            self._broken.pop(subject, None)
        elif skipped > 0:
            self._gaps[subject] += skipped
            versions = f"Version {version - 1}" if skipped == 1 else f"Versions {head.version + 1} to {version - 1}"
            is_missing = f"{'is' if skipped == 1 else 'are'} missing, before message {sequence}"
            self._add(subject, sequence, f"{versions} of {subject} {is_missing}.")
        elif skipped < 0:
            self._add(subject, sequence, f"Message {sequence} has version {version} of {subject} a second time.")
        elif message.prev != head.hash:
            altered = f"Message {head.sequence or sequence} (version {head.version or version} of {subject})"
            self._add(subject, head.sequence or sequence, f"{altered}, or the one after it, was altered.")

    def _skip_to(self, sequence: int) -> None:
        if self._absent == 0:
            self._first_absent, self._is_place_sure = self._sequence + 1, True
        self._absent += max(0, sequence - self._sequence - 1)
        self._sequence = sequence

    def _follow_losses(self, stored: Stored) -> None:
        """A broker stores each loss that the checkpoints show it. Lifting the fence acknowledges them."""
        with suppress(BrokenLog):
            for event in unseal(stored).events:
                if isinstance(event, e.LossFound):
                    self._unacknowledged.append(event.loss)
                    self._lost_on_record += max(event.loss.messages, event.loss.empty_sequences)
                    self._lost_on_record_of.update({lost.subject: lost.messages for lost in event.loss.lost})
                elif isinstance(event, e.SettingsSaved) and not event.settings.restore_fence:
                    self._unacknowledged = []

    def _add(self, subject: str, sequence: int, error: str) -> None:
        self._broken[subject].append(Damage(stream="log", error=error, subject=subject, sequence=sequence))


def carried_damage(stored: Stored) -> Damage | None:
    """What a restored log says of the store that it was backed up from."""
    with suppress(BrokenLog):
        envelope = unseal(stored)
        for event in envelope.events:
            if isinstance(event, e.DamageCarried) and envelope.version == 1:
                error = (
                    f"This store was restored from the backup of a damaged one, made on {envelope.at:%Y-%m-%d}. "
                    f"`codraft restore --check` on that file lists its {event.total:,} "
                    f"{'fault' if event.total == 1 else 'faults'}."
                )
                return Damage(stream="log", error=error, subject=stored.subject, sequence=stored.sequence)
    return None


def _is_newer(data: bytes) -> bool:
    with suppress(*UNREADABLE):
        return format_of(data) > FORMAT
    return False

"""Checks a log against signed checkpoints. It needs the public key, and nothing else that a broker has."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from codraft_broker.audit.kinds import CLAIM, SESSION_KINDS, split
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.checkpoints import journal
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Checkpoint, Lift
from codraft_contracts.losses import Loss

OLDER_EXPORT = " An export that is older than the checkpoints fails so too: give the copy that was made just before it."
OTHER_FOLDERS = " Unless it is in another broker's checkpoints, or in newer ones, it was forged."


class Acknowledged(msgspec.Struct, frozen=True):
    """`lift` is the first lifting of the fence after the loss was found."""

    loss: Loss
    lift: Lift | None


class Proof(msgspec.Struct):
    """`covered` messages are as they were signed, and `later` ones are in no checkpoint.

    `since` is when the earliest series took the log as it found it, and `at` is the time of the latest checkpoint.
    """

    since: datetime
    at: datetime
    covered: int = 0
    later: int = 0
    losses: list[Acknowledged] = []


class Wrong(msgspec.Struct, frozen=True):
    error: str
    subject: str | None = None
    version: int | None = None


class _Subject(msgspec.Struct, array_like=True):
    """`heads` has each series' version and hash. The rest is of the log: it is unbroken from `first` to `last`."""

    name: str
    heads: dict[int, tuple[int, str]] = {}
    kept_from: int = 1
    first: int = 0
    last: int = 0

    @property
    def signed_version(self) -> int:
        return max((version for version, _ in self.heads.values()), default=0)


class Signed:
    """The checkpoints are read before the log, which may only have grown since."""

    def __init__(self, file: Path, keys: Sequence[Ed25519PublicKey], *, of_export: bool = False) -> None:
        self._hint = OLDER_EXPORT if of_export else ""
        self._file, self._keys = file, keys
        self._subjects = SpillMap(_Subject)
        self._rewritten: Wrong | None = None
        losses: list[Loss] = []
        lifts: list[Lift] = []
        series, proof = 0, None
        with file.open("rb") as lines:
            for checkpoint, _, _ in journal.read(lines, keys):
                series += checkpoint.prev is None
                self._take(series, checkpoint)
                losses += [loss for loss in checkpoint.losses if loss not in losses]
                lifts += checkpoint.lifts
                proof = proof or Proof(checkpoint.since, checkpoint.at)
                proof.since, proof.at = min(proof.since, checkpoint.since), max(proof.at, checkpoint.at)
        if proof is None:
            raise BrokenCheckpoints(f"{file} holds no checkpoint.")
        lifts.sort(key=lambda lift: lift.at)
        proof.losses = [Acknowledged(loss, next((x for x in lifts if x.at >= loss.found_at), None)) for loss in losses]
        self.proof = proof

    @property
    def lost_messages(self) -> int:
        """So many of the stream's sequences may be absent for a loss that is on record."""
        return sum(max(each.loss.messages, each.loss.empty_sequences) for each in self.proof.losses)

    def see(self, subject: str, version: int, its_hash: str) -> None:
        """For each message of the log, in order, once its place in its chain has been checked."""
        known = self._subjects.get(subject)
        if known is None:
            self.proof.later += 1
            return
        if version != known.last + 1 or not known.first:
            known.first = version
        known.last, is_covered = version, False
        for signed_version, signed_hash in known.heads.values():
            is_covered = is_covered or version <= signed_version
            if version == signed_version and its_hash != signed_hash and not self._rewritten:
                error = f"Version {version} of {subject} is not the one that was signed: history was rewritten."
                self._rewritten = Wrong(error, subject, version)
        self.proof.covered += is_covered
        self.proof.later += not is_covered

    def check(self, *, whole: bool) -> Wrong | None:
        """After the last message. Unless the log was read `whole`, a session that is not in it is no fault."""
        return next(self.contradictions(whole=whole), None) or self.unsigned_tombstone() or self._unacknowledged()

    def contradictions(self, *, whole: bool) -> Iterator[Wrong]:
        """The first subject that was rewritten, and each that was shortened."""
        if self._rewritten:
            yield self._rewritten
        for known in self._subjects.values():
            version = known.signed_version
            if not known.last and not whole and split(known.name)[0] in (*SESSION_KINDS, CLAIM):
                continue
            if known.last < version:
                found = f"ends at version {known.last}" if known.last else "has none of it"
                error = f"{known.name} was signed up to version {version}, and the log {found}: history was shortened."
                yield Wrong(error + self._hint, known.name, version)

    def _take(self, series: int, checkpoint: Checkpoint) -> None:
        for subject, head in checkpoint.heads.items():
            known = self._subjects.get(subject) or self._subjects.put(subject, _Subject(subject))
            known.heads.pop(series, None)
            if not head.lost:
                known.heads[series] = head.version, head.hash
            # Within one series the latest word holds, because a loss may have taken a tombstone.
            known.kept_from = max(known.kept_from, head.kept_from) if len(known.heads) > 1 else head.kept_from

    def unsigned_tombstone(self) -> Wrong | None:
        """For a log whose chains are whole, and that has no `contradictions`."""
        hidden = {
            known.name: known.first
            for known in self._subjects.values()
            if known.kept_from < known.first and known.kept_from <= known.signed_version
        }
        if not hidden:
            return None
        # A tombstone may have been signed, and the messages before it dropped, while the log was being read.
        with self._file.open("rb") as lines:
            for checkpoint, _, _ in journal.read(lines, self._keys):
                for subject in hidden.keys() & checkpoint.heads.keys():
                    head = checkpoint.heads[subject]
                    if head.kept_from >= hidden[subject] and checkpoint.at > self.proof.at:
                        del hidden[subject]
        for subject, version in hidden.items():
            error = f"Signed messages of {subject} are gone, behind a tombstone (version {version}) that is not signed."
            return Wrong(error + OTHER_FOLDERS, subject, version)
        return None

    def _unacknowledged(self) -> Wrong | None:
        for each in self.proof.losses:
            if each.lift is None:
                return Wrong(f"{each.loss.summary()} Nobody has acknowledged that with `codraft fence lift`.")
        return None

"""What can still be checked of an erased session: that its tombstone is whole, and that each release which it keeps
stayed inside a consent which it keeps. What a release held is gone, and so is who took it.
"""

from datetime import datetime

import msgspec

from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts import kept as k
from codraft_contracts.canonical import sha256


class _Erasure(msgspec.Struct, array_like=True):
    """`part` is its last so far. `recipient` has the consent that is live at the end of that."""

    part: int
    more: bool
    recipient: str | None = None
    shared: frozenset[str] = frozenset()
    releases: int = 0


class Erasures:
    """With `remembers`, it can say afterwards whether a release of an earlier export was kept."""

    def __init__(self, *, remembers: bool) -> None:
        self.releases = 0
        self._by_subject = SpillMap(_Erasure)
        self._kept = SpillMap(bool) if remembers else None

    def may_follow(self, subject: str, event: e.AnyEvent) -> bool:
        """Whether this event may come after the subject's last tombstone."""
        erasure = self._by_subject.get(subject)
        if erasure is None or erasure.part < 0:
            return False
        return isinstance(event, e.Retired) or (isinstance(event, e.Erased) and erasure.more and event.part > 0)

    def check(self, subject: str, event: e.Erased) -> str | None:
        """What is wrong, as the end of a sentence, or nothing."""
        erasure = self._by_subject.get(subject)
        if event.part != (erasure.part + 1 if erasure else 0):
            return f"is part {event.part} of an erasure, and does not follow the part before it"
        erasure = erasure or self._by_subject.put(subject, _Erasure(0, event.more))
        erasure.part, erasure.more = event.part, event.more
        for row in event.kept:
            match row:
                case k.KeptConsent():
                    erasure.recipient, erasure.shared = row.recipient, frozenset(row.shared)
                case k.KeptStop():
                    erasure.recipient = None
                case k.KeptRelease():
                    if row.consent_by is None or erasure.recipient != f"{row.recipient.provider}/{row.recipient.model}":
                        return f"keeps a release of version {row.version} that had no live consent"
                    if not erasure.shared.issuperset(row.fields):
                        return f"keeps a release of {min(set(row.fields) - erasure.shared)!r}, which was not shared"
                    self.releases, erasure.releases = self.releases + 1, erasure.releases + 1
                    if self._kept is not None:
                        self._kept.put(_key(subject, row.version, row.at, row), True)
        return None

    def retire(self, subject: str) -> bool:
        """Whether it had been erased."""
        erasure = self._by_subject.get(subject)
        if erasure:
            self.releases -= erasure.releases
            erasure.part = -1
        return erasure is not None

    def has_lost(self, subject: str, earlier: e.Envelope) -> bool:
        """Whether a finished erasure of this subject lacks a release that this message of an earlier export has."""
        erasure = self._by_subject.get(subject)
        if self._kept is None or erasure is None or erasure.more or erasure.part < 0:
            return False
        releases = (event for event in earlier.events if isinstance(event, e.Released))
        return not all(self._kept.get(_key(subject, earlier.version, earlier.at, each)) for each in releases)


def _key(subject: str, version: int, at: datetime, release: e.Released | k.KeptRelease) -> str:
    facts = subject, version, at, release.kind, release.generation, release.recipient, release.fields
    return sha256(msgspec.json.encode(facts))

"""What a consent depends on beyond its own subject: the settings, and an agent's key.

A release can be stored just after the opt-out or revocation that it raced. The broker looks again before it lets
content go, and withholds it. Only the lifetime of one command excuses that.
"""

from datetime import datetime, timedelta

import msgspec

from codraft_broker.audit.checks.consent import LiveConsent
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.keys import PAIRED
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.values import Settings

RACE = timedelta(seconds=2 * limits.COMMAND_DEADLINE_SECONDS + limits.WAIT_MAX_SECONDS)


class Span(msgspec.Struct, array_like=True):
    """A stretch of the log in which the settings allowed releases, or a key was good. A bridge key has its `form`."""

    closed_at: datetime | None = None
    form: str | None = None


class Gates:
    def __init__(self) -> None:
        self._spans = SpillMap(Span)
        # From a version of the settings that allowed releases, or from an agent's subject, to its span.
        self._names = SpillMap(str)
        self._open: str | None = None

    def settings_saved(self, envelope: e.Envelope, settings: Settings) -> None:
        if settings.assistance and not settings.read_only and not settings.restore_fence:
            self._open = self._open or f"settings {envelope.version}"
            self._names.put(str(envelope.version), self._open)
            self._spans.put(self._open, Span())
        elif self._open:
            self._spans.put(self._open, Span(envelope.at))
            self._open = None

    def key_issued(self, subject: str, event: e.KeyIssued) -> None:
        self._names.put(subject, event.key_hash)
        self._spans.put(event.key_hash, Span(form=event.bridge))

    def key_revoked(self, subject: str, at: datetime) -> None:
        span = self._span_named(subject)
        if span and not span.closed_at:
            span.closed_at = at

    def check(self, envelope: e.Envelope, consent: LiveConsent) -> str | bool:
        """What is wrong, as the end of a sentence. If nothing is, whether the message raced a gate that closed."""
        allowed = self._span_named(str(envelope.basis))
        if allowed is None:
            return f"rests on version {envelope.basis} of the settings, which did not allow it"
        if is_late(envelope.at, allowed.closed_at):
            return "came after the settings had stopped allowing it"
        if consent.recipient.provider != PAIRED:
            return allowed.closed_at is not None
        key = self._spans.get(consent.key_hash or "")
        if key is None or key.form != consent.form:
            return "is for an agent key that was not issued for it"
        if is_late(envelope.at, key.closed_at):
            return "came after the agent's key was revoked"
        return bool(allowed.closed_at or key.closed_at)

    def _span_named(self, name: str) -> Span | None:
        return self._spans.get(self._names.get(name) or "")


def is_late(at: datetime, closed_at: datetime | None) -> bool:
    return closed_at is not None and at - closed_at > RACE

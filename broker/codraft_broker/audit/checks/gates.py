"""What a consent depends on beyond its own subject: the settings, and an agent's key.

A release can be stored just after the opt-out or revocation that it raced. The broker looks again before it lets
content go, and withholds it. Only the lifetime of one command excuses that.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from codraft_broker.audit.checks.consent import LiveConsent
from codraft_broker.audit.kinds import split
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.keys import PAIRED
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.audiences import Audience
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Execution, Settings

RACE = timedelta(seconds=2 * limits.COMMAND_DEADLINE_SECONDS + limits.WAIT_MAX_SECONDS)


class Verdict(NamedTuple):
    """What is `wrong`, as the end of a sentence. If nothing is, whether the message `raced` a gate that closed."""

    wrong: str | None = None
    raced: bool = False


ALLOWED, RACED = Verdict(), Verdict(raced=True)


class Span(msgspec.Struct, array_like=True):
    """A stretch of the log in which the settings allowed releases."""

    closed_at: datetime | None = None


class IssuedKey(msgspec.Struct, array_like=True):
    """A bridge key has its `form`, and is good only for its owner's pages."""

    agent: Execution
    owner: e.Actor
    form: str | None
    audience: Audience | None
    revoked_at: datetime | None = None


class Gates:
    def __init__(self) -> None:
        self._spans = SpillMap(Span)
        # From a version of the settings that allowed releases to its span.
        self._span_names = SpillMap(str)
        self._keys = SpillMap(IssuedKey)
        # From an agent's subject to its latest key.
        self._key_hashes = SpillMap(str)
        self._open: str | None = None

    def settings_saved(self, envelope: e.Envelope, settings: Settings) -> None:
        if settings.assistance and not settings.read_only and not settings.restore_fence:
            self._open = self._open or f"settings {envelope.version}"
            self._span_names.put(str(envelope.version), self._open)
            self._spans.put(self._open, Span())
        elif self._open:
            self._spans.put(self._open, Span(envelope.at))
            self._open = None

    def key_issued(self, subject: str, event: e.KeyIssued) -> None:
        agent = Execution(provider=PAIRED, model=split(subject)[1])
        self._key_hashes.put(subject, event.key_hash)
        owner = e.Actor.of(User(event.site, event.owner))
        self._keys.put(event.key_hash, IssuedKey(agent, owner, event.bridge, event.audience))

    def key_revoked(self, subject: str, at: datetime) -> None:
        key = self._keys.get(self._key_hashes.get(subject) or "")
        if key and not key.revoked_at:
            key.revoked_at = at

    def check_key(self, consent: LiveConsent, person: e.Actor | None) -> str | None:
        """Whether a new consent names a key that was issued for it. `person` is the one whose values it shares."""
        is_hosted = consent.is_launched and consent.recipient.provider != PAIRED
        is_own_token = consent.key_hash is None and consent.recipient.provider != PAIRED
        if is_hosted or is_own_token:
            return None
        key = self._keys.get(consent.key_hash or "")
        if key is None or (key.agent, key.form) != (consent.recipient, consent.form):
            return "is for an agent key that was not issued for it"
        if key.form and key.owner != person:
            return "attaches an agent to another user's pages than those of its key's owner"
        if not key.form and not _was_for(key.audience, person):
            return "is a Launch to an agent that was not paired for its user"
        return None

    def check(self, envelope: e.Envelope, consent: LiveConsent) -> Verdict:
        """Whether the gates were open, for a consent that `check_key` has accepted."""
        allowed = self._spans.get(self._span_names.get(str(envelope.basis)) or "")
        if allowed is None:
            return Verdict(f"rests on version {envelope.basis} of the settings, which did not allow it")
        if is_late(envelope.at, allowed.closed_at):
            return Verdict("came after the settings had stopped allowing it")
        key = self._keys.get(consent.key_hash or "")
        revoked_at = key.revoked_at if key else None
        if is_late(envelope.at, revoked_at):
            return Verdict("came after the agent's key was revoked")
        return RACED if allowed.closed_at or revoked_at else ALLOWED


def _was_for(audience: Audience | None, person: e.Actor | None) -> bool:
    """This restates `Audience.includes`, on purpose. Every user of format 1 passes: all were of the default site."""
    if person is None:
        return False
    if audience is None:
        return person.site == DEFAULT_SITE
    if audience.kind == "user":
        return (audience.site, audience.user) == (person.site, person.name)
    return audience.kind == "everyone" or audience.site == person.site


def is_late(at: datetime, closed_at: datetime | None) -> bool:
    return closed_at is not None and at - closed_at > RACE

"""An operator's filters. They err towards showing: a disclosure that is missed is worse than one too many."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from codraft_broker.audit.overview import Overview
from codraft_contracts.audit import AuditSession, AuditStep

NAMES = ("user", "form", "field", "provider")

_STEP = re.compile(r"(?:\\.|[^.\[\]])+")
_PUNCTUATION = re.compile(r"[\W_]")


@dataclass(frozen=True)
class Selection:
    """`provider` may be a provider, a model, or `provider/model`. Times run from `since` to just before `until`."""

    user: str | None = None
    form: str | None = None
    field: str | None = None
    provider: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def matches_owner(self, user: str | None, form: str | None) -> bool:
        return _same(self.user, user) and _same(self.form, form)

    def overlaps(self, first: datetime, last: datetime) -> bool:
        return (self.since is None or last >= self.since) and (self.until is None or first < self.until)

    def matches_recipient(self, recipient: str | None) -> bool:
        return not self.provider or (recipient is not None and is_recipient(self.provider, recipient))

    def matches_fields(self, names: Iterable[str]) -> bool:
        return not self.field or any(is_field(self.field, name) for name in names)

    def matches_session(self, overview: Overview) -> bool:
        in_time = self.overlaps(overview.began_at, overview.last_at)
        if not (in_time and self.matches_owner(overview.user, overview.form)):
            return False
        if not (self.provider or self.field):
            return True
        for recipient, counts in overview.exposure.items():
            released = [*(name for name, count in counts.items() if count), *overview.carried.get(recipient, ())]
            if self.matches_recipient(recipient) and self.matches_fields(released):
                return True
        return False

    def might_have_matched(self, retired: Overview) -> bool:
        """A tombstone tells only the session's form, and that all of it came earlier."""
        return _same(self.form, retired.form) and (self.since is None or retired.last_at >= self.since)

    def matches_step(self, session: AuditSession, step: AuditStep) -> bool:
        in_time = self.overlaps(step.at, step.at)
        return (
            in_time
            and self.matches_owner(session.user, session.form)
            and self.matches_recipient(step.recipient)
            and self.matches_fields(step.fields + step.may_carry)
        )

    def names(self) -> set[str]:
        """Which of the filters by name are set."""
        return {name for name in NAMES if getattr(self, name)}

    def names_in(self, overview: Overview) -> set[str]:
        """Which of them name something that this session has, released or not."""
        found = {
            "user": _same(self.user, overview.user),
            "form": _same(self.form, overview.form),
            "field": any(map(self.matches_fields, overview.exposure.values())),
            "provider": any(map(self.matches_recipient, overview.exposure)),
        }
        return {name for name in NAMES if found[name]}

    def warnings(self, unknown: set[str]) -> Iterator[str]:
        """For names that nothing in the log has. An empty answer to a misspelt question must not pass as all-clear."""
        for name in filter(unknown.__contains__, NAMES):
            where = "session" if name in ("user", "form") else "consent"
            yield f"No {where} in the log names a {name} like {getattr(self, name)!r}. Check the spelling."


def is_recipient(wanted: str, recipient: str) -> bool:
    return any(_same(wanted, name) for name in (recipient, *recipient.split("/", 1)))


@lru_cache(4096)
def is_field(wanted: str, name: str) -> bool:
    """`address` and `city` both find `address.city`, and `people.0.name` finds the list `people` that holds it."""
    asked, steps = _steps(wanted), _steps(name)
    inside = any(steps[start : start + len(asked)] == asked for start in range(len(steps)))
    return inside or asked[: len(steps)] == steps


def _steps(name: str) -> list[str]:
    """Without letter case, punctuation or list positions, so that `Due date` is `due_date`."""
    steps = [_PUNCTUATION.sub("", step).casefold() for step in _STEP.findall(name)]
    return [step for step in steps if step and not step.isdecimal()] or steps


def _same(wanted: str | None, found: str | None) -> bool:
    return not wanted or (found is not None and wanted.strip().casefold() == found.strip().casefold())

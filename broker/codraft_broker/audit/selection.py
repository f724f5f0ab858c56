"""An operator's filters. They err towards showing: a disclosure that is missed is worse than one too many."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from codraft_broker.audit.field_filter import is_covered_by, is_held_by
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.overview import Overview
from codraft_contracts.audit import AuditSession, AuditStep
from codraft_contracts.forms.form import Form
from codraft_contracts.users import site_named

NAMES = ("user", "site", "form", "field", "provider")

# The steps of a replay whose fields are units of consent. The others name values.
_CONSENT_STEPS = ("consent", "release", "message")


class EmptySpan(ValueError):
    pass


@dataclass(frozen=True)
class Selection:
    """`provider` may be a provider, a model, or `provider/model`. Times run from `since` to just before `until`.

    Without a `site`, a `user` is looked for on every site.
    """

    user: str | None = None
    form: str | None = None
    field: str | None = None
    provider: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    site: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since.timestamp() >= self.until.timestamp():
            raise EmptySpan("Since must be earlier than Until.")

    def matches_owner(self, user: str | None, site: str | None, form: str | None) -> bool:
        return self._matches_user(user, site) and self._matches_site(site) and _same(self.form, form)

    def _matches_user(self, user: str | None, site: str | None) -> bool:
        """`user` is as it is printed, which may be how an operator has copied it."""
        name = user.removeprefix(f"{site}/") if user and site else user
        return _same(self.user, name) or _same(self.user, user)

    def _matches_site(self, site: str | None) -> bool:
        return not self.site or (site is not None and site_named(self.site).casefold() == site.casefold())

    def overlaps(self, first: datetime, last: datetime) -> bool:
        return (self.since is None or last >= self.since) and (self.until is None or first < self.until)

    def matches_recipient(self, recipient: str | None) -> bool:
        return not self.provider or (recipient is not None and is_recipient(self.provider, recipient))

    def matches_released(self, names: Iterable[str], forms: LoggedForms, form_hash: str) -> bool:
        """A form is compiled only if a field is asked for."""
        return not self.field or any(is_covered_by(self.field, name, forms.get(form_hash)) for name in names)

    def matches_session(self, overview: Overview, forms: LoggedForms) -> bool:
        in_time = self.overlaps(overview.began_at, overview.last_at)
        if not (in_time and self.matches_owner(overview.user, overview.site, overview.form)):
            return False
        if not (self.provider or self.field):
            return True
        for recipient, counts in overview.exposure.items():
            released = [*(name for name, count in counts.items() if count), *overview.carried.get(recipient, ())]
            # A list's tick may have covered a field under one of the session's definitions, and not under the next.
            hashes = [overview.form_hash, *overview.earlier_form_hashes]
            if self.matches_recipient(recipient) and any(self.matches_released(released, forms, h) for h in hashes):
                return True
        return False

    def might_have_matched(self, retired: Overview) -> bool:
        """A tombstone tells only the session's form, and that all of it came earlier."""
        return _same(self.form, retired.form) and (self.since is None or retired.last_at >= self.since)

    def matches_step(self, session: AuditSession, step: AuditStep, form: Form | None) -> bool:
        in_time = self.overlaps(step.at, step.at)
        has_field = is_covered_by if step.kind in _CONSENT_STEPS else is_held_by
        return (
            in_time
            and self.matches_owner(session.user, session.site, session.form)
            and self.matches_recipient(step.recipient)
            and (not self.field or any(has_field(self.field, name, form) for name in step.fields + step.may_carry))
        )

    def names(self) -> dict[str, str]:
        """The filters by name that are set."""
        return {kind: name for kind in NAMES if (name := getattr(self, kind))}

    def names_in(self, overview: Overview) -> set[str]:
        """Which of the user, site, form and the provider this session has, whether or not it released anything."""
        found = {
            "user": self._matches_user(overview.user, overview.site),
            "site": self._matches_site(overview.site),
            "form": _same(self.form, overview.form),
            "provider": any(map(self.matches_recipient, overview.exposure)),
        }
        return {kind for kind, is_found in found.items() if is_found}


def is_recipient(wanted: str, recipient: str) -> bool:
    return any(_same(wanted, name) for name in (recipient, *recipient.split("/", 1)))


def _same(wanted: str | None, found: str | None) -> bool:
    return not wanted or (found is not None and wanted.strip().casefold() == found.strip().casefold())

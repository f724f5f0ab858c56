"""The question "who was given what", as the command line and the Audit page both ask it."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from codraft_broker.audit import notes
from codraft_broker.audit.checks.outcomes import SUCCESS
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.overview import Overview, Overviews, label
from codraft_broker.audit.release_names import (
    ERASED_ERRORS,
    Traits,
    file_of_release,
    name_of_erased_release,
    name_of_release,
)
from codraft_broker.audit.selection import Selection
from codraft_contracts.events import Released
from codraft_contracts.kept import AnyKept, KeptDefinition, KeptRelease

WRITTEN_KINDS = ("message", "answer", "history")


class Disclosure(msgspec.Struct):
    """One release. `consent_by` and `consent_at` are none where it had no consent, which `verify` would report.

    `fields` had values in it. A message or a history has none, but its text may hold those in `may_carry`.
    `form_hash` names the pinned form that those fields are of. `what` is its kind in words.
    A file's release has its name, and the SHA-256 of its bytes; `hash` is that of the text which was given.
    One that is `erased` has none of those three.
    """

    at: datetime
    session: str
    user: str | None
    provider: str
    model: str
    generation: int
    kind: str
    fields: tuple[str, ...]
    hash: str | None
    form: str | None
    version: int
    consent_by: str | None
    consent_at: datetime | None
    may_carry: tuple[str, ...]
    form_hash: str
    what: str
    file_name: str | None = None
    file_hash: str | None = None
    site: str | None = None
    erased: bool = False

    @property
    def has_errors(self) -> bool:
        if self.erased:
            return self.what == ERASED_ERRORS
        return self.kind == "bridge_outcome" and self.hash != SUCCESS


class Search:
    """Picks disclosures, and keeps count of those in which a field's value could have gone unseen."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self._written = self._files = self._refusals = 0

    def takes(self, disclosure: Disclosure, forms: LoggedForms) -> bool:
        selection = self.selection
        if not (
            selection.matches_owner(disclosure.user, disclosure.site, disclosure.form)
            and selection.overlaps(disclosure.at, disclosure.at)
            and selection.matches_recipient(f"{disclosure.provider}/{disclosure.model}")
        ):
            return False
        if disclosure.kind in WRITTEN_KINDS:
            self._written += 1
        elif disclosure.kind == "file":
            self._files += 1
        elif disclosure.has_errors:
            self._refusals += 1
        return selection.matches_released(disclosure.fields + disclosure.may_carry, forms, disclosure.form_hash)

    def unsearched(self, overviews: Overviews) -> Iterator[str]:
        """Sentences that name what the answer could not look into. With a field, all must have been offered first."""
        if self.selection.field:
            counts = {"Messages and history": self._written, "Files": self._files, "A page's errors": self._refusals}
            for what, count in counts.items():
                if count:
                    yield f"{what} were released ({count:,}), and not searched. Their text may hold this field's value."
        yield from notes.unsearched_retired(sum(map(self.selection.might_have_matched, overviews.retired())))


def kept_disclosures(overview: Overview, kept: Iterable[AnyKept]) -> Iterator[Disclosure]:
    form_hash = ""
    for row in kept:
        if isinstance(row, KeptDefinition):
            form_hash = row.form_hash
        elif isinstance(row, KeptRelease):
            yield Disclosure(
                at=row.at,
                session=overview.name,
                user=overview.user,
                provider=row.recipient.provider,
                model=row.recipient.model,
                generation=row.generation,
                kind=row.kind,
                fields=row.fields,
                hash=None,
                form=overview.form,
                version=row.version,
                consent_by=row.consent_by,
                consent_at=row.consent_at,
                may_carry=row.may_carry,
                form_hash=form_hash,
                what=name_of_erased_release(row.kind, Traits(row.names_user, row.is_part, row.has_errors)),
                site=overview.site,
                erased=True,
            )


def disclosure_of(overview: Overview, at: datetime, event: Released) -> Disclosure:
    consent = overview.consent if overview.consent and overview.consent.recipient == label(event.recipient) else None
    file_name, file_hash = file_of_release(event)
    return Disclosure(
        at=at,
        session=overview.name,
        user=overview.user,
        provider=event.recipient.provider,
        model=event.recipient.model,
        generation=event.generation,
        kind=event.kind,
        fields=event.fields,
        hash=event.hash,
        form=overview.form,
        version=overview.version,
        consent_by=consent.by if consent else None,
        consent_at=consent.at if consent else None,
        may_carry=event.may_carry,
        form_hash=overview.form_hash,
        what=name_of_release(event),
        file_name=file_name,
        file_hash=file_hash,
        site=overview.site,
    )

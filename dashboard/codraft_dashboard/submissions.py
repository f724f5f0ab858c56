"""What a person sent on a form, as a record or as a proposal, and the rules for changing it. There is no I/O here.

An accepted proposal *is* its record, so accepting is one write and can neither be lost halfway nor happen twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from codraft_contracts.canonical import sha256
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.forms.unique import taken_values
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.refusals import ID_CONFLICT, Refusal
from codraft_contracts.stored import FORMAT
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Fields, Wire
from codraft_contracts.views import Proposal, Record
from codraft_contracts.written import Writer
from codraft_dashboard.undeclared import without_undeclared_bulk

NO_SUCH_PROPOSAL = Refusal("not_found", "There is no such proposal.")
NO_SUCH_RECORD = Refusal("not_found", "There is no such record. It may have been removed.")
SETTLED = Refusal("id_conflict", "This proposal has been settled already.")
REMOVED_SINCE = Refusal("id_conflict", "This was added before, and has been removed since. Send it as a new request.")
CHANGED_SINCE = Refusal("stale_revision", "This record has been changed since you read it.")
NOT_EDITABLE = Refusal("forbidden", "What is submitted on this form cannot be changed or removed.")


class Submission(Wire, omit_defaults=True):
    """A stored type, so its fields keep their names.

    `digest` is of the values as they were first sent, and `accept_digest` of those that a proposal was accepted with.
    `version` counts a record's changes. One that is `removed` stays, empty, so that a late retry cannot bring it back.
    `salt` is random, so that the values cannot be guessed from the fingerprint in the inventory once they are erased.
    """

    format: int
    id: str
    form_id: str
    user: str
    at: datetime
    digest: str
    is_proposal: bool
    status: Literal["open", "failed", "accepted", "dismissed"]
    values: Fields
    errors_by_field: dict[str, str]
    site: str = DEFAULT_SITE
    time_zone: str | None = None
    accept_digest: str | None = None
    version: int = 1
    removed: bool = False
    salt: str | None = None

    @property
    def is_record(self) -> bool:
        return self.status == "accepted" and not self.removed

    @property
    def owner(self) -> User:
        return User(self.site, self.user)

    def record(self) -> Record:
        return Record(id=self.id, at=self.at, values=self.values, version=self.version, time_zone=self.time_zone)

    def proposal(self) -> Proposal:
        return Proposal(
            id=self.id, at=self.at, status=self.status, values=self.values, errors_by_field=self.errors_by_field
        )


class Held(NamedTuple):
    """What is stored: the submission that a request is about and, where a field is `unique`, records that may clash."""

    own: Submission | None
    others: Sequence[Submission] = ()


@dataclass(frozen=True)
class Request:
    id: str
    form: Form
    references: ReferenceSources
    user: User
    at: datetime
    values: Fields | None = None
    locale: str | None = None
    time_zone: str | None = None

    def writer(self, written_at: datetime) -> Writer:
        return Writer(written_at.astimezone(ZoneInfo(self.time_zone or "UTC")).date(), self.locale, self.time_zone)


def short_hash(*values: object) -> str:
    """32 hex digits, which are safe in a NATS subject whatever the values hold."""
    return sha256(msgspec.json.encode(values, order="sorted"))[:32]


def submit(held: Held, request: Request) -> Submission | Refusal:
    if held.own:
        return _repeat(held.own, request)
    values = _checked(request.values or {}, held, request, request.at)
    return values if isinstance(values, Refusal) else _new(request, values, is_proposal=False)


def change(held: Held, request: Request, expected_version: int | None) -> Submission | Refusal:
    """A change that has nothing left to do succeeds at any version, as the retry of a stored one must."""
    old = held.own
    if not request.form.manifest.editable:
        return NOT_EDITABLE
    if old is None or not old.is_record:
        return NO_SUCH_RECORD
    values = _checked(request.values or {}, held, request, request.at)
    if isinstance(values, Refusal):
        return values
    if _are_same(values, old.values):
        return old
    if expected_version not in (None, old.version):
        return CHANGED_SINCE
    return replace(old, values=values, version=old.version + 1, time_zone=old.time_zone or request.time_zone)


def remove(held: Held, request: Request, expected_version: int | None) -> Submission | Refusal:
    old = held.own
    if not request.form.manifest.editable:
        return NOT_EDITABLE
    if old is None or old.status != "accepted":
        return NO_SUCH_RECORD
    if old.removed:
        return old
    if expected_version not in (None, old.version):
        return CHANGED_SINCE
    return replace(old, values={}, version=old.version + 1, removed=True)


def propose(held: Held, request: Request) -> Submission | Refusal:
    if held.own:
        return _repeat(held.own, request)
    return _new(request, without_undeclared_bulk(request.form, request.values or {}), is_proposal=True)


def accept(held: Held, request: Request) -> Submission | Refusal:
    old = held.own
    if old is None or not old.is_proposal:
        return NO_SUCH_PROPOSAL
    if old.status in ("accepted", "dismissed"):
        return old if old.is_record and _asks_for_no_change(old, held, request) else SETTLED
    given = old.values if request.values is None else request.values
    # "Tomorrow" in a proposal is counted from the day on which it was saved.
    values = _checked(given, held, request, old.at if given == old.values else request.at)
    if isinstance(values, Refusal):
        kept = without_undeclared_bulk(request.form, given)
        return replace(old, status="failed", values=kept, errors_by_field=values.errors_by_field)
    accepted = replace(old, status="accepted", at=request.at, values=values, errors_by_field={})
    return replace(accepted, accept_digest=short_hash(given), time_zone=old.time_zone or request.time_zone)


def dismiss(held: Held, _: Request) -> Submission | Refusal:
    old = held.own
    if old is None or not old.is_proposal:
        return NO_SUCH_PROPOSAL
    return SETTLED if old.status == "accepted" else replace(old, status="dismissed")


def _checked(values: Fields, held: Held, request: Request, written_at: datetime) -> Fields | Refusal:
    others = (other.values for other in held.others if other.is_record)
    taken = taken_values(request.form, others, held.own.values if held.own and held.own.is_record else None)
    return check_submission(request.form, values, request.references, request.writer(written_at), taken)


def _asks_for_no_change(accepted: Submission, held: Held, request: Request) -> bool:
    """Whether a further accept is a retry of the first, or has the values that the record holds anyway."""
    if request.values is None or short_hash(request.values) == accepted.accept_digest:
        return True
    values = _checked(request.values, held, request, accepted.at)
    return not isinstance(values, Refusal) and _are_same(values, accepted.values)


def _are_same(one: Fields, other: Fields) -> bool:
    """As JSON, where `true` is not 1."""
    return short_hash(one) == short_hash(other)


def _repeat(old: Submission, request: Request) -> Submission | Refusal:
    if old.digest != short_hash(request.values):
        return ID_CONFLICT
    return REMOVED_SINCE if old.removed else old


def _new(request: Request, values: Fields, *, is_proposal: bool) -> Submission:
    return Submission(
        format=FORMAT,
        id=request.id,
        form_id=request.form.manifest.id,
        user=request.user.name,
        site=request.user.site,
        at=request.at,
        digest=short_hash(request.values),
        is_proposal=is_proposal,
        status="open" if is_proposal else "accepted",
        values=values,
        errors_by_field={},
        time_zone=request.time_zone,
    )

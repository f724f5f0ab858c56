"""What a person sent on a form, as a record or as a proposal, and the rules for changing it. There is no I/O here.

An accepted proposal *is* its record, so accepting is one write and can neither be lost halfway nor happen twice.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from codraft_contracts.canonical import sha256
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.refusals import ID_CONFLICT, Refusal
from codraft_contracts.stored import FORMAT
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Fields, Wire
from codraft_contracts.views import Proposal, Record
from codraft_contracts.written import Writer

NO_SUCH_PROPOSAL = Refusal("not_found", "There is no such proposal.")
SETTLED = Refusal("id_conflict", "This proposal has been settled already.")


class Submission(Wire, omit_defaults=True):
    """A stored type, so its fields keep their names. `digest` is of the values as they were first sent."""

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

    @property
    def owner(self) -> User:
        return User(self.site, self.user)

    def record(self) -> Record:
        return Record(id=self.id, at=self.at, values=self.values)

    def proposal(self) -> Proposal:
        return Proposal(
            id=self.id, at=self.at, status=self.status, values=self.values, errors_by_field=self.errors_by_field
        )


@dataclass(frozen=True)
class Request:
    id: str
    form_id: str
    user: User
    at: datetime
    values: Fields | None
    locale: str | None = None
    time_zone: str | None = None

    def writer(self, written_at: datetime) -> Writer:
        return Writer(written_at.astimezone(ZoneInfo(self.time_zone or "UTC")).date(), self.locale, self.time_zone)


def short_hash(*values: object) -> str:
    """32 hex digits, which are safe in a NATS subject whatever the values hold."""
    return sha256(msgspec.json.encode(values, order="sorted"))[:32]


def submit(old: Submission | None, request: Request, form: Form, references: ReferenceSources) -> Submission | Refusal:
    if old:
        return _repeat(old, request)
    values = check_submission(form, request.values or {}, references, request.writer(request.at))
    return values if isinstance(values, Refusal) else _new(request, values, is_proposal=False)


def propose(old: Submission | None, request: Request) -> Submission | Refusal:
    return _repeat(old, request) if old else _new(request, request.values or {}, is_proposal=True)


def accept(old: Submission | None, request: Request, form: Form, references: ReferenceSources) -> Submission | Refusal:
    if old is None or not old.is_proposal:
        return NO_SUCH_PROPOSAL
    if old.status in ("accepted", "dismissed"):
        return old if old.status == "accepted" else SETTLED
    given = old.values if request.values is None else request.values
    # "Tomorrow" in a proposal is counted from the day on which it was saved.
    writer = request.writer(old.at if given == old.values else request.at)
    values = check_submission(form, given, references, writer)
    if isinstance(values, Refusal):
        return replace(old, status="failed", values=given, errors_by_field=values.errors_by_field)
    return replace(old, status="accepted", at=request.at, values=values, errors_by_field={})


def dismiss(old: Submission | None) -> Submission | Refusal:
    if old is None or not old.is_proposal:
        return NO_SUCH_PROPOSAL
    return SETTLED if old.status == "accepted" else replace(old, status="dismissed")


def _repeat(old: Submission, request: Request) -> Submission | Refusal:
    return old if old.digest == short_hash(request.values) else ID_CONFLICT


def _new(request: Request, values: Fields, *, is_proposal: bool) -> Submission:
    return Submission(
        format=FORMAT,
        id=request.id,
        form_id=request.form_id,
        user=request.user.name,
        site=request.user.site,
        at=request.at,
        digest=short_hash(request.values),
        is_proposal=is_proposal,
        status="open" if is_proposal else "accepted",
        values=values,
        errors_by_field={},
    )

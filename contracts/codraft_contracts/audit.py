"""What the audit says about the log. Only `content` and `quote` can hold what anyone wrote, and only on request.

A file's name is always shown.
"""

from datetime import datetime
from typing import Any, Literal

from msgspec import field

from codraft_contracts.values import Phase, Wire

AuditPhase = Phase | Literal["attached", "disconnected", "revoked", "retired", "erased"]
PeriodUnit = Literal["hour", "day", "month"]
StepKind = Literal["setup", "consent", "snapshot", "message", "release", "reply", "patch", "receipt", "stop"]


class AuditSession(Wire):
    """An assistance session, or a bridge attachment. A walkthrough of format 1 had an attachment, `partOf` its session.

    A recipient is `provider/model`. A retired session no longer names its user or its recipients. `closedAt` and
    `closedBy` say when and by whom it was stopped, ended, disconnected, revoked, erased or retired, or when it expired.
    `site` is empty for the default site. The `user` of any other is written `SITE/NAME`.
    `address` is the one that a user of single sign-on had when they began an assistance session.
    """

    session: str
    kind: str
    user: str | None
    form: str | None
    phase: AuditPhase
    recipients: list[str]
    began_at: datetime
    last_at: datetime
    version: int
    releases: int
    patches: int
    part_of: str | None
    closed_at: datetime | None = None
    closed_by: str | None = None
    site: str | None = None
    address: str | None = None


class AuditSessions(Wire):
    """The newest that match. `read` is the share of the log that has been read; below 1, ask again for the rest.

    Sessions may be missing if the log is `damaged`, or if a `newer` Codraft wrote part of it. If there are
    `more`, give `next` as `before` to get them. `notes` name what could not be searched. `since` and `until` are the
    moments that those filters were read as.
    """

    sessions: list[AuditSession]
    more: bool
    damaged: bool
    read: float
    newer: bool = False
    next: str | None = None
    notes: list[str] = field(default_factory=list)
    since: datetime | None = None
    until: datetime | None = None


class AuditDisclosure(Wire):
    """One release, as `codraft audit disclosures` lists it. Its text may hold the fields in `mayCarry`.

    `what` is its kind in words. `formHash` names the pinned form that its fields are of.
    A file's release has its name, and the SHA-256 of its bytes. One that is `erased` has neither, and no `hash`.
    """

    id: str
    at: datetime
    session: str
    user: str | None
    provider: str
    model: str
    generation: int
    kind: str
    fields: list[str]
    may_carry: list[str]
    hash: str | None
    form: str | None
    version: int
    consent_by: str | None
    consent_at: datetime | None
    form_hash: str
    what: str
    file_name: str | None = None
    file_hash: str | None = None
    site: str | None = None
    erased: bool = False


class AuditDisclosures(Wire):
    """The newest that match. For older ones, give `next` as `before`. The rest are as in `AuditSessions`."""

    disclosures: list[AuditDisclosure]
    next: str | None
    notes: list[str]
    since: datetime | None
    until: datetime | None
    damaged: bool
    newer: bool
    read: float


class UsageCounts(Wire):
    """Requests to models and their tokens, and the fields that pages reported as applied, suggested and so on.

    The tokens leave out the `answersWithoutTokens`, for which a provider gave no count.
    """

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    applied: int = 0
    suggested: int = 0
    dismissed: int = 0
    undone: int = 0
    answers_without_tokens: int = 0


class UsageGroup(Wire):
    """One user, form or `provider/model`. `answeredBy` has the names that the models gave of themselves."""

    name: str
    counts: UsageCounts
    answered_by: list[str]


class UsageGroups(Wire):
    """The largest groups, and how many are `leftOut`."""

    groups: list[UsageGroup]
    left_out: int


class UsagePeriod(Wire):
    """`start` has no offset: it is by the clocks of the question's time zone."""

    start: str
    counts: UsageCounts


class AuditUsage(Wire):
    """Each of the `periods` is one `unit` long. The properties from `notes` on are as in `AuditSessions`."""

    total: UsageCounts
    by_user: UsageGroups
    by_form: UsageGroups
    by_model: UsageGroups
    unit: PeriodUnit
    periods: list[UsagePeriod]
    notes: list[str]
    since: datetime | None
    until: datetime | None
    damaged: bool
    newer: bool
    read: float


class AuditSource(Wire):
    """An operation that was `quoted`, or that is only to `suggest`. A quote from a file has its name and `page`."""

    field: str
    suggest: bool
    quoted: bool
    quote: str | None
    file_name: str | None = None
    page: int | None = None


class AuditStep(Wire):
    """One event. `phase` and `recipient`, who holds the live consent, are as the event left them.

    `given` is how many of its generation's releases an agent had when it produced this: always the first ones.
    The text of a message or a history may hold the fields in `mayCarry`.
    """

    version: int
    at: datetime
    actor: str
    kind: StepKind
    summary: str
    fields: list[str]
    phase: AuditPhase
    recipient: str | None
    given: int | None
    content: Any
    sources: list[AuditSource] = field(default_factory=list)
    may_carry: list[str] = field(default_factory=list)


class AuditReplay(Wire):
    """While an erasure or a retirement is `unfinished`, the content is no longer shown, but is still stored."""

    session: AuditSession
    steps: list[AuditStep]
    unfinished: bool = False


class ErasureReport(Wire):
    """How many `sessions` were erased, and how many were left because they are `damaged`. The user had so many
    `records` and proposals, whether or not those were asked for.

    If it is not `finished`, it goes on in the server. Ask again, with the same body, to wait for its end.
    """

    finished: bool
    sessions: int = 0
    damaged: int = 0
    records: int = 0

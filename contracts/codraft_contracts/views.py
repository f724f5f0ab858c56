"""What the HTTP API answers. Times are ISO 8601 in UTC."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from codraft_contracts.audiences import Audience
from codraft_contracts.forms.manifest import FormManifest
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import (
    Execution,
    Failure,
    Fields,
    Identity,
    Mode,
    Operation,
    Phase,
    QuestionStatus,
    Receipt,
    ResponseType,
    Settings,
    Wire,
)


class QuestionView(Wire, omit_defaults=True):
    """`confirmsSubmit` marks the question whose Yes lets a walkthrough submit."""

    response_type: ResponseType
    choices: list[str]
    status: QuestionStatus
    confirms_submit: bool = False


class FileView(Wire):
    """A file that was attached to a session. `size` and `hash`, a SHA-256, are those of its bytes, which are gone.

    In `text`, a form feed ends a page and a tab ends a cell. `notes` name each part of the file that was not read.
    """

    file_id: str
    name: str
    size: int
    hash: str
    pages: int
    text: str
    notes: list[str]


class FileProgress(Wire, omit_defaults=True):
    """One line of an upload's answer under `Accept: application/x-ndjson`. The last has `file` or `refusal`.

    A file is `waiting` while others are read. Then its `page` is being read, of `pages` if that is known.
    """

    waiting: bool | UnsetType = UNSET
    page: int | UnsetType = UNSET
    pages: int | UnsetType = UNSET
    file: FileView | UnsetType = UNSET
    refusal: Refusal | UnsetType = UNSET


class SentFileView(Wire):
    """A file that went with a message, without its `struckLines`."""

    file_id: str
    name: str
    pages: int
    struck_lines: list[int]


class MessageView(Wire):
    """`turnId` is the person's message that this belongs to; none for the Launch. An answer to a question names
    the question's `messageId` in `in_reply_to`, and is one of its `choices` ("Yes" and "No" for a boolean)."""

    message_id: str
    role: Literal["user", "assistant"]
    text: str
    at: datetime
    generation: int
    turn_id: str | None
    question: QuestionView | None
    in_reply_to: str | None = msgspec.field(name="in_reply_to")
    version: int
    files: list[SentFileView] | UnsetType = UNSET


class PatchView(Wire):
    """A patch and all that it is bound to. Its values are already checked and in their fields' own types."""

    patch_id: str
    session_id: str
    identity: Identity
    form_id: str
    form_version: int
    generation: int
    turn_id: str | None
    base_revision: int
    base_hash: str
    operations: list[Operation]
    receipt: Receipt | None
    at: datetime
    version: int


class LookupView(Wire):
    """A search of the site's own data that an agent is waiting for."""

    lookup_id: str
    scope: str
    query: str


class LookupsView(Wire):
    """The `scopes` that the live Launch named, and the searches that are `pending` in them."""

    scopes: list[str]
    pending: list[LookupView]


SubmitStatus = Literal["none", "unconfirmed", "confirmed"]


class TurnActions(Wire):
    """Whether a walkthrough asked for `changes` to the form in one turn, and what the page said of any `submit`."""

    generation: int
    turn_id: str | None
    changes: bool
    submit: SubmitStatus


class SessionView(Wire):
    """A session at one `version` of its log. A message's or patch's own `version` is where it first appeared.

    `generation` is the live one, if any. `awaitingAgent` holds from a Launch until the greeting, and from a
    person's message until its first reply or acknowledgement. `failure` says why the last driver stopped.
    `mode` is that of the live generation or, with none, the one that a Launch would have.
    `historyConsents` has each different set of fields that a part of the transcript may carry. While a
    walkthrough is `disconnected`, its agent is given nothing. `formHash` is the hash of the session's present manifest.
    `walkthroughActions` has each turn in which a walkthrough acted. It is missing if there can be none, or unknown.
    `site` is the user's, and is missing for the default one.
    """

    session_id: str
    protocol: int
    version: int
    phase: Phase
    control_revision: int
    generation: int | None
    form_id: str
    form_version: int
    identity: Identity
    execution: Execution
    shared_fields: list[str]
    awaiting_agent: bool
    failure: Failure | None
    messages: list[MessageView]
    patches: list[PatchView]
    mode: Mode = "patches"
    history_consents: list[list[str]] = msgspec.field(default_factory=list)
    disconnected: bool = False
    lookups: LookupsView | UnsetType = UNSET
    form_hash: str | UnsetType = UNSET
    walkthrough_actions: list[TurnActions] | UnsetType = UNSET
    site: str | UnsetType = UNSET
    ended_by_operator: bool | UnsetType = UNSET


class OperatorEnd(Wire):
    """What an operator's End came to. A session that had `alreadyEnded` is left as it was."""

    session_id: str
    already_ended: bool


class Accepted(Wire):
    """A command's place in its session's log: the whole answer under `Prefer: return=minimal`."""

    session_id: str
    version: int


class SettingsView(Settings, kw_only=True):
    """`version` rises by one with each change."""

    version: int


class ModelOption(Wire):
    """`label` names the recipient in full, as the dock shows it: "Offline helper (rules, no model)".

    `progress` is there while the model is being fetched and prepared, from 0 to 1; `unavailable` then says how far
    that has come. A dock selects the `preferred` option, once it is available, for a person who has chosen none.
    """

    provider: str
    model: str
    label: str
    unavailable: str | None = None
    progress: float | None = None
    preferred: bool = False


class ModelOptions(Wire):
    options: list[ModelOption]


class ExecutionView(Wire):
    provider: str
    model: str
    control_revision: int
    options: list[ModelOption]


class SiteView(Wire):
    """`models` are `provider/model`, and empty where the site names none."""

    name: str
    origins: list[str]
    forms: list[str]
    models: list[str]


class SiteList(Wire):
    """The sites beside the default one. `faults` are edits of their files, or of any form's, that did not load."""

    sites: list[SiteView]
    faults: list[str]


class Me(Wire):
    """A request that a cookie signs in, and that is not a GET, repeats `csrfToken` in `X-CSRF-Token`.

    A user of the default site has no `site`. One of single sign-on has a `label`, such as their address.
    """

    user: str
    operator: bool
    csrf_token: str
    label: str | UnsetType = UNSET
    site: str | UnsetType = UNSET


class SignedOutView(Wire):
    """`stopped` counts the user's live Launches that this stopped. `note` says why the name may be a mistake."""

    user: str
    site: str
    stopped: int
    note: str | None


class SignInWays(Wire):
    """`oidcUrl` begins a sign-in by OpenID Connect, if that is set up. Its `next` is the path to come back to."""

    oidc_url: str | None


class SocketAttempt(Wire):
    """`upgradeDropped` is also false of a handshake that never arrived, or that another dashboard got."""

    upgrade_dropped: bool


class FormView(Wire):
    manifest: FormManifest
    schema: dict[str, Any]


class FormSummary(Wire):
    id: str
    title: str
    agent_may_submit: bool = False

    @classmethod
    def of(cls, manifest: FormManifest) -> "FormSummary":
        return cls(id=manifest.id, title=manifest.title, agent_may_submit=manifest.submit_policy == "agent_allowed")


class Forms(Wire):
    forms: list[FormSummary]


class AgentView(Wire):
    """With no `audience` stated, it is for every user of the default site, and has a `warning` that says so."""

    name: str
    bridge: str | None
    added_at: datetime
    revoked: bool
    audience: Audience | None = None
    warning: str | None = None


class SiteForms(Wire):
    name: str
    forms: list[FormSummary]


class Agents(Wire):
    """`sites` are those that an agent can be paired for. The first is the default one, whose name is empty."""

    agents: list[AgentView]
    sites: list[SiteForms] = msgspec.field(default_factory=list)


class PairedAgent(Wire):
    """The only time that the key is shown."""

    provider: str
    model: str
    key: str
    mcp_url: str


class Record(Wire):
    """`at` is when it was submitted, and `timeZone` is the zone that it was submitted in, if that was said.

    `version` rises by one with each change.
    """

    id: str
    at: datetime
    values: Fields
    version: int = 1
    time_zone: str | None = None


class Checked(Wire):
    values: Fields


class Removed(Wire):
    id: str


class Records(Wire):
    """Only a page has `next`, which is the `before` of the page of older ones or null, and the whole list's `total`.

    `incomplete` is there only if the store has lost some of this user's records or proposals on this form.
    """

    records: list[Record]
    next: str | UnsetType | None = UNSET
    total: int | UnsetType = UNSET
    incomplete: bool | UnsetType = UNSET


class Proposal(Wire):
    """`failed` is an accept whose values were refused; `errorsByField` says why, and it can be retried."""

    id: str
    at: datetime
    status: Literal["open", "failed", "accepted", "dismissed"]
    values: Fields
    errors_by_field: dict[str, str]


class Proposals(Wire):
    """Paged as `Records` are."""

    proposals: list[Proposal]
    next: str | UnsetType | None = UNSET
    total: int | UnsetType = UNSET
    incomplete: bool | UnsetType = UNSET


class Schedule(Wire):
    next_runs: list[datetime]
    words: str = ""

"""The bodies of HTTP requests. An unknown property is refused."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from codraft_contracts import limits
from codraft_contracts.values import (
    AgentName,
    Execution,
    Fields,
    Id,
    Identity,
    LookupFailure,
    LookupResult,
    Name,
    PageState,
    Path,
    ReceiptStatus,
    Revision,
    Sha256,
    Snapshot,
    Wire,
)

# A field by its name (`address.city`) or by its path (`["address", "city"]`).
FieldList = Annotated[list[str | Path], Meta(max_length=limits.FORM_FIELDS)]


class CompileForm(Wire):
    """`definition` is a JSON Schema that a page has derived from its own controls, and `formId` is its name for it."""

    form_id: Name
    definition: dict[str, Any]


class Prepare(Wire):
    """With `definition`, the session is for that JSON Schema, and `formId` must not name a form on the server."""

    request_id: Id
    form_id: Name
    identity: Identity
    definition: dict[str, Any] | None = None


class ChangeDefinition(Wire):
    """The page's form has gained fields, or changed its words or rules. New fields are outside a running Launch."""

    request_id: Id
    definition: dict[str, Any]


class SelectExecution(Wire):
    request_id: Id
    expected_control_revision: Revision
    provider: Name
    model: Name


class Start(Wire):
    """Launch. `sharedFields` is the ticked fields; without it, those ticked by default and those in the snapshot.

    Without `shareHistory`, earlier messages are shared unless they were written while other fields were ticked too.
    True shares those as well, and false shares none. `lookups` are the page's scopes that the agent may search.
    `scope` names the draft's record to a paired agent, in place of the identity's `scopeKey`.
    """

    request_id: Id
    expected_control_revision: Revision
    provider: Name
    model: Name
    initial_snapshot: Snapshot
    shared_fields: FieldList | None = None
    share_history: bool | None = None
    time_zone: Name | None = None
    locale: Name | None = None
    lookups: Annotated[list[Name], Meta(max_length=limits.LOOKUP_SCOPES)] | None = None
    scope: Name | None = None


class StageSnapshot(Wire):
    """`unticked` names fields of the Launch that are left out since, so that the agent does not take them for empty."""

    message_id: Id
    draft_revision: Revision
    fields: Fields
    hash: Sha256
    unticked: Annotated[list[str], Meta(max_length=limits.FORM_FIELDS)] | None = None
    page: PageState | None = None


class SendMessage(Wire):
    """`mayCarry` names the withheld fields that the person was told this text may hold, and sent it all the same.

    `files` are the ids of attached files, whose text goes with this turn. `text` may then be empty. `struckLines` has,
    by a file's id, the numbers of the lines to leave out. They count from 1, through all of its pages.
    """

    message_id: Id
    text: str
    in_reply_to: Id | None = msgspec.field(default=None, name="in_reply_to")
    may_carry: Annotated[list[str], Meta(max_length=limits.FORM_FIELDS)] | None = None
    files: Annotated[list[Id], Meta(max_length=limits.FILES_PER_LAUNCH)] | None = None
    struck_lines: dict[Id, list[Annotated[int, Meta(ge=1)]]] | None = None


class RecordReceipt(Wire):
    request_id: Id
    patch_id: Id
    status: ReceiptStatus
    applied_fields: FieldList
    pending_fields: FieldList
    draft_revision: Revision


class AnswerLookup(Wire):
    """Either the `results` of the site's search, or why there are none. The site's own error text is never sent."""

    request_id: Id
    lookup_id: Id
    results: Annotated[list[LookupResult], Meta(max_length=limits.REFERENCE_RESULTS)] | None = None
    failure: LookupFailure | None = None


class Stop(Wire):
    request_id: Id
    expected_control_revision: Revision
    start_request_id: Id | None = None


class End(Wire):
    request_id: Id


class ChangeSettings(Wire):
    """With `expectedVersion`, a copy of this request that arrives late cannot undo a later change."""

    expected_version: Revision | None = None
    assistance: bool | None = None
    chat_execution_default: Execution | None = None
    read_only: bool | None = None


class AddAgent(Wire):
    """`for` is a user's name, a site's name with `/` and `*`, or `everyone`. `site` is that user's, if not the default.

    Without `for`, the agent is for every user of the default site, and a `bridge` key is for the caller.
    """

    name: AgentName
    bridge: Name | None = None
    whom: Name | None = msgspec.field(default=None, name="for")
    site: Annotated[str, Meta(max_length=240)] | None = None


class Submit(Wire):
    """A person's own submit, or a proposal to save. The same `requestId` never makes a second record.

    `locale` and `timeZone` say how to read typed dates, times and numbers. One that is not known is ignored.
    """

    request_id: Id
    values: Fields
    time_zone: Name | None = None
    locale: Name | None = None


class ChangeRecord(Wire):
    """`values` replaces all of the record's. With `expectedVersion`, a change that you have not seen is never undone.

    `locale` and `timeZone` say how to read the values. A record that has a time zone keeps it.
    """

    values: Fields
    expected_version: Revision | None = None
    time_zone: Name | None = None
    locale: Name | None = None


class CheckValues(Wire):
    """`locale` and `timeZone` say how to read the values."""

    values: Fields
    time_zone: Name | None = None
    locale: Name | None = None


class SettleProposal(Wire):
    """Accept, retry or dismiss a proposal. `values` replaces the proposed ones on accept and retry."""

    request_id: Id
    values: Fields | None = None
    time_zone: Name | None = None
    locale: Name | None = None


class RevokeSignIns(Wire):
    """`user` is the exact name. Without `site` it is a user of the default site, as the dashboard's own are."""

    user: Name
    site: str = ""


class EraseBody(Wire):
    """Either one `session`, or the `user` with exactly this name on this `site`. `records` takes a user.

    With `dryRun` nothing is changed, and the answer says what would be.
    """

    session: Annotated[str, Meta(max_length=64)] | None = None
    user: Name | None = None
    site: Annotated[str, Meta(max_length=240)] = ""
    records: bool = False
    dry_run: bool = False

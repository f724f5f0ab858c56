"""The small values that commands, events and views share."""

from typing import Annotated, Any, Literal, dataclass_transform

import msgspec
from msgspec import UNSET, Meta, UnsetType

from codraft_contracts import limits
from codraft_contracts.refusals import Limit
from codraft_contracts.users import DEFAULT_SITE, User

_ID = r"^[A-Za-z0-9_:-]+$(?!\n)"
_SHA256 = "^[0-9a-fA-F]{64}$"
_AGENT_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]*$(?!\n)"
IN_WORDS = {
    _ID: "an id of letters, digits, `-`, `_` and `:`",
    _SHA256: "a SHA-256 as 64 hex digits",
    _AGENT_NAME: "a name of letters, digits, `-` and `_` that begins with a letter or digit",
}

# Ids become NATS subject tokens, where `.`, `*` and `>` have meanings. `$` alone would let a final newline through.
Id = Annotated[str, Meta(pattern=_ID, max_length=128)]
Name = Annotated[str, Meta(min_length=1, max_length=240)]
# The largest whole number that JavaScript and canonical JSON hold exactly.
Revision = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Sha256 = Annotated[str, Meta(pattern=_SHA256, max_length=64)]
AgentName = Annotated[str, Meta(pattern=_AGENT_NAME, max_length=64)]

ANY_FORM = "*"

Fields = dict[str, Any]
Path = list[str | int]

Phase = Literal["prepared", "active", "stopped", "ended", "expired", "restart_required"]
Mode = Literal["patches", "walkthrough"]
ReceiptStatus = Literal["applied", "partial", "pending", "rejected", "undone"]
ResponseType = Literal["boolean", "choice"]
QuestionStatus = Literal["pending", "answered", "superseded"]
BridgeAction = Literal["form_field_set", "form_open", "form_cancel", "form_submit", "form_get_state"]
LookupFailure = Literal["failed", "too_slow", "unusable", "unticked"]
FailureCode = Literal[
    "sign_in",
    "rate_limited",
    "timeout",
    "cut_off",
    "no_reply",
    "busy",
    "interrupted",
    "exited",
    "revoked",
    "withdrawn",
    "no_credit",
    "filtered",
    "too_large",
    "over_share",
    "unattended",
    "signed_out",
]


# Subclasses inherit `frozen`, which type checkers learn only from this.
@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Wire(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """JSON as a page sends and reads it."""


class Identity(Wire):
    """All eight parts name a draft. Nothing crosses from one identity to another."""

    profile: Name
    workspace: Name
    app: Name
    view: Name
    widget_type: Name
    widget_instance: Name
    draft_name: Name
    scope_key: Annotated[str, Meta(max_length=240)]


class Execution(Wire):
    """Who receives what is shared."""

    provider: Name
    model: Name


class PageOption(Wire):
    """`value` is what the field holds when this option is chosen, and `label` is the words that the person sees."""

    value: Any
    label: str


class PageField(Wire, omit_defaults=True):
    """What the page shows at a field, beside its value.

    `moreOptions` says that `options` are not all of them. `error` is the page's own error text. An `absent` field is
    not on the page just now, or is locked.
    """

    options: list[PageOption] | None = None
    more_options: bool = False
    error: str | None = None
    absent: bool = False


# By field name. In a list, `items.*.kind` is every row's field, and `items.1.cost` is one row's.
PageState = dict[str, PageField]


class Snapshot(Wire, kw_only=True):
    """The shared part of a draft at one moment. `hash` is the SHA-256 of the RFC 8785 form of `fields`.

    `page` is what the page showed at those fields.
    """

    message_id: Id | None = None
    draft_revision: Revision
    fields: Fields
    hash: Sha256
    page: PageState | UnsetType = UNSET


class Source(Wire, omit_defaults=True):
    """Where a value was read."""

    quote: Annotated[
        str,
        Meta(max_length=limits.QUOTE_CHARACTERS, description="The words of a message or a file, copied exactly."),
    ]
    file_id: Annotated[Id, Meta(description="For a quote from a file: its `file_id`.")] | None = None
    page: Annotated[int, Meta(ge=1, le=100_000, description="Its page. If left out, it is looked up.")] | None = None


class FileText(Wire):
    """All that is kept of a file. `size` and `hash`, a SHA-256, are those of its bytes. `file_text` describes `text`.

    `notes` tell the person of each part that was not read, such as an attachment of an unknown kind.
    """

    name: Annotated[str, Meta(min_length=1, max_length=limits.FILE_NAME_CHARACTERS)]
    size: int
    hash: Sha256
    text: str
    notes: list[str]


class Operation(Wire, omit_defaults=True):
    op: Annotated[Literal["set", "remove"], Meta(description="`set` writes `value`; `remove` clears optional fields.")]
    path: Annotated[Path, Meta(description='The field, as a list of names and list positions: ["address", "city"].')]
    value: Annotated[Any, Meta(description="The new value, in the field's own type.")] | UnsetType = UNSET
    reason: Annotated[str, Meta(max_length=500, description="One short sentence, shown to the person.")] | None = None
    source: Source | None = None
    suggest: Annotated[bool, Meta(description="True if you are unsure: the page then only suggests it.")] = False


class Receipt(Wire):
    """What the page did with a patch, by field name."""

    status: ReceiptStatus
    applied_fields: list[str]
    pending_fields: list[str]
    draft_revision: Revision


class LookupResult(Wire, omit_defaults=True):
    """One thing that a search of the site's own data found. A numeric `value` is stored, and released, as text."""

    value: str | int | float
    label: str
    description: str = ""


class Failure(Wire):
    """Why an agent stopped. `message` is fixed wording, never the provider's own output."""

    code: FailureCode
    message: str
    limit: Limit | UnsetType = UNSET


class Usage(Wire):
    """What a model's provider said of one answer. Whatever it did not say is none.

    `model` is the one that answered, which may not be the one that was asked for. A program that makes its own
    requests has no `requestHash`, and reports a whole turn as one.
    """

    request_hash: Sha256 | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class Settings(Wire):
    """`defaultChosen` is whether an operator has ever chosen `chatExecutionDefault`, even as what it already was.

    `fenceReason` says why the fence is up, unless a restore is the only reason.
    """

    assistance: bool = False
    chat_execution_default: Execution = Execution(provider="offline", model="rules")
    read_only: bool = False
    restore_fence: bool = False
    default_chosen: bool = False
    fence_reason: str | msgspec.UnsetType = msgspec.UNSET


class Address(Wire):
    """What an OpenID Connect provider gave. One that is not `verified` may be anything that the person typed."""

    email: str
    verified: bool

    def __str__(self) -> str:
        return self.email if self.verified else f"{self.email} (unverified)"


class Person(Wire, omit_defaults=True):
    """A signed-in caller. `forms` is the forms they may use. None means all, and so does `*` among them."""

    name: Name
    operator: bool = False
    forms: list[str] | None = None
    site: str = DEFAULT_SITE
    address: Address | None = None

    @property
    def user(self) -> User:
        return User(self.site, self.name)

    @property
    def may_use_any_form(self) -> bool:
        """That includes a form which their own page defines."""
        return self.forms is None or ANY_FORM in self.forms

    def may_use(self, form_id: str) -> bool:
        return self.may_use_any_form or form_id in (self.forms or ())

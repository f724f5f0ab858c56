"""What an erased session keeps of its messages. These shapes are stored for good, as the events are.

None of them has room for a value, a text, an id that a caller chose, or a hash of any of those. `version` and `at` are
those of the message that is gone.
"""

from datetime import datetime
from typing import Literal

from codraft_contracts.audit import AuditPhase, UsageCounts
from codraft_contracts.values import Execution, Wire

ReleaseKind = Literal[
    "context", "history", "receipts", "message", "answer", "reference", "bridge_state", "bridge_outcome", "page", "file"
]


class Kept(Wire, tag_field="kept", omit_defaults=True):
    version: int
    at: datetime


class KeptDefinition(Kept, tag="definition"):
    """The session was opened under this pinned form, or its page changed to it."""

    by: str
    form_hash: str


class KeptConsent(Kept, tag="consent"):
    """A Launch, an attachment, or the person allowing a disconnected agent again. `recipient` is `provider/model`."""

    by: str
    recipient: str
    shared: tuple[str, ...] = ()


class KeptStop(Kept, tag="stop"):
    """A consent ended, or the session did. That left it in `phase`."""

    by: str
    phase: AuditPhase


class KeptRelease(Kept, tag="release"):
    """`is_part` says that only a section of a context, or a span of a file, was given. An outcome that `has_errors`
    gave the page's own words. `consent_by` and `consent_at` are none where the release had no consent.
    """

    kind: ReleaseKind
    generation: int
    recipient: Execution
    consent_by: str | None
    consent_at: datetime | None
    fields: tuple[str, ...] = ()
    may_carry: tuple[str, ...] = ()
    names_user: bool = False
    is_part: bool = False
    has_errors: bool = False


class KeptUse(Kept, tag="use"):
    recipient: str
    counts: UsageCounts
    answered_by: str | None = None


class KeptPatch(Kept, tag="patch"):
    """An agent proposed a patch, or asked the page to set a field."""

    by: str


AnyKept = KeptDefinition | KeptConsent | KeptStop | KeptRelease | KeptUse | KeptPatch

"""The frames of a tab's one WebSocket, `GET /api/events`."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Id, Name, Path, Revision, Wire
from codraft_contracts.views import SessionView, SettingsView


class Frame(Wire, tag_field="type"):
    pass


class Follow(Frame, tag="follow"):
    """Send me this session from after `version`, and keep me up to date. 0 asks for all of it."""

    session_id: Id
    version: Revision


class Unfollow(Frame, tag="unfollow"):
    session_id: Id


class WantPartials(Frame, tag="partials"):
    """Whether to send me `partial` frames too, for each session that I follow from now on."""

    on: bool


class FormSent(Frame, tag="sent"):
    """The browser is sending this followed session's form. Once this tab has gone, end it, unless one follows anew."""

    session_id: Id


class WatchAudit(Frame, tag="audit"):
    """Operators only: tell me when this session changes, or with none, when any does. It replaces the last one."""

    on: bool
    session_id: Id | None = None


class OfferTab(Frame, tag="tab"):
    """This tab takes bridge actions for these forms, or with none for any. Sent on opening, and at each focus.

    `tab` is new for each page, but lasts through a reload. `following` is the version that it has of each attachment.
    """

    tab: Id
    forms: Annotated[list[Name], Meta(max_length=limits.FORM_FIELDS)] | None
    focused_seconds_ago: Annotated[float, Meta(ge=0, le=1e9)] | None
    following: Annotated[dict[Id, Revision], Meta(max_length=limits.ATTACHMENTS_PER_SOCKET)]


class SessionChanged(Frame, tag="session"):
    """The session now, with only the messages and patches that are new or changed after version `since`.

    Every `follow` is answered with one, even when nothing has changed.
    """

    since: int
    session: SessionView


class PartialReply(Frame, tag="partial"):
    """An agent's `text` so far, and the `field` that it is working on. It replaces the last one, and is never stored.

    The session was at `version` then, and `awaited` was its `awaitingAgent`. The text is void once the agent has a
    message of a later version, is no longer awaited, or may no longer act.
    """

    session_id: str
    generation: int
    turn_id: str | None
    reply_id: str
    text: str
    field: Path | None
    version: int
    awaited: bool
    at: datetime


class SettingsChanged(Frame, tag="settings"):
    """Sent first on every socket, and on each change."""

    settings: SettingsView


class ListChanged(Frame, tag="changed"):
    """A list that the page may be showing is out of date."""

    topic: Literal["records", "proposals", "agents", "audit"]
    form_id: str | None = None


class FrameRefused(Frame, tag="refused"):
    session_id: str | None
    refusal: Refusal


TabFrame = Follow | Unfollow | WantPartials | FormSent | WatchAudit | OfferTab
ServerFrame = SessionChanged | PartialReply | SettingsChanged | ListChanged | FrameRefused

"""The tabs on this dashboard that offer forms to the bridge. Each is sent its own actions from the log, in order."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import takewhile
from typing import Any, Final, Literal

import msgspec

from codraft_broker import keys
from codraft_broker.bridge.state import ATTACHMENTS, Attachment, Request, key_of, line_of
from codraft_broker.keys import PAIRINGS
from codraft_broker.log.replica import Replica
from codraft_broker.session.projector import SESSIONS, as_of
from codraft_contracts import frames, limits
from codraft_contracts.bridge import ActionView, AttachmentView, BridgeNews
from codraft_contracts.events import BridgeAttached
from codraft_contracts.users import User
from codraft_dashboard.tabs import Tab

LONG_AGO: Final = datetime.min.replace(tzinfo=UTC)

Status = Literal["connected", "disconnected", "over"]


class Wanted(msgspec.Struct, frozen=True):
    """A walkthrough's consent was given in one tab, so it is served only by a tab that follows its session."""

    user: User
    form_id: str
    session_id: str | None


class Candidate(msgspec.Struct, frozen=True, order=True):
    """The greatest acts: the last to be focused, or of tabs that never were, the last to arrive."""

    focused_at: datetime
    arrived_at: datetime
    tab: str


@dataclass
class _Following:
    """`version` and `status` are what the tab has, and `due` is a version that is known to be stored."""

    version: int
    stack: ExitStack
    due: int = 0
    status: Status | None = None


class Page:
    def __init__(self, tab: Tab, offer: frames.OfferTab, log: Replica) -> None:
        self.tab = tab
        self.offer = offer
        self.candidate = Candidate(LONG_AGO, datetime.now(UTC), offer.tab)
        self._log = log
        self._following: dict[str, _Following] = {}

    def serves(self, wanted: Wanted) -> bool:
        offered = self.offer.forms is None or wanted.form_id in self.offer.forms
        in_session = wanted.session_id is None or self.tab.follows(wanted.session_id)
        return offered and in_session and self.tab.person.may_use(wanted.form_id)

    def follow(self, name: str, *, seen: int = 0, due: int = 0) -> None:
        changed = partial(self.tab.mark, ("bridge", name), partial(self._news, name))
        if (following := self._following.get(name)) is None:
            if len(self._following) >= limits.ATTACHMENTS_PER_SOCKET:
                self._unfollow(next(iter(self._following)))
            following = self._following[name] = _Following(seen, ExitStack())
            following.stack.enter_context(self._log.watching(changed, ATTACHMENTS.subject(name)))
        following.due = max(following.due, due)
        changed()

    def close(self) -> None:
        for name in list(self._following):
            self._unfollow(name)

    def _unfollow(self, name: str) -> None:
        if following := self._following.pop(name, None):
            following.stack.close()

    async def _news(self, name: str) -> BridgeNews | None:
        if (following := self._following.get(name)) is None:
            return None
        if (known := await self._log.peek(ATTACHMENTS, name)).version < max(following.due, following.version):
            known = await self._log.load(ATTACHMENTS, name)
        state = known.state
        if not isinstance(state, Attachment) or not state.belongs_to(self.tab.person):
            self._unfollow(name)
            return None
        if following.status is None and self._following.get(name) is following:
            changed = partial(self.follow, name)
            following.stack.enter_context(self._log.watching(changed, *_consent_subjects(state.attached)))
        status = await self._status(state)
        new = takewhile(lambda request: request.version > following.version, reversed(state.requests.values()))
        actions = [_action_view(name, r) for r in new if r.event.tab == self.offer.tab and not r.answered][::-1]
        unchanged, following.status, following.version = status == following.status, status, state.version
        if unchanged and not actions:
            return None
        return BridgeNews(now=datetime.now(UTC), attachment=_view(name, state, status), actions=actions)

    async def _status(self, state: Attachment) -> Status:
        attached, live = state.attached, True
        if attached.session_id:
            session = (await self._log.peek(SESSIONS, attached.session_id)).state
            launch = as_of(session, datetime.now(UTC)).launch if session else None
            live = launch is not None and launch.generation == attached.generation
        elif attached.key_hash:
            live = keys.vouches((await self._log.peek(PAIRINGS, attached.recipient.model)).state, attached.key_hash)
        return ("connected" if state.connected else "disconnected") if live else "over"


class Pages:
    def __init__(self, log: Replica) -> None:
        self._log = log
        self._by_user: defaultdict[User, dict[Tab, Page]] = defaultdict(dict)

    def offered(self, tab: Tab, offer: frames.OfferTab) -> None:
        if (page := self._by_user[tab.person.user].get(tab)) is None:
            page = self._by_user[tab.person.user][tab] = Page(tab, offer, self._log)
            tab.on_close.callback(self._left, page)
            tab.mark("bridge", _clock)
        page.offer = msgspec.structs.replace(offer, tab=page.offer.tab)
        if offer.focused_seconds_ago is not None:
            focused_at = datetime.now(UTC) - timedelta(seconds=offer.focused_seconds_ago)
            page.candidate = msgspec.structs.replace(page.candidate, focused_at=focused_at)
        for name, seen in offer.following.items():
            page.follow(name, seen=seen)

    def best(self, wanted: Wanted) -> Candidate | None:
        return max((page.candidate for page in self._of(wanted.user) if page.serves(wanted)), default=None)

    def announce(self, user: User, form_id: str, name: str, version: int) -> None:
        """Every tab that offers the form shows the agent, so that the person can disconnect it from any."""
        for page in self._of(user):
            if page.serves(Wanted(user, form_id, None)):
                page.follow(name, due=version)

    def _of(self, user: User) -> list[Page]:
        return list(self._by_user.get(user, {}).values())

    def _left(self, page: Page) -> None:
        page.close()
        del (pages := self._by_user[page.tab.person.user])[page.tab]
        if not pages:
            del self._by_user[page.tab.person.user]


async def _clock() -> BridgeNews:
    return BridgeNews(now=datetime.now(UTC), attachment=None, actions=[])


def _consent_subjects(attached: BridgeAttached) -> list[str]:
    if attached.session_id:
        return [SESSIONS.subject(attached.session_id)]
    return [PAIRINGS.subject(attached.recipient.model)] if attached.key_hash else []


def _view(name: str, state: Attachment, status: Status) -> AttachmentView:
    attached = state.attached
    return AttachmentView(
        id=name,
        agent=line_of(attached),
        version=state.version,
        form_id=attached.form_id,
        recipient=attached.recipient,
        session_id=attached.session_id,
        generation=attached.generation,
        shared=list(attached.shared),
        status=status,
    )


def _action_view(name: str, request: Request) -> ActionView:
    event = request.event
    event_name: Any = f"dashboard.form.{event.action.removeprefix('form_')}"
    return ActionView(
        type=event_name,
        key=key_of(name, request),
        request_id=event.request_id,
        version=request.version,
        turn_id=event.provenance.turn_id,
        expires_at=event.expires_at,
        operation=event.operation,
        base=event.base,
    )

"""The tabs on this dashboard that offer forms to the bridge. Each is sent its own actions from the log, in order."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Final

import msgspec

from codraft_broker.read_model import ReadModel
from codraft_contracts import frames, limits
from codraft_contracts.bridge import AttachmentView, BridgeNews
from codraft_contracts.users import User
from codraft_dashboard.tabs import Tab

LONG_AGO: Final = datetime.min.replace(tzinfo=UTC)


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
    status: str | None = None


class Page:
    def __init__(self, tab: Tab, offer: frames.OfferTab, log: ReadModel) -> None:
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
            following.stack.enter_context(self._log.watch_attachment(name, changed))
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
        news = await self._log.bridge_news(
            self.tab.person, name, tab=self.offer.tab, since=following.version, stored=following.due
        )
        if news is None or news.attachment is None:
            self._unfollow(name)
            return None
        attachment = news.attachment
        if following.status is None and self._following.get(name) is following:
            self._watch_grant(attachment, following)
        has_changed = attachment.status != following.status or bool(news.actions)
        following.status, following.version = attachment.status, attachment.version
        return news if has_changed else None

    def _watch_grant(self, attachment: AttachmentView, following: _Following) -> None:
        """An attachment is over once its session stops or its key is revoked, and those are on other subjects."""
        changed = partial(self.follow, attachment.id)
        if attachment.session_id:
            following.stack.enter_context(self._log.watch_session(attachment.session_id, changed))
        else:
            following.stack.enter_context(self._log.watch_agents(changed))
        # The grant may have ended between the read and this watch.
        changed()


class Pages:
    def __init__(self, log: ReadModel) -> None:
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
        pages = self._by_user[page.tab.person.user]
        del pages[page.tab]
        if not pages:
            del self._by_user[page.tab.person.user]


async def _clock() -> BridgeNews:
    return BridgeNews(now=datetime.now(UTC), attachment=None, actions=[])

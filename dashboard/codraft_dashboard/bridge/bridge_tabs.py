"""The tabs on this dashboard that offer forms to the bridge. Each is sent its own actions from the log, in order."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Final

import msgspec
from cachetools import LRUCache

from codraft_broker.read_model import ReadModel
from codraft_contracts import frames, limits
from codraft_contracts.bridge import AttachmentView, BridgeNews
from codraft_contracts.users import User
from codraft_dashboard.tabs import Tab

LONG_AGO: Final = datetime.min.replace(tzinfo=UTC)
REMEMBERED_TABS: Final = 4_096


class TabQuery(msgspec.Struct, frozen=True):
    """A walkthrough's consent was given in one tab, so it is served only by a tab that follows its session."""

    user: User
    form_id: str
    session_id: str | None


class Candidate(msgspec.Struct, frozen=True, order=True):
    """Candidates sort so that the most recently focused tab is last, and gets the action. Arrival breaks a tie."""

    focused_at: datetime
    arrived_at: datetime
    tab: str


@dataclass
class _Following:
    """`version` and `shown` are what the tab has, and `due` is a version that is known to be stored."""

    version: int
    stack: ExitStack
    due: int = 0
    shown: AttachmentView | None = None


class BridgeTab:
    def __init__(self, tab: Tab, offer: frames.OfferTab, log: ReadModel) -> None:
        self.tab = tab
        self.offer = offer
        self.candidate = Candidate(LONG_AGO, datetime.now(UTC), offer.tab)
        self._log = log
        self._following: dict[str, _Following] = {}

    def serves(self, query: TabQuery) -> bool:
        offered = self.offer.forms is None or query.form_id in self.offer.forms
        in_session = query.session_id is None or self.tab.follows(query.session_id)
        return offered and in_session and self.tab.person.may_use(query.form_id)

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
            return _as_erased(following.shown) if following.shown else None
        attachment = news.attachment
        if following.shown is None and self._following.get(name) is following:
            self._watch_grant(attachment, following)
        has_changed = following.shown is None or attachment.status != following.shown.status or bool(news.actions)
        following.shown, following.version = attachment, attachment.version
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


class BridgeTabs:
    def __init__(self, log: ReadModel) -> None:
        self._log = log
        self._by_user: defaultdict[User, dict[Tab, BridgeTab]] = defaultdict(dict)
        # The attachments that each tab has been chosen for, with their versions. A tab that reloads or reconnects
        # just then has never heard of them, and so cannot ask for them.
        self._chosen_for: LRUCache[tuple[User, str], dict[str, int]] = LRUCache(REMEMBERED_TABS)

    def offered(self, tab: Tab, offer: frames.OfferTab) -> None:
        missed: dict[str, int] = {}
        if (bridge_tab := self._by_user[tab.person.user].get(tab)) is None:
            missed = self._chosen_for.get((tab.person.user, offer.tab), {})
            bridge_tab = self._by_user[tab.person.user][tab] = BridgeTab(tab, offer, self._log)
            tab.on_close.callback(self._left, bridge_tab)
            tab.mark("bridge", _clock)
        bridge_tab.offer = msgspec.structs.replace(offer, tab=bridge_tab.offer.tab)
        if offer.focused_seconds_ago is not None:
            focused_at = datetime.now(UTC) - timedelta(seconds=offer.focused_seconds_ago)
            bridge_tab.candidate = msgspec.structs.replace(bridge_tab.candidate, focused_at=focused_at)
        for name, seen in offer.following.items():
            bridge_tab.follow(name, seen=seen)
        for name, version in missed.items():
            bridge_tab.follow(name, due=version)

    def best(self, query: TabQuery) -> Candidate | None:
        return max(
            (bridge_tab.candidate for bridge_tab in self._of(query.user) if bridge_tab.serves(query)), default=None
        )

    def announce(self, user: User, form_id: str, name: str, version: int, chosen_tab: str | None) -> None:
        """Every tab that offers the form shows the agent, so that the person can disconnect it from any."""
        if chosen_tab:
            others = [each for each in self._chosen_for.get((user, chosen_tab), {}).items() if each[0] != name]
            self._chosen_for[user, chosen_tab] = dict([*others, (name, version)][-limits.ATTACHMENTS_PER_SOCKET :])
        for bridge_tab in self._of(user):
            if bridge_tab.serves(TabQuery(user, form_id, None)):
                bridge_tab.follow(name, due=version)

    def _of(self, user: User) -> list[BridgeTab]:
        return list(self._by_user.get(user, {}).values())

    def _left(self, bridge_tab: BridgeTab) -> None:
        bridge_tab.close()
        of_user = self._by_user[bridge_tab.tab.person.user]
        del of_user[bridge_tab.tab]
        if not of_user:
            del self._by_user[bridge_tab.tab.person.user]


def _as_erased(attachment: AttachmentView) -> BridgeNews:
    """The tab must not go on offering a Disconnect that would find nothing."""
    erased = msgspec.structs.replace(attachment, status="over", erased=True)
    return BridgeNews(now=datetime.now(UTC), attachment=erased, actions=[])


async def _clock() -> BridgeNews:
    return BridgeNews(now=datetime.now(UTC), attachment=None, actions=[])

"""The tabs' sockets. A change only marks a tab's copy as out of date, and one writer per tab then sends the latest.

So nothing queues up behind a tab that has stopped reading, and it slows nobody else.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from codraft_broker.read_model import BrokenLog, ReadModel
from codraft_contracts import frames, limits, wire
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.sites import Site
from codraft_contracts.tasks import background
from codraft_contracts.users import User
from codraft_contracts.values import Person
from codraft_dashboard.guards import SOCKET_PROTOCOL
from codraft_dashboard.offers import Offers
from codraft_dashboard.partials import LatestPartial, PartialReplies
from codraft_dashboard.presence import Presence
from codraft_dashboard.sent_forms import SentForms
from codraft_dashboard.sign_in.sockets import expire_when_signed_out
from codraft_dashboard.socket_shares import SocketShares, frames_in
from codraft_dashboard.submissions import Submission
from codraft_dashboard.tokens import Credential

# A tab that is closed with this code gets a new token, and comes straight back.
TOKEN_EXPIRED = 4401
# A tab that is closed with this code has just been sent the reason, in a `refused` frame.
OVER_SHARE = 4429
PING_SECONDS = 30
CLOSE_SECONDS = 1
TOO_MANY = Refusal("limit_reached", f"A socket is at its limit of {limits.SESSIONS_PER_SOCKET} sessions.")

Render = Callable[[], Awaitable[frames.Frame | None]]
OnOffer = Callable[["Tab", frames.OfferTab], None]


@dataclass
class _Following:
    """`version` is what the tab has. Leaving `stack` stops the following."""

    version: int
    stack: ExitStack
    latest_partial: LatestPartial
    answered: bool = False


@dataclass(frozen=True)
class TabServices:
    """What all of a dashboard's tabs use."""

    log: ReadModel
    offers: Offers
    presence: Presence
    sent_forms: SentForms
    partials: PartialReplies
    shares: SocketShares
    on_offer: OnOffer


class Tab:
    def __init__(self, socket: web.WebSocketResponse, person: Person, services: TabServices) -> None:
        self.socket = socket
        self.person = person
        self.on_close = ExitStack()
        self.over_share: Refusal | None = None
        self._services = services
        self._wants_partials = False
        self._following: dict[str, _Following] = {}
        self._auditing = ExitStack()
        self._due: dict[Hashable, Render] = {}
        self._wake = asyncio.Event()

    def mark(self, topic: Hashable, render: Render) -> None:
        """Notes that a topic is out of date. However often it is marked, one frame is rendered and sent."""
        self._due[topic] = render
        self._wake.set()

    def tell(self, frame: frames.ListChanged | frames.FrameRefused) -> None:
        async def render() -> frames.Frame:
            return frame

        self.mark(frame if isinstance(frame, frames.ListChanged) else ("refused", frame.session_id), render)

    def follows(self, session_id: str) -> bool:
        return session_id in self._following

    async def serve(self) -> None:
        with self.on_close as stack:
            stack.callback(self._unfollow_all)
            stack.callback(self._auditing.close)
            stack.enter_context(self._services.offers.watching(self.person, self.mark))
            async with background(self._write()):
                async for message in self.socket:
                    self.over_share = self._services.shares.take(self.person.user, 1 + frames_in(message.data))
                    if self.over_share:
                        return
                    if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                        await self._hear(message.data)
                    elif message.type is WSMsgType.PING:
                        await self.socket.pong(message.data)

    async def _write(self) -> None:
        while await self._wake.wait():
            self._wake.clear()
            while self._due:
                oldest_topic = next(iter(self._due))
                render = self._due.pop(oldest_topic)
                if frame := await render():
                    data = msgspec.json.encode(frame)
                    self._services.shares.charge(self.person.user, frames_in(data))
                    await self.socket.send_frame(data, WSMsgType.TEXT)

    async def _hear(self, data: bytes) -> None:
        frame: frames.TabFrame | Refusal = wire.decode(data, frames.TabFrame)  # type: ignore[arg-type]  # a union
        if isinstance(frame, Refusal):
            self.tell(frames.FrameRefused(session_id=None, refusal=frame))
        elif isinstance(frame, frames.Unfollow):
            self._unfollow(frame.session_id)
        elif isinstance(frame, frames.WantPartials):
            self._wants_partials = frame.on
        elif isinstance(frame, frames.FormSent):
            if self.follows(frame.session_id):
                self._services.sent_forms.sent(frame.session_id, self.person)
        elif isinstance(frame, frames.WatchAudit):
            self._watch_audit(frame)
        elif isinstance(frame, frames.OfferTab):
            self._services.shares.charge(self.person.user, len(frame.following))
            self._services.on_offer(self, frame)
        elif refusal := await self._follow(frame.session_id, frame.version):
            # Sent from here, so that a tab which asks and never reads holds up only its own asking.
            refused = frames.FrameRefused(session_id=frame.session_id, refusal=refusal)
            await self.socket.send_frame(msgspec.json.encode(refused), WSMsgType.TEXT)

    async def _follow(self, session_id: str, version: int) -> Refusal | None:
        self._unfollow(session_id)
        if len(self._following) >= limits.SESSIONS_PER_SOCKET:
            return TOO_MANY
        session = await self._services.log.session(self.person, session_id)
        if isinstance(session, Refusal):
            return session
        await self._services.sent_forms.followed(session_id)
        changed = partial(self.mark, ("session", session_id), partial(self._session, session_id))
        latest_partial = LatestPartial(partial(self.mark, ("partial", session_id), partial(self._partial, session_id)))
        stack = ExitStack()
        if self._wants_partials:
            stack.callback(await self._services.partials.subscribe(session_id, latest_partial))
        stack.enter_context(self._services.log.watch_session(session_id, changed))
        stack.enter_context(self._services.presence.following(session_id))
        stack.callback(self._services.sent_forms.unfollowed, session_id)
        # A tab that is ahead of the log has seen a history that a restore has since replaced.
        self._following[session_id] = _Following(version if version <= session.version else 0, stack, latest_partial)
        changed()
        return None

    def _watch_audit(self, frame: frames.WatchAudit) -> None:
        self._auditing.close()
        if not self.person.operator:
            self.tell(frames.FrameRefused(session_id=None, refusal=OPERATORS_ONLY))
        elif frame.on:
            changed = partial(self.tell, frames.ListChanged(topic="audit"))
            self._auditing.enter_context(self._services.log.watch_audit(frame.session_id, changed))
            changed()

    def _unfollow(self, session_id: str) -> None:
        if following := self._following.pop(session_id, None):
            following.stack.close()
            self._due.pop(("session", session_id), None)

    def _unfollow_all(self) -> None:
        for session_id in list(self._following):
            self._unfollow(session_id)

    async def _session(self, session_id: str) -> frames.Frame | None:
        if (following := self._following.get(session_id)) is None:
            return None
        since = following.version
        session = await self._services.log.session_since(session_id, since)
        # The tab may have unfollowed, or followed afresh, during the read.
        if self._following.get(session_id) is not following:
            return None
        if isinstance(session, Refusal):
            self._unfollow(session_id)
            return frames.FrameRefused(session_id=session_id, refusal=session)
        if following.answered and session.version <= since:
            return None
        following.version, following.answered = session.version, True
        return frames.SessionChanged(since=since, session=session)

    async def _partial(self, session_id: str) -> frames.Frame | None:
        following = self._following.get(session_id)
        reply = following.latest_partial.take() if following else None
        if reply is None:
            return None
        # An outage costs this one frame, and not the socket.
        with suppress(Outage):
            if await self._services.log.may_show(reply) and self.follows(session_id):
                return reply
        return None


class Tabs:
    def __init__(self, services: TabServices) -> None:
        self._services = services
        self._by_user: defaultdict[User, set[Tab]] = defaultdict(set)
        self._lifetimes: dict[Tab, asyncio.Timeout] = {}

    async def serve(self, request: web.Request, credential: Credential) -> web.WebSocketResponse:
        """Until the tab leaves, or its sign-in ends. After any failure the tab reconnects, and resumes."""
        socket = web.WebSocketResponse(
            protocols=[SOCKET_PROTOCOL],
            heartbeat=PING_SECONDS,
            timeout=CLOSE_SECONDS,
            max_msg_size=limits.BODY_BYTES,
            compress=False,
            # A ping counts as any other frame does, so `Tab.serve` answers it.
            autoping=False,
            decode_text=False,
        )
        await socket.prepare(request)
        user = credential.person.user
        if refusal := self._services.shares.admit(user, len(self._by_user.get(user, ()))):
            return await _turned_away(socket, refusal)
        tab = Tab(socket, credential.person, self._services)
        self._by_user[user].add(tab)
        lifetime = asyncio.timeout(credential.expires - time.time())
        try:
            with suppress(TimeoutError, Outage, BrokenLog, ConnectionError):
                async with lifetime, background(expire_when_signed_out(self._services.log, credential, lifetime)):
                    self._lifetimes[tab] = lifetime
                    await tab.serve()
        finally:
            del self._lifetimes[tab]
            self._by_user[user].remove(tab)
            if not self._by_user[user]:
                del self._by_user[user]
        if tab.over_share:
            return await _turned_away(socket, tab.over_share)
        await socket.close(code=TOKEN_EXPIRED if lifetime.expired() else WSCloseCode.TRY_AGAIN_LATER, drain=False)
        return socket

    def site_changed(self, before: Site, after: Site) -> None:
        """A socket was let in by its site's key and origins. Once those change, its tab must show a token again."""
        if before.signer == after.signer and before.origins <= after.origins:
            return
        for tab, lifetime in self._lifetimes.items():
            if tab.person.site == before.name and not lifetime.expired():
                lifetime.reschedule(0)

    def submission_changed(self, submission: Submission) -> None:
        for tab in self._by_user.get(submission.owner, ()):
            if submission.is_proposal and tab.person.may_use(submission.form_id):
                tab.tell(frames.ListChanged(topic="proposals", form_id=submission.form_id))
            if submission.status == "accepted" and tab.person.may_use(submission.form_id):
                tab.tell(frames.ListChanged(topic="records", form_id=submission.form_id))

    def records_erased(self) -> None:
        """An erasure's mark names no user, so every tab reads its lists again."""
        for tab in self._lifetimes:
            tab.tell(frames.ListChanged(topic="proposals"))
            tab.tell(frames.ListChanged(topic="records"))

    async def close_all(self, _: web.Application) -> None:
        sockets = [tab.socket for tabs in self._by_user.values() for tab in tabs]
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in sockets))


async def _turned_away(socket: web.WebSocketResponse, refusal: Refusal) -> web.WebSocketResponse:
    """A browser cannot read the status of a handshake that fails, so the socket is opened to say why."""
    with suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(CLOSE_SECONDS):
            refused = frames.FrameRefused(session_id=None, refusal=refusal)
            await socket.send_frame(msgspec.json.encode(refused), WSMsgType.TEXT)
    await socket.close(code=OVER_SHARE, drain=False)
    return socket

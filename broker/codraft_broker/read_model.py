"""All that a dashboard may know of the broker's package: the log as views, and a stream to keep records in.

Nothing here appends to the log. The folded states and their subjects stay behind this module.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from nats.aio.client import Client

from codraft_broker import keys, offers
from codraft_broker.access.gates import check_settings
from codraft_broker.audit import kinds
from codraft_broker.audit.index import NO_SUCH_PAGE, Index
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.source import LogSource
from codraft_broker.audit.times import moment
from codraft_broker.bridge.actions import walkthrough_request_id
from codraft_broker.bridge.location import locate
from codraft_broker.bridge.state import Attachment
from codraft_broker.bridge.view import Status, attachment_view, waiting_actions
from codraft_broker.damage.inventory import Inventory
from codraft_broker.erasure.person_export import ask_for_subjects, person_lines
from codraft_broker.erasure.target import inspect
from codraft_broker.keys import NO_SUCH_AGENT, PAIRED, PAIRINGS
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import Quota, QuotaStream, StorageMonitor
from codraft_broker.log.read_lease import ReadLease
from codraft_broker.log.replica import Replica
from codraft_broker.log.rewind import RewindGuard, in_the_end
from codraft_broker.log.stream import Stored, StoreFull, Stream, end_of, everything
from codraft_broker.pinned import PinnedForms
from codraft_broker.session.decide import launch_to_converse_in
from codraft_broker.session.files import check_room, file_id, file_view
from codraft_broker.session.partials import may_still_show
from codraft_broker.session.projector import SESSIONS, as_of
from codraft_broker.session.stamps import session_id
from codraft_broker.session.state import Session
from codraft_broker.session.view import belongs_to, view
from codraft_broker.settings import MAIN, SETTINGS
from codraft_broker.sign_ins.cache import SignInCache, subject_of
from codraft_broker.stored_bytes.meter import Meter, Purpose, Total, size_of
from codraft_broker.stored_bytes.share import share_of
from codraft_contracts import limits, subjects
from codraft_contracts.audit import AuditDisclosures, AuditReplay, AuditSessions, AuditUsage
from codraft_contracts.bridge import BridgeNews
from codraft_contracts.commands import BridgeCaller
from codraft_contracts.forms.form import Form
from codraft_contracts.frames import PartialReply
from codraft_contracts.refusals import SESSION_ERASED, SESSION_NOT_FOUND, Refusal
from codraft_contracts.sites import Site, Sites
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Person
from codraft_contracts.views import FileView, SessionView, SettingsView

__all__ = [
    "NO_SUCH_AGENT",
    "NO_SUCH_PAGE",
    "PAIRED",
    "BrokenLog",
    "Inventory",
    "KeyOwner",
    "Meter",
    "NatsStream",
    "NewerLog",
    "Purpose",
    "Quota",
    "QuotaStream",
    "ReadModel",
    "Selection",
    "StorageMonitor",
    "StoreFull",
    "Stored",
    "Stream",
    "Total",
    "ask_for_subjects",
    "end_of",
    "everything",
    "file_id",
    "in_the_end",
    "is_agent_key",
    "is_agent_name",
    "moment",
    "request_id_on_page",
    "session_id",
    "share_of",
    "size_of",
    "unseal",
]

# A command is answered with the session as it left it, and by then an agent may have stored a few messages more.
EARLIER_STATES = 8

OnChange = Callable[[], object]
# Is given the name of an agent that was paired or revoked, and the version that this made.
OnAgentChange = Callable[[str, int], object]
# A change is announced for as long as this is entered.
Watch = AbstractContextManager[None]

_AGENT_SUBJECTS = PAIRINGS.subject("")


class KeyOwner(NamedTuple):
    """Whom an agent's key works for. Only a hosted key has a session."""

    user: User
    session_id: str | None


class ReadModel:
    def __init__(self, client: Client, sites: Sites, went_back: asyncio.Event | None = None) -> None:
        self._stream = NatsStream(client, subjects.LOG_STREAM)
        self._stream.lease = ReadLease(client, subjects.LOG_STREAM)
        self.guard = RewindGuard(client, went_back)
        self._records = NatsStream(client, subjects.RECORDS_STREAM)
        self._replica = Replica(self._stream, earlier_states=EARLIER_STATES)
        self._pinned = PinnedForms(self._replica, sites)
        self._audit_index = Index()
        self._agent_watchers: set[OnAgentChange] = set()
        self._replica.listen(self._announce_agent)
        self._replaying_for_audit = asyncio.Lock()
        # For all of a dashboard's bulk reading.
        self.pacer = self._replica.pacer
        self.sign_ins = SignInCache(self._stream)
        self._replica.listen(self.sign_ins.hear)

    async def wait_until_created(self) -> None:
        await self._stream.wait_until_created()

    async def last_sequence(self) -> int:
        return await self._stream.last_sequence()

    async def follow(self, after: int) -> None:
        """Keeps the views fresh and announces changes, until it is cancelled."""
        self._stream.guard = self.guard
        self._replica.listen(self.guard.see)
        await self._replica.follow(after)

    # Settings and keys

    async def settings(self) -> SettingsView:
        return (await self._replica.load(SETTINGS, MAIN)).state

    def watch_settings(self, on_change: OnChange) -> Watch:
        return self._replica.watching(on_change, SETTINGS.subject(MAIN))

    def watch_agents(self, on_change: OnChange) -> Watch:
        return self._replica.watching(on_change, PAIRINGS.subject("*"))

    def watch_sign_ins(self, user: User, on_change: OnChange) -> Watch:
        return self._replica.watching(on_change, subject_of(user))

    async def allowed_defaults(self, site: Site, user: User, settings: SettingsView) -> list[Execution]:
        return await offers.allowed_defaults(self._replica, site, user, settings)

    @contextmanager
    def watch_each_agent(self, on_change: OnAgentChange) -> Iterator[None]:
        self._agent_watchers.add(on_change)
        try:
            yield
        finally:
            self._agent_watchers.remove(on_change)

    async def agent_was_for(self, user: User, name: str, version: int) -> bool:
        """Whether that version put an agent on offer to this user, or revoked one that was."""
        pairing = (await self._replica.at(PAIRINGS, name, version)).state
        return pairing is not None and pairing.bridge is None and pairing.is_for(user)

    def _announce_agent(self, stored: Stored) -> None:
        if not stored.subject.startswith(_AGENT_SUBJECTS):
            return
        # Whoever next loads a damaged pairing is told of the damage.
        with suppress(BrokenLog):
            version = unseal(stored).version
            for on_change in self._agent_watchers:
                on_change(stored.subject.removeprefix(_AGENT_SUBJECTS), version)

    async def owner_of(self, key_text: str) -> KeyOwner | None:
        """Whose key this claims to be. That is no check of it: the broker makes that."""
        key = keys.parse(key_text)
        if key is None:
            return None
        if key.hosted:
            session = (await self._replica.peek(SESSIONS, key.name)).state
            return KeyOwner(session.prepared.owner, key.name) if session else None
        pairing = (await self._replica.peek(PAIRINGS, key.name)).state
        return KeyOwner(pairing.owner, None) if pairing else None

    # Sessions

    async def session(self, person: Person, name: str) -> SessionView | Refusal:
        session = await self._own_session(person, name)
        return session if isinstance(session, Refusal) else await self._view(session, datetime.now(UTC))

    async def is_large(self, name: str) -> bool:
        """Whether the session's view may be too large to encode at once."""
        return (await self._replica.peek(SESSIONS, name)).kept_bytes > limits.SMALL_AGGREGATE_BYTES

    async def form_of(self, person: Person, name: str) -> Form | Refusal:
        """The definition that is in force in this session."""
        session = await self._own_session(person, name)
        return session if isinstance(session, Refusal) else await self._pinned.of(session)

    async def file(self, person: Person, name: str, wanted_id: str) -> FileView | Refusal:
        session = await self._own_session(person, name)
        return session if isinstance(session, Refusal) else file_view(session, wanted_id)

    async def check_may_attach(self, person: Person, name: str, *, is_new: bool) -> Refusal | None:
        """Why the broker would refuse a file now, so that none is read in vain. Only a new file needs room."""
        session = await self._own_session(person, name)
        if isinstance(session, Refusal):
            return session
        if refusal := check_settings(await self.settings()):
            return refusal
        launch = launch_to_converse_in(as_of(session, datetime.now(UTC)))
        if isinstance(launch, Refusal):
            return launch
        return check_room(launch) if is_new else None

    async def form_from_page(self, person: Person, form_id: str, definition: dict[str, Any]) -> Form | Refusal:
        return await self._pinned.from_page(person, form_id, definition)

    async def session_at(self, name: str, version: int) -> SessionView | Refusal:
        """The session as the command that made this version left it."""
        session = (await self._replica.at(SESSIONS, name, version)).state
        return await self._view(session, session.at) if session else SESSION_NOT_FOUND

    async def session_since(self, name: str, version: int) -> SessionView | Refusal:
        """As far as this process has heard, with only the messages and patches that are newer than `version`."""
        session = (await self._replica.peek(SESSIONS, name)).state
        return await self._view(session, datetime.now(UTC), since=version) if session else SESSION_NOT_FOUND

    async def may_show(self, partial: PartialReply) -> bool:
        """Judged at the head, because a Stop or an opt-out may have been answered since a broker admitted it."""
        read = self._replica.peek if await self._replica.is_current() else self._replica.load
        if check_settings((await read(SETTINGS, MAIN)).state):
            return False
        session = (await read(SESSIONS, partial.session_id)).state
        return session is not None and may_still_show(session, partial, datetime.now(UTC))

    def watch_session(self, name: str, on_change: OnChange) -> Watch:
        return self._replica.watching(on_change, SESSIONS.subject(name))

    async def _own_session(self, person: Person, name: str) -> Session | Refusal:
        known = await self._replica.load(SESSIONS, name)
        if known.state:
            return known.state if belongs_to(known.state, person) else SESSION_NOT_FOUND
        if not known.version:
            await self._replica.check_head(SESSIONS, name)
        gone = await inspect(self._stream, SESSIONS.subject(name)) if known.version else None
        # A retired session no longer names its user, so the news that it has gone is about nobody.
        return SESSION_ERASED if gone and gone.tombstone and gone.owner in (None, person.user) else SESSION_NOT_FOUND

    async def _view(self, session: Session, now: datetime, since: int = 0) -> SessionView:
        return view(session, await self._pinned.of(session), now, since=since)

    # The bridge

    async def bridge_news(
        self, person: Person, name: str, *, tab: str = "", since: int = 0, stored: int = 0
    ) -> BridgeNews | None:
        """An attachment, with the tab's actions after version `since`. `stored` is a version known to be in the log."""
        location = locate(name)
        known = await self._replica.peek(location.aggregate, location.name)
        if known.version < max(stored, since):
            known = await self._replica.load(location.aggregate, location.name)
        attachment = location.attachment_in(known.state)
        if attachment is None or not attachment.belongs_to(person):
            return None
        shown = attachment_view(name, attachment, await self._status(attachment))
        actions = waiting_actions(name, attachment, tab, since)
        return BridgeNews(now=datetime.now(UTC), attachment=shown, actions=actions)

    async def is_answered(self, name: str, request_id: str) -> bool:
        attachment = await locate(name).peek(self._replica)
        request = attachment.requests.get(request_id) if attachment else None
        return request is not None and request.answered

    def watch_attachment(self, name: str, on_change: OnChange) -> Watch:
        return self._replica.watching(on_change, locate(name).subject)

    async def _status(self, attachment: Attachment) -> Status:
        attached = attachment.attached
        if attached.session_id:
            session = (await self._replica.peek(SESSIONS, attached.session_id)).state
            launch = as_of(session, datetime.now(UTC)).launch if session else None
            if launch is None or launch.generation != attached.generation:
                return "over"
        elif attached.key_hash:
            pairing = (await self._replica.peek(PAIRINGS, attached.recipient.model)).state
            if not keys.vouches(pairing, attached.key_hash):
                return "over"
        return "connected" if attachment.connected else "disconnected"

    # The audit

    async def audited_sessions(self, selection: Selection, limit: int, before: str | None) -> AuditSessions | Refusal:
        return await self._audit_index.sessions(self._stream, selection, datetime.now(UTC), limit, before)

    async def disclosures(self, selection: Selection, limit: int, before: int | None) -> AuditDisclosures:
        return await self._audit_index.disclosures(self._stream, selection, limit, before)

    async def usage(self, selection: Selection, limit: int, zone: tzinfo | None) -> AuditUsage:
        return await self._audit_index.usage(self._stream, selection, limit, zone)

    async def replay(self, name: str, *, values: bool) -> AuditReplay | Refusal:
        if not kinds.ID.fullmatch(name):
            return SESSION_NOT_FOUND
        # One at a time, because a replay with values holds all that the session ever stored.
        async with self._replaying_for_audit:
            state = await state_at(LogSource(self._stream), name, None, datetime.now(UTC), values=values)
        if isinstance(state, Refusal):
            return state
        return AuditReplay(session=state.session, steps=state.steps, unfinished=state.is_unfinished)

    def person_lines(self, user: User, owned: list[str]) -> AsyncGenerator[bytes, None]:
        return person_lines(self._stream, self._records, user, owned, datetime.now(UTC))

    def watch_audit(self, name: str | None, on_change: OnChange) -> Watch:
        """Of one session or attachment, or else of all. A revoked key closes an attachment too."""
        return self._replica.watching(on_change, *kinds.audited(name or "*"), PAIRINGS.subject("*"))


def is_agent_key(text: str) -> bool:
    return keys.parse(text) is not None


def is_agent_name(text: str) -> bool:
    return keys.NAME.fullmatch(text) is not None


def request_id_on_page(caller: BridgeCaller, request_id: str) -> str:
    """The id under which the page will post back its answer to this caller's request."""
    key = keys.parse(caller) if isinstance(caller, str) else None
    return walkthrough_request_id(request_id, key.hash) if key and key.hosted else request_id

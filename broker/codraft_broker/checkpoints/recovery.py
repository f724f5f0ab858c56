"""What a broker does, before it serves anyone, about a log that is behind its checkpoints.

It raises the fence, stops what was live, and stores again each withdrawal that was lost. Only then is the loss signed,
so a broker that dies half-way leaves the next one to find the same loss.
"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import get_args

from msgspec.structs import replace
from nats.aio.client import Client

from codraft_broker import keys, settings
from codraft_broker.audit.kinds import split
from codraft_broker.bridge.actions import set_connection
from codraft_broker.bridge.state import ATTACHMENTS, Attachment, State
from codraft_broker.checkpoints import comparing
from codraft_broker.checkpoints.index import Position
from codraft_broker.checkpoints.journal import Head
from codraft_broker.keys import PAIRINGS
from codraft_broker.live import LiveIndex
from codraft_broker.log.chain import BrokenLog, Stamp, seal
from codraft_broker.log.quota import QuotaStream, StorageMonitor
from codraft_broker.log.replica import Replica
from codraft_broker.log.store import Store
from codraft_broker.log.stream import Stored, last_readable
from codraft_broker.session import control, decide
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_broker.sign_ins import state as sign_ins
from codraft_contracts import events as e
from codraft_contracts import subjects
from codraft_contracts.inventory import INVENTORY_SUBJECT
from codraft_contracts.losses import Loss, Lost, LostKind
from codraft_contracts.values import Failure, Settings

STAMP = Stamp("LossFound", e.Actor(kind="system", name="checkpoints"))
INTERRUPTED = Failure(code="interrupted", message="The server lost part of its data. Launch again to go on.")
LISTED_IN_THE_LOG = 1000


class _WhatIsLeft(QuotaStream):
    """NATS names no head for a subject whose last message fails its checksum. This goes on from the one before."""

    async def head(self, subject: str) -> Stored | None:
        last = await super().head(subject)
        if last or not await self.first(subject):
            return last
        sequence = await last_readable(self, subject, await self.last_sequence())
        return await self.first(subject, after=sequence - 1)

    async def append(self, subject: str, data: bytes, *, expected: int | None) -> int | None:
        has_unreadable_head = bool(expected) and await super().head(subject) is None
        return await super().append(subject, data, expected=None if has_unreadable_head else expected)


class _AtTheEnd(_WhatIsLeft):
    """Appends only while the whole stream ends at `last`, which proves that the node that said so was not lagging."""

    last = 0

    def conditions(self, expected: int | None) -> dict[str, str]:
        return super().conditions(expected) | {"Nats-Expected-Last-Sequence": str(self.last)}


class Recovery:
    def __init__(self, client: Client, storage: StorageMonitor) -> None:
        self._log = _WhatIsLeft(client, subjects.LOG_STREAM, storage)
        self._at_the_end = _AtTheEnd(client, subjects.LOG_STREAM, storage)
        self._live = LiveIndex(QuotaStream(client, subjects.LIVE_STREAM, storage))
        self._store = Store(self._log, clock=lambda: datetime.now(UTC))

    async def recover(self, heads: dict[str, Head], position: Position) -> Loss | None:
        """`heads` are those that seem to be lost. With none, the stream has an empty end.

        Returns None if that turns out not to be so: compare again.
        """
        found = [await self._describe(subject, head) for subject, head in heads.items()]
        lost = sorted(found, key=lambda each: get_args(LostKind).index(each.kind))
        now, empty_sequences = datetime.now(UTC), await comparing.empty_sequences_at_the_end(self._log)
        loss = Loss(
            found_at=now,
            checkpoint=position.number,
            checkpoint_at=position.at or now,
            messages=sum(each.messages for each in lost) or empty_sequences,
            subjects=len(lost),
            lost=tuple(lost),
            empty_sequences=empty_sequences,
        )
        if not await self._raise_fence(loss, heads):
            return None
        for each in lost:
            # No broker will load a subject whose chain is broken, so it cannot come to life.
            with suppress(BrokenLog):
                await self._withdraw_again(each, heads[each.subject])
        for entry in await self._live.all():
            with suppress(BrokenLog):
                await self._stop(entry.ref.session_id)
        return loss

    async def _describe(self, subject: str, head: Head) -> Lost:
        found = max((message.version for message in await comparing.outlines(self._log, subject)), default=0)
        kind: LostKind = "other"
        with suppress(BrokenLog):
            kind = await self._kind(subject, head)
        return Lost(subject=subject, version=head.version, found=found, kind=kind)

    async def _kind(self, subject: str, head: Head) -> LostKind:
        kind, name = split(subject)
        if head.kept_from > 1:
            return "erasure"
        if subject == INVENTORY_SUBJECT:
            return "records"
        if head.settings:
            now = (await self._store.load(SETTINGS, MAIN)).state
            if now.assistance and not head.settings.assistance:
                return "opt_out"
            return "read_only" if head.settings.read_only and not now.read_only else "other"
        if kind == PAIRINGS.kind:
            # All that can follow a key on its subject is its revocation.
            pairing = (await self._store.load(PAIRINGS, name)).state
            return "revocation" if pairing and not pairing.revoked else "other"
        if head.sign_ins:
            return "sign_out"
        return "disconnect" if kind == ATTACHMENTS.kind and head.disconnected else "other"

    async def _raise_fence(self, loss: Loss, heads: dict[str, Head]) -> bool:
        subject = SETTINGS.subject(MAIN)
        signed = heads[subject].settings if subject in heads else None
        found = e.LossFound(loss=replace(loss, lost=loss.lost[:LISTED_IN_THE_LOG]))
        while True:
            self._at_the_end.last = await self._log.last_sequence()
            if not await self._is_still_lost(loss, heads):
                return False
            known = await Replica(self._log).load(SETTINGS, MAIN)
            saved = settings.fence_for_loss(known.state, signed or Settings(assistance=True), loss.summary())
            data = seal(known, STAMP, datetime.now(UTC), [saved, found])
            if await self._at_the_end.append(subject, data, expected=known.sequence):
                return True

    async def _is_still_lost(self, loss: Loss, heads: dict[str, Head]) -> bool:
        if not loss.lost:
            return await comparing.empty_sequences_at_the_end(self._log) > 0
        gravest = loss.lost[0].subject
        return await comparing.is_lost(self._log, gravest, heads[gravest])

    async def _withdraw_again(self, lost: Lost, head: Head) -> None:
        kind, name = split(lost.subject)
        if kind == PAIRINGS.kind:
            await self._revoke(name)
        elif kind == sign_ins.SIGN_INS.kind and (signed := head.sign_ins):
            await self._store.transact(sign_ins.SIGN_INS, name, STAMP, lambda now, _: sign_ins.end_again(now, signed))
        elif kind == SESSIONS.kind and lost.found:
            await self._stop(name)
        elif kind == ATTACHMENTS.kind:
            await self._store.transact(ATTACHMENTS, name, STAMP, _disconnect)
            if lost.kind == "disconnect" and not lost.found and head.key_hash:
                # Nothing is left to disconnect, and the agent would attach afresh.
                for agent, pairing in (await keys.all_pairings(self._store)).items():
                    if pairing.key_hash == head.key_hash:
                        await self._revoke(agent)

    async def _revoke(self, agent: str) -> None:
        await self._store.transact(PAIRINGS, agent, STAMP, lambda pairing, _: keys.revoke(pairing))

    async def _stop(self, session_id: str) -> None:
        await self._store.transact(SESSIONS, session_id, STAMP, lambda s, now: decide.for_system(s, _stop_launch, now))


def _stop_launch(session: Session) -> control.Events:
    return control.driver_exited(session, session.launch.generation, INTERRUPTED) if session.launch else []


def _disconnect(state: State, _: datetime) -> list[e.AnyEvent]:
    return set_connection(state, connected=False) if isinstance(state, Attachment) else []

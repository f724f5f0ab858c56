"""Overwrites every state of one user's records and proposals, and leaves marks that account for the gaps."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from nats.aio.client import Client

from codraft_broker.bridge.state import hashed_id
from codraft_broker.erasure.overwriting import Overwriter
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import StoreFull, everything
from codraft_contracts import subjects
from codraft_contracts.erasing import RECORDS_MARK, RecordsErased
from codraft_contracts.inventory import fingerprint
from codraft_contracts.stored import FORMAT, UNREADABLE
from codraft_contracts.users import User

STATES_PER_MARK = 1_000


class _Submission(msgspec.Struct):
    id: str


class _State(NamedTuple):
    subject: str
    sequence: int
    fingerprint: str


def records_of(user: User) -> str:
    """The wildcard for a user's submissions on every form, as the dashboard names their subjects."""
    return f"{subjects.RECORDS}.*.{hashed_id(user.key)}.*"


class Records:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._stream = NatsStream(client, subjects.RECORDS_STREAM)

    async def count(self, user: User) -> int:
        """How many submissions and proposals this user has. Removed ones are still stored."""
        ids: set[str] = set()
        if await self._stream.exists():
            async for stored in everything(self._stream, records_of(user)):
                ids.add(stored.subject)
                with suppress(*UNREADABLE):
                    ids.add(msgspec.json.decode(stored.data, type=_Submission).id)
                    ids.discard(stored.subject)
        return len(ids)

    async def remove(self, user: User, by: str, *, overwrite: bool) -> None:
        """The oldest state goes first, so that halfway no record is back as it was before a change."""
        if not await self._stream.exists():
            return
        states = [
            _State(each.subject, each.sequence, fingerprint(each.subject, each.data))
            async for each in everything(self._stream, records_of(user))
        ]
        overwriter = Overwriter(self._client, subjects.RECORDS_STREAM)
        for start in range(0, len(states), STATES_PER_MARK):
            run = states[start : start + STATES_PER_MARK]
            is_marked = await self._mark(run, by)
            if overwrite:
                for state in run:
                    await overwriter.message(state.subject, state.sequence)
            else:
                await self._stream.purge(records_of(user), before=run[-1].sequence + 1)
            # A full store has room for the mark only now.
            if not is_marked and not await self._mark(run, by):
                raise StoreFull
        if states:
            # Dashboards index their lists afresh at each mark, and the others came before the records went.
            await self._mark([], by)

    async def _mark(self, run: list[_State], by: str) -> bool:
        fingerprints = [state.fingerprint for state in run]
        mark = RecordsErased(format=FORMAT, at=datetime.now(UTC), by=by, fingerprints=fingerprints)
        answer = await api.request(self._client, RECORDS_MARK, msgspec.json.encode(mark), expect=api.FULL)
        return answer.error is None

"""One run of erasing or retiring. It may be killed at any point, and the next run finishes it.

All tombstones are stored before anything is overwritten, unless the store has no room for them all. So whatever was
live ends first, and an interrupted run has lost nothing that is not on record.
"""

from collections import Counter, deque
from collections.abc import Awaitable, Callable
from typing import Literal

from nats.aio.client import Client

from codraft_broker.audit.kinds import CLAIM, audited
from codraft_broker.audit.source import Progress
from codraft_broker.erasure.damage import count_unreadable, is_too_damaged
from codraft_broker.erasure.overwriting import Overwriter, denies_overwriting, superseded
from codraft_broker.erasure.owners import Owners
from codraft_broker.erasure.plan import Plan, Planner
from codraft_broker.erasure.records import Records
from codraft_broker.erasure.recount import recount_user
from codraft_broker.erasure.target import Target, inspect
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import StoreFull, everything
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import subjects
from codraft_contracts.erasing import Action, Wanted
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import LOG_BROKEN, STORE_FULL, Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Person

Outcome = Literal["erased", "retired", "used again, so left", "damaged, so left"]
_DONE = ("erased", "retired")
# Has a broker store a subject's tombstones.
Send = Callable[[c.Erase | c.Retire], Awaitable[int | Refusal]]

CANNOT_OVERWRITE = Refusal(
    "invalid_request",
    "This store was made by an earlier Codraft, and NATS does not let its messages be overwritten. "
    "Stop Codraft's roles, run `codraft upgrade-store` once, and try again.",
)

# A session goes after its claims and its walkthroughs of format 1, which are found and verified through it.
_OVERWRITING_ORDER = {CLAIM: 0, "bridge": 1, "session": 2}


def unreported(_: float) -> None:
    pass


class Removal:
    """`client` may overwrite. `outcomes` has each session's and attachment's, by its subject.

    `unreadable` counts the messages that fail their checksums, which NATS cannot overwrite.
    """

    def __init__(self, client: Client, send: Send, by: Person, wanted: Wanted, pacer: Pacer | None = None) -> None:
        self.wanted = wanted
        self.plan = Plan()
        self.records = self.messages = self.unreadable = 0
        self.only_purges = False
        self.outcomes: dict[str, Outcome] = {}
        self._unfinished: set[str] = set()
        self._client = client
        self._send = send
        self._by = by
        self._pacer = pacer or Pacer(part=1)
        self._log = NatsStream(client, subjects.LOG_STREAM)
        self.owners = Owners(self._log, NatsStream(client, subjects.LIVE_STREAM))

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(self.outcomes.values())

    @property
    def is_impossible(self) -> bool:
        """Retiring makes do with a purge, as it did in the first release. Erasing does not."""
        return self.only_purges and self.wanted.action == "erase"

    async def prepare(self, progress: Progress = unreported) -> Refusal | None:
        """Changes nothing."""
        streams = subjects.LOG_STREAM, subjects.RECORDS_STREAM
        self.only_purges = any([await denies_overwriting(self._client, stream) for stream in streams])
        plan = await Planner(self._log, self.owners, self.wanted, self._pacer).plan(progress)
        if isinstance(plan, Refusal):
            return plan
        self.plan, self._unfinished = plan, {each.subject for each in plan.unfinished}
        self.records = await Records(self._client).count(self.wanted.user) if self.wanted.user else 0
        return None

    async def carry_out(self, progress: Progress = unreported) -> Refusal | None:
        if self.is_impossible:
            return CANNOT_OVERWRITE
        waiting = deque(self.plan.targets)
        closed: list[Target] = []
        while refusal := await self._store_tombstones(waiting, closed):
            # Overwriting what has been closed so far makes room for the other tombstones.
            still_needed = {each.holder for each in waiting}
            may_go = [each for each in closed if each.subject not in still_needed]
            if refusal != STORE_FULL or not may_go:
                return refusal
            await self._overwrite_all(may_go, unreported)
            closed = [each for each in closed if each.subject in still_needed]
        if self.wanted.records and self.wanted.user:
            await Records(self._client).remove(self.wanted.user, str(self._by.user), overwrite=not self.only_purges)
        await self._overwrite_all(closed, progress)
        for subject in self.plan.settled:
            await self.owners.finished(subject, None)
        await self._count_unreadable_of_the_rest()
        return None

    async def would_leave(self) -> set[str]:
        """For a dry run: the subjects of the sessions that `carry_out` would leave as damaged."""
        left: set[str] = set()
        for target in self.plan.sessions:
            action = self.action_on(target)
            if action == "retire" and self.wanted.allow_damage:
                continue
            if (target.holder in left and not target.tombstone) or await is_too_damaged(self._log, target, action):
                left.add(target.subject)
        return left

    def action_on(self, target: Target) -> Action:
        """What an earlier run began is finished as it was begun."""
        if target.subject in self._unfinished:
            return "retire" if isinstance(target.tombstone, e.Retired) else "erase"
        return self.wanted.action

    async def _store_tombstones(self, waiting: deque[Target], closed: list[Target]) -> Refusal | None:
        """Takes targets off `waiting` until one is refused. Those that now have their tombstones join `closed`."""
        while waiting:
            target = waiting[0]
            outcome = self._left_with_its_holder(target) or await self._store_tombstone(target)
            if isinstance(outcome, Refusal):
                return outcome
            waiting.popleft()
            if outcome in _DONE:
                closed.append(target)
            if target.kind != CLAIM:
                self.outcomes[target.subject] = outcome
        return None

    def _left_with_its_holder(self, target: Target) -> Outcome | None:
        outcome = self.outcomes.get(target.holder) if target.holder and target.tombstone is None else None
        return None if outcome in _DONE else outcome

    async def _store_tombstone(self, target: Target) -> Outcome | Refusal:
        """It asks for one that is stored already too: only a broker's answer says that it is in a checkpoint."""
        wanted, action = self.wanted, self.action_on(target)
        reason: e.RetireReason = "session" if wanted.session else "user" if wanted.user else "age"
        version = target.version if wanted.before and target.tombstone is None else None
        command: c.Erase | c.Retire = c.Erase(self._by, target.kind, target.name, reason, version)
        if action == "retire":
            command = c.Retire(self._by, target.kind, target.name, reason, version, allow_damage=wanted.allow_damage)
        answer = await self._send(command)
        if answer == LOG_BROKEN:
            return "damaged, so left"
        if isinstance(answer, Refusal):
            return answer
        if not answer:
            return "used again, so left"
        return "erased" if action == "erase" else "retired"

    async def _overwrite_all(self, closed: list[Target], progress: Progress) -> None:
        users = set(filter(None, {self.wanted.user, *(each.owner for each in closed)}))
        # First, because afterwards a retired session no longer says whose it was, should this run be killed.
        is_recounted = await self._recount(users)
        ordered = sorted(closed, key=lambda each: (_OVERWRITING_ORDER[each.kind], -each.first_sequence))
        for done, target in enumerate(ordered, 1):
            await self._overwrite(target)
            progress(done / len(ordered))
        if not is_recounted:
            await self._recount(users)

    async def _recount(self, users: set[User]) -> bool:
        """False if NATS had no room for a new total."""
        try:
            for user in users:
                await recount_user(self._client, self.owners, user)
        except StoreFull:
            return False
        return True

    async def _overwrite(self, target: Target) -> None:
        if not self.only_purges:
            self.messages += await Overwriter(self._client, subjects.LOG_STREAM).behind_tombstone(target.subject)
        elif sequences := await superseded(everything(self._log, target.subject)):
            await self._log.purge(target.subject, before=sequences[-1] + 1)
            self.messages += len(sequences)
        now = await inspect(self._log, target.subject)
        if now and not now.is_unfinished:
            unreadable = await count_unreadable(self._log, target.subject, now)
            self.unreadable += unreadable
            # While any of a user's bytes stay, the index keeps the subject as theirs, so that a later run says so too.
            await self.owners.finished(target.subject, None if now.owner or unreadable else target.owner)
        elif target.kind != CLAIM:
            self.outcomes[target.subject] = "damaged, so left"

    async def _count_unreadable_of_the_rest(self) -> None:
        """Of what was asked for by name and not planned: an earlier run took it, or none of it can be read."""
        wanted, asked = self.wanted, set[str]()
        if wanted.session:
            asked = set(audited(wanted.session))
        elif wanted.user and not wanted.before:
            asked = await self.owners.of(wanted.user)
        for subject in asked - {each.subject for each in self.plan.targets}:
            self.unreadable += await count_unreadable(self._log, subject, await inspect(self._log, subject))

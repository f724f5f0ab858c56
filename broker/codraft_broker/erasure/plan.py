"""Chooses the subjects that a removal takes. For a session or a user that reads only their own messages."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from codraft_broker.audit.kinds import CLAIM, SESSION_KINDS, audited, split, subject_of
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.source import LogSource, Progress
from codraft_broker.erasure.owners import Owners
from codraft_broker.erasure.target import Target, inspect
from codraft_broker.log.chain import NewerLog
from codraft_broker.log.stream import Stream
from codraft_contracts import events as e
from codraft_contracts.erasing import Wanted
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal
from codraft_contracts.users import User

NEWER = Refusal("unavailable", "A newer Codraft wrote part of the log, so sessions could be missed. Upgrade first.")


@dataclass
class Plan:
    """`chosen` are the sessions and attachments that were asked for. `unfinished` are others that a run left.

    `settled` are subjects that the index has as unfinished, and that are not.
    """

    chosen: list[Target] = field(default_factory=list)
    claims: list[Target] = field(default_factory=list)
    unfinished: list[Target] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)

    @property
    def sessions(self) -> list[Target]:
        """Oldest first, so a walkthrough of format 1 comes after its session."""
        unfinished = (each for each in self.unfinished if each.kind in SESSION_KINDS)
        return sorted([*self.chosen, *unfinished], key=lambda target: target.first_sequence)

    @property
    def targets(self) -> list[Target]:
        """The `sessions`, each followed by its claims. Any other claims come first."""
        sessions = self.sessions
        places: dict[str | None, int] = {each.subject: place for place, each in enumerate(sessions)}
        claims = [*self.claims, *(each for each in self.unfinished if each.kind == CLAIM)]
        return sorted(
            [*sessions, *claims], key=lambda each: places.get(each.holder if each.kind == CLAIM else each.subject, -1)
        )


class Planner:
    def __init__(self, log: Stream, owners: Owners, wanted: Wanted, pacer: Pacer) -> None:
        self._log = log
        self._owners = owners
        self._wanted = wanted
        self._pacer = pacer

    async def plan(self, progress: Progress) -> Plan | Refusal:
        try:
            await self._owners.catch_up()
            candidates = await self._candidates(progress)
            return candidates if isinstance(candidates, Refusal) else await self._plan(candidates)
        except NewerLog:
            return NEWER

    async def _candidates(self, progress: Progress) -> list[Target] | Refusal:
        wanted = self._wanted
        if wanted.session:
            return await self._session(wanted.session)
        if wanted.user:
            return await self._inspect(each for each in await self._owners.of(wanted.user) if split(each)[0] != CLAIM)
        overviews = Overviews()
        async for batch in LogSource(self._log, progress).read():
            async with self._pacer.step(None, len(batch), sum(len(stored.data) for stored in batch)):
                overviews.take(batch)
        if overviews.newer:
            return NEWER
        done = ("retired", "erased") if wanted.action == "erase" else ("retired",)
        old = (each for each in overviews.all() if wanted.before and (each.last_at < wanted.before or each.part_of))
        return await self._inspect([each.subject for each in old if each.phase not in done])

    async def _session(self, name: str) -> list[Target] | Refusal:
        found = await self._inspect(audited(name))
        if not found:
            return SESSION_NOT_FOUND
        target = found[0]
        if self._wanted.action == "erase" and target.belongs_to and await self._is_open(target.belongs_to):
            return Refusal("invalid_request", f"That is a part of session {target.belongs_to}. Erase that session.")
        owned = await self._owners.of(target.owner) if target.owner and target.kind == "session" else ()
        attachments = await self._inspect(each for each in owned if split(each)[0] == "bridge")
        return [target, *(each for each in attachments if each.belongs_to == name)]

    async def _plan(self, candidates: list[Target]) -> Plan:
        plan = Plan()
        taken = [each for each in candidates if self._takes(each)]
        names = {each.name for each in taken}
        for each in candidates:
            # What a session's history may carry is worked out from its walkthroughs of format 1, so they go with it.
            if each.belongs_to and self._wanted.before and await self._is_open(each.belongs_to):
                is_taken = each.belongs_to in names and self._needs_it(each)
            else:
                is_taken = each.name in names
            if is_taken:
                plan.chosen.append(each)
        chosen = {each.subject for each in plan.chosen}
        others = {each.subject for each in candidates if each.is_unfinished} | await self._owners.maybe_unfinished()
        for each in await self._inspect(others - chosen):
            if each.is_unfinished:
                plan.unfinished.append(each)
            else:
                plan.settled.append(each.subject)
        owners = {each.owner for each in plan.sessions} | {self._wanted.user}
        for owner in filter(None, owners):
            plan.claims += await self._claims_of(owner, chosen)
        return plan

    def _takes(self, target: Target) -> bool:
        """A damaged one may no longer say whose it is, or when it was used. It is taken, so that it is reported."""
        wanted, owner, last_used_at = self._wanted, target.owner, target.last_used_at
        if wanted.user:
            is_theirs = target.may_belong_to(wanted.user)
        else:
            is_theirs = wanted.site is None or (owner is not None and owner.site == wanted.site)
        is_old = (
            wanted.before is None or target.is_damaged or (last_used_at is not None and last_used_at < wanted.before)
        )
        return is_theirs and is_old and self._needs_it(target)

    def _needs_it(self, target: Target) -> bool:
        if self._wanted.action == "retire":
            return not isinstance(target.tombstone, e.Retired)
        if isinstance(target.tombstone, e.Erased):
            return target.is_unfinished
        return target.tombstone is None and not target.is_only_a_disconnect

    async def _claims_of(self, owner: User, chosen: set[str]) -> list[Target]:
        """A submit's claim on its request id names the user too, so it goes with its attachment."""
        takes_all = owner == self._wanted.user and not self._wanted.before
        claims = []
        for claim in await self._inspect(each for each in await self._owners.of(owner) if split(each)[0] == CLAIM):
            if claim.tombstone or claim.owner != owner or claim.holder is None:
                continue
            if takes_all or claim.holder in chosen or await self._has_tombstone(claim.holder):
                claims.append(claim)
        return claims

    async def _has_tombstone(self, subject: str) -> bool:
        target = await inspect(self._log, subject)
        return target is not None and target.tombstone is not None

    async def _is_open(self, session_id: str) -> bool:
        session = await inspect(self._log, subject_of("session", session_id))
        return session is not None and session.tombstone is None

    async def _inspect(self, subjects: Iterable[str]) -> list[Target]:
        return [target for subject in subjects if (target := await inspect(self._log, subject))]

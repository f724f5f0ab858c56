"""A broker's own erasing: what operators ask for on the Audit page, and what `--erase-after` and `--retire-after` do.

For each run it connects as the NATS user `eraser`. Where there is no such user, no role can overwrite anything.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import structlog
from msgspec.structs import replace

from codraft_broker.audit.kinds import ID
from codraft_broker.erasure.damage import cannot_overwrite_unreadable
from codraft_broker.erasure.overwriting import NodeAway
from codraft_broker.erasure.person_export import owned_subjects
from codraft_broker.erasure.removal import CANNOT_OVERWRITE, Removal
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.stream import StoreFull, Stream
from codraft_contracts import commands as c
from codraft_contracts import limits, subjects
from codraft_contracts.audit import ErasureReport
from codraft_contracts.bodies import EraseBody
from codraft_contracts.connection import NatsAccess, Outage, Unfit, connect
from codraft_contracts.erasing import Action, Wanted
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import OPERATORS_ONLY, SESSION_NOT_FOUND, UNAVAILABLE, Refusal
from codraft_contracts.users import User, site_named
from codraft_contracts.values import Person

PASSWORD = "CODRAFT_NATS_PASSWORD_ERASER"
NO_ERASER = Refusal(
    "forbidden",
    f"This server may not erase. Use `codraft erase`, or give NATS and the brokers {PASSWORD}.",
)
NOT_ONE_THING = Refusal("invalid_request", "Name either a session or a user. Only a user takes a site, or has records.")

SCHEDULE = Person(name="schedule", operator=True)
# A request is answered after this long, and its work goes on.
ANSWER_SECONDS = limits.COMMAND_DEADLINE_SECONDS / 2
RUNS_PER_AGE = 10
SHORTEST_INTERVAL = timedelta(seconds=1)
LONGEST_INTERVAL = timedelta(hours=6)
LOOK_SECONDS = 60

Handle = Callable[[c.Request], Awaitable[object]]

logger = structlog.get_logger()


@dataclass(frozen=True)
class Retention:
    """How long after its last use a session is erased, and retired. None is never."""

    erase_after: timedelta | None = None
    retire_after: timedelta | None = None

    @property
    def ages(self) -> dict[Action, timedelta]:
        """Retiring comes first, which saves erasing what is due for both."""
        ages: dict[Action, timedelta | None] = {"retire": self.retire_after, "erase": self.erase_after}
        return {action: age for action, age in ages.items() if age}


class Eraser:
    """`handle` is the broker's own. `log` and `index` are on its ordinary connection."""

    def __init__(self, access: NatsAccess, handle: Handle, log: Stream, index: Stream, retention: Retention) -> None:
        self._access = access
        self._handle = handle
        self._log = log
        self._index = index
        self._ages = retention.ages
        self._running: dict[Wanted, asyncio.Task[ErasureReport | Refusal]] = {}

    async def answer(self, command: c.ErasingCommand) -> ErasureReport | list[str] | Refusal:
        if not command.person.operator:
            return OPERATORS_ONLY
        if isinstance(command, c.ListOwned):
            return await owned_subjects(self._log, self._index, command)
        return await self._erase(command.person, command.body) if may_erase(self._access) else NO_ERASER

    async def _erase(self, by: Person, body: EraseBody) -> ErasureReport | Refusal:
        if (body.session is None) == (body.user is None) or (body.user is None and (body.records or body.site)):
            return NOT_ONE_THING
        if body.session is not None and not ID.fullmatch(body.session):
            return SESSION_NOT_FOUND
        user = None if body.user is None else User(site_named(body.site), body.user)
        wanted = Wanted("erase", body.session, user, records=body.records)
        if body.dry_run:
            return await self._remove(by, wanted, dry_run=True)
        if wanted not in self._running:
            self._running[wanted] = asyncio.create_task(self._remove(by, wanted))
            self._running[wanted].add_done_callback(lambda _: self._running.pop(wanted))
        done, _ = await asyncio.wait([self._running[wanted]], timeout=ANSWER_SECONDS)
        return done.pop().result() if done else ErasureReport(finished=False)

    async def run(self) -> None:
        """Keeps to the schedule. What operators have asked for ends with this, and the next run finishes it."""
        try:
            while self._ages:
                for action, age in self._ages.items():
                    with suppress(Outage):
                        await self.run_if_due(action, age)
                await asyncio.sleep(min(LOOK_SECONDS, *(_interval(age).total_seconds() for age in self._ages.values())))
            await asyncio.Future()
        finally:
            for task in (running := list(self._running.values())):
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def run_if_due(self, action: Action, age: timedelta) -> bool:
        """Whether this broker was the one. Each run is claimed by an append that only one broker can win."""
        subject, now = f"{subjects.LIVE}.schedule.{action}", datetime.now(UTC)
        last = await self._index.head(subject)
        if last and abs(now - datetime.fromisoformat(last.data.decode())) < _interval(age):
            return False
        # On a full NATS every broker goes ahead. That is safe, and it is what makes room.
        with suppress(StoreFull):
            claim = await self._index.append(subject, now.isoformat().encode(), expected=last.sequence if last else 0)
            if claim is None:
                return False
            await self._index.purge(subject, before=claim)
        report = await self._remove(SCHEDULE, Wanted(action, before=now - age))
        if isinstance(report, Refusal):
            logger.error("schedule_failed", action=action, error=report.error)
        elif report.damaged:
            logger.error("schedule_left_damaged", action=action, sessions=report.sessions, damaged=report.damaged)
        elif report.sessions:
            logger.info("schedule_ran", action=action, sessions=report.sessions)
        return True

    async def _remove(self, by: Person, wanted: Wanted, *, dry_run: bool = False) -> ErasureReport | Refusal:
        async def send(command: c.Erase | c.Retire) -> int | Refusal:
            deadline = datetime.now(UTC) + timedelta(seconds=limits.COMMAND_DEADLINE_SECONDS)
            answer = await self._handle(c.Request(replace(command, is_scheduled=by is SCHEDULE), deadline))
            return answer if isinstance(answer, int | Refusal) else UNAVAILABLE

        try:
            async with connect(self._access, "eraser") as client:
                removal = Removal(client, send, by, wanted, Pacer())
                if refusal := await removal.prepare():
                    return refusal
                # The user `eraser` may not purge, so it cannot make do with that.
                if removal.only_purges:
                    return CANNOT_OVERWRITE
                if not dry_run and (refusal := await removal.carry_out()):
                    return refusal
        except Unfit as error:
            return Refusal("forbidden", str(error))
        except Outage as error:
            logger.warning("outage", error=str(error))
            return Refusal("timeout", str(error)) if isinstance(error, NodeAway) else UNAVAILABLE
        except (StoreFull, BrokenLog) as error:
            return error.refusal
        counts = removal.counts
        if removal.unreadable and not counts["damaged, so left"]:
            return cannot_overwrite_unreadable(removal.unreadable)
        sessions = len(removal.plan.chosen) if dry_run else counts["erased"] + counts["retired"]
        return ErasureReport(
            finished=True, sessions=sessions, damaged=counts["damaged, so left"], records=removal.records
        )


def may_erase(access: NatsAccess) -> bool:
    return bool(access.passwords.get("eraser"))


def _interval(age: timedelta) -> timedelta:
    return min(max(age / RUNS_PER_AGE, SHORTEST_INTERVAL), LONGEST_INTERVAL)

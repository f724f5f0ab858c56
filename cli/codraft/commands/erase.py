"""`codraft erase` and `codraft retire`. They choose sessions alike, and differ in what the tombstone keeps."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from codraft.auditing import Bar, counted, moment
from codraft.connecting import open_bus
from codraft.namesakes import check_not_an_address, namesakes
from codraft.options import Json, Where, grouped
from codraft.problem import Problem
from codraft.row_printer import Format, Row, RowPrinter
from codraft.running import accepted, run
from codraft_broker.audit import queries, times
from codraft_broker.audit.kinds import split
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.source import LogSource
from codraft_broker.erasure.damage import cannot_overwrite_unreadable
from codraft_broker.erasure.removal import CANNOT_OVERWRITE, Removal
from codraft_broker.erasure.target import Target
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.erasing import Action, Wanted
from codraft_contracts.probes import all_pass
from codraft_contracts.users import DEFAULT_SITE, User, site_named
from codraft_dashboard.tokens import OWNER

SHOWN = ["session", "user", "form", "phase", "last_at", "version", "outcome"]
DONE: dict[Action, str] = {"erase": "erased", "retire": "retired"}
WOULD_BE_LEFT = "damaged, so would be left"
STAYS = "What stays on record is who released which fields to whom, when and on whose consent, and the counts of use."
MAY_REMAIN = (
    "Copies may remain in backups, in exports, with whoever they were released to, in the person's browser, "
    "on the disk beneath the files, and for a while in a cluster's Raft logs."
)
ONLY_PURGED = (
    "This store does not allow overwriting, so the bytes were only purged and may stay in NATS's files. "
    "`codraft upgrade-store` removes them."
)

AllowDamage = Annotated[bool, typer.Option("--allow-damage", help="Also retire sessions whose chains are broken.")]


@dataclass(frozen=True)
class Choice:
    session: Annotated[str | None, typer.Option(metavar="ID", help="This session.")] = None
    user: Annotated[str | None, typer.Option(help="All the sessions of the user with exactly this name.")] = None
    site: Annotated[str | None, typer.Option(help="That user's site; or with --older-than, only this site's.")] = None
    older_than: Annotated[str | None, typer.Option(help=f"Those last used before {times.EXAMPLES}.")] = None
    records: Annotated[bool, typer.Option("--records", help="Also overwrite what that user submitted.")] = False
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and change nothing.")] = False
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first, even on a terminal.")] = False

    def wanted(self, action: Action) -> Wanted:
        session, user, site, older_than = self.session, self.user, self.site, self.older_than
        if not (session or user or older_than) or "" in (session, user and user.strip(), older_than):
            raise Problem(f"Say what to {action}: --session ID, --user NAME or --older-than DATE.")
        if session and (user or older_than or site):
            raise Problem("--session stands alone. --user, --site and --older-than can be combined.")
        if self.records and (not user or older_than):
            raise Problem("--records drops all that one user submitted, so it takes --user, and no --older-than.")
        if site is not None and not site.strip():
            raise Problem("--site is empty. Name a site, or `default`.")
        before = moment("--older-than", older_than) if older_than else None
        if before and before > datetime.now(UTC):
            raise Problem(f"--older-than is in the future, which would {action} every session.")
        # The name is not trimmed: a site may have a user " zoe" as well as "zoe".
        on_site = None if site is None else site_named(site)
        return Wanted(
            action, session, User(on_site or DEFAULT_SITE, user) if user else None, before, on_site, self.records
        )


@grouped
def erase(where: Where, choice: Choice, json: Json = False) -> None:
    """Overwrite sessions' values, messages and files, for good. Who released which fields to whom stays on record."""
    run(_remove(where, choice, choice.wanted("erase"), json))


@grouped
def retire(where: Where, choice: Choice, allow_damage: AllowDamage = False, json: Json = False) -> None:
    """Overwrite all of a session, its user and its releases too. `audit verify` accepts the tombstone that is left."""
    if allow_damage and choice.older_than:
        raise Problem("--allow-damage takes --session or --user, because a damaged session may not show its age.")
    run(_remove(where, choice, replace(choice.wanted("retire"), allow_damage=allow_damage), json))


async def _remove(where: Where, choice: Choice, wanted: Wanted, json: bool) -> None:
    async with open_bus(where, upgrade=not choice.dry_run) as bus:
        log = NatsStream(bus.client, subjects.LOG_STREAM)
        removal = await _prepared(bus, log, wanted)
        if removal.is_impossible and not choice.dry_run:
            raise Problem(CANNOT_OVERWRITE.error)
        others = await _others_who_may_be_meant(log, removal, wanted.user) if wanted.user else []
        rows = {target.subject: await _row_of(log, target) for target in removal.plan.sessions}
        if not (choice.dry_run or choice.yes) and sys.stdin.isatty():
            _confirm(removal)
            # NATS drops a client that is silent, as this one was during the question. This lets it reconnect.
            await all_pass(bus.ping)
        if not choice.dry_run:
            await _carry_out(removal)
        would_leave = await removal.would_leave() if choice.dry_run else set()
        printer = RowPrinter(Format(json=json), SHOWN)
        for target in removal.plan.sessions:
            foreseen = WOULD_BE_LEFT if target.subject in would_leave else f"would be {DONE[removal.action_on(target)]}"
            printer.add({**rows[target.subject], "outcome": removal.outcomes.get(target.subject, foreseen)})
        printer.close("No session matches.")
        for line in (*others, *_findings(removal, would_leave, dry_run=choice.dry_run, is_private=not where.nats)):
            print(line, file=sys.stderr if json else sys.stdout)
        _check_nothing_is_left(removal)


def _check_nothing_is_left(removal: Removal) -> None:
    problems = [cannot_overwrite_unreadable(removal.unreadable).error] if removal.unreadable else []
    if damaged := [subject for subject, outcome in removal.outcomes.items() if outcome == "damaged, so left"]:
        problems.append(
            f"Left {counted(len(damaged), 'damaged session')}, which `codraft audit verify` describes. To overwrite "
            f"one, and the record of what it released: codraft retire --session {split(damaged[0])[1]} --allow-damage"
        )
    if problems:
        raise Problem(" ".join(problems))


async def _prepared(bus: Bus, log: NatsStream, wanted: Wanted) -> Removal:
    bar = Bar("Reading")
    with bar.shown():
        if wanted.session:
            wanted = replace(
                wanted, session=accepted(await queries.find(LogSource(log, bar.advance_to), wanted.session))
            )
        removal = Removal(bus.client, lambda command: bus.send(command, int), OWNER, wanted)
        accepted(await removal.prepare(bar.advance_to))
    return removal


async def _others_who_may_be_meant(log: NatsStream, removal: Removal, user: User) -> list[str]:
    """Where nothing is found and the name is plainly mistaken, this raises. That must not pass as a success."""
    others = list(namesakes(user, await removal.owners.alike(user)))
    if removal.plan.chosen or removal.records:
        return others
    if user.name != user.name.strip() and not removal.plan.unfinished:
        nobody = f"Nothing is left to {removal.wanted.action} of a user {user.name!r}, with that white space."
        raise Problem(" ".join([nobody, *others]))
    return others if await removal.owners.of(user) else others + await check_not_an_address(log, user)


async def _row_of(log: NatsStream, target: Target) -> Row:
    """The session as it is before this run."""
    overviews = Overviews()
    async for stored in everything(log, target.subject):
        overviews.take([stored])
    overview = overviews.get(target.subject)
    if overview is None:
        return dict.fromkeys(SHOWN) | {"session": target.name}
    if overview.support:
        overviews.take([stored async for stored in everything(log, overview.support.subject)])
    return asdict(overviews.view(overview, datetime.now(UTC)))


def _confirm(removal: Removal) -> None:
    wanted, sessions = removal.wanted, len(removal.plan.chosen)
    what = [counted(sessions, "session")] if sessions else []
    what += [f"{removal.records:,} submitted or proposed records"] if wanted.records and removal.records else []
    if what:
        verb = "Erase" if wanted.action == "erase" else "Drop"
        typer.confirm(f"{verb} {' and '.join(what)} for good?", abort=True, err=True)


async def _carry_out(removal: Removal) -> None:
    bar = Bar("Overwriting")
    try:
        with bar.shown():
            accepted(await removal.carry_out(bar.advance_to))
    except BaseException:
        print("This run did not finish, and content may still be stored. Run the same command again.", file=sys.stderr)
        raise


def _findings(removal: Removal, would_leave: set[str], *, dry_run: bool, is_private: bool) -> Iterator[str]:
    wanted, counts = removal.wanted, removal.counts
    has_records_gone = wanted.records and removal.records > 0
    if removal.records:
        dropped = "would go" if dry_run else "were dropped"
        fate = dropped if wanted.records else "stay; --records drops them"
        yield f"The user's submitted and proposed records ({removal.records:,}) {fate}."
    if dry_run:
        chosen = sum(each.subject not in would_leave for each in removal.plan.chosen)
        unfinished = len(removal.plan.sessions) - len(would_leave) - chosen
        yield f"Dry run: nothing was changed. {counted(chosen, 'session')} would be {DONE[wanted.action]}."
        if removal.is_impossible and not is_private:
            yield CANNOT_OVERWRITE.error
        if unfinished:
            yield f"{counted(unfinished, 'session')} that an earlier run left halfway would be finished."
        if would_leave:
            yield f"{counted(len(would_leave), 'damaged session')} would be left. See `codraft retire --allow-damage`."
        return
    if counts["erased"]:
        yield f"Erased {counted(counts['erased'], 'session')}. {STAYS}"
    if counts["retired"]:
        yield f"Retired {counted(counts['retired'], 'session')}."
    if removal.messages or has_records_gone:
        if removal.only_purges:
            yield ONLY_PURGED
        elif removal.messages:
            yield f"Overwrote {counted(removal.messages, 'message')} of the log."
        yield MAY_REMAIN

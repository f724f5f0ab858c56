"""`codraft end`: ends sessions for good, whoever's they are, and keeps all that they hold."""

import sys
from typing import Annotated

import typer

from codraft.auditing import Bar, counted
from codraft.connecting import open_bus
from codraft.namesakes import namesakes
from codraft.options import Json, UsersSite, Where, grouped
from codraft.problem import Problem
from codraft.row_printer import Format, RowPrinter
from codraft.running import accepted, run
from codraft_broker.audit import queries
from codraft_broker.audit.kinds import split
from codraft_broker.audit.overview import Overview, Overviews
from codraft_broker.audit.source import LogSource
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.refusals import LOG_BROKEN, SESSION_NOT_FOUND
from codraft_contracts.users import DEFAULT_SITE_NAME, User
from codraft_contracts.views import OperatorEnd
from codraft_dashboard.tokens import OWNER

SHOWN = ["session", "user", "form", "outcome"]
OPEN = ("prepared", "active", "stopped")
ENDED, DAMAGED = "ended", "damaged, so left"
NOT_A_SESSION = "That is a bridge attachment, and has no End. `codraft agents revoke NAME` stops its agent."


@grouped
def end(
    where: Where,
    session: Annotated[str | None, typer.Option(metavar="ID", help="This session.")] = None,
    user: Annotated[str | None, typer.Option(help="All the open sessions of the user with exactly this name.")] = None,
    site: UsersSite = DEFAULT_SITE_NAME,
    json: Json = False,
) -> None:
    """End sessions, and stop their agents. Their transcripts stay, and the log records that an operator ended them."""
    if (session is None) == (user is None) or "" in (session, user):
        raise Problem("Say what to end: either --session ID or --user NAME.")
    if site and not user:
        raise Problem("--site names the site of a --user.")
    owner = User(site, user) if user else None

    async def main() -> list[str]:
        async with open_bus(where) as bus:
            chosen, users = await _chosen(bus, session, owner)
            rows, outcomes = RowPrinter(Format(json=json), SHOWN), []
            try:
                for overview in chosen:
                    outcomes.append(outcome := await _end(bus, overview, owner))
                    rows.add(
                        {"session": overview.name, "user": overview.user, "form": overview.form, "outcome": outcome}
                    )
            finally:
                if outcomes or not chosen:
                    rows.close("No open session matches. A user's name and site must be exact.")
            for line in namesakes(owner, users) if owner else ():
                print(line, file=sys.stderr)
            return outcomes

    outcomes = run(main())
    if ENDED in outcomes:
        print(f"Ended {counted(outcomes.count(ENDED), 'session')}.", file=sys.stderr if json else sys.stdout)
    if DAMAGED in outcomes:
        raise Problem(f"Left {counted(outcomes.count(DAMAGED), 'damaged session')}. Run `codraft audit verify`.")


async def _chosen(bus: Bus, session: str | None, owner: User | None) -> tuple[list[Overview], set[User | None]]:
    """The sessions to end, and every user who has an open one."""
    bar = Bar("Reading")
    with bar.shown():
        source = LogSource(NatsStream(bus.client, subjects.LOG_STREAM), bar.advance_to)
        name = accepted(await queries.find(source, session)) if session else None
        overviews = await queries.read_all(source, Overviews())
    open_ones = [each for each in overviews.all() if _is_session(each) and each.phase in OPEN]
    users = {each.owner for each in open_ones}
    if not name:
        return [each for each in open_ones if each.owner == owner], users
    named = [each for each in overviews.all() if each.name == name]
    if not all(map(_is_session, named)):
        raise Problem(NOT_A_SESSION)
    return named, users


def _is_session(overview: Overview) -> bool:
    return split(overview.subject)[0] == "session"


async def _end(bus: Bus, overview: Overview, owner: User | None) -> str:
    answer = await bus.send(c.EndSession(OWNER, overview.name, owner), OperatorEnd)
    if answer == LOG_BROKEN:
        return DAMAGED
    if answer == SESSION_NOT_FOUND:
        return "erased already" if overview.phase == "erased" else "retired already"
    return "ended already" if accepted(answer).already_ended else ENDED

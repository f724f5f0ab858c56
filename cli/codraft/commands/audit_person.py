"""`codraft audit person`: all that is held about one person, as the Audit page exports it."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Annotated

import typer

from codraft.auditing import counted
from codraft.commands.audit import new_file
from codraft.connecting import open_nats
from codraft.namesakes import check_not_an_address, namesakes
from codraft.options import UsersSite, Where, grouped
from codraft.problem import Problem
from codraft.running import run
from codraft_broker.erasure.owners import Owners
from codraft_broker.erasure.person_export import person_lines
from codraft_broker.erasure.records import Records
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.users import DEFAULT_SITE_NAME, User


@grouped
def person(
    where: Where,
    user: Annotated[str, typer.Option(help="The user with exactly this name.")],
    file: Annotated[Path | None, typer.Argument(help="A new file.", show_default="standard output")] = None,
    site: UsersSite = DEFAULT_SITE_NAME,
) -> None:
    """Export all that is held about one person, as JSON lines: sessions, bridge, records, sign-outs and agents."""
    if not user:
        raise Problem("--user is empty. Give the exact name.")
    wanted, file = User(site, user), None if file == Path("-") else file
    if file is None and sys.stdout.isatty():
        raise Problem("This holds every value and message of that person. Name a file for it, or pipe it.")

    async def main(output: IO[bytes]) -> int:
        async with open_nats(where) as access, connect(access, "operator") as client:
            log, records = NatsStream(client, subjects.LOG_STREAM), NatsStream(client, subjects.RECORDS_STREAM)
            owners = Owners(log, NatsStream(client, subjects.LIVE_STREAM))
            await owners.catch_up()
            owned, others = [*await owners.of(wanted)], [*namesakes(wanted, await owners.alike(wanted))]
            if not owned and not await Records(client).count(wanted):
                others += await check_not_an_address(log, wanted)
            for line in others:
                print(line, file=sys.stderr)
            kept, lines = records if await records.exists() else None, 0
            async for data in person_lines(log, kept, wanted, owned, datetime.now(UTC)):
                output.write(data)
                lines += 1
            return lines - len(("header", "trailer"))

    if file is None:
        run(main(sys.stdout.buffer))
        return
    with new_file(file) as output:
        messages = run(main(output))
    if not messages:
        print(f"Nothing is held about '{wanted}', so {file} has no messages. The name must match exactly.")
        return
    print(f"Exported {counted(messages, 'message')} about {wanted} to {file}. It holds their values: keep it private.")

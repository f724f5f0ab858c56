"""`codraft audit`: everything here is derived from the log, and from nothing else."""

import typer

from codraft.options import Json, Where, grouped
from codraft.output import print_json, print_table
from codraft.reach import reach_nats
from codraft.running import run
from codraft_broker.log.chain import unseal
from codraft_broker.log.jetstream import JetStreamJournal
from codraft_broker.log.journal import everything
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.events import Prepared, Released

app = typer.Typer(help="Read the log.", no_args_is_help=True)


@app.command()
@grouped
def disclosures(where: Where, json: Json = False) -> None:
    """Which fields went to which recipient, and when."""
    rows: list[dict[str, object]] = []

    async def main() -> None:
        users: dict[str, str] = {}
        async with reach_nats(where) as access, connect(access, "operator") as client:
            async for stored in everything(JetStreamJournal(client, subjects.LOG_STREAM), SESSIONS.subject("*")):
                session, envelope = stored.subject.rpartition(".")[2], unseal(stored)
                for event in envelope.events:
                    if isinstance(event, Prepared):
                        users[session] = event.user
                    elif isinstance(event, Released):
                        row: dict[str, object] = {"at": envelope.at, "session": session, "user": users[session]}
                        row |= {"provider": event.recipient.provider, "model": event.recipient.model}
                        row |= {"generation": event.generation, "kind": event.kind}
                        (print_json if json else rows.append)(row | {"fields": event.fields, "hash": event.hash})

    run(main())
    if not json:
        columns = ["at", "session", "user", "provider", "model", "kind", "fields"]
        print_table(rows, columns, empty="Nothing has been disclosed.")

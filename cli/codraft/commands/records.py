"""`codraft records`: what people submitted."""

import sys
from typing import Annotated

import msgspec
import typer

from codraft.connecting import open_nats
from codraft.options import Json, Where, grouped
from codraft.output import print_json, print_table
from codraft.running import run
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.users import DEFAULT_SITE_NAME, site_named
from codraft_dashboard.records import RecordStore


@grouped
def records(
    form_id: str,
    where: Where,
    site: Annotated[str, typer.Option(metavar="NAME", help="The site whose form it is.")] = DEFAULT_SITE_NAME,
    json: Json = False,
) -> None:
    """List what people submitted on a form, oldest first."""
    rows: list[dict[str, object]] = []
    other_sites: set[str] = set()

    async def main() -> None:
        async with open_nats(where) as access, connect(access, "operator") as client:
            stream = NatsStream(client, subjects.RECORDS_STREAM)
            if await stream.exists():
                for submission in await RecordStore(stream).accepted(form_id.strip()):
                    if submission.site != site_named(site):
                        other_sites.add(submission.site or DEFAULT_SITE_NAME)
                        continue
                    (print_json if json else rows.append)(
                        msgspec.structs.asdict(submission.record()) | {"user": str(submission.owner)}
                    )

    run(main())
    if not json:
        print_table(rows, ["id", "at", "user", "values"], empty="Nothing has been submitted on a form of that id.")
    if other_sites:
        named = ", ".join(sorted(other_sites))
        print(f"Other sites have records on a form of that id: {named}. Name one with --site.", file=sys.stderr)

"""`codraft records`: what people submitted."""

import msgspec

from codraft.connecting import open_nats
from codraft.options import Json, Where, grouped
from codraft.output import print_json, print_table
from codraft.running import run
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_dashboard.records import RecordStore


@grouped
def records(form_id: str, where: Where, json: Json = False) -> None:
    """List what people submitted on a form, oldest first."""
    rows: list[dict[str, object]] = []

    async def main() -> None:
        async with open_nats(where) as access, connect(access, "operator") as client:
            stream = NatsStream(client, subjects.RECORDS_STREAM)
            if await stream.exists():
                for submission in await RecordStore(stream).accepted(form_id.strip()):
                    (print_json if json else rows.append)(
                        msgspec.structs.asdict(submission.record()) | {"user": str(submission.owner)}
                    )

    run(main())
    if not json:
        print_table(rows, ["id", "at", "user", "values"], empty="Nothing has been submitted on a form of that id.")

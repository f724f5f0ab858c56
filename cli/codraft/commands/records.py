"""`codraft records`: what people submitted."""

import sys

import msgspec

from codraft.connecting import open_nats
from codraft.operations.damage import listed
from codraft.options import FormsSite, Json, Where, grouped
from codraft.problem import Problem
from codraft.row_printer import Format, RowPrinter
from codraft.running import run
from codraft_broker.damage.inspection import inspect_records
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.inventory import Damage
from codraft_contracts.users import DEFAULT_SITE_NAME
from codraft_dashboard.record_subjects import subject_of
from codraft_dashboard.records import RecordStore
from codraft_dashboard.submissions import Submission


@grouped
def records(
    form_id: str,
    where: Where,
    site: FormsSite = DEFAULT_SITE_NAME,
    json: Json = False,
) -> None:
    """List what people submitted on a form, oldest first."""
    rows = RowPrinter(Format(json=json), ["id", "at", "user", "values"])
    other_sites: set[str] = set()

    async def main() -> list[Damage]:
        async with open_nats(where, broker=False) as access, connect(access, "operator") as client:
            # This refuses a store that is half restored.
            await NatsStream(client, subjects.LOG_STREAM).exists()
            stream = NatsStream(client, subjects.RECORDS_STREAM)
            listing = (
                await RecordStore(stream).listing(form_id.strip(), None, "records") if await stream.exists() else None
            )
            if listing:
                async for submissions in listing.runs:
                    for submission in submissions:
                        take(submission)
            of_the_form = subject_of(form_id.strip(), None).removesuffix("*.*")
            found = await inspect_records(client)
            return [each for each in found.damage if (each.subject or "").startswith(of_the_form)]

    def take(submission: Submission) -> None:
        if submission.site == site:
            rows.add(msgspec.structs.asdict(submission.record()) | {"user": str(submission.owner)})
        else:
            other_sites.add(submission.site or DEFAULT_SITE_NAME)

    damage = run(main())
    rows.close("Nothing has been submitted on a form of that id.")
    if other_sites:
        named = ", ".join(sorted(other_sites))
        print(f"Other sites have records on a form of that id: {named}. Name one with --site.", file=sys.stderr)
    if damage:
        raise Problem(listed("This list is incomplete.", damage, "`codraft audit verify --json` lists them all"))

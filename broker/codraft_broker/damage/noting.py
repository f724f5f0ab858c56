"""A broker may not read the records, and a dashboard may not write to the log. So one tells the other what to note."""

from datetime import datetime

from codraft_broker.log.chain import Aggregate, Stamp
from codraft_broker.log.store import Store
from codraft_contracts import events as e
from codraft_contracts.commands import NoteRecords
from codraft_contracts.refusals import Refusal

NOTES: Aggregate[None] = Aggregate("records", None, lambda *_: None, from_head=True, kept_bytes=lambda *_: 0)
STAMP = Stamp("NoteRecords", e.Actor(kind="system", name="inventory"))


async def note_records(store: Store, command: NoteRecords, deadline: datetime) -> bool | Refusal:
    """Of several dashboards that saw the same records, only the first has them noted."""
    noted: list[e.AnyEvent] = [e.RecordsNoted(entries=command.entries)]
    outcome = await store.transact(NOTES, "inventory", STAMP, lambda *_: noted, deadline, only_at=command.after_version)
    return outcome if isinstance(outcome, Refusal) else True

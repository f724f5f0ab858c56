"""Copies the log and then the records, each up to its last message, and checks them on the way. Writers need not pause.

The index of live generations and the reserve are left out: neither says anything that the log does not.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex

from nats.aio.client import Client

from codraft.operations import archive
from codraft.operations.damage import inspect_with_checkpoints
from codraft.options import Where
from codraft.problem import Problem
from codraft_broker.damage.inspection import Inspected
from codraft_broker.log.chain import Aggregate, Folded, Stamp, advance, seal, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.events import Actor, DamageCarried
from codraft_contracts.inventory import DAMAGE_SUBJECTS, Damage

STREAMS = {subjects.LOG_STREAM: subjects.LOG, subjects.RECORDS_STREAM: subjects.RECORDS}
DAMAGE_PER_MESSAGE = 500
STAMP = Stamp("Backup", Actor(kind="system", name="backup"))

_DAMAGE_LIST: Aggregate[None] = Aggregate("damage", None, lambda *_: None)


class Damaged(Exception):
    def __init__(self, damage: list[Damage]) -> None:
        super().__init__()
        self.damage = damage


@dataclass
class Tally:
    """Stored messages."""

    log: int = 0
    records: int = 0

    def count(self, subject: str) -> None:
        if stream_of(subject) == subjects.LOG_STREAM:
            self.log += 1
        else:
            self.records += 1

    def __str__(self) -> str:
        noun = "message" if self.log == 1 else "messages"
        return f"{self.log:,} {noun} of the log and {self.records:,} of the records"


def stream_of(subject: str) -> str:
    return subjects.LOG_STREAM if subject.startswith(f"{subjects.LOG}.") else subjects.RECORDS_STREAM


async def back_up(
    client: Client, where: Where, path: Path, on_copied: Callable[[int], None], *, allow_damage: bool = False
) -> Inspected:
    """Raises `Damaged`, and leaves any earlier file as it was, unless the store is whole or damage is allowed."""
    if not any([await NatsStream(client, stream).exists() for stream in STREAMS]):
        raise Problem("There is no Codraft data on this NATS.")
    made_at = datetime.now(UTC)
    with archive.writing(path, archive.Header(made_at, version("codraft"))) as writer:

        def copy(batch: list[Stored]) -> None:
            for stored in batch:
                writer.add(stored.subject, stored.data)
            on_copied(len(batch))

        found = await inspect_with_checkpoints(client, where, copy, salvage=allow_damage)
        if found.damage and not allow_damage:
            raise Damaged(found.damage)
        for message in _list_of(found.damage, made_at):
            writer.add(*message)
            found.log += 1
    return found


def _list_of(damage: list[Damage], at: datetime) -> Iterator[archive.Message]:
    """As a chain of the log. So a restore copies it like any other, and the restored store can never pass as whole."""
    subject, known = f"{DAMAGE_SUBJECTS}.{token_hex(16)}", Folded(_DAMAGE_LIST, None)
    for start in range(0, len(damage), DAMAGE_PER_MESSAGE):
        carried = DamageCarried(total=len(damage), damage=tuple(damage[start : start + DAMAGE_PER_MESSAGE]))
        stored = Stored(subject, 0, seal(known, STAMP, at, [carried]))
        known = advance(known, stored, unseal(stored))
        yield archive.Message(subject, stored.data)

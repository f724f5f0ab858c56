"""Which of the stored types the fixtures of format 2 hold."""

import json

import msgspec
from msgspec import inspect

from codraft.operations.archive import Archive
from codraft_broker.checkpoints.journal import Checkpoint
from codraft_contracts import subjects
from codraft_contracts.erasing import RECORDS_MARK, RecordsErased
from codraft_contracts.events import Envelope
from codraft_dashboard.submissions import Submission
from operations import format_2

ROOTS = Envelope, Submission, RecordsErased, Checkpoint


def decoded():
    """Strictly. The product skips a field that it does not know, and so would lose a renamed one unseen."""
    for file in (format_2.BACKUP, format_2.DAMAGED_BACKUP):
        for subject, data in Archive(file).messages():
            of_records = RecordsErased if subject == RECORDS_MARK else Submission
            yield msgspec.json.decode(data, type=Envelope if subject.startswith(subjects.LOG) else of_records)
    for line in format_2.CHECKPOINTS.read_text().splitlines():
        yield msgspec.convert(json.loads(line)["checkpoint"], Checkpoint)


def structs_in(value):
    if isinstance(value, msgspec.Struct):
        yield value
        value = msgspec.structs.astuple(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for inner in value:
            yield from structs_in(inner)


def types_in(info):
    match info:
        case inspect.StructType(cls=cls, fields=fields):
            return {cls}.union(*(types_in(field.type) for field in fields))
        case inspect.UnionType(types=members) | inspect.TupleType(item_types=members):
            return set().union(*map(types_in, members))
        case (
            inspect.Metadata(type=inner) | inspect.CollectionType(item_type=inner) | inspect.DictType(value_type=inner)
        ):
            return types_in(inner)
    return set()


def without_a_fixture():
    """The names of those events, and of any other type that can be stored, which no fixture holds."""
    storable = set().union(*(types_in(inspect.type_info(root)) for root in ROOTS))
    held = {type(struct) for struct in structs_in(list(decoded()))}
    return sorted(kind.__name__ for kind in storable - held)

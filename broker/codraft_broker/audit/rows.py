"""The rows of disclosures and of use, as the log leaves them. A tombstone changes rows that came long before it, so
none can be given out until the log has been read.

Each row of an erased session is there once: from its own messages until the erasure's last part, and then from that.
"""

from collections.abc import Iterator
from itertools import count

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.disclosures import Disclosure, disclosure_of, kept_disclosures
from codraft_broker.audit.overview import Overview, Overviews
from codraft_broker.audit.release_names import name_of_erased_release, traits_of
from codraft_broker.audit.row_table import RowTable, position_of
from codraft_broker.audit.usage import Use, Uses, kept_uses
from codraft_broker.log.stream import Stored
from codraft_contracts import events as e


class _Release(msgspec.Struct, array_like=True):
    disclosure: Disclosure
    what_once_erased: str

    def erased(self) -> "_Release":
        what = self.what_once_erased
        return _Release(
            replace(self.disclosure, erased=True, what=what, hash=None, file_name=None, file_hash=None), what
        )


class DisclosureRows:
    def __init__(self) -> None:
        self._table = RowTable(_Release)

    def follow(self, position: int, overview: Overview, envelope: e.Envelope, event: e.AnyEvent) -> None:
        match event:
            case e.Released():
                row = _Release(
                    disclosure_of(overview, envelope.at, event), name_of_erased_release(event.kind, traits_of(event))
                )
                self._table.add(envelope.at, position, overview.name, row)
            case e.Erased(part=0):
                self._table.change(overview.name, _Release.erased)
            case e.Erased(more=False):
                self._table.drop(overview.name)
                for number, each in zip(count(position), kept_disclosures(overview, event.kept)):
                    self._table.add(each.at, number, overview.name, _Release(each, each.what))
            case e.Retired():
                self._table.drop(overview.name)

    def oldest_first(self) -> Iterator[Disclosure]:
        return (row.disclosure for row in self._table.oldest_first())

    def newest_first(self, before: int | None) -> Iterator[tuple[int, Disclosure]]:
        return ((place, row.disclosure) for place, row in self._table.newest_first(before))


class UseRows:
    def __init__(self) -> None:
        self._uses = Uses()
        self._table = RowTable(Use)

    def follow(self, position: int, overview: Overview, envelope: e.Envelope, event: e.AnyEvent) -> None:
        if use := self._uses.of(overview, envelope, event):
            self._table.add(use.at, position, overview.name, use)
        elif isinstance(event, e.Erased) and not event.more:
            self._table.drop(overview.name)
            for number, use in zip(count(position), kept_uses(overview, event.kept)):
                self._table.add(use.at, number, overview.name, use)
        elif isinstance(event, e.Retired):
            self._table.drop(overview.name)

    def oldest_first(self) -> Iterator[Use]:
        return self._table.oldest_first()


def follow(stored: Stored, overviews: Overviews, *tables: DisclosureRows | UseRows) -> None:
    """It also brings `overviews` up to this message."""
    for number, (overview, envelope, event) in enumerate(overviews.follow(stored)):
        for table in tables:
            table.follow(position_of(stored.sequence, number), overview, envelope, event)

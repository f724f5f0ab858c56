"""Which fields a session's messages may carry from one generation into the next.

Nobody can tell what a message quotes. So a message counts as carrying every field that its generation could have
known, and a generation knows whatever its own history may have carried.
"""

from collections.abc import Iterable

import msgspec


class Knowledge(msgspec.Struct, array_like=True):
    """Field names. A generation's Launch `shared` some, and its own contexts and states have `shown` some.

    `ticked` and `given` are those two together with what messages may have brought it.
    """

    shared: frozenset[str]
    ticked: frozenset[str]
    shown: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()


class Lineage(msgspec.Struct, array_like=True):
    generations: dict[int, Knowledge] = {}

    def launched(self, generation: int, shared: Iterable[str]) -> None:
        names = frozenset(shared)
        self.generations[generation] = Knowledge(names, names)

    def shown(self, generation: int, fields: Iterable[str]) -> None:
        own = self.generations.get(generation)
        if own and not own.shown.issuperset(fields):
            own.shown = own.shown.union(fields)
            own.given |= own.shown

    def told(self, generation: int, fields: Iterable[str]) -> None:
        """The person sent a message after a warning that it may hold these withheld fields."""
        if own := self.generations.get(generation):
            own.ticked = own.ticked.union(fields)
            own.given = own.given.union(fields)

    def inherit(self, generation: int, quoted: Iterable[int]) -> frozenset[str]:
        """Notes a history with messages of the `quoted` generations. Gives the fields that only it may have brought."""
        own = self.generations.get(generation)
        carried: frozenset[str] = frozenset()
        for earlier in (self.generations.get(number) for number in set(quoted) - {generation}):
            if own and earlier:
                carried |= (earlier.ticked - own.shared) | (earlier.given - own.shown)
                own.ticked |= earlier.ticked
                own.given |= earlier.given
        return carried

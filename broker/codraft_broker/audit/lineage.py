"""Which fields a session's messages may carry from one generation into the next.

Nobody can tell what a message quotes. So a message counts as carrying every field that its generation could have
known, and a generation knows whatever its own history may have carried.
"""

from collections.abc import Iterable, Mapping

import msgspec


class Knowledge(msgspec.Struct, array_like=True):
    """Field names. A generation's Launch `shared` some, and its own contexts and states have `shown` some.

    `could_know` and `given` are those two together with what messages may have brought it, and what it wrote.
    """

    shared: frozenset[str]
    could_know: frozenset[str]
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

    def learned(self, generation: int, fields: Iterable[str]) -> None:
        """The page warned that a message may hold these fields, or the generation itself put values into them."""
        if own := self.generations.get(generation):
            own.could_know = own.could_know.union(fields)
            own.given = own.given.union(fields)

    def redefined(self, generation: int, withdrawn: Iterable[str], ticks: Mapping[str, set[str]]) -> None:
        """A later definition withdrew ticks from this generation. `ticks` has what some earlier names now stand for."""
        if own := self.generations.get(generation):
            own.shared = own.shared.difference(withdrawn)
        for each in self.generations.values():
            each.could_know = frozenset(now for name in each.could_know for now in ticks.get(name, {name}))
            each.given = frozenset(now for name in each.given for now in ticks.get(name, {name}))

    def inherit(self, generation: int, quoted: Iterable[int]) -> frozenset[str]:
        """Notes a history with messages of the `quoted` generations. Gives the fields that only it may have brought."""
        own = self.generations.get(generation)
        carried: frozenset[str] = frozenset()
        for earlier in (self.generations.get(number) for number in set(quoted) - {generation}):
            if own and earlier:
                carried |= (earlier.could_know - own.shared) | (earlier.given - own.shown)
                own.could_know |= earlier.could_know
                own.given |= earlier.given
        return carried

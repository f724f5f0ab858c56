"""Which parts of a long `allOf` name a property, so that a field's condition is not looked for in all of them."""

from collections.abc import Iterator

from codraft_contracts.forms.dispatch import FEWEST_BRANCHES
from codraft_contracts.forms.document import Pointer
from codraft_contracts.forms.shape import Shape
from codraft_contracts.work import spend

DEPENDENCY_KEYWORDS = ("dependencies", "dependentSchemas", "dependentRequired")


class Mentions:
    """Of one form."""

    def __init__(self, root: Shape) -> None:
        self._root = root
        self._conjuncts_by_key: dict[Pointer, dict[str, list[Pointer]]] = {}

    def conjuncts_naming(self, pointer: Pointer, key: str | None) -> list[Pointer]:
        """In their own order. Some that do not name the key may be among them."""
        if key is None or len(self._root.document.in_force(pointer).get("allOf", ())) < FEWEST_BRANCHES:
            return self._root.conjuncts_at(pointer)
        if pointer not in self._conjuncts_by_key:
            by_key: dict[str, list[Pointer]] = {}
            for conjunct in self._root.conjuncts_at(pointer):
                for name in set(self._names_in(conjunct)):
                    by_key.setdefault(name, []).append(conjunct)
            self._conjuncts_by_key[pointer] = by_key
        return self._conjuncts_by_key[pointer].get(key, [])

    def _names_in(self, start: Pointer) -> Iterator[str]:
        """Those that are declared, required or forbidden there, or in any subschema on the same value."""
        seen, waiting = {start}, [start]
        while waiting:
            pointer = waiting.pop()
            schema = self._root.document.in_force(pointer)
            names = [*schema.get("properties", ()), *schema.get("required", ())]
            if isinstance(forbidden := schema.get("not"), dict) and isinstance(forbidden.get("required"), list):
                names += forbidden["required"]
            inner = self._root.conjuncts_at(pointer)
            inner += (branch for union in self._root.unions_at(pointer) for branch in union)
            inner += ((*pointer, keyword) for keyword in ("then", "else") if keyword in schema)
            for keyword in (each for each in DEPENDENCY_KEYWORDS if isinstance(schema.get(each), dict)):
                for key, dependent in schema[keyword].items():
                    if isinstance(dependent, list):
                        names += dependent
                    else:
                        inner.append((*pointer, keyword, key))
            spend(2 + len(names) // 2 + len(inner))
            yield from (name for name in names if isinstance(name, str))
            waiting += set(inner) - seen
            seen.update(inner)

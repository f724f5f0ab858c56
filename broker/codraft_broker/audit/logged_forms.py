"""The forms that the log has pinned. Each is compiled when first needed, under the sensitive names of its own time."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from cachetools import LRUCache

from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import slow_work
from codraft_contracts.forms.form import Form, FormError, compile_pinned
from codraft_contracts.forms.form_cache import form_cache
from codraft_contracts.forms.tree import Node

SCHEMAS_IN_MEMORY = 32


class LoggedForms:
    def __init__(self) -> None:
        self._schemas: SpillMap[dict[str, Any]] = SpillMap(dict[str, Any], in_memory=SCHEMAS_IN_MEMORY)
        self._hashes = SpillMap(str)
        self._compiled: LRUCache[str, Form] = form_cache()
        self._unreadable = SpillMap(bool)

    def pin(self, form_hash: str, schema: dict[str, Any]) -> None:
        self._schemas.put(form_hash, schema)
        self._hashes.put(form_hash, form_hash)
        self._compiled.pop(form_hash, None)
        self._unreadable.put(form_hash, False)

    def get(self, form_hash: str) -> Form | None:
        """None if its definition is not in the log, or cannot be read."""
        if self._is_uncompiled(form_hash):
            try:
                self._compiled[form_hash] = compile_pinned(self._schemas.get(form_hash), form_hash)
            except FormError:
                self._unreadable.put(form_hash, True)
        return self._compiled.get(form_hash)

    async def compile_ahead(self, *form_hashes: str) -> None:
        """In a thread, for a caller on the event loop who is about to `get` them. A page's form may take seconds."""
        for form_hash in filter(self._is_uncompiled, form_hashes):
            compiling = partial(compile_pinned, self._schemas.get(form_hash), form_hash)
            try:
                self._compiled[form_hash] = await slow_work.in_thread(self, compiling)
            except FormError:
                self._unreadable.put(form_hash, True)

    def _is_uncompiled(self, form_hash: str) -> bool:
        return form_hash not in self._compiled and not self._unreadable.get(form_hash)

    def hashes(self) -> Iterator[str]:
        return self._hashes.values(newest_first=True)


def nodes_along(root: Node, path: Iterable[str | int]) -> list[Node]:
    """The fields that a path goes through, as far as the form declares it."""
    found = [root]
    for step in path:
        if (inner := found[-1].item or found[-1].children.get(str(step))) is None:
            break
        found.append(inner)
    return found[1:]

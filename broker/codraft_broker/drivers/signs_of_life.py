"""Tells the silence watch of an agent's partial replies, which leave nothing in the log for it to see.

Any broker may admit one. If the driver runs on another, that one learns of it from the next heartbeat (`leases.py`).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# This keeps a heartbeat near 40 kB. An agent that is left out of one is named in a later one if it goes on writing.
BINDINGS_PER_HEARTBEAT = 1_000


class SignsOfLife:
    def __init__(self) -> None:
        self._watchers: dict[str, Callable[[], object]] = {}
        self._for_other_brokers: set[str] = set()

    @contextmanager
    def watching(self, binding: str, on_sign: Callable[[], object]) -> Iterator[None]:
        self._watchers[binding] = on_sign
        try:
            yield
        finally:
            del self._watchers[binding]

    def note(self, binding: str) -> None:
        if on_sign := self._watchers.get(binding):
            on_sign()
        elif len(self._for_other_brokers) < BINDINGS_PER_HEARTBEAT:
            self._for_other_brokers.add(binding)

    def take_news(self) -> str:
        """What the other brokers have yet to `hear`."""
        news = " ".join(self._for_other_brokers)
        self._for_other_brokers.clear()
        return news

    def hear(self, news: str) -> None:
        for binding in self._watchers.keys() & news.split():
            self._watchers[binding]()

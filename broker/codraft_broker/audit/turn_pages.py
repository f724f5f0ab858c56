"""Follows one session's snapshots, to tell which options and errors each `page` release held."""

from typing import Any

import msgspec

from codraft_contracts import events as e
from codraft_contracts.values import PageState


class TurnPages:
    def __init__(self) -> None:
        self._staged: dict[str, PageState] = {}
        self._by_turn: dict[str | None, PageState] = {}

    def follow(self, event: e.AnyEvent) -> dict[str, Any] | None:
        """The content, if this event is a `page` release."""
        match event:
            case e.Started():
                self._staged, self._by_turn = {}, {None: event.snapshot.page or {}}
            case e.SnapshotStaged():
                self._staged[event.message_id] = event.snapshot.page or {}
            case e.MessageSent():
                # An answer may go with the last snapshot that the person shared.
                last = next(reversed(self._by_turn.values()), {})
                self._by_turn[event.message_id] = self._staged.pop(event.message_id, last)
            case e.Released(kind="page", detail={"names": list(names)}):
                page = self._by_turn.get(event.turn_id, {})
                return {name: msgspec.to_builtins(shown) for name, shown in page.items() if name in names}
        return None

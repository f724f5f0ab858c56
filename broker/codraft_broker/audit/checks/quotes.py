"""Checks that each quote is in a message which the person sent, and which had been released to that generation."""

import re

from codraft_broker.audit.checks.transcript import Transcripts
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts.forms.paths import field_name
from codraft_contracts.values import Operation

_WHITE_SPACE = re.compile(r"\s+")


class Quotes:
    def __init__(self, transcripts: Transcripts) -> None:
        self._transcripts = transcripts
        # By a session's subject and a generation: the ids of the messages that it was given, oldest first.
        self._given: SpillMap[dict[str, None]] = SpillMap(dict[str, None])

    def released(self, subject: str, event: e.Released) -> None:
        if event.kind in ("message", "answer"):
            named = [event.turn_id]
        elif event.kind == "history" and isinstance(event.detail.get("messageIds"), list):
            named = event.detail["messageIds"]
        else:
            return
        key = f"{subject} {event.generation}"
        self._given.put(key, (self._given.get(key) or {}) | dict.fromkeys(map(str, named)))

    def check(self, subject: str, generation: int, operations: list[Operation]) -> str | None:
        """`subject` is that of the session whose messages these operations may quote."""
        for operation in operations:
            if (source := operation.source) is None:
                continue
            if source.file_id is not None or source.page is not None:
                return f"cites a file for {field_name(operation.path)!r}, and its agent was given none"
            if not self._was_given(subject, generation, _letters(source.quote)):
                return f"quotes words for {field_name(operation.path)!r} that its agent was not given by the person"
        return None

    def _was_given(self, subject: str, generation: int, quote: str) -> bool:
        message_ids = self._given.get(f"{subject} {generation}") or {}
        messages = (self._transcripts.get(subject, message_id) for message_id in reversed(message_ids))
        return quote != "" and any(each and each.role == "user" and quote in _letters(each.text) for each in messages)


def _letters(text: str) -> str:
    return _WHITE_SPACE.sub("", text).casefold()

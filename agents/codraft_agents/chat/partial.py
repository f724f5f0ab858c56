"""Shows the person a model's answer while it is being written: the field that it has reached, and its reply so far.

Nothing else of the answer is shown, so neither reasoning nor JSON is. The model never waits for any of this: a chunk
only replaces the text that is held, and one task sends the latest, a call at a time.
"""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple

from pydantic_core import from_json

from codraft_agents.mcp_client import Json, new_id
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.paths import field_name
from codraft_contracts.providers import Assignment
from codraft_contracts.tasks import background

# After a call the sender rests this many times as long as the call took, so a busy server is sent fewer.
REST_PER_CALL = 3
SHORTEST_REST_SECONDS = 1 / 60
LONGEST_REST_SECONDS = 0.25
# While chunks come that change nothing on show, such as reasoning, this tells the silence watch that the model lives.
REPEAT_SECONDS = 1
# UTF-8 spends up to four bytes on a character.
SHOWN_CHARACTERS = limits.MESSAGE_BYTES // 4

_OPENING = re.compile(r"\s*(?:```\w*\s*)?(?=\{)")


class Preview(NamedTuple):
    field: str | None = None
    reply: str = ""


def preview(text: str, field_names: Collection[str]) -> Preview | None:
    """What to show of an incomplete answer. None if it cannot be read just now, as in the middle of an escape."""
    if (answer := _json_part(text)) is None:
        return Preview()
    try:
        reply = _read(answer, "trailing-strings").get("reply")
        if isinstance(reply, str) and reply.strip():
            return Preview(reply=reply[:SHOWN_CHARACTERS])
        # Without its unfinished last string, because half of one field's name may be the whole of another's.
        named = _named_fields(_read(answer, "on").get("set"))
    except (ValueError, TypeError):
        return None
    return Preview(field=named[-1] if named and named[-1] in field_names else None)


def _json_part(text: str) -> str | None:
    """Only JSON that begins the answer or follows `</think>`. After other words it may be a draft within reasoning."""
    if not _OPENING.match(text):
        text = text.partition("</think>")[2]
    opening = _OPENING.match(text)
    return text[opening.end() :] if opening else None


def _read(answer: str, allow_partial: Literal["on", "trailing-strings"]) -> Json:
    read: Json = from_json(answer, allow_partial=allow_partial, cache_strings=False)
    return read


def _named_fields(changes: object) -> list[str]:
    """Where a server does not enforce the schema, a model may put all its changes in one object."""
    if isinstance(changes, dict):
        return list(changes)
    if not isinstance(changes, list):
        return []
    return [each["field"] for each in changes if isinstance(each, dict) and isinstance(each.get("field"), str)]


class PartialSender:
    """For one turn. The finished reply takes `reply_id`, and so the same place in the dock."""

    def __init__(self, assignment: Assignment, fields: Sequence[Json]) -> None:
        self.reply_id = new_id("reply")
        self._assignment = assignment
        self._field_names = {field_name(field["path"]) for field in fields}
        self._text = ""
        self._latest = Preview()
        self._has_news = asyncio.Event()

    def show(self, text: str) -> None:
        """`text` is the model's whole answer so far. An empty one takes back what was shown."""
        self._text = text
        if not text:
            self._latest = Preview()
        self._has_news.set()

    async def send_latest(self) -> None:
        sent: Preview | None = None
        sent_at = 0.0
        while await self._has_news.wait():
            self._has_news.clear()
            began = time.monotonic()
            self._latest = preview(self._text, self._field_names) or self._latest
            if self._latest != sent or began - sent_at >= REPEAT_SECONDS:
                sent, sent_at = self._latest, began
                call = t.Send(self._assignment.binding, self.reply_id, sent.reply, partial=True, field=sent.field)
                await self._assignment.send_partial(call)
            rest = (time.monotonic() - began) * REST_PER_CALL
            await asyncio.sleep(min(max(rest, SHORTEST_REST_SECONDS), LONGEST_REST_SECONDS))


@asynccontextmanager
async def sending_partials(assignment: Assignment, fields: Sequence[Json]) -> AsyncIterator[PartialSender]:
    """`fields` are those of the turn's context. Leaving the block cancels any call that is under way."""
    sender = PartialSender(assignment, fields)
    async with background(sender.send_latest()):
        yield sender

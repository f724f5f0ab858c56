"""The one answer that a model gives, and how it is found in the model's text.

A server that enforces the schema gives every member. Any other may leave some out, or write null for them.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from codraft_agents.mcp_client import Json
from codraft_contracts.forms.paths import EVERY_ITEM, field_name

_REASONING_OR_OBJECT = re.compile(r'<(?P<closes>/?)think(?:ing)?>|\{\s*"', re.IGNORECASE)
_MEMBERS = frozenset({"set", "clear", "search", "more", "reply"})
# Each false start may read to the end of the text.
_MOST_FALSE_STARTS = 200


class Search(msgspec.Struct, frozen=True):
    kind: str
    query: str


class Change(msgspec.Struct, frozen=True):
    """`quote` is the person's words that gave the value. One that is not text is dropped, and the value is kept."""

    field: str
    value: Any
    quote: Any = None
    unsure: bool | None = None


class Answer(msgspec.Struct, frozen=True):
    """With `choices`, the reply is a question. `more` names the parts of a large form that the model wants to see."""

    reply: str | None = None
    choices: list[str] | None = None
    set: list[Change] | dict[str, Any] | None = None
    clear: list[str] | None = None
    search: list[Search] | Search | None = None
    more: list[str] | str | None = None

    @property
    def changes(self) -> dict[str, Change]:
        """By field name. Where a server does not enforce the schema, a model may put all the values in one object."""
        if isinstance(self.set, dict):
            return {name: Change(name, value) for name, value in self.set.items()}
        return {change.field: change for change in self.set or []}

    @property
    def searches(self) -> list[Search]:
        listed = [self.search] if isinstance(self.search, Search) else self.search or []
        return [search for search in listed if search.query.strip()]

    @property
    def parts_wanted(self) -> list[str]:
        listed = [self.more] if isinstance(self.more, str) else self.more or []
        return [part.strip() for part in listed if part.strip()]


def read_answer(text: str) -> Json | None:
    """The last answer in the text that is not part of the model's reasoning.

    Reasoning may hold braces and drafts of the answer, and some chat templates give only its closing tag. A tag inside
    one of the answer's own strings is text.
    """
    found, is_reasoning, position, false_starts = None, False, 0, 0
    while (match := _REASONING_OR_OBJECT.search(text, position)) and false_starts < _MOST_FALSE_STARTS:
        position = match.end()
        if match["closes"] is not None:
            found, is_reasoning = None, not match["closes"]
        elif not is_reasoning:
            try:
                position = json.JSONDecoder().raw_decode(text, match.start())[1]
                # The standard decoder finds where an object ends, but also takes NaN and half of a surrogate pair.
                given = msgspec.json.decode(text[match.start() : position], type=Json)
            except (ValueError, msgspec.DecodeError, RecursionError):
                false_starts += 1
                continue
            if _MEMBERS & given.keys():
                found = given
    return found if false_starts < _MOST_FALSE_STARTS else None


def settable(fields: Sequence[Json]) -> dict[str, Json]:
    """By name. A list is set whole, and an object through its fields."""
    whole = (field for field in fields if EVERY_ITEM not in field["path"] and field["type"] != "object")
    return {field_name(field["path"]): field for field in whole}

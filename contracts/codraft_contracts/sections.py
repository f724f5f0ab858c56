"""Cuts a context that is too large for one tool result into sections that each fit, and puts it together again."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from codraft_contracts import limits
from codraft_contracts.values import Fields, Path

Json = dict[str, Any]

SECTION_BYTES = limits.TOOL_RESULT_BYTES - 2_000
PART_BYTES = SECTION_BYTES // 2
# JSON spends up to six bytes on a character.
TEXT_PART_CHARACTERS = PART_BYTES // 6
# The rest of a section is for the file's name.
FILE_PART_BYTES = SECTION_BYTES - 2_000
HOW_TO_READ = (
    "Too large for one result. Call again with `section` for each one you need. A `fields-` section lists fields. "
    "A `snapshot-` section gives the draft as paths and values; text goes on in the next part with the same path. "
    "The `file-` sections of one file, in order, make up its text."
)


def size(value: object) -> int:
    return len(msgspec.json.encode(value))


def pack(prefix: str, entries: Iterable[Json]) -> dict[str, list[Json]]:
    packed: list[list[Json]] = []
    room = 0
    for entry in entries:
        if (needed := size(entry) + 1) > room:
            packed.append([])
            room = SECTION_BYTES
        packed[-1].append(entry)
        room -= needed
    return {f"{prefix}-{number}": section for number, section in enumerate(packed, 1)}


def text_spans(text: str) -> Iterator[tuple[int, int]]:
    """Cuts a file's text into parts that each fit a section. A part ends with a whole line, where it has one."""
    start = 0
    while start < len(text):
        end = min(start + FILE_PART_BYTES, len(text))
        while (needed := size(text[start:end])) > FILE_PART_BYTES:
            end = start + (end - start) * FILE_PART_BYTES // needed
        if end < len(text):
            last_break = max(text.rfind("\n", start, end), text.rfind("\f", start, end))
            end = last_break + 1 if last_break > (start + end) // 2 else end
        yield start, end
        start = end


def table(parts: dict[str, list[Json]], file_sections: Iterable[str] = ()) -> Json:
    """Names the form's own top-level fields at each end of a section, so it tells nothing of the draft's values."""
    spans = {name: [str(entries[end]["path"][0])[:40] for end in (0, -1)] for name, entries in parts.items()}
    return {
        "sections": [*parts, *file_sections],
        "section_spans": {name: span for name, span in spans.items() if name.startswith("fields")},
        "how_to_read": HOW_TO_READ,
    }


def split(value: Any, path: Path | None = None) -> Iterator[Json]:
    if path and size(value) <= PART_BYTES:
        yield {"path": path, "value": value}
    elif isinstance(value, str):
        for start in range(0, len(value), TEXT_PART_CHARACTERS):
            yield {"path": path, "value": value[start : start + TEXT_PART_CHARACTERS]}
    else:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from split(inner, [*(path or []), key])


def join(parts: Iterable[Json]) -> Fields:
    """The fields that these parts hold. A list item that is in none of them is null."""
    fields: Fields = {}
    for part in parts:
        *parents, last = path = part["path"]
        holder: Any = fields
        for key, below in zip(parents, path[1:], strict=True):
            if _slot(holder, key) is None:
                holder[key] = [] if isinstance(below, int) else {}
            holder = holder[key]
        before = _slot(holder, last)
        holder[last] = before + part["value"] if isinstance(before, str) else part["value"]
    return fields


def _slot(holder: Any, key: str | int) -> Any:
    if isinstance(key, int):
        holder += [None] * (key + 1 - len(holder))
        return holder[key]
    return holder.get(key)

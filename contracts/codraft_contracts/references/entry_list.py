"""The reference source that is a fixed list of entries, such as an operator's file holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.faults import nearest
from codraft_contracts.forms.json_text import read_file
from codraft_contracts.forms.reading import portable
from codraft_contracts.limits import REFERENCE_NAME_CHARACTERS
from codraft_contracts.references.parameters import check_parameter_schema
from codraft_contracts.references.source import Entry, NotAName, normalize_query
from codraft_contracts.values import Wire
from codraft_contracts.work import expect, spend

_NO_SUCH_NAME = "The list has no entry of that name."
_CLOSE_NAMES = 3
# In a query of several words, shorter ones such as "the" would match almost every description.
_SHORTEST_WORD = 4


class _Indexed(NamedTuple):
    """An entry with its texts normalized. `text` is all of them together."""

    entry: Entry
    name: str
    aliases: list[str]
    text: str


class EntryList:
    """An alias may be typed without `alias_prefix`. `no_such_name` is the error for text that names no entry."""

    def __init__(self, entries: list[Entry], alias_prefix: str = "", no_such_name: str = _NO_SUCH_NAME) -> None:
        self._no_such_name = no_such_name
        self._indexed = [_indexed(entry, normalize_query(alias_prefix)) for entry in entries]
        self._by_name = {each.name: each.entry for each in self._indexed}

    def search(self, query: str, limit: int) -> list[Entry]:
        """If no entry fits, these are the ones with close names."""
        wanted = normalize_query(query)
        expect(len(self._indexed) * (3 + len(wanted) // 16))
        scored = [(_score(each, wanted), each.entry) for each in self._indexed]
        scored.sort(key=lambda pair: pair[0], reverse=True)
        found = [entry for score, entry in scored[:limit] if any(score)]
        return found or [self._by_name[normalize_query(name)] for name in self.close_names(wanted)]

    def identify(self, typed: str, *, suggest: bool) -> Entry | NotAName:
        if entry := self.named(typed):
            return entry
        if owners := self.alias_owners(typed):
            return NotAName(f"That is an alias of {' and '.join(owners)}. Use the name itself.", owners, is_alias=True)
        close = self.close_names(typed) if suggest else []
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        return NotAName(self._no_such_name + hint, close)

    def named(self, typed: str) -> Entry | None:
        return self._by_name.get(normalize_query(typed))

    def alias_owners(self, typed: str) -> list[str]:
        wanted = normalize_query(typed)
        spend(len(self._indexed) // 16)
        return [each.entry.name for each in self._indexed if wanted in each.aliases]

    def close_names(self, typed: str) -> list[str]:
        spend(len(self._indexed))
        names = {spelling: each.entry.name for each in self._indexed for spelling in (*each.aliases, each.name)}
        return nearest(normalize_query(typed), names, count=_CLOSE_NAMES)


def _indexed(entry: Entry, alias_prefix: str) -> _Indexed:
    name = normalize_query(entry.name)
    aliases = [normalize_query(alias) for alias in entry.aliases]
    aliases += [alias.removeprefix(alias_prefix) for alias in aliases]
    return _Indexed(entry, name, aliases, " ".join([name, *aliases, entry.description.lower()]))


def _score(indexed: _Indexed, wanted: str) -> tuple[int, ...]:
    """Most important first: an exact spelling, the start of one, a part of one, and the words in common."""
    spellings = [indexed.name, *indexed.aliases]
    words = set(wanted.split())
    if len(words) > 1:
        words = {word for word in words if len(word) >= _SHORTEST_WORD}
    return (
        wanted in spellings,
        any(spelling.startswith(wanted) for spelling in spellings),
        any(wanted in spelling for spelling in spellings),
        sum(len(word) for word in words if word in indexed.text),
    )


class _EntryFile(Wire, frozen=True):
    entries: list[Entry]
    alias_prefix: str = ""
    no_such_name: str = _NO_SUCH_NAME


def load_entry_list(path: Path) -> EntryList:
    with reading_entries(path, 'a list of entries, such as {"entries": [{"name": "…"}]}') as content:
        file = msgspec.convert(content, _EntryFile)
        return EntryList(checked_entries(file.entries, "#/entries"), file.alias_prefix, file.no_such_name)


@contextmanager
def reading_entries(path: Path, expected: str) -> Iterator[Any]:
    """Gives the file's JSON. Whatever the block finds wrong with it becomes a `FormError` that names the file."""
    content = read_file(path)
    try:
        if portable(content) is None:
            raise FormError("it holds a number, a character or a depth of nesting that a page cannot hold")
        yield content
    except msgspec.ValidationError as error:
        raise FormError(f"not {expected} ({error})").in_file(path) from None
    except FormError as error:
        raise error.in_file(path) from None


def checked_entries(entries: list[Entry], list_place: str) -> list[Entry]:
    """The entries without stray spaces. A repeated name or an unusable parameter schema is a `FormError`."""
    by_name: dict[str, Entry] = {}
    for position, entry in enumerate(entries):
        place, name = f"{list_place}/{position}", entry.name.strip()
        normalized = normalize_query(name)
        if not 0 < len(normalized) <= REFERENCE_NAME_CHARACTERS:
            raise FormError(f"a name has 1 to {REFERENCE_NAME_CHARACTERS} characters", f"{place}/name")
        if normalized in by_name:
            raise FormError(f"the name {name!r} is used twice", f"{place}/name")
        try:
            check_parameter_schema(entry)
        except FormError as error:
            raise FormError(error.cause, f"{place}/parameters{error.place.removeprefix('#')}") from None
        aliases = [alias.strip() for alias in entry.aliases if normalize_query(alias)]
        by_name[normalized] = Entry(name, entry.description.strip(), aliases, entry.parameters)
    return list(by_name.values())

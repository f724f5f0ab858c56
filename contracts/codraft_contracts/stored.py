"""Reads a stored message of any format that this version knows: an envelope of the log, or a record.

A newer message is named as newer by its `format`, whatever else has changed in it. From format 2 on, a field that this
version does not know is skipped, at any depth. The types themselves stay strict, because request bodies and tool
arguments share them.
"""

from typing import Any, Final, Generic, Protocol, TypeVar

import msgspec
from msgspec import inspect


class _HasFormat(Protocol):
    @property
    def format(self) -> int: ...


T = TypeVar("T", bound=_HasFormat)

FORMAT: Final = 2
FIRST_TOLERANT_FORMAT: Final = 2

# What reading a damaged message raises.
UNREADABLE: Final = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class NewerFormat(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(f"was written by a newer Codraft, in format {found}. This one reads up to format {FORMAT}.")


class _AnyFormat(msgspec.Struct):
    format: int


_decode_format = msgspec.json.Decoder(_AnyFormat).decode


def format_of(data: bytes) -> int:
    return _decode_format(data).format


class StoredDecoder(Generic[T]):
    def __init__(self, kind: type[T]) -> None:
        self._decode_strictly = msgspec.json.Decoder(kind).decode
        self._type_info = inspect.type_info(kind)

    def decode(self, data: bytes) -> T:
        """Raises `NewerFormat`, or one of `UNREADABLE`."""
        try:
            decoded = self._decode_strictly(data)
        except UNREADABLE:
            if format_of(data) < FIRST_TOLERANT_FORMAT:
                raise
            return self._decode_known_part(data)
        if decoded.format > FORMAT:
            raise NewerFormat(decoded.format)
        return decoded

    def _decode_known_part(self, data: bytes) -> T:
        if (found := format_of(data)) > FORMAT:
            raise NewerFormat(found)
        known = _known_part(msgspec.json.decode(data), self._type_info)
        return self._decode_strictly(msgspec.json.encode(known))


def _known_part(value: Any, info: inspect.Type) -> Any:
    """A value of the wrong type is left as it is, for the decoder to refuse."""
    match info, value:
        case inspect.Metadata(type=inner), _:
            return _known_part(value, inner)
        case inspect.UnionType(types=members), _:
            return next((_known_part(value, member) for member in members if _describes(member, value)), value)
        case inspect.StructType(fields=fields, tag_field=tag_field), dict():
            types = {field.encode_name: field.type for field in fields}
            tag = {name: inner for name, inner in value.items() if name == tag_field}
            return tag | {name: _known_part(inner, types[name]) for name, inner in value.items() if name in types}
        case inspect.DictType(value_type=value_type), dict():
            return {name: _known_part(inner, value_type) for name, inner in value.items()}
        case inspect.CollectionType(item_type=item_type), list():
            return [_known_part(item, item_type) for item in value]
    return value


def _describes(member: inspect.Type, value: Any) -> bool:
    """Whether this member of a union is the one that an object or a list would be read as."""
    if isinstance(member, inspect.Metadata):
        return _describes(member.type, value)
    if not isinstance(value, dict):
        return isinstance(member, inspect.CollectionType)
    if isinstance(member, inspect.StructType):
        return member.tag_field is None or value.get(member.tag_field) == member.tag
    return isinstance(member, inspect.DictType)

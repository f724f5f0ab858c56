"""The hash of a command's content, which tells a retry from a reused id.

Fields at their default are left out. So a version may add an optional field to a command, and a retry that spans the
upgrade is still the same command. For the same reason a default may never change.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Final

import msgspec
from msgspec.structs import FieldInfo, replace

from codraft_contracts import bodies, tools
from codraft_contracts.canonical import sha256
from codraft_contracts.values import Snapshot

FieldsByType = Mapping[type, Collection[str]]

# Format 1 hashed these even at their default. Nothing is ever added here.
_ALWAYS_IN_FORMAT_1: Final[FieldsByType] = {
    Snapshot: {"message_id"},
    bodies.Start: {"shared_fields", "share_history", "time_zone", "locale"},
    bodies.SendMessage: {"in_reply_to"},
    bodies.Stop: {"start_request_id"},
    tools.Ask: {"choices"},
}

_encode = msgspec.json.Encoder(order="sorted").encode


def digest(content: object) -> str:
    return sha256(_encode(_without_defaults(content, {})))


def format_1_digest(content: object) -> str:
    """What format 1 stored for this command. One that uses a newer field has a digest that format 1 never stored."""
    if isinstance(content, bodies.Start) and content.share_history is None:
        # Format 1 read a missing `shareHistory` as true.
        content = replace(content, share_history=True)
    return sha256(_encode(_without_defaults(content, _ALWAYS_IN_FORMAT_1)))


def _without_defaults(value: object, kept: FieldsByType) -> object:
    if isinstance(value, list):
        return [_without_defaults(item, kept) for item in value]
    if not isinstance(value, msgspec.Struct):
        return value
    config = value.__struct_config__
    spelled: dict[str, object] = {config.tag_field: config.tag} if config.tag_field else {}
    for field in _fields(type(value)):
        inner = getattr(value, field.name)
        if not _is_default(field, inner) or field.name in kept.get(type(value), ()):
            spelled[field.encode_name] = _without_defaults(inner, kept)
    return spelled


def _is_default(field: FieldInfo, value: object) -> bool:
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    # Python has `0 == False`, and JSON does not.
    return value == default and isinstance(value, bool) == isinstance(default, bool)


@cache
def _fields(kind: type[msgspec.Struct]) -> tuple[FieldInfo, ...]:
    return msgspec.structs.fields(kind)

"""Reads a model's arguments. Its type decides what a quoted list or number means; an unknown argument is refused."""

import difflib
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from codraft_contracts import limits, wire
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.tools import Tool
from codraft_gateway.schemas import input_schema

T = TypeVar("T", bound=Tool)


def read_arguments(tool: type[T], arguments: dict[str, Any]) -> T | Refusal:
    schema = input_schema(tool)
    if unknown := [name[:64] for name in arguments if name not in schema["properties"]][:8]:
        near = [match for name in unknown for match in difflib.get_close_matches(name, schema["properties"], n=1)]
        error = f"Unknown argument {', '.join(map(ascii, unknown))}. It takes: {', '.join(schema['properties'])}."
        return Refusal("invalid_request", error, suggestions=near)
    call = wire.convert(_as_typed(arguments, schema), tool, strict=False)
    if isinstance(call, Refusal):
        return replace(call, code="invalid_patch") if "`$.operations" in call.error else call
    try:
        size = len(msgspec.json.encode(call))
    except UnicodeEncodeError:
        return Refusal("invalid_request", "The arguments hold half of a surrogate pair, which is not text.")
    return too_large("The call", limits.BODY_BYTES) if size > limits.BODY_BYTES else call


def _as_typed(value: Any, schema: dict[str, Any]) -> Any:
    """A patch's values have no one type here, so they are left for their fields to read."""
    wanted = schema.get("type")
    if wanted in ("array", "object") and isinstance(value, str):
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            value = msgspec.json.decode(value)
    if wanted == "object" and isinstance(value, dict):
        return {name: _as_typed(inner, schema["properties"].get(name, {})) for name, inner in value.items()}
    if wanted == "array" and isinstance(value, list):
        return [_as_typed(item, schema["items"]) for item in value]
    return str(value) if wanted == "string" and type(value) is int else value

"""Tool definitions, from the contracts. Clients want an object root, typed properties, and no `$ref` or root union."""

import inspect
from functools import cache
from typing import Any

import msgspec
from mcp import types

from codraft_contracts.tools import Tool, name_of

ANY_VALUE = ["string", "number", "boolean", "array", "object", "null"]


@cache
def definition(tool: type[Tool]) -> types.Tool:
    description = " ".join(inspect.cleandoc(tool.__doc__ or "").split())
    return types.Tool(name=name_of(tool), description=description, input_schema=input_schema(tool))


@cache
def input_schema(tool: type[Tool]) -> dict[str, Any]:
    (root,), named = msgspec.json.schema_components([tool], ref_template="{name}")
    schema = _plain(root, named)
    del schema["properties"]["tool"], schema["description"]
    return schema | {"required": [name for name in schema["required"] if name != "tool"]}


def _plain(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    schema = {key: value for key, value in (named.get(schema.get("$ref", ""), {}) | schema).items() if key != "$ref"}
    schema.pop("title", None)
    if schema.get("default", ...) is None:
        del schema["default"]
    if options := [option for option in schema.pop("anyOf", []) if option != {"type": "null"}]:
        # An optional argument is simply left out, so it needs no null beside its type.
        only = _plain(options[0], named) if len(options) == 1 else {"type": [option["type"] for option in options]}
        return only | schema
    if "pattern" in schema:
        # The lookahead is for Python's `$`, and some clients' regular expressions have none.
        schema["pattern"] = schema["pattern"].removesuffix(r"(?!\n)")
    if "properties" in schema:
        schema["properties"] = {name: _plain(inner, named) for name, inner in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _plain(schema["items"], named)
    return {"type": "string" if "enum" in schema else ANY_VALUE} | schema

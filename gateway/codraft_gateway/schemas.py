"""Tool definitions, from the contracts, in the part of JSON Schema that every model API takes.

One schema that an API dislikes fails its client's whole request. So each node has one `type` or is a bare `anyOf`,
each array has `items`, and nothing uses `$ref` or `additionalProperties`. The gateway refuses unknown arguments itself.
"""

import inspect
from functools import cache
from typing import Any

import msgspec
from mcp import types

from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.tools import Tool, name_of
from codraft_gateway.output_schemas import OUTPUT_SCHEMAS

# These leave a release in the audit log, and change nothing that the person sees.
READS = (t.GetContext, t.SearchReference, t.Poll, t.Receive)
# These may replace or clear what a field holds.
OVERWRITES = (t.ProposePatch, Interact)

_ITEM = [{"type": name} for name in ("string", "number", "boolean", "object", "null")]
_LIST = {"type": "array", "items": {"anyOf": _ITEM}}
# With no `$ref`, a schema has a last level. Objects are open at every level, and the gateway takes any depth.
ANY_VALUE = [*_ITEM, {"type": "array", "items": {"anyOf": [*_ITEM, _LIST]}}]


@cache
def definition(tool: type[Tool]) -> types.Tool:
    description = " ".join(inspect.cleandoc(tool.__doc__ or "").split())
    annotations = types.ToolAnnotations(
        read_only_hint=tool in READS,
        destructive_hint=tool in OVERWRITES,
        # Every other change must have an id. A call over the bridge may leave its `request_id` out.
        idempotent_hint=tool is not Interact,
        open_world_hint=False,
    )
    return types.Tool(
        name=name_of(tool),
        description=description,
        input_schema=input_schema(tool),
        output_schema=OUTPUT_SCHEMAS[tool],
        annotations=annotations,
    )


@cache
def input_schema(tool: type[Tool]) -> dict[str, Any]:
    (root,), named = msgspec.json.schema_components([tool], ref_template="{name}")
    schema = _plain(root, named)
    del schema["properties"]["tool"], schema["description"]
    return schema | {"required": [name for name in schema["required"] if name != "tool"]}


def _plain(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    schema = {key: value for key, value in (named.get(schema.get("$ref", ""), {}) | schema).items() if key != "$ref"}
    schema.pop("title", None)
    schema.pop("additionalProperties", None)
    if schema.get("default", ...) is None:
        del schema["default"]
    if options := [option for option in schema.pop("anyOf", []) if option != {"type": "null"}]:
        # An optional argument is simply left out, so it needs no null beside its type.
        return _plain(options[0] | schema, named) if len(options) == 1 else _any_of(options, schema)
    if "pattern" in schema:
        # The lookahead is for Python's `$`, and some clients' regular expressions have none.
        schema["pattern"] = schema["pattern"].removesuffix(r"(?!\n)")
    if "properties" in schema:
        schema["properties"] = {name: _plain(inner, named) for name, inner in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _plain(schema["items"], named)
    if "enum" in schema:
        return {"type": "string"} | schema
    return schema if "type" in schema else _any_of(ANY_VALUE, schema)


def _any_of(options: list[Any], beside: dict[str, Any]) -> dict[str, Any]:
    """Vertex AI takes nothing beside an `anyOf`, so the description goes on the first option."""
    return {"anyOf": [options[0] | beside, *options[1:]]}

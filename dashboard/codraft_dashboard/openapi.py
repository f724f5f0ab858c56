"""The OpenAPI document. It is made from the `Route` rows and the contracts alone, so it cannot fall behind them."""

import inspect
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from codraft_contracts.refusals import Refusal
from codraft_dashboard.api import Route

DESCRIPTION = (
    "A script sends a bearer token from `codraft token`. Every refusal has one shape, and a stable `code`. "
    "After `unavailable` the outcome is unknown: repeat the request with the same id."
)

# A route's topic is its module's name, except for these. Generated clients take their names from it.
_TOPICS = {"records": "forms", "erasing": "audit"}

Schemas = Mapping[Any, dict[str, Any]]


def document(routes: Sequence[Route], prefix: str = "") -> dict[str, Any]:
    types = list(dict.fromkeys([Refusal, *(t for route in routes for t in (route.result, route.body) if t)]))
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Codraft", "version": version("codraft"), "description": DESCRIPTION},
        # A path alone is relative to wherever the document was fetched from.
        "servers": [{"url": prefix or "/"}],
        "paths": paths,
        "security": [{"bearer": []}],
        "components": {"schemas": components, "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: Schemas) -> dict[str, Any]:
    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    module = route.handler.__module__.rpartition(".")[2]
    topic = _TOPICS.get(module, module)
    in_path = [_parameter(name, "path") for name in re.findall(r"\{(\w+)\}", route.path)]
    operation = {
        "operationId": f"{topic}_{route.handler.__name__}",
        "tags": [topic],
        "summary": " ".join(summary.split()),
        "description": more,
        "parameters": in_path + [_parameter(name, "query") for name in route.query],
        "requestBody": _request_body(route, schemas),
        "responses": {
            "200": {"description": "Done.", **_json(schemas[route.result])},
            "default": {"description": "Refused.", **_json(schemas[Refusal])},
        },
    }
    return {key: value for key, value in operation.items() if value}


def _request_body(route: Route, schemas: Schemas) -> dict[str, Any] | None:
    if route.takes_a_file:
        as_bytes = {"schema": {"type": "string", "format": "binary"}}
        return {"required": True, "content": {"application/octet-stream": as_bytes}}
    return {"required": True, **_json(schemas[route.body])} if route.body else None


def _parameter(name: str, place: str) -> dict[str, Any]:
    return {"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}

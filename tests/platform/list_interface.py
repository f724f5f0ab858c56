"""Prints, as JSON, the commands, HTTP routes and MCP tools of whichever Codraft this Python has installed.

`offered` is all that a caller may use or read. `required` is what a caller must give, each beside what requires it.
It imports only what the first release has too.
"""

import json
import re

import typer

from codraft.main import cli
from codraft_contracts import probes
from codraft_dashboard import openapi
from codraft_dashboard.app import ROUTES
from codraft_gateway.schemas import input_schema
from codraft_gateway.server import TOOLS

offered, required = set(), set()


def add_command(name, command):
    offered.add(name)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        spellings = [f"argument {arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts
        for spelling in spellings:
            offered.add(option := f"{name} {spelling}")
            offered.update(f"{option} {choice}" for choice in each.type_descriptor.choices or ())
            if each.envvar:
                offered.add(f"{option} from {each.envvar}")
            if each.required:
                required.add((name, option))
    for word, inner in getattr(command, "commands", {}).items():
        add_command(f"{name} {word}", inner)


def add_schema(name, schema, named, *, is_input, within=()):
    """`within` has the references that led here, so that a recursive schema ends."""
    offered.add(name)
    if (reference := schema.get("$ref")) and reference not in within:
        add_schema(name, named[reference.rpartition("/")[2]], named, is_input=is_input, within=(*within, reference))
    offered.update(f"{name} = {value}" for value in schema.get("enum", ()))
    if is_input:
        required.update((name, f"{name}.{key}") for key in schema.get("required", ()))
    parts = [(name, each) for each in schema.get("anyOf", ())]
    parts += [(f"{name}.{key}", each) for key, each in schema.get("properties", {}).items()]
    parts += [(f"{name}.*", schema.get(key)) for key in ("items", "additionalProperties")]
    for inner_name, inner in parts:
        if isinstance(inner, dict):
            add_schema(inner_name, inner, named, is_input=is_input, within=within)


def add_route(name, operation, named):
    offered.add(name)
    offered.update(f"{name} ?{each['name']}" for each in operation.get("parameters", ()) if each["in"] == "query")
    for part, message in {"body": operation.get("requestBody", {}), **operation["responses"]}.items():
        if content := message.get("content", {}).get("application/json"):
            add_schema(f"{name} {part}", content["schema"], named, is_input=part == "body")


if __name__ == "__main__":
    add_command("codraft", typer.main.get_command(cli))
    document = openapi.document(ROUTES)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            add_route(f"{method.upper()} {re.sub(r'{.*?}', '*', path)}", operation, document["components"]["schemas"])
    offered.update(f"GET {path}" for path in probes.PATHS)
    for tool_name, tool in TOOLS.items():
        add_schema(f"tool {tool_name}", input_schema(tool), {}, is_input=True)
    print(json.dumps({"offered": sorted(offered), "required": sorted(required)}))

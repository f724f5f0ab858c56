"""The tools' definitions, held to the rules by which OpenAI and Gemini refuse a whole request.

Published, in the SDKs' own types:
- openai 3.76, `FunctionDefinition`: a name has up to 64 letters, digits, underscores and dashes.
- google-genai 3.12, `FunctionDeclaration` and `Schema`: the rule for a parameter's name, the keywords that exist, one
  `type` to a node, and an `enum` of strings only.

From the services' error messages, as their users have reported them:
- OpenAI, "array schema missing items": github.com/digitalocean-labs/mcp-digitalocean/issues/265
- OpenAI, "object schema missing properties", at the root: github.com/bnb-chain/bnbchain-mcp/issues/68
- Gemini, 'Unknown name "additionalProperties"': github.com/nanbingxyz/5ire/issues/42
- Gemini, `properties` and `required` "only allowed for OBJECT type": github.com/anomalyco/opencode/issues/11889
- Vertex AI, "schema didn't specify the schema type field": github.com/directus/mcp/issues/8
- Vertex AI, "When using any_of, it must be the only field set": github.com/anomalyco/opencode/issues/15795
"""

import re

import jsonschema_rs
import pytest

from codraft_gateway.schemas import definition
from codraft_gateway.server import TOOLS

FOR_ANY_TYPE = {"type", "description", "default", "title", "format", "nullable", "example"}
KEYWORDS = {
    "string": {"enum", "pattern", "minLength", "maxLength"},
    "number": {"minimum", "maximum"},
    "integer": {"minimum", "maximum"},
    "boolean": set(),
    "null": set(),
    "array": {"items", "minItems", "maxItems"},
    "object": {"properties", "required", "minProperties", "maxProperties"},
}


def check(node):
    if "anyOf" in node:
        assert list(node) == ["anyOf"]
        for option in node["anyOf"]:
            check(option)
        return
    assert isinstance(node["type"], str)
    assert set(node) <= FOR_ANY_TYPE | KEYWORDS[node["type"]]
    assert all(isinstance(choice, str) for choice in node.get("enum", []))
    assert set(node.get("required", [])) <= set(node.get("properties", {}))
    if node["type"] == "array":
        check(node["items"])
    for name, inner in node.get("properties", {}).items():
        assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name)
        check(inner)


@pytest.mark.parametrize("name", TOOLS)
def test_every_schema_keeps_to_the_rules_of_openai_and_gemini(name):
    tool = definition(TOOLS[name])
    assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", f"mcp__codraft__{tool.name}")
    for schema in (tool.input_schema, tool.output_schema):
        assert (schema["type"], bool(schema["properties"])) == ("object", True)
        jsonschema_rs.meta.validate(schema)
        check(schema)


@pytest.mark.parametrize(
    "value",
    ["text", 8, 0.5, True, None, [], ["a", 1], [{"kind": "taxi", "stops": [{"at": 9}]}], {"a": [[{}]]}, [[1], [2]]],
)
def test_rows_and_json_values_can_be_expressed(value):
    operation = {"op": "set", "path": ["items", 0, "cost"], "value": value}
    patch = {"binding": "b", "consumption_receipt_id": "r", "patch_id": "p", "operations": [operation]}
    jsonschema_rs.validate(definition(TOOLS["assisted_draft_propose_patch"]).input_schema, patch)
    interaction = {"action": "form_field_set", "form_id": "f", "field": "items", "value": value}
    jsonschema_rs.validate(definition(TOOLS["dashboard_interact"]).input_schema, interaction)


def test_the_annotations_tell_reads_from_writes():
    hints = {name: definition(tool).annotations for name, tool in TOOLS.items()}
    assert {name for name, hint in hints.items() if hint.read_only_hint} == {
        *("assisted_draft_context_get", "assisted_draft_reference_search", "conversation_poll", "conversation_receive")
    }
    overwriting = {name for name, hint in hints.items() if hint.destructive_hint}
    assert overwriting == {"assisted_draft_propose_patch", "dashboard_interact"}

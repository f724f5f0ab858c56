"""The capabilities and workflows that a job may name. The picker, the validator and the agent read the same list."""

from typing import Any

from codraft_contracts.values import Wire


class Entry(Wire):
    """`aliases` are slash commands without their slash. `parameters` is a JSON Schema."""

    name: str
    description: str = ""
    aliases: list[str] = []
    parameters: dict[str, Any] = {}


class Registry(Wire):
    capabilities: list[Entry] = []
    workflows: list[Entry] = []

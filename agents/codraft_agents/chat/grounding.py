"""Holds a model's values to what the site has: the page's options, and the results of its look-ups."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from codraft_agents.findings import Field, Unsettled
from codraft_agents.lookups import Lookups, Outcome
from codraft_agents.mcp_client import Json
from codraft_agents.page_options import changes_a_choice
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.written import Ambiguous, Unreadable, Value, Writer, read_value


@dataclass
class Grounded:
    """`values` can be proposed. `unlisted` name no option, and `notes` tell the person what else was left out."""

    values: dict[str, Any] = field(default_factory=dict)
    unsettled: list[Unsettled] = field(default_factory=list)
    unlisted: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


async def ground(
    values: dict[str, Any], fields: dict[str, Field], held: Json, lookups: Lookups, writer: Writer
) -> Grounded:
    """`values` and `fields` are by name, and the fields are those of `for_reading`."""

    async def outcome_of(name: str, value: Any) -> Outcome:
        entry = fields.get(name, {})
        if is_blank(value) or isinstance(value, dict):
            return Value(value)
        if "lookup" in entry:
            return await lookups.value_for(entry, value)
        result = read_value(entry, str(value), writer) if entry.get("on_page") else Value(value)
        return Unsettled(entry, str(value), result.choices) if isinstance(result, Ambiguous) else result

    grounded = Grounded()
    outcomes = await asyncio.gather(*(outcome_of(name, value) for name, value in values.items()))
    for (name, value), outcome in zip(values.items(), outcomes, strict=True):
        match outcome:
            case Value():
                grounded.values[name] = outcome.value
            case Unsettled():
                grounded.unsettled.append(outcome)
            case Unreadable() if "lookup" in fields[name]:
                grounded.notes.append(f"{fields[name]['label']}: {outcome.advice}")
            case Unreadable():
                grounded.unlisted[name] = value
    if changes_a_choice(((fields[name], value) for name, value in grounded.values.items() if name in fields), held):
        grounded.values, grounded.unlisted = grounded.values | grounded.unlisted, {}
    return grounded

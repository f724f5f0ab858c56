"""Turns words into a value from the site's own data. One clear match is taken, and several are asked about."""

import asyncio
from collections import Counter
from dataclasses import replace
from typing import Any

from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.mcp_client import Gateway, Json, new_id
from codraft_agents.replies import full_label
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal
from codraft_contracts.written import Unreadable, Value
from codraft_contracts.written.choices import ChoiceIndex, positions_with_words

# A button's text is at most 200 characters, with room here for a number that tells two alike apart.
CHOICE_CHARACTERS = 190

Outcome = Value | Unsettled | Unreadable


class Lookups:
    """For one turn. `context` is that turn's."""

    def __init__(self, gateway: Gateway, context: Json) -> None:
        self._gateway = gateway
        self._context = context
        self._found: dict[tuple[str, str], list[Json] | Refusal] = {}

    async def search(self, scope: str, query: str) -> list[Json] | Refusal:
        if (scope, query) not in self._found:
            answer = await self._gateway.attempt(
                t.SearchReference,
                consumption_receipt_id=self._context["consumption_receipt_id"],
                request_id=new_id("search"),
                reference_kind=scope,
                query=query[: limits.REFERENCE_NAME_CHARACTERS],
            )
            self._found[scope, query] = answer if isinstance(answer, Refusal) else answer["results"]
        return self._found[scope, query]

    async def value_for(self, field: Field, given: Any) -> Outcome:
        """`given` is the words for a field that has a `lookup`, or a list of them for a list."""
        if not isinstance(given, list):
            return await self._one(field, str(given))
        values = []
        for outcome in await asyncio.gather(*(self._one(field, str(words)) for words in given)):
            if isinstance(outcome, Unsettled):
                return Unreadable(f"“{outcome.typed[:60]}” could be {' or '.join(outcome.choices)}. Name one of them.")
            if isinstance(outcome, Unreadable):
                return outcome
            values.append(outcome.value)
        return Value(values)

    async def settle(self, form: Form, reading: Reading) -> None:
        """Replaces the words in a reading. They are searched for together, since each search may take seconds."""
        searched = [each for each in reading.placed if "lookup" in each.field and each.value is not None]
        outcomes = await asyncio.gather(*(self.value_for(each.field, each.value) for each in searched))
        for placed, outcome in zip(searched, outcomes, strict=True):
            _put(form, reading, placed, outcome)

    async def _one(self, field: Field, words: str) -> Outcome:
        scope, takes = field["lookup"], field.get("lookup_takes", "value")
        if known := self._found_earlier(scope, takes, words):
            return known
        results = await self.search(scope, words.strip(" .,;"))
        if isinstance(results, Refusal):
            why = "is not ticked" if results.code == "forbidden" else "did not answer"
            return Unreadable(f"the site's search {why}, so I could not look up “{words[:60]}”.")
        if not results:
            return Unreadable(f"the site's search found nothing for “{words[:60]}”.")
        best = _best(results, words)
        if len(best) == 1:
            return Value(best[0][takes])
        return Unsettled(field, words, _choices(best), values=[result[takes] for result in best])

    def _found_earlier(self, scope: str, takes: str, words: str) -> Value | None:
        """A model that has searched answers with a result's value, which the site's search may not know as a query."""
        for (searched, _), results in self._found.items():
            for result in results if searched == scope and not isinstance(results, Refusal) else ():
                if result["value"] == words:
                    return Value(result[takes])
        return None


def _put(form: Form, reading: Reading, placed: Placed, outcome: Outcome) -> None:
    position = reading.placed.index(placed)
    if isinstance(outcome, Value):
        reading.placed[position] = replace(placed, value=outcome.value)
        return
    del reading.placed[position]
    if isinstance(outcome, Unsettled):
        reading.ambiguous.append(outcome)
    elif placed.sure:
        reading.unplaced.append(f"{full_label(form, placed.field)}: {outcome.advice}")


def _best(results: list[Json], words: str) -> list[Json]:
    """The results that the words name, or else those that have all the words, or else all."""
    results = list({result["value"]: result for result in results}.values())
    values, labels = [result["value"] for result in results], [result["label"] for result in results]
    texts = [" ".join(result.values()) for result in results]
    positions = ChoiceIndex(values, labels).positions(words) or positions_with_words(texts, words)
    return [results[position] for position in positions] or results


def _choices(results: list[Json]) -> list[str]:
    """No two alike, since the answer comes back as its text."""
    texts = [
        clip(f"{each['label']} ({each['description']})" if "description" in each else each["label"], CHOICE_CHARACTERS)
        for each in results
    ]
    counts = Counter(text.casefold() for text in texts)
    return [text if counts[text.casefold()] == 1 else f"{text} ({number})" for number, text in enumerate(texts, 1)]

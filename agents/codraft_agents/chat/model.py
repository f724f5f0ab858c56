"""All that a chat knows of its model, whoever serves it."""

from collections.abc import Callable
from typing import Protocol

from codraft_agents.mcp_client import Json

OnText = Callable[[str], None]


class Model(Protocol):
    async def answer(self, messages: list[Json], schema: Json, on_text: OnText | None = None) -> str:
        """The model's answer to `messages`, each a `role` and a `content`. Raises `DriverFailed` if there is none.

        `schema` is a JSON Schema that is valid in strict mode. Not every server enforces it.
        `on_text` is given the whole text so far, each time that more arrives.
        """

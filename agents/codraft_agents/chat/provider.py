"""The `openai-compatible` provider: its models for the picker, and a chat with one of them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from codraft_agents.chat.driver import Chat
from codraft_agents.chat.endpoint import Endpoint, Model
from codraft_agents.mcp_client import open_gateway
from codraft_agents.probe import Probe, Unavailable
from codraft_contracts.providers import Assignment, Driver
from codraft_contracts.views import ModelOption

MOST_MODELS = 200

NOT_SET_UP = "No endpoint is set. An operator can start Codraft with --openai-base-url."
NO_MODELS = "The server lists no models. An operator can name them with --openai-models."


class OpenAiCompatible:
    name = "openai-compatible"

    def __init__(self, endpoint: Endpoint, models: Sequence[str], capacity: int) -> None:
        self.capacity = capacity
        self._endpoint = endpoint
        self._models = models
        self._probe = Probe(self.name, "OpenAI-compatible endpoint", self._find, self._labels(models))

    async def options(self) -> list[ModelOption]:
        return await self._probe.options()

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway, self._endpoint.client() as http:
            model = Model(http, assignment.model, self._endpoint.max_tokens, assignment.admit)
            yield Chat(gateway, model, assignment)

    async def _find(self) -> dict[str, str]:
        if not self._endpoint.base_url:
            raise Unavailable(NOT_SET_UP)
        listed = await self._endpoint.models()
        if not (models := self._models or sorted(listed)[:MOST_MODELS]):
            raise Unavailable(NO_MODELS)
        return self._labels(models)

    def _labels(self, models: Sequence[str]) -> dict[str, str]:
        return {model: f"{model} at {self._endpoint.host or 'an OpenAI-compatible endpoint'}" for model in models}

"""The two providers of chat models: their models for the picker, and a chat with one of them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from codraft_agents.chat.driver import Chat
from codraft_agents.mcp_client import open_gateway
from codraft_agents.probe import Probe, Unavailable
from codraft_agents.vendors.catalogue import Target, Vendor, from_environment, recipient
from codraft_contracts.providers import Assignment, Driver, DriverFailed, RecordRequest, RecordUsage
from codraft_contracts.views import ModelOption

if TYPE_CHECKING:
    from codraft_agents.vendors.model import ApiModel

MOST_MODELS = 500

NOT_SET_UP = "No endpoint is set. An operator can start Codraft with --openai-base-url."
NO_MODELS = "The server lists no chat models. An operator can name them with --openai-models."
TOO_MANY_MODELS = (
    "The server lists {count} models, too many to choose from. An operator can name some with --openai-models."
)
NO_SUCH_NAME = "Its vendor's API takes no model of this name. An operator can check --models."

# Two threads that import the same packages in another order can each meet one that is half imported.
_importing = threading.Lock()


@dataclass(frozen=True)
class NamedModel:
    """One entry of `--models`."""

    vendor: Vendor
    name: str
    label: str

    @property
    def id(self) -> str:
        return f"{self.vendor.prefix}:{self.name}"


class Api:
    name = "api"
    costs_tokens = True

    def __init__(self, models: Sequence[NamedModel], max_tokens: int, capacity: int) -> None:
        self.capacity = capacity
        self._max_tokens = max_tokens
        # Each is settled once, so a Launch goes to the address that its label named.
        self._targets: dict[str, Target] = {}
        self._probes = [
            Probe(self.name, model.label, partial(self._find, model), {model.id: model.label}) for model in models
        ]

    async def options(self) -> list[ModelOption]:
        return [option for found in await asyncio.gather(*(p.options() for p in self._probes)) for option in found]

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with _chat(self._targets[assignment.model], assignment) as chat:
            yield chat

    async def _find(self, model: NamedModel) -> dict[str, str]:
        """No request is made: a key is first tried by the first message."""
        if model.id not in self._targets:
            target = await asyncio.to_thread(from_environment, model.vendor, model.name, self._max_tokens)
            self._targets[model.id] = await _try_out(target)
        return {model.id: f"{model.label} at {recipient(self._targets[model.id])}"}


class OpenAiCompatible:
    name = "openai-compatible"
    costs_tokens = True

    def __init__(self, endpoint: Target, models: Sequence[str], capacity: int) -> None:
        """`endpoint` names no model."""
        self.capacity = capacity
        self._endpoint = endpoint
        self._models = models
        self._is_loaded = False
        self._probe = Probe(self.name, "OpenAI-compatible endpoint", self._find, self._labels(models))

    async def options(self) -> list[ModelOption]:
        return await self._probe.options()

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with _chat(replace(self._endpoint, name=assignment.model), assignment) as chat:
            yield chat

    async def _find(self) -> dict[str, str]:
        if not self._endpoint.address:
            raise Unavailable(NOT_SET_UP)
        if not self._is_loaded:
            await _try_out(self._endpoint)
            self._is_loaded = True
        from codraft_agents.vendors.listing import chat_models

        listed = await chat_models(self._endpoint)
        if not (models := self._models or listed):
            raise Unavailable(NO_MODELS)
        if len(models) > MOST_MODELS:
            raise Unavailable(TOO_MANY_MODELS.format(count=len(models)))
        return self._labels(models)

    def _labels(self, models: Sequence[str]) -> dict[str, str]:
        return {model: f"{model} at {recipient(self._endpoint)}" for model in models}


@asynccontextmanager
async def _chat(target: Target, assignment: Assignment) -> AsyncIterator[Driver]:
    try:
        model = await asyncio.to_thread(load_model, target, assignment.record_request, assignment.record_usage)
    except Unavailable as why:
        raise DriverFailed("exited", str(why)) from None
    try:
        async with open_gateway(assignment) as gateway:
            yield Chat(gateway, model, assignment)
    finally:
        await model.close()


async def _try_out(target: Target) -> Target:
    """Loads the SDK ahead of a Launch. Returns the target with the address that the SDK would use."""
    model = await asyncio.to_thread(load_model, target, _refuse, _refuse)
    await model.close()
    return model.target


async def _refuse(*_: object) -> NoReturn:
    raise DriverFailed("exited")


def load_model(target: Target, record_request: RecordRequest, record_usage: RecordUsage) -> "ApiModel":
    with _importing:
        from pydantic_ai.exceptions import UserError

        from codraft_agents.vendors.model import ApiModel

        try:
            return ApiModel(target, record_request, record_usage)
        except UserError:
            raise Unavailable(NO_SUCH_NAME) from None

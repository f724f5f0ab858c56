"""A provider that is somebody else's program. It is offered only once this very copy has shown that it can be confined.

Switches come and go between versions, so none is taken on trust. In a rehearsal the program is pointed at a stand-in
for its vendor, on loopback and with no real key, and the request that it sends there must offer the model no tool.
"""

import asyncio
import shutil
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from aiohttp import web

from codraft_agents.mcp_client import Json
from codraft_agents.probe import Probe, Unavailable
from codraft_contracts.forms.faults import clip
from codraft_contracts.providers import DriverFailed
from codraft_contracts.views import ModelOption

NO_KEY = "rehearsal"


class Installed(ABC):
    name: str
    title: str
    # The option that names the program, and the way to sign it in.
    flag: str
    sign_in: str

    costs_tokens = True

    def __init__(self, program: str, models: Sequence[str], capacity: int) -> None:
        self.capacity = capacity
        self._program = program
        self._models = models
        self._probe = Probe(self.name, self.title, self._find, self._labels(models))
        self._rehearsed: dict[tuple[Path, int], Sequence[str]] = {}

    async def options(self) -> list[ModelOption]:
        return await self._probe.options()

    async def confined(self) -> str:
        """The program's path, for a Launch. It may have updated itself since the probe."""
        try:
            path = self._path()
            await self._rehearse_once(path)
        except Unavailable as why:
            raise DriverFailed("exited", str(why)) from None
        return path

    async def _find(self) -> dict[str, str]:
        path = self._path()
        if not await self._is_signed_in(path):
            raise Unavailable(f"{self.title} is not signed in. {self.sign_in}")
        return self._labels(await self._rehearse_once(path))

    def _path(self) -> str:
        if (found := shutil.which(Path(self._program).expanduser())) is None:
            raise Unavailable(f"{self.title} was not found. An operator can install it, or name it with {self.flag}.")
        return str(Path(found).absolute())

    async def _rehearse_once(self, path: str) -> Sequence[str]:
        if (copy := _identity(path)) not in self._rehearsed:
            try:
                async with _stand_in() as (url, requests):
                    models = await self._rehearse(path, url)
            except* (DriverFailed, LookupError, TypeError, ValueError):
                raise self._unconfined("it does not take the settings that switch its own tools off") from None
            if not requests:
                raise self._unconfined("the tools that it offers a model could not be checked")
            if tools := sorted({name for request in requests for name in tools_in(request)}):
                raise self._unconfined(f"it keeps tools of its own ({clip(', '.join(tools), 200)})")
            self._rehearsed[copy] = models
        return self._rehearsed[copy]

    def _unconfined(self, why: str) -> Unavailable:
        return Unavailable(f"This version of {self.title} cannot be confined: {why}. Try another version.")

    def _labels(self, models: Sequence[str]) -> dict[str, str]:
        return {model: f"{model} through {self.title}, at {self._recipient()}" for model in models}

    @abstractmethod
    def _recipient(self) -> str:
        """Where the program sends its requests."""

    @abstractmethod
    async def _is_signed_in(self, path: str) -> bool: ...

    @abstractmethod
    async def _rehearse(self, path: str, url: str) -> Sequence[str]:
        """Has the program begin a turn against `url`, with no tool of Codraft's. Returns the models to offer."""


def tools_in(request: Any) -> Iterator[str]:
    """Under `tools` at any depth: some models are told of theirs inside the input, and some in namespaces."""
    if isinstance(request, dict):
        for tool in request.get("tools") or []:
            yield from tools_in(tool) if tool.get("tools") else [tool.get("name") or tool["type"]]
        yield from tools_in([value for key, value in request.items() if key != "tools"])
    elif isinstance(request, list):
        for item in request:
            yield from tools_in(item)


def _identity(path: str) -> tuple[Path, int]:
    file = Path(path).resolve()
    return file, file.stat().st_ctime_ns


@asynccontextmanager
async def _stand_in() -> AsyncIterator[tuple[str, list[Json]]]:
    """Refuses every request in a way that no program waits out, and keeps those that were meant for a model."""
    requests: list[Json] = []

    async def refuse(request: web.BaseRequest) -> web.Response:
        if request.method == "POST" and "model" in (body := await request.json()):
            requests.append(body)
        response = web.json_response({"error": {"type": "invalid_request_error", "message": NO_KEY}}, status=400)
        response.force_close()
        return response

    server = await asyncio.get_running_loop().create_server(web.Server(refuse, access_log=None), "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", requests
    finally:
        server.close()

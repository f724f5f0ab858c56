"""Codex, as an app server in a home folder of its own, which holds nothing of the operator's but their sign-in.

Given an MCP server, Codex adds tools of its own to read resources. So the driver is the MCP client: it offers Codex
the tools that the gateway lists, and relays each call.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

import msgspec

from codraft_agents.brief import as_json, launch_brief
from codraft_agents.mcp_client import Json, open_gateway
from codraft_agents.programs.child import Child, inherited, scratch, start
from codraft_agents.programs.codex_settings import WITHOUT_TOOLS, arguments
from codraft_agents.programs.installed import NO_KEY, Installed
from codraft_agents.programs.sleeper import Sleeper
from codraft_agents.vendors.catalogue import host_of, setting
from codraft_contracts.providers import Assignment, Driver, DriverFailed
from codraft_contracts.refusals import NO_SUCH_TOOL, Refusal
from codraft_contracts.tasks import background
from codraft_contracts.values import Usage

Relay = Callable[[str, Json], Awaitable[Json | Refusal]]
RecordUsage = Callable[[Usage], Awaitable[None]]

SIGN_IN = "An operator can start Codraft with a valid OPENAI_API_KEY, or run `codex login`."
NO_SUCH_MODEL = "This account has no such model. Choose another."
NOT_AN_OBJECT = Refusal("invalid_request", "The arguments must be a JSON object.")
KEY = "OPENAI_API_KEY"
METHOD_NOT_FOUND = -32601


class Codex(Installed):
    name = "codex"
    title = "Codex"
    flag = "--codex-program"
    sign_in = SIGN_IN

    _catalogue: bytes

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        path, account = await self.confined(), inherited(KEY, "OPENAI_BASE_URL")
        async with open_gateway(assignment) as gateway, self._serve(path, account) as child:
            tools = [
                {"type": "function", "name": t.name, "description": t.description, "inputSchema": t.input_schema}
                for t in (await gateway.client.list_tools()).tools
            ]
            codex = _Codex(child, assignment.admit, gateway.request, assignment.record_usage)
            async with background(codex.listen()):
                await codex.initialize()
                await codex.start_thread(assignment.model, await launch_brief(assignment), tools)
                yield codex

    def _recipient(self) -> str:
        return host_of(setting("OPENAI_BASE_URL")) or "OpenAI"

    async def _is_signed_in(self, path: str) -> bool:
        return KEY in inherited(KEY) or _sign_in_file().is_file()

    async def _rehearse(self, path: str, url: str) -> Sequence[str]:
        """Each model has its own tools, so each is tried."""
        with scratch() as folder:
            async with start([path, "debug", "models", "--bundled"], inherited() | _home(folder), folder) as child:
                known = msgspec.json.decode(await child.output() or b"")["models"]
        self._catalogue = msgspec.json.encode({"models": [model | WITHOUT_TOOLS for model in known]})
        listed = sorted((model for model in known if model["visibility"] == "list"), key=lambda m: m["priority"])
        models = self._models or [model["slug"] for model in listed]
        async with self._serve(path, inherited() | {KEY: NO_KEY, "OPENAI_BASE_URL": url}) as child:
            codex = _Rehearsal(
                child, lambda: asyncio.sleep(0), lambda *_: asyncio.sleep(0, NO_SUCH_TOOL), lambda _: asyncio.sleep(0)
            )
            async with background(codex.listen()):
                await codex.initialize()
                for model in models:
                    await codex.start_thread(model, NO_KEY, [])
                    await codex.greet()
        return models

    @asynccontextmanager
    async def _serve(self, path: str, account: dict[str, str]) -> AsyncIterator[Child]:
        url = account.pop("OPENAI_BASE_URL", None)
        provider: Json = {"base_url": url} if url else {}
        with scratch() as folder:
            if KEY in account:
                provider = {"base_url": "https://api.openai.com/v1", "env_key": KEY} | provider
            else:
                # A link, not a copy: Codex renews its token in place, and the old one then stops working.
                (folder / "home" / "auth.json").symlink_to(_sign_in_file())
                provider["requires_openai_auth"] = True
            catalogue = folder / "models.json"
            catalogue.write_bytes(self._catalogue)
            command = [path, "app-server", *arguments(str(catalogue), provider)]
            async with start(command, account | _home(folder), folder) as child:
                yield child


class _Codex(Sleeper):
    def __init__(
        self, child: Child, admit: Callable[[], Awaitable[None]], relay: Relay, record_usage: RecordUsage
    ) -> None:
        super().__init__(child, admit)
        self._relay = relay
        self._record_usage = record_usage
        self._model = ""
        # The thread's input and output tokens: all so far, and those that are on record.
        self._tokens = self._recorded_tokens = (0, 0)
        self._thread = ""
        self._turn: str | None = None

    async def initialize(self) -> None:
        client = {"name": "codraft", "version": version("codraft")}
        await self._call("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        self._child.send({"method": "initialized"})

    async def start_thread(self, model: str, instructions: str, tools: list[Json]) -> None:
        confined = {"ephemeral": True, "approvalPolicy": "never", "sandbox": "read-only", "environments": []}
        given = {"model": model, "baseInstructions": instructions, "dynamicTools": tools}
        started = await self._call("thread/start", confined | given)
        if started["model"] != model:
            raise DriverFailed("exited", NO_SUCH_MODEL)
        self._thread, self._model = started["thread"]["id"], model

    async def _call(self, method: str, params: Json) -> Json:
        return await self._ask(lambda request_id: {"id": request_id, "method": method, "params": params})

    def _begin(self, words: str) -> None:
        self._turn = None
        params = {"threadId": self._thread, "input": [{"type": "text", "text": words}]}
        self._child.send({"id": "turn", "method": "turn/start", "params": params})

    def _interrupt(self) -> None:
        if self._turn:
            params = {"threadId": self._thread, "turnId": self._turn}
            self._child.send({"id": next(self._ids), "method": "turn/interrupt", "params": params})

    async def _hear(self, message: Json) -> None:
        match message:
            case {"method": "item/tool/call", "id": call_id, "params": call}:
                given = call["arguments"]
                result = await self._relay(call["tool"], given) if isinstance(given, dict) else NOT_AN_OBJECT
                content = [{"type": "inputText", "text": as_json(result)}]
                answer = {"contentItems": content, "success": not isinstance(result, Refusal)}
                self._child.send({"id": call_id, "result": answer})
            case {"method": _, "id": call_id}:
                # An approval, or anything else that it may ask for.
                self._child.send({"id": call_id, "error": {"code": METHOD_NOT_FOUND, "message": "Not allowed."}})
            case {"method": "turn/started", "params": {"turn": turn}}:
                self._turn = turn["id"]
                if self._interrupted:
                    self._interrupt()
            case {"method": "thread/tokenUsage/updated", "params": {"tokenUsage": {"total": total}}}:
                self._tokens = (total["inputTokens"], total["outputTokens"])
            case {"method": "model/rerouted", "params": {"toModel": model}}:
                self._model = model
            case {"method": "turn/completed", "params": {"turn": turn}}:
                await self._record_turn()
                self._completed(turn)
            case {"id": "turn", "error": _}:
                raise DriverFailed("exited")
            case {"id": request_id}:
                self._answered(request_id, message.get("result"))

    async def _record_unfinished_turn(self) -> None:
        await self._record_turn()

    async def _record_turn(self) -> None:
        read, written = (now - before for now, before in zip(self._tokens, self._recorded_tokens, strict=True))
        self._recorded_tokens = self._tokens
        if read or written:
            await self._record_usage(Usage(model=self._model, input_tokens=read, output_tokens=written))

    def _completed(self, turn: Json) -> None:
        if turn["status"] == "failed" and not self._interrupted:
            raise _failure((turn.get("error") or {}).get("codexErrorInfo"))
        self._asleep.set()


class _Rehearsal(_Codex):
    def _completed(self, turn: Json) -> None:
        """The stand-in refuses every turn."""
        self._asleep.set()


def _home(folder: Path) -> dict[str, str]:
    return dict.fromkeys(("HOME", "CODEX_HOME"), str(folder / "home"))


def _sign_in_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute() / "auth.json"


def _failure(info: Json | str | None) -> DriverFailed:
    """`info` is a name, or an HTTP status under one."""
    match next(iter(info.values())).get("httpStatusCode") if isinstance(info, dict) else info:
        case "unauthorized" | HTTPStatus.UNAUTHORIZED | HTTPStatus.FORBIDDEN:
            return DriverFailed("sign_in", SIGN_IN)
        case "usageLimitExceeded" | "rateLimitExceeded" | HTTPStatus.TOO_MANY_REQUESTS:
            return DriverFailed("rate_limited")
        case "contextWindowExceeded":
            return DriverFailed("too_large")
        case "modelNotFound" | HTTPStatus.NOT_FOUND:
            return DriverFailed("exited", NO_SUCH_MODEL)
    return DriverFailed("exited")

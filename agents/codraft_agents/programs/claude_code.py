"""Claude Code, with the gateway as its only MCP server and none of its tools, settings, memory or transcripts.

It keeps the operator's home folder, because its sign-in lives there.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from codraft_agents.brief import as_json, launch_brief
from codraft_agents.mcp_client import Json
from codraft_agents.programs.child import Child, inherited, scratch, start
from codraft_agents.programs.claude_account import account
from codraft_agents.programs.installed import NO_KEY, Installed
from codraft_agents.programs.sleeper import Sleeper
from codraft_contracts.providers import OVERLOADED, Assignment, Driver, DriverFailed
from codraft_contracts.tasks import background
from codraft_contracts.values import Usage

SERVER = "codraft"
CONNECT_POLL_SECONDS = 0.05

SIGN_IN = "An operator can start Codraft with a valid ANTHROPIC_API_KEY, or run `claude auth login`."
NO_GATEWAY = "Claude Code could not connect to Codraft's gateway."
OWN_TOOLS = "Claude Code offered the model tools that are not Codraft's."
NO_SUCH_MODEL = "This account has no such model. Choose another."
ORGANIZATION_REFUSES = "The account's organization does not allow this sign-in. An operator can set ANTHROPIC_API_KEY."
ON_HOLD = "The account is on hold. An operator can take that up with the provider."

# The model that is named in a message which Claude Code wrote itself.
NOT_A_MODEL = "<synthetic>"
# Claude Code reports this status as a plain `server_error`.
OVERLOADED_STATUS = 529
INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")

HOME = ("HOME", "CLAUDE_CONFIG_DIR")
SWITCHES = {
    "ENABLE_TOOL_SEARCH": "false",
    "CLAUDE_CODE_MAX_RETRIES": "2",
    # The person consented to one model.
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
}
CONFINED = (
    *("--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--tools", "", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--allowedTools", f"mcp__{SERVER}__*", "--permission-mode", "dontAsk", "--no-session-persistence"),
)


class ClaudeCode(Installed):
    name = "claude-code"
    title = "Claude Code"
    flag = "--claude-program"
    sign_in = SIGN_IN

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        # Claude Code fills in the variable itself, so the key is in no argument and no file.
        server = {"type": "http", "url": assignment.mcp_url, "headers": {"Authorization": "Bearer ${CODRAFT_KEY}"}}
        command = [await self.confined(), *CONFINED, "--mcp-config", as_json({"mcpServers": {SERVER: server}})]
        environment = inherited(*HOME, *account().variables, direct=urlsplit(assignment.mcp_url).hostname or "")
        with scratch() as folder:
            instructions = folder / "brief.md"
            instructions.write_text(await launch_brief(assignment), "utf-8")
            command += [f"--model={assignment.model}", "--system-prompt-file", str(instructions)]
            async with start(command, environment | SWITCHES | {"CODRAFT_KEY": assignment.key}, folder) as child:
                claude = _Claude(child, assignment)
                async with background(claude.listen()):
                    await claude.control("initialize")
                    await claude.await_gateway()
                    yield claude

    def _recipient(self) -> str:
        return account().recipient

    async def _is_signed_in(self, path: str) -> bool:
        with scratch() as folder:
            async with start(
                [path, "auth", "status"], inherited(*HOME, *account().variables) | SWITCHES, folder
            ) as child:
                return await child.output() is not None

    async def _rehearse(self, path: str, url: str) -> Sequence[str]:
        environment = inherited(*HOME) | SWITCHES | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": NO_KEY}
        with scratch() as folder:
            async with start([path, *CONFINED, "--system-prompt", NO_KEY], environment, folder) as child:
                child.send(_control("initialize", "1"))
                child.send(_user(NO_KEY))
                child.stdin.close()
                (answer,) = [m["response"]["response"] async for m in child.messages() if _is_answer(m)]
        # Full ids only: an alias may come to mean another model.
        return self._models or list(dict.fromkeys(model["resolvedModel"] for model in answer["models"]))


class _Claude(Sleeper):
    def __init__(self, child: Child, assignment: Assignment) -> None:
        super().__init__(child, assignment.admit)
        self._record_usage = assignment.record_usage
        self._answered_by: str | None = None
        self._error: str | None = None

    async def control(self, subtype: str) -> Json:
        return await self._ask(lambda request_id: _control(subtype, request_id))

    async def await_gateway(self) -> None:
        """Without its server it would go on to call the model, and report success."""
        while True:
            statuses = [server["status"] for server in (await self.control("mcp_status"))["mcpServers"]]
            if statuses == ["connected"]:
                return
            if statuses != ["pending"]:
                raise DriverFailed("exited", NO_GATEWAY)
            await asyncio.sleep(CONNECT_POLL_SECONDS)

    def _begin(self, words: str) -> None:
        self._error = self._answered_by = None
        self._child.send(_user(words))

    def _interrupt(self) -> None:
        self._child.send(_control("interrupt", next(self._ids)))

    async def _hear(self, message: Json) -> None:
        match message:
            case {"response": answer} if _is_answer(message):
                self._answered(answer["request_id"], None if "error" in answer else answer.get("response", {}))
            case {"type": "system", "subtype": "init", "tools": tools}:
                if not all(tool.startswith(f"mcp__{SERVER}__") for tool in tools):
                    raise DriverFailed("exited", OWN_TOOLS)
            case {"type": "assistant"}:
                self._error = message.get("error")
                if (model := message.get("message", {}).get("model")) != NOT_A_MODEL:
                    self._answered_by = model
            case {"type": "result"}:
                await self._record_turn(message.get("usage") or {})
                if message.get("is_error") and not self._interrupted:
                    raise _failure(
                        "overloaded" if message.get("api_error_status") == OVERLOADED_STATUS else self._error
                    )
                self._asleep.set()

    async def _record_unfinished_turn(self) -> None:
        """Claude Code totals a turn's tokens only at its end."""
        await self._record_turn({})

    async def _record_turn(self, counts: Json) -> None:
        model, self._answered_by = self._answered_by, None
        if model:
            await self._record_usage(_usage(model, counts))


def _is_answer(message: Json) -> bool:
    return message.get("type") == "control_response"


def _control(subtype: str, request_id: str) -> Json:
    return {"type": "control_request", "request_id": request_id, "request": {"subtype": subtype}}


def _user(words: str) -> Json:
    return {"type": "user", "message": {"role": "user", "content": words}, "client_composed": True}


def _usage(model: str, counts: Json) -> Usage:
    input_tokens = sum(counts.get(name) or 0 for name in INPUT_COUNTS) if counts else None
    return Usage(model=model, input_tokens=input_tokens, output_tokens=counts.get("output_tokens"))


def _failure(error: str | None) -> DriverFailed:
    match error:
        case "authentication_failed":
            return DriverFailed("sign_in", SIGN_IN)
        case "oauth_org_not_allowed":
            return DriverFailed("sign_in", ORGANIZATION_REFUSES)
        case "account_on_hold":
            return DriverFailed("sign_in", ON_HOLD)
        case "billing_error":
            return DriverFailed("no_credit")
        case "overloaded":
            return DriverFailed("exited", OVERLOADED)
        case "rate_limit":
            return DriverFailed("rate_limited")
        case "max_output_tokens":
            return DriverFailed("cut_off")
        case "model_not_found":
            return DriverFailed("exited", NO_SUCH_MODEL)
    return DriverFailed("exited")

"""The vendors' three model APIs on loopback. A request waits there until the test answers it, as the model would."""

import asyncio
import json
from dataclasses import dataclass, field

from aiohttp import web

from support.api import new_id
from support.waiting import until

LISTED = ["Small-Model", "large-model"]


@dataclass
class Request:
    api: str
    body: dict
    headers: dict
    response: asyncio.Future = field(default_factory=asyncio.Future)

    @property
    def tools(self):
        """Codex's newer models are told of their tools in the input, inside namespaces."""
        inline = [tool for item in self.body.get("input", []) for tool in item.get("tools", [])]
        groups = [tool.get("tools", [tool]) for tool in [*self.body.get("tools", []), *inline]]
        return sorted(tool["name"].removeprefix("mcp__codraft__") for group in groups for tool in group)

    def result_of(self, call_id):
        if self.api == "responses":
            (output,) = [i["output"] for i in self.body["input"] if i.get("call_id") == call_id and "output" in i]
        else:
            blocks = [b for m in self.body["messages"] if isinstance(m["content"], list) for b in m["content"]]
            (output,) = [block["content"] for block in blocks if block.get("tool_use_id") == call_id]
        return json.JSONDecoder().raw_decode(output if isinstance(output, str) else output[0]["text"])[0]


class MockModel:
    """It is the programs' proxy too, so a request for any other host ends here, in `strays`."""

    async def start(self):
        self.reset()
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def close(self):
        await self._runner.cleanup()

    def reset(self):
        """`status` refuses every request, as does the response that `refusal` makes. `probes` counts model lists."""
        self.requests, self.strays, self.status, self.probes = [], [], None, 0
        self.unknown_paths, self.refusal = [], None

    @property
    def received(self):
        return json.dumps([[request.body, request.headers] for request in self.requests], ensure_ascii=False)

    async def request(self):
        """The next one that waits for an answer."""
        return await until(lambda: next((each for each in self.requests if not each.response.done()), None))

    async def call(self, tool, **arguments):
        """Answers with a tool call, and returns the result that the program then sends back."""
        request, call_id = await self.request(), new_id("call")
        request.response.set_result(TOOL_CALLS[request.api](call_id, tool, json.dumps(arguments)))
        return (await self.request()).result_of(call_id)

    async def say(self, content, **more):
        """Answers in text, which ends a program's turn. Returns the request."""
        request = await self.request()
        text = content if isinstance(content, str) else json.dumps(content)
        request.response.set_result(TEXTS[request.api](text, **more))
        return request

    async def refuse(self, status, **headers):
        (request := await self.request()).response.set_result(_error(status, headers))
        return request

    async def _handle(self, incoming):
        if incoming.method == "CONNECT" or not incoming.raw_path.startswith("/"):
            self.strays.append(incoming.raw_path)
            return _error(403)
        if incoming.path == "/v1/models":
            self.probes += 1
            return _error(self.status) if self.status else web.json_response({"data": [{"id": m} for m in LISTED]})
        if (api := incoming.path.removeprefix("/v1/")) not in TEXTS:
            self.unknown_paths.append(incoming.path)
            return _error(404)
        self.requests.append(request := Request(api, await incoming.json(), dict(incoming.headers)))
        if self.status:
            request.response.set_result(_error(self.status, {"Retry-After": "0"}))
        elif self.refusal:
            request.response.set_result(self.refusal())
        return await request.response


def _error(status, headers=None):
    kind = {401: "authentication_error", 429: "rate_limit_error"}.get(status, "invalid_request_error")
    body = {"type": "error", "error": {"type": kind, "message": "RAW-PROVIDER-OUTPUT"}}
    return web.json_response(body, status=status, headers=headers)


def _stream(*events):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return web.Response(text=body, content_type="text/event-stream")


def _anthropic(block, delta, stop_reason):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock", "content": []}
    return _stream(
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(item):
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return _stream(
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": new_id("response"), "usage": usage}},
    )


TOOL_CALLS = {
    "messages": lambda call_id, tool, arguments: _anthropic(
        {"type": "tool_use", "id": call_id, "name": f"mcp__codraft__{tool}", "input": {}},
        {"type": "input_json_delta", "partial_json": arguments},
        "tool_use",
    ),
    "responses": lambda call_id, tool, arguments: _responses(
        {"type": "function_call", "call_id": call_id, "name": tool, "arguments": arguments}
    ),
}
TEXTS = {
    "messages": lambda text: _anthropic({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn"),
    "responses": lambda text: _responses(
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    ),
    "chat/completions": lambda text, finish_reason="stop": web.json_response(
        {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}]}
    ),
}

"""Ollama's own chat route, in place of its OpenAI-style one.

That one cannot be asked for a larger context, and cuts a longer prompt without a word. This one takes `num_ctx`, and
with `truncate` off it refuses what does not fit. pydantic-ai knows only the first, so the request is put across here.
"""

from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import msgspec

from codraft_agents.mcp_client import Json
from codraft_agents.vendors.openai_style import OpenAiStyleClient, event

# Ollama loads the model again for each new size, so there are few: this one and its doubles.
LEAST_CONTEXT_TOKENS = 16_384
ANSWER_ROOM_TOKENS = 4096
# On the safe side: English takes about four bytes a token.
BYTES_PER_TOKEN = 2.5


class OllamaClient(OpenAiStyleClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        root = request.url.path.removesuffix("/chat/completions").removesuffix("/v1")
        body = _native_request(msgspec.json.decode(await request.aread()))
        native = self.build_request("POST", request.url.copy_with(path=f"{root}/api/chat"), json=body)
        return await super().send(native, **options)

    async def _events(self, response: httpx2.Response) -> AsyncGenerator[bytes]:
        async for line in response.aiter_lines():
            if line.startswith("{"):
                yield event(_chunk(msgspec.json.decode(line)))


def _native_request(body: Json) -> Json:
    max_tokens = body["max_tokens"]
    needed = len(msgspec.json.encode(body["messages"])) / BYTES_PER_TOKEN + min(max_tokens, ANSWER_ROOM_TOKENS)
    context_tokens = LEAST_CONTEXT_TOKENS
    while context_tokens < needed:
        context_tokens *= 2
    options = {"num_ctx": context_tokens, "num_predict": max_tokens}
    if "temperature" in body:
        options["temperature"] = body["temperature"]
    return {
        "model": body["model"],
        "messages": body["messages"],
        "format": body.get("response_format", {}).get("json_schema", {}).get("schema", "json"),
        "options": options,
        "truncate": False,
        "shift": False,
    }


def _chunk(line: Json) -> Json:
    if "error" in line:
        return {"error": {"message": line["error"]}}
    message = line.get("message", {})
    delta = {"content": message.get("content", ""), "reasoning": message.get("thinking")}
    chunk = {"model": line.get("model"), "choices": [{"delta": delta, "finish_reason": line.get("done_reason")}]}
    if "prompt_eval_count" in line:
        read, written = line["prompt_eval_count"], line.get("eval_count", 0)
        chunk["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return chunk

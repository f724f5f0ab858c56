"""An OpenAI-compatible endpoint on loopback, whose answers the caller writes a chunk at a time."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import web

CHAT = ("openai-compatible", "streaming")


class StreamedAnswer:
    def __init__(self, response):
        self._response = response
        self.finished = asyncio.Event()

    async def write(self, text, finish_reason=None):
        choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
        chunk = {"id": "one", "object": "chat.completion.chunk", "created": 1, "model": CHAT[1], "choices": [choice]}
        await self._response.write(f"data: {json.dumps(chunk)}\n\n".encode())

    async def finish(self, text=""):
        await self.write(text, "stop")
        await self._response.write(b"data: [DONE]\n\n")
        self.finished.set()


@asynccontextmanager
async def streaming_model():
    """Gives the options of `codraft serve` that name it, and a queue with a `StreamedAnswer` for each request."""
    answers = asyncio.Queue()

    async def models(_):
        return web.json_response({"object": "list", "data": [{"id": CHAT[1], "object": "model"}]})

    async def complete(request):
        await request.read()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        answers.put_nowait(answer := StreamedAnswer(response))
        await answer.finished.wait()
        return response

    app = web.Application()
    app.add_routes([web.get("/v1/models", models), web.post("/v1/chat/completions", complete)])
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield ["--openai-base-url", f"http://127.0.0.1:{runner.addresses[0][1]}/v1"], answers
    finally:
        await runner.cleanup()

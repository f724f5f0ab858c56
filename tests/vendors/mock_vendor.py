"""A vendor's API on loopback, which plays the replies that a test has lined up. It is the proxy for all other hosts."""

import asyncio
from dataclasses import dataclass, field
from hashlib import sha256

from aiohttp import web

FAKE_KEY = "fake-vendor-key"
HANG_UP = object()
SCHEMA = {
    "type": "object",
    "properties": {"reply": {"type": "string"}},
    "required": ["reply"],
    "additionalProperties": False,
}
MESSAGES = [
    {"role": "system", "content": "Fill in the form."},
    {"role": "user", "content": "Grüße"},
    {"role": "assistant", "content": "Nonsense"},
    {"role": "user", "content": "Mend it."},
]


@dataclass
class Received:
    path: str
    headers: dict
    raw: bytes
    body: dict | None
    dropped: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def hash(self):
        return sha256(self.raw).hexdigest()


class MockVendor:
    async def start(self, tls=None):
        self.requests, self.strays, self.replies = [], [], []
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        return self

    async def close(self):
        await self._runner.cleanup()

    def will(self, *replies):
        """The last reply is repeated."""
        self.requests, self.replies = [], list(replies)

    async def _handle(self, incoming):
        if incoming.method == "CONNECT" or not incoming.raw_path.startswith("/"):
            self.strays.append(incoming.raw_path)
            return web.Response(status=403)
        raw = await incoming.read()
        request = Received(incoming.raw_path, incoming.headers, raw, await incoming.json() if raw else None)
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        try:
            return await reply(incoming)
        except asyncio.CancelledError:
            request.dropped.set()
            raise


def whole(status, body, **headers):
    async def reply(_):
        return web.json_response(body, status=status, headers={"retry-after-ms": "1", **headers})

    return reply


def stream(wire, *steps):
    """A step is bytes to send, an event to wait for, or `HANG_UP`."""

    async def reply(incoming):
        response = web.StreamResponse(headers={"content-type": wire.content_type})
        for step in steps:
            if isinstance(step, asyncio.Event):
                await step.wait()
            elif step is HANG_UP:
                incoming.transport.close()
            else:
                await response.prepare(incoming)
                await response.write(step)
        return response

    return reply


def answer(wire, text='{"reply":"Hi"}', *finish, **more):
    return stream(wire, wire.start(), wire.text(text), wire.end(*finish, **more))


class Record:
    """Stands where the broker does. Once `refusal` is set, no request is admitted."""

    def __init__(self):
        self.hashes, self.usages, self.refusal = [], [], None

    async def request(self, request_hash, _size_bytes):
        if self.refusal:
            raise self.refusal
        self.hashes.append(request_hash)
        return self._waive

    async def _waive(self):
        pass

    async def usage(self, usage, _answer_characters):
        self.usages.append(usage)

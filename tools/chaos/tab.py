"""A person's socket. All that it knows of a session came in frames, and after a break it resumes where it was."""

import asyncio
import json
import socket
from contextlib import suppress

import aiohttp

from chaos.ledger import PATIENCE_SECONDS, RETRY_SECONDS

ASK_SECONDS = 0.005


class GoneError(Exception):
    """The tab has been told that its session is no more."""


class Tab:
    def __init__(self, http, urls, headers, random):
        self._http, self._urls, self._headers, self._random = http, urls, headers, random
        self._socket, self._following, self._gone = None, {}, set()
        self._reading, self._changed = asyncio.Event(), asyncio.Event()
        self._reading.set()

    async def run(self):
        while not asyncio.current_task().cancelling():
            with suppress(aiohttp.ClientError, OSError, TimeoutError):
                await self._listen()
            await asyncio.sleep(RETRY_SECONDS)

    async def follow(self, session_id):
        self._following[session_id] = {"version": 0, "messages": [], "patches": []}
        await self._send(type="follow", sessionId=session_id, version=0)

    async def unfollow(self, session_id):
        await self._send(type="unfollow", sessionId=session_id)
        return self._following.pop(session_id)

    async def until(self, session_id, version, holds):
        while (view := self._following[session_id])["version"] < version or not holds(view):
            if session_id in self._gone:
                raise GoneError
            self._changed.clear()
            await self._changed.wait()
        return view

    def is_open(self):
        return self._socket is not None and not self._socket.closed

    def drop(self):
        if self.is_open() and (raw := self._socket.get_extra_info("socket")):
            with suppress(OSError), socket.fromfd(raw.fileno(), raw.family, raw.type) as same:
                same.shutdown(socket.SHUT_RDWR)

    async def stall(self, seconds):
        """It reads nothing and keeps asking for everything, or the kernel's buffers would hide the stall."""
        self._reading.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    for session_id in list(self._following):
                        await self._send(type="follow", sessionId=session_id, version=0)
                    await asyncio.sleep(ASK_SECONDS)
        self._reading.set()

    async def _listen(self):
        url = self._random.choice(self._urls)
        async with asyncio.timeout(PATIENCE_SECONDS):
            self._socket = await self._http.ws_connect(url, headers=self._headers, heartbeat=2 * PATIENCE_SECONDS)
        async with self._socket:
            await self._resume()
            async for message in self._socket:
                await self._reading.wait()
                if message.type == aiohttp.WSMsgType.TEXT:
                    self._hear(json.loads(message.data))

    async def _resume(self):
        for session_id, view in list(self._following.items()):
            await self._send(type="follow", sessionId=session_id, version=view["version"])

    def _hear(self, frame):
        if frame["type"] == "session":
            self._merge(frame["session"])
        elif frame["type"] == "refused" and frame["refusal"]["code"] == "session_not_found":
            self._gone.add(frame["sessionId"])
            self._changed.set()

    def _merge(self, new):
        if old := self._following.get(new["sessionId"]):
            for part, name in (("messages", "messageId"), ("patches", "patchId")):
                new[part] = list({each[name]: each for each in old[part] + new[part]}.values())
            self._following[new["sessionId"]] = new
            self._changed.set()

    async def _send(self, **frame):
        """A frame that is lost with its socket is made up for by the next one's resuming."""
        if self.is_open():
            with suppress(aiohttp.ClientError, OSError):
                await self._socket.send_json(frame)

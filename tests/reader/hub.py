"""A model hub on loopback, which serves the real files and can hold back, damage or cut off the weights."""

import asyncio
import hashlib
from contextlib import asynccontextmanager
from functools import cache

from aiohttp import web

from codraft_agents.reader.model.download import download
from codraft_agents.reader.model.prepare import DEFAULT_ANSWERS, SIMILARITY, WEIGHTS

CHUNK_BYTES = 20_000_000


@cache
def real_files():
    """By repository, then by name. They come from the real hub's cache."""
    repositories = [DEFAULT_ANSWERS, SIMILARITY]
    folders = download(repositories, lambda *_: None)
    return {
        repository.name: {name: folder / name for name in repository.files}
        for repository, folder in zip(repositories, folders, strict=True)
    }


class Hub:
    """The weights stop after their first part until `flowing` is set. `fault` is None, "damage" or "cut"."""

    def __init__(self):
        self.requests, self.fault, self.flowing = [], None, asyncio.Event()
        self.flowing.set()

    async def handle(self, request):
        self.requests.append((request.method, request.path))
        owner, name, kind, revision, *rest = request.path.removeprefix("/api/models").strip("/").split("/")
        if not (files := real_files().get(f"{owner}/{name}")):
            return web.Response(status=404, headers={"X-Error-Code": "RepoNotFound"})
        if kind == "revision":
            siblings = [{"rfilename": each} for each in files]
            return web.json_response({"id": f"{owner}/{name}", "sha": revision, "siblings": siblings})
        if kind == "tree":
            return web.json_response(
                [
                    {"type": "file", "path": each, "size": file.stat().st_size, "oid": _etag(file)}
                    for each, file in files.items()
                ]
            )
        return await self._send(request, files["/".join(rest)], revision)

    async def _send(self, request, file, revision):
        size = file.stat().st_size
        headers = {"ETag": f'"{_etag(file)}"', "X-Repo-Commit": revision, "Content-Length": str(size)}
        response = web.StreamResponse(headers=headers)
        await response.prepare(request)
        with file.open("rb") as content:
            while request.method == "GET" and (chunk := content.read(CHUNK_BYTES)):
                if file.name == WEIGHTS and content.tell() > CHUNK_BYTES:
                    await self.flowing.wait()
                    if self.fault == "cut":
                        request.transport.close()
                        break
                    chunk = bytes(len(chunk)) if self.fault == "damage" else chunk
                await response.write(chunk)
        return response


@cache
def _etag(file):
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@asynccontextmanager
async def running_hub():
    hub, application = Hub(), web.Application()
    application.router.add_route("*", "/{path:.*}", hub.handle)
    runner = web.AppRunner(application, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    hub.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield hub
    finally:
        await runner.cleanup()

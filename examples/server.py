"""A stand-in for your site: `python examples/server.py FOLDER [PORT]` serves a folder, signs tokens, takes bookings."""

import asyncio
import os
import socket
import sys
import time
from pathlib import Path

import jwt
from aiohttp import web

SECRET = os.environ.get("CODRAFT_EMBED_SECRET") or sys.exit("Set CODRAFT_EMBED_SECRET to the one that Codraft has.")
# The pages name Codraft's usual address. examples/run.py says where it really is.
USUAL_CODRAFT_URL = "http://127.0.0.1:8470"
CODRAFT_URL = os.environ.get("CODRAFT_URL", USUAL_CODRAFT_URL)


async def codraft_token(request: web.Request) -> web.Response:
    user = "ada"  # In your app: whoever this request is signed in as. If nobody, answer 401.
    now = int(time.time())
    claims = {"sub": user, "forms": ["*"], "iat": now, "exp": now + 300}
    return web.Response(text=jwt.encode(claims, SECRET, "HS256"), headers={"Cache-Control": "no-store"})


async def book(request: web.Request) -> web.Response:
    return web.Response(text=f"Booked: {await request.text()}")


def main(folder: str, port: str = "8000") -> None:
    async def index(request: web.Request) -> web.Response:
        page = await asyncio.to_thread(Path(folder, "index.html").read_text, "utf-8")
        return web.Response(text=page.replace(USUAL_CODRAFT_URL, CODRAFT_URL), content_type="text/html")

    app = web.Application()
    app.add_routes([web.get("/codraft-token", codraft_token), web.post("/bookings", book)])
    app.add_routes([web.get("/", index), web.static("/", folder)])
    listener = socket.create_server(("127.0.0.1", int(port)))
    print(f"Open http://localhost:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None)


if __name__ == "__main__":
    main(*sys.argv[1:])

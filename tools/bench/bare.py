"""The baselines, laid out as `codraft serve` is: one process, uvloop, and a nats-server of the same settings."""

import asyncio
import json
import socket
import sys
import time
from pathlib import Path

import uvicorn
from aiohttp import web
from mcp import types
from mcp.server import Server

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft.running import run_until_signalled
from codraft_contracts.connection import connect

PAGE = """<!doctype html><input id="title"><script>
const opening = indexedDB.open("bare");
opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
opening.onsuccess = () => {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => { window.ready = true; };
  socket.onmessage = ({ data }) => {
    const write = opening.result.transaction("drafts", "readwrite");
    write.objectStore("drafts").put({ title: data }, "draft");
    write.oncomplete = () => { document.getElementById("title").value = data; };
  };
};
</script>"""
# A partial reply is not stored, so its baseline stores nothing either.
TEXT_PAGE = """<!doctype html><p></p><script>
const socket = new WebSocket(`ws://${location.host}/socket`);
socket.onopen = () => { window.ready = true; };
socket.onmessage = ({ data }) => { document.querySelector("p").textContent = data; };
</script>"""


async def floor(caller, responder):
    """One POST, that makes one NATS request, that makes one acknowledged append."""
    await responder.jetstream().add_stream(name="BARE", subjects=["bare.log.>"])
    tasks = set()

    async def append(message):
        await responder.request("bare.log.one", message.data, 30)
        await responder.publish(message.reply, b"{}")

    async def accept(message):
        tasks.add(task := asyncio.create_task(append(message)))
        task.add_done_callback(tasks.discard)

    async def post(request):
        return web.Response(body=(await caller.request("bare.command", await request.read(), 30)).data)

    await responder.subscribe("bare.command", cb=accept)
    return [web.post("/floor", post)]


def painting():
    sockets = []

    async def page(_):
        return web.Response(text=PAGE, content_type="text/html")

    async def text_page(_):
        return web.Response(text=TEXT_PAGE, content_type="text/html")

    async def hold(request):
        sockets.append(opened := web.WebSocketResponse(compress=False))
        await opened.prepare(request)
        await opened.receive()
        return opened

    async def push(request):
        text, sent = await request.text(), time.time()
        await sockets[-1].send_str(text)
        return web.json_response(sent)

    return [web.get("/", page), web.get("/text", text_page), web.get("/socket", hold), web.post("/push", push)]


def no_op_tool():
    async def list_tools(_context, _params):
        return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])

    async def call_tool(_context, _params):
        return types.CallToolResult(content=[types.TextContent(type="text", text="{}")], structured_content={})

    schemas = {"nothing": {"type": "object"}}
    server = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool, get_tool_input_schema=schemas.get)
    return server.streamable_http_app(stateless_http=True, json_response=True)


async def main(data):
    http, mcp = (socket.create_server(("127.0.0.1", 0), backlog=2048) for _ in range(2))
    async with (
        private_server(DataFolder(data)) as access,
        connect(access, "operator") as caller,
        connect(access, "operator") as responder,
    ):
        app = web.Application()
        app.add_routes([*await floor(caller, responder), *painting()])
        await (runner := web.AppRunner(app, access_log=None)).setup()
        await web.SockSite(runner, http).start()
        print(json.dumps([f"http://127.0.0.1:{listener.getsockname()[1]}" for listener in (http, mcp)]), flush=True)
        await uvicorn.Server(uvicorn.Config(no_op_tool(), log_level="critical", timeout_keep_alive=75)).serve([mcp])


if __name__ == "__main__":
    run_until_signalled(main(Path(sys.argv[1])))

"""A site on another origin that embeds Codraft, under a strict Content-Security-Policy."""

import json
import time
from contextlib import asynccontextmanager
from pathlib import Path

import jwt
from aiohttp import web
from aiohttp.test_utils import TestServer

from support.api import Api, new_id
from support.server import Server

ROOT = Path(__file__).parents[2]
LIBRARIES = ROOT / "tests/embedding/libraries/node_modules"
SECRET = "a-secret-of-the-tests-that-is-long-enough"
TEXT = {"type": "string"}
TRIP = {
    "title": "Trip",
    "x-codraft": {"id": "trip"},
    "properties": {
        "name": TEXT,
        "notes": TEXT,
        "nights": {"type": "integer"},
        "start": {"type": "string", "format": "date"},
        "cabin": {"enum": ["economy", "business", "first"]},
        "stops": {"type": "array", "items": {"enum": ["oslo", "rome", "riga"]}},
        "insured": {"type": "boolean"},
        "meals": {"type": "array", "items": {"enum": ["breakfast", "lunch", "dinner"]}},
        "floor": {"enum": [1, 2]},
        "address": {"type": "object", "properties": {"city": TEXT, "zip": TEXT}},
        "guests": {"type": "array", "items": {"type": "object", "properties": {"name": TEXT, "password": TEXT}}},
        "tags": {"type": "array", "items": TEXT},
        "phone": TEXT,
        "locker": TEXT,
        "diary": {"type": "string", "x-codraft": {"disclosure": "never"}},
    },
}
NOTE = {
    "title": "Note",
    "x-codraft": {"id": "note", "submitPolicy": "agent_allowed", "editable": True},
    "properties": {"text": TEXT},
}


def sign(user, forms=("trip", "note"), seconds=300, secret=SECRET, **more):
    return jwt.encode({"sub": user, "forms": forms, "exp": time.time() + seconds} | more, secret, "HS256")


class Host:
    """`user` is who its back end says is signed in. With `status`, that is all that its token route answers.

    The next tokens last `lifetimes` seconds, and any after those outlast the test. Pages are sent with `headers`.
    """

    def reset(self):
        self.user, self.lifetimes, self.status = new_id("ann"), [], 200
        self.pages, self.tokens, self.posted, self.folder = {}, [], [], None
        self.post_status = 200
        self.headers, self.forms = {}, ("trip", "note")
        return self

    def api(self, token):
        return Api(self.codraft.http, self.codraft.dashboard_url, token)

    def page(self, body, path="/"):
        script = f'<script src="{self.codraft.dashboard_url}/embed.js" defer></script>'
        head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Site</title>{script}'
        self.pages[path] = f"{head}<main><h1>Site</h1>{body}</main>"
        return self.url + path

    def real_page(self, body, path="/"):
        """A page that may run inline scripts and the libraries under `/lib/`, and whose token allows any form."""
        self.headers, self.forms = {"Content-Security-Policy": ""}, ("*",)
        return self.page(body, path)

    async def answer(self, request):
        if request.path == "/codraft-token":
            self.tokens.append(sign(self.user, self.forms, seconds=self.lifetimes.pop() if self.lifetimes else 300))
            return web.Response(status=self.status, text=self.tokens[-1] if self.status == 200 else "No.")
        if request.method == "POST":
            self.posted.append(list((await request.post()).items()))
            if request.path not in self.pages:
                return web.Response(text="Thank you.", status=self.post_status)
        if self.folder and (file := self.folder / request.path[1:]).is_file():
            return web.FileResponse(file)
        url = self.codraft.dashboard_url
        policy = (
            f"default-src 'none'; script-src 'self' {url}; style-src 'self'; img-src 'self'; "
            f"connect-src 'self' {url} {url.replace('http', 'ws')}; require-trusted-types-for 'script'"
        )
        text = self.pages.get(request.path, "")
        headers = {"Content-Security-Policy": policy} | self.headers
        return web.Response(text=text, content_type="text/html", headers=headers)


@asynccontextmanager
async def running_host(folder, *more_options):
    host, app = Host().reset(), web.Application()
    app.router.add_static("/lib", LIBRARIES, follow_symlinks=True)
    app.router.add_route("*", "/{path:.*}", host.answer)
    (folder / "forms").mkdir()
    for form in (TRIP, NOTE):
        (folder / f"forms/{form['x-codraft']['id']}.json").write_text(json.dumps(form))
    async with TestServer(app) as site:
        host.url = f"http://localhost:{site.port}"
        options = ("--forms", folder / "forms", "--allowed-origins", host.url, "--embed-secret", SECRET)
        host.codraft = await Server(folder / "data", *options, *more_options).start()
        try:
            await host.codraft.api().patch("/api/settings", {"assistance": True})
            yield host
        finally:
            await host.codraft.close()

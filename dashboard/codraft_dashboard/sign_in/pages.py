"""The page that says why a sign-in failed. It needs no script, and has the look of the dashboard's own messages."""

import asyncio
import re
from html import escape
from typing import Final
from urllib.parse import urlencode

from aiohttp import web

from codraft_dashboard.dashboard import DASHBOARD

OIDC_START: Final = "/login/oidc"
OIDC_CALLBACK: Final = "/login/oidc/callback"
STALE_LINK: Final = "This sign-in link is no longer good"

_PAGE: Final = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="{prefix}/favicon.svg" type="image/svg+xml">
{styles}
<title>{title} · Codraft</title>
</head>
<body><main><div class="card message-page stack">
<h1>{title}</h1>
<p>{cause}</p>
<p class="actions">{actions}</p>
</div></main></body>
</html>
"""


async def not_signed_in(request: web.Request, title: str, cause: str, *, status: int, path: str = "/") -> web.Response:
    """`cause` may have `code` in backticks. `path` is the page that the person was on their way to."""
    config = request.app[DASHBOARD].config
    prefix = escape(config.prefix)
    sheets = await asyncio.to_thread(lambda: sorted(config.pages.glob("assets/index-*.css")))
    actions = [f'<a class="button" href="{prefix}{escape(path)}">Go to the dashboard</a>']
    if config.oidc:
        url = escape(f"{config.url}{OIDC_START}?{urlencode({'next': path})}")
        actions.insert(0, f'<a class="button primary" href="{url}">Sign in with single sign-on</a>')
    html = _PAGE.format(
        prefix=prefix,
        styles="".join(f'<link rel="stylesheet" href="{prefix}/assets/{sheet.name}">' for sheet in sheets),
        title=escape(title),
        cause=re.sub("`([^`]*)`", r"<code>\1</code>", escape(cause, quote=False)),
        actions=" ".join(actions),
    )
    return web.Response(status=status, text=html, content_type="text/html")

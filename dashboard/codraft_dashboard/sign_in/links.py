"""`/login`: the link that `codraft serve` prints for the owner, and those from `codraft token --link`."""

import time

from aiohttp import web

from codraft_dashboard.dashboard import DASHBOARD
from codraft_dashboard.guards import same
from codraft_dashboard.sign_in import cookies, pages, way_back
from codraft_dashboard.tokens import OWNER


async def login(request: web.Request) -> web.Response:
    config, token = request.app[DASHBOARD].config, request.query.get("token", "").strip()
    if same(token, config.login_secret):
        return await cookies.sign_in(request, OWNER, "/", link_signed=config.login_secret_made)
    link = config.tokens.read_own(token, "login")
    if link is None:
        return await pages.not_signed_in(request, pages.STALE_LINK, way_back.for_unknown_link(token), status=401)
    if link.expires <= time.time():
        cause = f"A link lasts for an hour. {way_back.for_link(link.person)}"
        return await pages.not_signed_in(request, pages.STALE_LINK, cause, status=401)
    return await cookies.sign_in(request, link.person, "/", link_signed=link.signed)

"""The built front end. The pages hold nobody's data, so need no sign-in."""

import asyncio
from collections.abc import Mapping

import msgspec
from aiohttp import hdrs, web

from codraft_contracts.forms.catalog import built_in_form_ids
from codraft_contracts.forms.form import Form
from codraft_dashboard import prefix
from codraft_dashboard.dashboard import DASHBOARD

BUILT_IN_FORMS = built_in_form_ids()
FOR_EVER = "public, max-age=31536000, immutable"
NOT_BUILT = "The pages have not been built. Run `make run`, or install Codraft with pip."


async def page(request: web.Request) -> web.StreamResponse:
    """A file of the build, if the path names one. Any other path outside the API is a page of the application."""
    if request.path.startswith("/api/"):
        raise web.HTTPNotFound
    root = request.app[DASHBOARD].config.pages
    files = await asyncio.to_thread(lambda: {f"/{f.relative_to(root).as_posix()}": f for f in root.rglob("*.*")})
    is_asset = request.path.startswith("/assets/")
    if file := files.get(request.path):
        return web.FileResponse(file, headers={hdrs.CACHE_CONTROL: FOR_EVER if is_asset else "no-cache"})
    if is_asset:
        raise web.HTTPNotFound
    if "/index.html" not in files:
        return web.Response(status=503, text=NOT_BUILT)
    html = await asyncio.to_thread(files["/index.html"].read_bytes)
    forms = request.app[DASHBOARD].config.sites.default.catalog.forms
    html = prefix.in_page(html, request.app[DASHBOARD].config.prefix)
    html = html.replace(b"</body>", _built_in_manifests(forms) + b"</body>")
    response = web.Response(body=html, content_type="text/html", headers={hdrs.CACHE_CONTROL: "no-cache"})
    response.enable_compression()
    return response


def _built_in_manifests(forms: Mapping[str, Form]) -> bytes:
    """These come with the page, so that Tasks and Jobs can be typed in even if no later request is answered."""
    manifests = msgspec.json.encode([forms[form_id].manifest for form_id in BUILT_IN_FORMS])
    # A `<` could end the element.
    return b'<script type="application/json" id="built-in-forms">%b</script>' % manifests.replace(b"<", rb"\u003c")

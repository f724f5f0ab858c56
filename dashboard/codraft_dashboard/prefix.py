"""Serving under the path of `--public-url`. A proxy may strip that prefix, so a request may have it or not.

It is taken off before routing, so no route and no guard sees it. Whatever names an address to a browser puts it back.
"""

from typing import Any

from aiohttp import web

# With a prefix the metrics are at the root only, so that no spelling of their path gets by a proxy's rule against them.
METRICS = "/metrics"


def strip_from_requests(runner: web.AppRunner, prefix: str) -> None:
    """Call it once the runner is set up. A middleware would come too late: aiohttp has routed by then."""
    if not prefix or (server := runner.server) is None:
        return
    make_request = server.request_factory

    def make_request_without_prefix(*parts: Any) -> web.BaseRequest:
        request = make_request(*parts)
        given = request.rel_url
        if not f"{given.raw_path}/".startswith(f"{prefix}/"):
            return request
        url = given.with_path(given.raw_path.removeprefix(prefix) or "/", encoded=True, keep_query=True)
        return request if url.path == METRICS else request.clone(rel_url=url)

    server.request_factory = make_request_without_prefix


def in_page(html: bytes, prefix: str) -> bytes:
    """The build names its files relative to the page, which fails at a deep link, and the CSP allows no `<base>`."""
    html = html.replace(b'="./', f'="{prefix}/'.encode())
    return html.replace(b"</head>", f"{meta_element(prefix)}</head>".encode())


def meta_element(prefix: str) -> str:
    return f'<meta name="codraft-prefix" content="{prefix}" />'

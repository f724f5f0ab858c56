"""An origin or a host as an operator types it, turned into what a browser sends."""

import re
from urllib.parse import urlsplit

from codraft.problem import Problem

DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9._-]+|[0-9a-f:.]+")


def origin_of(given: str, setting: str) -> str:
    """As a browser writes it in an Origin header. `setting` is named if it is no origin."""
    problem = Problem(f"{setting} takes an origin with no path, such as https://forms.example.com, not {given!r}.")
    if not is_web_address(given):
        raise problem
    parts, host = urlsplit(given.strip()), host_in(given) or ""
    if parts.path.strip("/") or parts.username is not None:
        raise problem
    port = "" if parts.port in (None, DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://[{host}]{port}" if ":" in host else f"{parts.scheme}://{host}{port}"


def is_web_address(given: str) -> bool:
    return given.strip().lower().startswith(("http://", "https://")) and host_in(given) is not None


def host_in(given: str) -> str | None:
    """The host alone, of a URL or of a host with or without a port. None if no browser could send such a host."""
    text = given.strip().lower()
    if text.count(":") > 1 and _HOST.fullmatch(text):
        # An IPv6 address without its brackets.
        return text
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        # Reading the port is what checks it.
        host, _ = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    return host if _HOST.fullmatch(host) else None

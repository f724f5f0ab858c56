"""An origin as an operator types it, turned into what a browser sends."""

from urllib.parse import urlsplit

from codraft.problem import Problem

DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def origin_of(given: str, setting: str) -> str:
    """As a browser writes it in an Origin header. `setting` is named if it is no origin."""
    problem = Problem(f"{setting} takes an origin with no path, such as https://forms.example.com, not {given!r}.")
    try:
        parts = urlsplit(given.strip().lower())
        host = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
    except ValueError:
        raise problem from None
    if parts.scheme not in DEFAULT_PORTS or not host or parts.path.strip("/") or "*" in host:
        raise problem
    return f"{parts.scheme}://{host.removesuffix(DEFAULT_PORTS[parts.scheme])}"

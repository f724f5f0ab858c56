"""Reads the addresses at which people and agents reach Codraft: `--public-url` and `--mcp-url`."""

import re

from codraft.origins import is_web_address, origin_of
from codraft.problem import Problem

_ORIGIN = r"https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?"
_URL = re.compile(rf"(?P<origin>{_ORIGIN})(?P<path>(/[^?#]*)?)", re.IGNORECASE)
# These need no escaping in a URL, in HTML or in a cookie's name and path. A browser would resolve `.` and `..`.
_PREFIX = re.compile(r"(/(?!\.\.?(/|$))[A-Za-z0-9._~-]+)*")


def parse_public_url(given: str) -> str:
    """An origin as a browser writes it, then any path prefix, with no last slash."""
    if not (parts := _URL.fullmatch(given.strip())):
        raise Problem(f"--public-url takes an address such as https://example.com/codraft, not {given!r}.")
    prefix = parts["path"].rstrip("/")
    if not _PREFIX.fullmatch(prefix):
        raise Problem(f"The path of --public-url takes letters, digits and . _ ~ - between slashes, not {prefix!r}.")
    return origin_of(parts["origin"], "--public-url") + prefix


def parse_mcp_url(given: str | None) -> str | None:
    """Agents are given it as it is, so it is only trimmed and checked."""
    url = (given or "").strip()
    if url and not is_web_address(url):
        raise Problem(f"--mcp-url takes an address such as https://example.com/codraft/mcp, not {given!r}.")
    return url or None

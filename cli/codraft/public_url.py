"""Reads `--public-url`: an origin as a browser writes it, then any path prefix, with no last slash."""

import re

from codraft.origins import origin_of
from codraft.problem import Problem

_ORIGIN = r"https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?"
_URL = re.compile(rf"(?P<origin>{_ORIGIN})(?P<path>(/[^?#]*)?)", re.IGNORECASE)
# These need no escaping in a URL, in HTML or in a cookie's name and path. A browser would resolve `.` and `..`.
_PREFIX = re.compile(r"(/(?!\.\.?(/|$))[A-Za-z0-9._~-]+)*")


def parse_public_url(given: str) -> str:
    if not (parts := _URL.fullmatch(given.strip())):
        raise Problem(f"--public-url takes an address such as https://example.com/codraft, not {given!r}.")
    prefix = parts["path"].rstrip("/")
    if not _PREFIX.fullmatch(prefix):
        raise Problem(f"The path of --public-url takes letters, digits and . _ ~ - between slashes, not {prefix!r}.")
    return origin_of(parts["origin"], "--public-url") + prefix

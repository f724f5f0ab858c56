"""One spelling of a JSON value (RFC 8785), so that Python and TypeScript agree on its hash."""

import hashlib
from typing import Any

import rfc8785


def canonical(value: Any) -> bytes:
    """Raises `rfc8785.CanonicalizationError` for what a page cannot hold exactly, such as a 20-digit integer."""
    return rfc8785.dumps(value)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

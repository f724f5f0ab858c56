"""The public keys that a site publishes at its JWKS address.

They are fetched when a token first needs them, again every few minutes, and early for a key id that is new. However
many tokens ask, the site gets at most one request in `RETRY_SECONDS`.
"""

import asyncio
import json
import math
import time
from collections.abc import Callable
from typing import Final

import aiohttp
import jwt
import structlog

FRESH_SECONDS: Final = 300
# While the address fails, the keys that it last gave are trusted for this long.
STALE_SECONDS: Final = 3600
RETRY_SECONDS: Final = 5
FETCH_SECONDS: Final = 4
DOCUMENT_BYTES: Final = 256 * 1024
# A key that is published must not be one that can also sign.
ALGORITHMS: Final = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")

log = structlog.get_logger()


class KeysUnavailable(Exception):
    """Says why, in words that hold nothing of the answer."""


class PublishedKeys:
    def __init__(self, url: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.url = url
        self._clock = clock
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._asked_at = -math.inf
        self._fetching = asyncio.Lock()

    async def matching(self, key_id: str | None) -> list[jwt.PyJWK]:
        """The keys with this id, or all of them for a token that names none. Raises `KeysUnavailable`."""
        if self._clock() - self._fetched_at > FRESH_SECONDS or not self._known(key_id):
            async with self._fetching:
                await self._refresh()
        age, last_fetch_failed = self._clock() - self._fetched_at, self._asked_at > self._fetched_at
        if age > STALE_SECONDS or (last_fetch_failed and not self._known(key_id)):
            raise KeysUnavailable("the last fetch failed")
        return self._known(key_id)

    def _known(self, key_id: str | None) -> list[jwt.PyJWK]:
        return [key for key in self._keys if key_id in (None, key.key_id)]

    async def _refresh(self) -> None:
        if self._clock() - self._asked_at < RETRY_SECONDS:
            return
        try:
            self._keys = await fetch_keys(self.url)
        except KeysUnavailable as error:
            self._asked_at = self._clock()
            log.warning("site_keys_unavailable", url=self.url, error=str(error))
        else:
            self._fetched_at = self._asked_at = self._clock()


async def fetch_keys(url: str) -> list[jwt.PyJWK]:
    """Raises `KeysUnavailable`."""
    try:
        document = json.loads(await _download(url))
        published = jwt.PyJWKSet.from_dict(document).keys
    except (ValueError, TypeError, AttributeError, jwt.PyJWTError):
        raise KeysUnavailable("its answer is not a JSON Web Key Set with a usable key") from None
    keys = [key for key in published if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig")]
    if not keys:
        raise KeysUnavailable("it has no public key for signatures")
    return keys


async def _download(url: str) -> bytes:
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(FETCH_SECONDS), trust_env=True) as http,
            http.get(url, allow_redirects=False) as response,
        ):
            if response.status != 200:
                raise KeysUnavailable(f"it answered with status {response.status}")
            body = b""
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > DOCUMENT_BYTES:
                    raise KeysUnavailable(f"its answer is over {DOCUMENT_BYTES // 1024} KiB")
            return body
    except TimeoutError:
        raise KeysUnavailable(f"it did not answer in {FETCH_SECONDS} seconds") from None
    except aiohttp.ClientSSLError:
        raise KeysUnavailable("its certificate or TLS was refused") from None
    except aiohttp.ClientError:
        raise KeysUnavailable("it cannot be reached") from None

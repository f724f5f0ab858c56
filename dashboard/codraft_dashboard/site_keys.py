"""The public keys that a site publishes at its JWKS address.

They are fetched when a token first needs them, again every few minutes, and early for a token that none fits.
However many tokens ask, the site gets at most one request in `RETRY_SECONDS`.
"""

import asyncio
import math
import time
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any, Final

import aiohttp
import jwt
import msgspec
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


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class PublishedKeys:
    def __init__(self, url: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.url = url
        self._clock = clock
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._asked_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def matching(self, key_id: str | None) -> list[jwt.PyJWK]:
        """The keys with this id, or all of them for a token that names none. Raises `KeysUnavailable`."""
        age = self._clock() - self._fetched_at
        if age > STALE_SECONDS or not self._known(key_id):
            return await self.fetched_again(key_id)
        if age > FRESH_SECONDS:
            fetching = self._fetch_once()
            # While the address is failing, it may hang too. A key that is still trusted does not wait for that.
            if not self._last_fetch_failed:
                await asyncio.shield(fetching)
        return self._known(key_id)

    async def fetched_again(self, key_id: str | None) -> list[jwt.PyJWK]:
        """As `matching`, for a token that no known key fits. A site may give a new key the old one's id, or none."""
        await asyncio.shield(self._fetch_once())
        if self._last_fetch_failed:
            raise KeysUnavailable("the last fetch failed")
        return self._known(key_id)

    @property
    def _last_fetch_failed(self) -> bool:
        return self._asked_at > self._fetched_at

    def _known(self, key_id: str | None) -> list[jwt.PyJWK]:
        return [key for key in self._keys if key_id in (None, key.key_id)]

    def _fetch_once(self) -> asyncio.Task[None]:
        """The fetch that is under way or has just ended, or else a new one."""
        if self._fetching is None or (self._fetching.done() and self._clock() - self._asked_at >= RETRY_SECONDS):
            self._fetching = asyncio.create_task(self._fetch())
        return self._fetching

    async def _fetch(self) -> None:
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
        published = msgspec.json.decode((await _download(url)).removeprefix(BOM_UTF8), type=_KeySet).keys
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        raise KeysUnavailable("its answer is not a JSON Web Key Set") from None
    if any("d" in key for key in published):
        raise KeysUnavailable("its answer is a key set with a private key, which anybody could sign with")
    keys = [key for key in map(_key_for_signatures, published) if key]
    if not keys:
        raise KeysUnavailable("its answer is a key set with no public key for signatures")
    return keys


def _key_for_signatures(published: dict[str, Any]) -> jwt.PyJWK | None:
    """A set may hold keys of other kinds and for other uses too."""
    try:
        key = jwt.PyJWK(published)
    except (jwt.PyJWTError, ValueError, TypeError, KeyError, NotImplementedError):
        return None
    return key if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig") else None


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

"""Who a token says is calling. Tokens are signed and not stored, so any dashboard with the secret can read one.

A host application signs its users' tokens with a secret of its own. Those can never make an operator, or the owner.
"""

import hmac
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Final, Literal

import jwt
import msgspec
from cachetools import LRUCache

from codraft_contracts.values import Name, Person

OWNER: Final = Person(name="owner", operator=True)
ALGORITHM: Final = "HS256"
TOKENS_REMEMBERED: Final = 4096
# A host's clock may be a little ahead of ours, which must not make a fresh token invalid.
HOST_CHECKS: Final[Any] = {"require": ["exp", "sub"], "verify_iat": False, "verify_aud": False}

Use = Literal["api", "cookie", "login"]


@dataclass(frozen=True, slots=True)
class Credential:
    person: Person
    expires: float


class _HostClaims(msgspec.Struct):
    sub: Name
    forms: list[str]
    exp: float


class Tokens:
    def __init__(self, secret: str, host_secret: str | None = None) -> None:
        self._secret = secret
        self._host_secret = host_secret
        self._verified: LRUCache[tuple[str, Use], Credential] = LRUCache(TOKENS_REMEMBERED)

    def sign(self, person: Person, use: Use, lifetime: timedelta) -> str:
        claims = {"sub": person.name, "operator": person.operator, "aud": use, "exp": datetime.now(UTC) + lifetime}
        return jwt.encode(claims, self._secret, ALGORITHM)

    def read(self, token: str, use: Use) -> Credential | None:
        if not token.isascii():
            return None
        credential = self._verified.get((token, use)) or self._own(token, use) or self._hosts(token, use)
        if credential is None or credential.expires <= datetime.now(UTC).timestamp():
            return None
        self._verified[token, use] = credential
        return credential

    def csrf(self, cookie: str) -> str:
        return hmac.new(self._secret.encode(), f"csrf {cookie}".encode(), "sha256").hexdigest()

    def install_id(self) -> str:
        """Cookies ignore ports, so two Codrafts on one machine need cookies of different names."""
        return hmac.new(self._secret.encode(), b"install", "sha256").hexdigest()[:8]

    def _own(self, token: str, use: Use) -> Credential | None:
        try:
            claims = jwt.decode(token, self._secret, [ALGORITHM], audience=use)
        except jwt.InvalidTokenError:
            return None
        return Credential(Person(name=claims["sub"], operator=claims["operator"]), claims["exp"])

    def _hosts(self, token: str, use: Use) -> Credential | None:
        if use != "api" or not self._host_secret:
            return None
        try:
            claims = msgspec.convert(jwt.decode(token, self._host_secret, [ALGORITHM], HOST_CHECKS), _HostClaims)
        except (jwt.InvalidTokenError, msgspec.ValidationError):
            return None
        return None if claims.sub == OWNER.name else Credential(Person(name=claims.sub, forms=claims.forms), claims.exp)

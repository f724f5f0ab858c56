"""Codraft's own tokens. They are signed and not stored, so any dashboard with the secret can read one."""

import hmac
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Final, Literal

import jwt
from cachetools import LRUCache

from codraft_contracts.refusals import Refusal
from codraft_contracts.users import DEFAULT_SITE
from codraft_contracts.values import Person

OWNER: Final = Person(name="owner", operator=True)
ALGORITHM: Final = "HS256"
TOKENS_REMEMBERED: Final = 4096

_refused = partial(Refusal, "unauthorized")
SIGN_IN = _refused("Sign in with the link that `codraft serve` printed, or send a valid bearer token.")
EXPIRED = _refused("The token has expired.")

Use = Literal["api", "cookie", "login"]


@dataclass(frozen=True, slots=True)
class Credential:
    person: Person
    expires: float


class Tokens:
    def __init__(self, secret: str) -> None:
        self._secret = secret
        self._verified: LRUCache[tuple[str, Use], Credential] = LRUCache(TOKENS_REMEMBERED)

    def sign(self, person: Person, use: Use, lifetime: timedelta) -> str:
        claims = {"sub": person.name, "operator": person.operator, "aud": use, "exp": datetime.now(UTC) + lifetime}
        if person.site != DEFAULT_SITE:
            claims["site"] = person.site
        return jwt.encode(claims, self._secret, ALGORITHM)

    def read(self, token: str, use: Use) -> Credential | Refusal:
        if not token.isascii():
            return SIGN_IN
        credential = self._verified.get((token, use)) or self._own(token, use)
        if credential is None:
            return SIGN_IN
        if credential.expires <= time.time():
            return EXPIRED
        self._verified[token, use] = credential
        return credential

    def csrf(self, cookie: str) -> str:
        return hmac.new(self._secret.encode(), f"csrf {cookie}".encode(), "sha256").hexdigest()

    def install_id(self) -> str:
        """Cookies ignore ports, so two Codrafts on one machine need cookies of different names."""
        return hmac.new(self._secret.encode(), b"install", "sha256").hexdigest()[:8]

    def _own(self, token: str, use: Use) -> Credential | None:
        try:
            claims = jwt.decode(token, self._secret, [ALGORITHM], {"verify_exp": False}, audience=use)
        except jwt.InvalidTokenError:
            return None
        person = Person(name=claims["sub"], operator=claims["operator"], site=claims.get("site", DEFAULT_SITE))
        return Credential(person, claims["exp"])

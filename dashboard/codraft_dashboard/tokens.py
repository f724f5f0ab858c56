"""Who a token says is calling. Tokens are signed and not stored, so any dashboard with the secret can read one.

A host application signs its users' tokens with a secret of its own. Those can never make an operator, or the owner.
"""

import hmac
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, Final, Literal

import jwt
import msgspec
from cachetools import LRUCache

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Name, Person

OWNER: Final = Person(name="owner", operator=True)
ALGORITHM: Final = "HS256"
TOKENS_REMEMBERED: Final = 4096
# A host's clock may be a little ahead of ours, which must not make a fresh token invalid.
CLOCK_SKEW_SECONDS: Final = 60
# `exp` and `sub` are checked here instead. A user's id is often a number.
HOST_CHECKS: Final[Any] = {"verify_exp": False, "verify_sub": False, "verify_iat": False, "verify_aud": False}

_refused = partial(Refusal, "unauthorized")
SIGN_IN = _refused("Sign in with the link that `codraft serve` printed, or send a valid bearer token.")
EXPIRED = _refused("The token has expired.")
WRONG_SIGNATURE = _refused(f"{SIGN_IN.error} A site's token is signed by {ALGORITHM} with the embed secret.")
TOO_LONG_LIVED = _refused(f"A site's token may last {limits.EMBED_TOKEN_SECONDS} seconds at most. `exp` is in seconds.")

Use = Literal["api", "cookie", "login"]


@dataclass(frozen=True, slots=True)
class Credential:
    person: Person
    expires: float


class _HostClaims(msgspec.Struct):
    sub: str | int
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

    def read(self, token: str, use: Use) -> Credential | Refusal:
        if not token.isascii():
            return SIGN_IN
        credential: Credential | Refusal | None = self._verified.get((token, use)) or self._own(token, use)
        if credential is None:
            credential = self._hosts(token) if use == "api" and self._host_secret else SIGN_IN
        if isinstance(credential, Refusal):
            return credential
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
        return Credential(Person(name=claims["sub"], operator=claims["operator"]), claims["exp"])

    def _hosts(self, token: str) -> Credential | Refusal:
        """Whoever has the host's secret is told what is wrong with their claims."""
        try:
            signed = jwt.decode(token, self._host_secret or "", [ALGORITHM], HOST_CHECKS, leeway=CLOCK_SKEW_SECONDS)
            claims = msgspec.convert(signed, _HostClaims)
            name = msgspec.convert(str(claims.sub), Name)
        except (jwt.DecodeError, jwt.InvalidAlgorithmError):
            return WRONG_SIGNATURE
        except (jwt.InvalidTokenError, msgspec.ValidationError) as error:
            return _refused(f"The token needs `sub` (the user), `forms` (a list of ids) and `exp` (a time): {error}.")
        if name == OWNER.name:
            return _refused(f"The user name {OWNER.name!r} is Codraft's own. Give your users' names a prefix.")
        if not claims.exp <= time.time() + limits.EMBED_TOKEN_SECONDS + CLOCK_SKEW_SECONDS:
            return TOO_LONG_LIVED
        return Credential(Person(name=name, forms=claims.forms), claims.exp)

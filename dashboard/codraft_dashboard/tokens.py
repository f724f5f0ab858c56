"""Codraft's own tokens. They are signed and not stored, so any dashboard with the secret can read one."""

import hmac
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Final, Literal, TypeVar

import jwt
import msgspec
from cachetools import LRUCache

from codraft_contracts import limits
from codraft_contracts.addresses import known_as
from codraft_contracts.refusals import Refusal
from codraft_contracts.sign_ins import SECOND, EndedSignIns, microseconds_now
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Address, Person
from codraft_dashboard.sign_in import way_back

T = TypeVar("T")

OWNER: Final = Person(name=way_back.OWNER_NAME, operator=True)
ALGORITHM: Final = "HS256"
TOKENS_REMEMBERED: Final = 4096
# An expired token still says whose it was. And one from another machine may be dated a moment ahead.
CHECKS: Final[Any] = {"verify_exp": False, "verify_iat": False}
SEALED: Final = "sealed"

_refused = partial(Refusal, "unauthorized")
SIGN_IN = _refused(way_back.FOR_ANYONE)

Use = Literal["api", "cookie", "login"]


class Vouched(msgspec.Struct, frozen=True):
    """What an OpenID Connect provider said at sign-in. `operator_rules` are those of --oidc-operators that held."""

    label: str
    operator_rules: list[str]


@dataclass(frozen=True, slots=True)
class Credential:
    """`signed` is in microseconds. For a token that `lacks_iat`, it is the earliest time that it could be."""

    person: Person
    expires: float
    signed: int
    lacks_iat: bool = False
    is_cookie: bool = False
    vouched: Vouched | None = None

    @property
    def revocable_as(self) -> list[User]:
        return known_as(self.person.user, self.person.address)

    def is_among(self, ended: EndedSignIns) -> bool:
        return ended.ends_cookie(self.signed) if self.is_cookie else ended.revokes(self.signed)

    def refused(self, cause: str) -> Refusal:
        advice = way_back.for_cookie(self.person) if self.is_cookie else way_back.for_token(self.person)
        return _refused(f"{cause} {advice}")

    def unless_expired(self) -> "Credential | Refusal":
        if self.expires > time.time():
            return self
        return self.refused(f"The {'sign-in' if self.is_cookie else 'token'} has expired.")


class Tokens:
    def __init__(self, secret: str) -> None:
        self._secret = secret
        self._verified: LRUCache[tuple[str, Use], Credential] = LRUCache(TOKENS_REMEMBERED)

    def sign(self, person: Person, use: Use, lifetime: timedelta) -> str:
        return self._encode(_claims(person, use, microseconds_now(), lifetime.total_seconds()))

    def sign_cookie(self, person: Person, signed: int, seconds: int, vouched: Vouched | None) -> str:
        claims = _claims(person, "cookie", signed, seconds)
        if vouched:
            claims |= msgspec.to_builtins({"oidc": vouched, "address": person.address})
        return self._encode(claims)

    def read(self, token: str, use: Use) -> Credential | Refusal:
        credential = self.read_own(token, use)
        return credential.unless_expired() if credential else SIGN_IN

    def read_own(self, token: str, use: Use) -> Credential | None:
        """What a token says, if it was signed here for this use. It may have expired."""
        credential = self._verified.get((token, use))
        if credential is None and (claims := self._decode(token, use)):
            credential = self._verified[token, use] = _credential(claims, use)
        return credential

    def seal(self, value: msgspec.Struct, seconds: int) -> str:
        """For a browser to keep. It can read the value, and cannot change it."""
        return self._encode({"aud": SEALED, "exp": int(time.time()) + seconds, "value": msgspec.to_builtins(value)})

    def unseal(self, token: str, into: type[T]) -> T | None:
        claims = self._decode(token, SEALED)
        return msgspec.convert(claims["value"], into) if claims and claims["exp"] > time.time() else None

    def csrf(self, cookie: str) -> str:
        return hmac.new(self._secret.encode(), f"csrf {cookie}".encode(), "sha256").hexdigest()

    def install_id(self) -> str:
        """Cookies ignore ports, so two Codrafts on one machine need cookies of different names."""
        return hmac.new(self._secret.encode(), b"install", "sha256").hexdigest()[:8]

    def _encode(self, claims: dict[str, Any]) -> str:
        return jwt.encode(claims, self._secret, ALGORITHM)

    def _decode(self, token: str, audience: str) -> dict[str, Any] | None:
        try:
            return jwt.decode(token, self._secret, [ALGORITHM], CHECKS, audience=audience) if token.isascii() else None
        except jwt.InvalidTokenError:
            return None


def _claims(person: Person, use: Use, signed: int, seconds: float) -> dict[str, Any]:
    issued = signed / SECOND
    claims = {"sub": person.name, "operator": person.operator, "aud": use, "iat": issued, "exp": int(issued + seconds)}
    return claims if person.site == DEFAULT_SITE else claims | {"site": person.site}


def _credential(claims: dict[str, Any], use: Use) -> Credential:
    site, address = claims.get("site", DEFAULT_SITE), msgspec.convert(claims.get("address"), Address | None)
    person = Person(name=claims["sub"], operator=claims["operator"], site=site, address=address)
    # The first release signed no `iat`. Its cookies all had one lifetime, and the rest predate any revocation.
    issued = claims.get("iat", claims["exp"] - limits.COOKIE_SECONDS if use == "cookie" else 0)
    vouched = msgspec.convert(claims.get("oidc"), Vouched | None)
    return Credential(person, claims["exp"], round(issued * SECOND), is_cookie=use == "cookie", vouched=vouched)

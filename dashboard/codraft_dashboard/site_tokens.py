"""The tokens that a site signs for its users. One names its site in `iss`, and is checked with that site's key alone.

No such token can make an operator, or the owner. Whoever has the site's key is told what is wrong with their claims.
"""

import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Final, NamedTuple

import jwt
import msgspec
from cachetools import TTLCache

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_contracts.sign_ins import SECOND
from codraft_contracts.sites import Signer, Site, Sites
from codraft_contracts.users import DEFAULT_SITE
from codraft_contracts.values import Name, Person
from codraft_dashboard.sign_in.oidc_settings import is_oidc_name
from codraft_dashboard.site_keys import KeysUnavailable, PublishedKeys
from codraft_dashboard.tokens import ALGORITHM, OWNER, SIGN_IN, Credential

# A site's clock may be a little ahead of ours, which must not make a fresh token invalid.
CLOCK_SKEW_SECONDS: Final = 60
# A token is checked again after this long, in case its site has withdrawn the key.
REMEMBERED_SECONDS: Final = 60
REMEMBERED_BYTES: Final = 8 * 1024 * 1024
# `exp` and `sub` are checked here instead. A user's id is often a number.
CHECKS: Final[Any] = {"verify_exp": False, "verify_sub": False, "verify_iat": False}

_refused = partial(Refusal, "unauthorized")
WRONG_SECRET = _refused(
    f"{SIGN_IN.error} A site's token is signed by {ALGORITHM} with the embed secret, or names its site in `iss`."
)
WRONG_SITE_SECRET = _refused(f"The token is not signed by {ALGORITHM} with the secret of the site that `iss` names.")
WRONG_SITE_KEY = _refused("The token is not signed with a key that its site publishes at its JWKS address.")
WRONG_AUDIENCE = _refused("The token's `aud` is not the `audience` of its site.")
NOT_TEXT = _refused("The token's `sub` or `forms` holds a character that is not valid Unicode.")
TOO_LONG_LIVED = _refused(f"A site's token may last {limits.EMBED_TOKEN_SECONDS} seconds at most. `exp` is in seconds.")
# Not `unauthorized`, which a page takes for a sign-out.
NO_KEYS = Refusal("unavailable", "The site's keys cannot be fetched from its JWKS address just now. Try again.")


class _Claims(msgspec.Struct):
    sub: str | int
    forms: list[str]
    exp: float
    iat: Any = None


class _Verified(NamedTuple):
    credential: Credential
    signer: Signer
    size_bytes: int


class SiteTokens:
    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        self._verified: TTLCache[str, _Verified] = TTLCache(
            REMEMBERED_BYTES, REMEMBERED_SECONDS, getsizeof=lambda known: known.size_bytes
        )
        self._published: dict[str, PublishedKeys] = {}

    def has_seen(self, token: str) -> bool:
        return token in self._verified

    async def read(self, token: str) -> Credential | Refusal:
        known = self._verified.get(token)
        if known is None or known.signer != self._sites.of(known.credential.person.site).signer:
            verified = await self._verify(token)
            if isinstance(verified, Refusal):
                return verified
            known = self._verified[token] = verified
        return known.credential.unless_expired()

    async def _verify(self, token: str) -> _Verified | Refusal:
        site = self._sites.issued_by(_unverified_issuer(token))
        if site.signer is None:
            return WRONG_SECRET if self._sites.names else SIGN_IN
        try:
            signed = await self._signed_claims(token, site, site.signer)
            if isinstance(signed, Refusal):
                return signed
            credential = _credential(msgspec.convert(signed, _Claims), site)
        except KeysUnavailable:
            return NO_KEYS
        except UnicodeEncodeError:
            return NOT_TEXT
        except (jwt.InvalidAudienceError, jwt.MissingRequiredClaimError):
            return WRONG_AUDIENCE
        except (jwt.InvalidTokenError, msgspec.ValidationError) as error:
            return _refused(f"The token needs `sub` (the user), `forms` (a list of ids) and `exp` (a time): {error}.")
        if isinstance(credential, Refusal):
            return credential
        return _Verified(credential, site.signer, _size_of(token, credential))

    async def _signed_claims(self, token: str, site: Site, signer: Signer) -> dict[str, Any] | Refusal:
        checks = CHECKS | {"verify_aud": signer.audience is not None}
        async for key, algorithm in self._keys_for(token, site, signer):
            try:
                return jwt.decode(token, key, [algorithm], checks, audience=signer.audience, leeway=CLOCK_SKEW_SECONDS)
            except (jwt.DecodeError, jwt.InvalidAlgorithmError, UnicodeEncodeError):
                continue
        if signer.jwks_url:
            return WRONG_SITE_KEY
        return WRONG_SECRET if site.name == DEFAULT_SITE else WRONG_SITE_SECRET

    async def _keys_for(self, token: str, site: Site, signer: Signer) -> AsyncIterator[tuple[str | jwt.PyJWK, str]]:
        """Each with its algorithm, which the token has no say in. If none fits, the site's latest keys follow."""
        if signer.jwks_url is None:
            if signer.secret:
                yield signer.secret, ALGORITHM
            return
        published = self._published.get(site.name)
        if published is None or published.url != signer.jwks_url:
            published = self._published[site.name] = PublishedKeys(signer.jwks_url)
        key_id = jwt.get_unverified_header(token).get("kid")
        for find in (published.matching, published.fetched_again):
            for key in await find(key_id):
                yield key, key.algorithm_name


def _unverified_issuer(token: str) -> object:
    """It only chooses the key that must then vouch for the whole token."""
    try:
        return jwt.decode(token, options={"verify_signature": False}).get("iss")
    except (jwt.InvalidTokenError, UnicodeEncodeError):
        return None


def _credential(claims: _Claims, site: Site) -> Credential | Refusal:
    person = Person(name=msgspec.convert(str(claims.sub), Name), forms=claims.forms, site=site.name)
    # JSON may spell half of a surrogate pair, which no command could carry.
    msgspec.json.encode(person)
    if person.user == OWNER.user:
        return _refused(f"The user name {OWNER.name!r} is Codraft's own. Give your users' names a prefix.")
    if site.name == DEFAULT_SITE and is_oidc_name(person.name):
        return _refused("A name of this shape belongs to a user of OpenID Connect. Give your users' names a prefix.")
    if not claims.exp <= time.time() + limits.EMBED_TOKEN_SECONDS + CLOCK_SKEW_SECONDS:
        return TOO_LONG_LIVED
    # An `iat` that cannot be true, such as one in milliseconds, would put the token beyond any revocation.
    has_iat = isinstance(claims.iat, int | float) and 0 < claims.iat <= time.time() + CLOCK_SKEW_SECONDS
    issued = claims.iat if has_iat else max(0, claims.exp - limits.EMBED_TOKEN_SECONDS - CLOCK_SKEW_SECONDS)
    return Credential(person, claims.exp, int(issued * SECOND), lacks_iat=not has_iat)


def _size_of(token: str, credential: Credential) -> int:
    """An estimate of the memory that remembering it takes. Each form that it names is a string of its own."""
    return 1024 + 2 * len(token) + 64 * len(credential.person.forms or ())

"""Talks to an OpenID Connect provider: discovery, the code flow with PKCE, and checking the ID token.

Nothing is kept from one sign-in to the next. So a provider that is down is noticed before a browser is sent there, its
new keys are known at once, and any dashboard can finish what another began.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Final
from urllib.parse import quote

import httpx2
import msgspec
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import ClaimError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from codraft_contracts import limits
from codraft_dashboard.sign_in.oidc_errors import SignInFailed, error_code
from codraft_dashboard.sign_in.oidc_settings import ADDRESS, GROUP, OidcSettings, is_safe_url

# Only a provider's own keys may sign. With `none` anyone could, and with HS256 whoever has the client secret.
ALGORITHMS: Final = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
CLOCK_SKEW_SECONDS: Final = 60
_CLAIM_FAULTS: Final = {
    "iss": "is from another issuer than --oidc-issuer",
    "aud": "is for another client than --oidc-client-id",
    "azp": "is for another client than --oidc-client-id",
    "nonce": "belongs to another sign-in than this one",
    "exp": "has expired, or one of the two clocks is wrong",
    "iat": "is dated in the future, so one of the two clocks is wrong",
}


class Metadata(msgspec.Struct, frozen=True):
    """The part of a discovery document that is used."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    scopes_supported: tuple[str, ...] = ()
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class OidcProvider:
    """Each method raises `SignInFailed`."""

    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings
        self._tls = httpx2.create_ssl_context()
        # Anybody can start a sign-in, so the requests that this causes are bounded.
        self._exchanges = asyncio.Semaphore(limits.OIDC_EXCHANGES)
        self._discovery: asyncio.Task[Metadata] | None = None

    async def authorization_url(self, redirect_uri: str, state: str, nonce: str, verifier: str, *, again: bool) -> str:
        """With `again` the provider asks who is there, even if it still has a session for this browser."""
        metadata, scopes = await self.discover(), ["openid", "email", "profile"]
        # Some providers name groups only under this scope, and the others refuse it.
        if self._settings.names_any(GROUP) and "groups" in metadata.scopes_supported:
            scopes.append("groups")
        url: str = prepare_grant_uri(
            metadata.authorization_endpoint,
            self._settings.client_id,
            "code",
            redirect_uri,
            scopes,
            state,
            nonce=nonce,
            code_challenge=create_s256_code_challenge(verifier),
            code_challenge_method="S256",
            prompt="login" if again else None,
        )
        return url

    async def claims_for(self, code: str, redirect_uri: str, nonce: str, verifier: str) -> dict[str, Any]:
        """What the provider says of the person who was given this code."""
        metadata = await self.discover()
        async with self._asking("an ID token"), self._exchanges, self._client(metadata, redirect_uri) as client:
            try:
                token = await client.fetch_token(
                    metadata.token_endpoint, grant_type="authorization_code", code=code, code_verifier=verifier
                )
            except AuthlibBaseError as error:
                raise _refused_exchange(error_code(error.error)) from error
            claims = self._verified(token, await self.keys(metadata), metadata, nonce)
            if metadata.userinfo_endpoint and self._lacks_needed_claims(claims):
                async with self._asking("the person's address and groups"):
                    return _completed(claims, await self._get(metadata.userinfo_endpoint, token["access_token"]))
            return claims

    async def discover(self) -> Metadata:
        """Callers at the same time share one request."""
        if self._discovery is None or self._discovery.done():
            self._discovery = asyncio.create_task(self._discover())
            # If every caller has left, asyncio would report a failure as an error that nobody handled.
            self._discovery.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._discovery)

    async def keys(self, metadata: Metadata) -> KeySet:
        async with self._asking("its keys"):
            document: Any = await self._get(metadata.jwks_uri)
            return KeySet.import_key_set(document)

    async def _discover(self) -> Metadata:
        issuer = self._settings.issuer.rstrip("/")
        async with self._asking("its discovery document"):
            metadata = msgspec.convert(await self._get(f"{issuer}/.well-known/openid-configuration"), Metadata)
        if metadata.issuer.rstrip("/") != issuer:
            raise SignInFailed(f"The provider calls itself {metadata.issuer[:200]}, but --oidc-issuer is {issuer}.")
        endpoints = metadata.authorization_endpoint, metadata.token_endpoint, metadata.jwks_uri
        if not all(map(is_safe_url, (*endpoints, metadata.userinfo_endpoint or issuer))):
            raise SignInFailed(f"The provider at {self._settings.host} names an endpoint that is not https.")
        return metadata

    async def _get(self, url: str, access_token: str | None = None) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {access_token}"} if access_token else {}
        async with httpx2.AsyncClient(verify=self._tls, timeout=None) as client:
            response = await client.get(url, headers=headers)
        return msgspec.json.decode(response.raise_for_status().content, type=dict[str, Any])

    def _client(self, metadata: Metadata, redirect_uri: str) -> AsyncOAuth2Client:
        client_id, secret = self._settings.client_id, self._settings.client_secret
        if secret is None:
            method = "none"
        elif "client_secret_basic" in metadata.token_endpoint_auth_methods_supported:
            # RFC 6749, section 2.3.1, has both encoded, which Authlib leaves out. A provider would read `+` as a space.
            method, client_id, secret = "client_secret_basic", quote(client_id, safe=""), quote(secret, safe="")
        else:
            method = "client_secret_post"
        return AsyncOAuth2Client(
            client_id,
            secret,
            token_endpoint_auth_method=method,
            redirect_uri=redirect_uri,
            verify=self._tls,
            timeout=None,
        )

    def _verified(self, token: dict[str, Any], keys: KeySet, metadata: Metadata, nonce: str) -> dict[str, Any]:
        expected = {"nonce": nonce, "client_id": self._settings.client_id, "access_token": token.get("access_token")}
        try:
            registry = JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
            decoded = jwt.decode(token["id_token"], keys, registry=registry)
            parties = {"iss": metadata.issuer, "aud": self._settings.client_id}
            options = {claim: {"essential": True, "value": value} for claim, value in parties.items()}
            CodeIDToken(decoded.claims, decoded.header, options, expected).validate(leeway=CLOCK_SKEW_SECONDS)
        except ClaimError as error:
            fault = _CLAIM_FAULTS.get(error.claim, f"has no valid `{error_code(error.claim)}`")
            raise SignInFailed(f"The provider's ID token {fault}.") from error
        except JoseError as error:
            raise SignInFailed("The provider's ID token is not signed with one of its published keys.") from error
        if not isinstance(decoded.claims["sub"], str) or not decoded.claims["sub"]:
            raise SignInFailed("The provider's ID token has no valid `sub`.")
        return decoded.claims

    def _lacks_needed_claims(self, claims: dict[str, Any]) -> bool:
        needed = ["email"]
        if self._settings.names_any(GROUP):
            needed.append("groups")
        if self._settings.names_any(ADDRESS):
            needed.append("email_verified")
        return any(name not in claims for name in needed)

    @asynccontextmanager
    async def _asking(self, wanted: str) -> AsyncIterator[None]:
        provider = f"The provider at {self._settings.host}"
        try:
            async with asyncio.timeout(limits.OIDC_PROVIDER_SECONDS):
                yield
        except TimeoutError as error:
            raise SignInFailed(f"{provider} did not answer within {limits.OIDC_PROVIDER_SECONDS} seconds.") from error
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            raise SignInFailed(f"{provider} answered with HTTP {status} when it was asked for {wanted}.") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise SignInFailed(f"{provider} has a certificate that this server does not trust.") from error
            raise SignInFailed(f"{provider} could not be reached.") from error
        except (msgspec.DecodeError, JoseError, ValueError, TypeError, KeyError) as error:
            raise SignInFailed(f"{provider} sent something else when it was asked for {wanted}.") from error


def _refused_exchange(code: str) -> SignInFailed:
    if code == "invalid_grant":
        return SignInFailed("The provider says that this sign-in has been used already, or has expired.", 400)
    if code in ("invalid_client", "unauthorized_client"):
        advice = "An operator must check --oidc-client-id and CODRAFT_OIDC_CLIENT_SECRET."
        return SignInFailed(f"The provider does not accept Codraft's client id and secret. {advice}")
    return SignInFailed(f"The provider would not finish the sign-in. Its error is `{code}`.")


def _completed(claims: dict[str, Any], user_info: dict[str, Any]) -> dict[str, Any]:
    """An address and whether it is verified come from one place, so that one's flag never vouches for another."""
    if user_info.get("sub") != claims["sub"]:
        raise SignInFailed("The provider's user info is about another person than its ID token.")
    merged = user_info | claims
    if "email" in user_info and not {"email", "email_verified"} <= claims.keys():
        return merged | {"email": user_info["email"], "email_verified": user_info.get("email_verified")}
    return merged | {"email_verified": claims.get("email_verified")}

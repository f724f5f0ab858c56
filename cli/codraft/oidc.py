"""The options for OpenID Connect."""

import os
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from codraft.options import option
from codraft.problem import Problem
from codraft_dashboard.sign_in.oidc_settings import OidcSettings, is_safe_url, operator_rules

SECRET_VARIABLE = "CODRAFT_OIDC_CLIENT_SECRET"


@dataclass(frozen=True)
class OidcOptions:
    oidc_issuer: Annotated[str, option("oidc-issuer", "An OpenID Connect provider that signs people in.")] = ""
    oidc_client_id: Annotated[
        str, option("oidc-client-id", f"Codraft's id there. Its secret goes in {SECRET_VARIABLE}.")
    ] = ""
    oidc_operators: Annotated[
        str, option("oidc-operators", "The groups and verified addresses that are operators, with commas.")
    ] = ""


def oidc_settings(options: OidcOptions) -> OidcSettings | None:
    """It asks the provider nothing, so a server starts while that is down."""
    issuer, client_id = options.oidc_issuer.strip(), options.oidc_client_id.strip()
    operators = operator_rules(options.oidc_operators.split(","))
    if not (issuer or client_id or operators):
        return None
    if not (issuer and client_id):
        raise Problem("Signing in by OpenID Connect needs both --oidc-issuer and --oidc-client-id.")
    if not is_safe_url(issuer) or "?" in issuer or "#" in issuer or "@" in urlsplit(issuer).netloc:
        raise Problem(
            "--oidc-issuer takes an https address with no query, such as https://id.example.com/realms/staff."
        )
    if "/.well-known/" in issuer:
        raise Problem("--oidc-issuer takes the issuer itself. Leave out /.well-known/openid-configuration.")
    return OidcSettings(issuer, client_id, os.environ.get(SECRET_VARIABLE, "").strip() or None, operators)

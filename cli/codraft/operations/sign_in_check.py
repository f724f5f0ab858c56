"""The `sign-in` row of `codraft doctor`. It signs nobody in, so it cannot try the client's id and secret."""

from codraft.oidc import SECRET_VARIABLE, OidcOptions, oidc_settings
from codraft.operations.checks import Finding
from codraft.problem import Problem
from codraft_dashboard.sign_in.oidc_errors import SignInFailed

CHECK = "sign-in"


async def check_sign_in(options: OidcOptions) -> Finding:
    try:
        settings = oidc_settings(options)
    except Problem as problem:
        return Finding(CHECK, "failed", str(problem))
    if settings is None:
        return Finding(CHECK, "note", "Doctor was given no --oidc-issuer. Without one, people sign in by link.")
    from codraft_dashboard.sign_in.oidc_provider import OidcProvider

    provider = OidcProvider(settings)
    try:
        await provider.keys(await provider.discover())
    except SignInFailed as failure:
        return Finding(CHECK, "warning", f"{failure} Until that is mended, only links sign people in.")
    operators = ", ".join(sorted(settings.operators)) or "none but the owner"
    public = "" if settings.client_secret else f" {SECRET_VARIABLE} is not set, so Codraft is a public client."
    detail = f"{settings.issuer} answers. Its users are {settings.name_prefix}SUBJECT. Operators: {operators}.{public}"
    return Finding(CHECK, "ok", detail)

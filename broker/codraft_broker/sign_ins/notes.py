"""There is no list of users, so revoking a name that nobody has succeeds. These are the likely ways to mistake one."""

from codraft_contracts.users import DEFAULT_SITE, User

ADDRESS = (
    "If this is the address of a user of single sign-on, they are still signed in: their name begins with `oidc:`, "
    "and stands beside the address in the `signed_in` lines of the dashboard's output."
)


def note_on(user: User, sites: list[str]) -> str | None:
    if user.site != DEFAULT_SITE:
        return None if user.site in sites else f"The broker was given no site {user.site!r}, so check its spelling."
    site, _, name = user.name.partition("/")
    if name and site in sites:
        return f"If you meant {name!r} of the site {site!r}, they are still signed in. Name the site by itself."
    return ADDRESS if "@" in user.name and not user.name.startswith("oidc:") else None

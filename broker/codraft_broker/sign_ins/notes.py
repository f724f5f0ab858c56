"""There is no list of users, so revoking a name that nobody has succeeds. These are the likely ways to mistake one."""

from codraft_contracts.users import DEFAULT_SITE, User


def note_on(user: User, sites: list[str]) -> str | None:
    if user.site != DEFAULT_SITE:
        return None if user.site in sites else f"The broker was given no site {user.site!r}, so check its spelling."
    site, _, name = user.name.partition("/")
    if name and site in sites:
        return f"If you meant {name!r} of the site {site!r}, they are still signed in. Name the site by itself."
    return None

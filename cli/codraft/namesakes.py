"""A command that acts on one user takes their name to the letter. It tells of others who may have been meant."""

from collections.abc import Iterable, Iterator

from codraft_contracts.users import User

MOST_NAMED = 5


def namesakes(wanted: User, users: Iterable[User | None]) -> Iterator[str]:
    """Those whose names differ only by site, letter case or spaces, or who are printed as `wanted` was typed."""
    typed = _loosely(wanted.name)
    alike = {user for user in users if user and user != wanted and typed in (_loosely(user.name), _loosely(str(user)))}
    for user in sorted(alike, key=str)[:MOST_NAMED]:
        site = f" of the site {user.site}" if user.site else " of the default site" if wanted.site else ""
        yield f"Names are exact here. There is a user {user.name!r}{site}."


def _loosely(name: str) -> str:
    return name.strip().casefold()

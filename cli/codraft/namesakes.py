"""A command that acts on one user takes their name to the letter. It tells of others who may have been meant."""

from collections.abc import Iterable, Iterator

from codraft.auditing import Bar
from codraft.problem import Problem
from codraft_broker.audit import notes, queries
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.source import LogSource
from codraft_broker.log.stream import Stream
from codraft_contracts.addresses import may_be_an_address
from codraft_contracts.users import User

MOST_NAMED = 5
NO_SUCH_ADDRESS = (
    "No session on record has this address either. A user of single sign-on may still have records under their name, "
    "which is beside their address in the dashboard's `signed_in` lines."
)


def namesakes(wanted: User, users: Iterable[User | None]) -> Iterator[str]:
    """Those whose names differ only by site, letter case or spaces, or who are printed as `wanted` was typed."""
    typed = _loosely(wanted.name)
    alike = {user for user in users if user and user != wanted and typed in (_loosely(user.name), _loosely(str(user)))}
    for user in sorted(alike, key=str)[:MOST_NAMED]:
        site = f" of the site {user.site}" if user.site else " of the default site" if wanted.site else ""
        yield f"Names are exact here. There is a user {user.name!r}{site}."


async def check_not_an_address(log: Stream, wanted: User) -> list[str]:
    """For a name under which nothing is stored. If that looks like an address, this reads the whole log.

    The address is never taken for its user, because it may be unverified, or have changed hands.
    """
    if not may_be_an_address(wanted):
        return []
    bar = Bar("Reading")
    with bar.shown():
        overviews = await queries.read_all(LogSource(log, bar.advance_to), Overviews())
    if holders := await queries.users_with_address(wanted.name, overviews):
        raise Problem(" ".join(notes.address_of(*holder) for holder in holders))
    return [NO_SUCH_ADDRESS]


def _loosely(name: str) -> str:
    return name.strip().casefold()

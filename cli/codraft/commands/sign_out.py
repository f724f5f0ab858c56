"""`codraft sign-out`: ends all that signs one user in."""

from typing import Annotated

import typer
from msgspec.structs import asdict

from codraft.connecting import open_bus
from codraft.options import Json, UsersSite, Where, grouped
from codraft.output import print_json
from codraft.problem import Problem
from codraft.running import accepted, run
from codraft_contracts import commands as c
from codraft_contracts import wire
from codraft_contracts.addresses import may_be_an_address
from codraft_contracts.bodies import RevokeSignIns
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import DEFAULT_SITE_NAME, User
from codraft_contracts.views import SignedOutView
from codraft_dashboard.tokens import OWNER

STILL_ABLE = "They can sign in anew. To keep them out, remove them at their site or provider too."
BY_ADDRESS = "Whoever signed in with that address by single sign-on is signed out too."
OWNERS_LINK = "The link that `codraft serve` printed is void too. Run `codraft token --link`, or restart the server."


@grouped
def sign_out(
    where: Where,
    user: Annotated[
        str, typer.Option(help="The user with exactly this name, or the address of a user of single sign-on.")
    ],
    site: UsersSite = DEFAULT_SITE_NAME,
    json: Json = False,
) -> None:
    """Void one user's cookies, sign-in links and tokens, close their sockets, and stop their live Launches."""
    body = wire.convert({"user": user, "site": site}, RevokeSignIns)
    if isinstance(body, Refusal):
        raise Problem("--user takes a name of 1 to 240 characters, and --site a site's name.")

    async def main() -> SignedOutView | Refusal:
        async with open_bus(where) as bus:
            return await bus.send(c.RevokeSignIns(OWNER, body), SignedOutView)

    done = accepted(run(main()))
    if json:
        return print_json(asdict(done))
    of_site = f"the site {site!r}" if site else "the default site"
    launches = "1 live Launch" if done.stopped == 1 else f"{done.stopped} live Launches"
    print(f"Signed out {user!r} of {of_site}, and stopped {launches}. Names are exact, and no list of them is kept.")
    if may_be_an_address(User(site, user)):
        print(BY_ADDRESS)
    if done.note:
        print(done.note)
    return print(OWNERS_LINK if User(site, user) == OWNER.user else STILL_ABLE)

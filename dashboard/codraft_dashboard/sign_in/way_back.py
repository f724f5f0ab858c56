"""What each kind of user is told to do when their link, cookie or token is no longer good.

Only the owner is sent to the link that `codraft serve` prints, since whoever opens that becomes the owner.
"""

import re
from typing import Final

from codraft_contracts.values import Person
from codraft_dashboard.sign_in.oidc_settings import is_oidc_name

OWNER_NAME: Final = "owner"
FOR_ANYONE: Final = (
    "Sign in, or send a valid bearer token. A site's users sign in on their site. "
    "Others use the dashboard's single sign-on, if it has one, or ask an operator for a link or a token."
)
_ASK_FOR_A_LINK: Final = "Ask an operator for a new link."
# The owner's link has a bare secret, and every other has a JWT.
_OWNERS_SECRET: Final = re.compile(r"[\w-]{43}")


def for_link(person: Person) -> str:
    return "Run `codraft token --link` for a new one." if person.name == OWNER_NAME else _ASK_FOR_A_LINK


def for_unknown_link(token: str) -> str:
    if _OWNERS_SECRET.fullmatch(token):
        return "The owner's link changes at each start. Use the one that `codraft serve` printed when it last started."
    return f"It is incomplete, or this server did not make it. {_ASK_FOR_A_LINK}"


def for_cookie(person: Person) -> str:
    if person.name == OWNER_NAME:
        return "Open the link that `codraft serve` printed, or run `codraft token --link` for a new one."
    if is_oidc_name(person.name):
        return "Open the dashboard, and sign in again with single sign-on."
    return "Ask an operator for a new sign-in link."


def for_token(person: Person) -> str:
    # Only a site's token lists its forms.
    if person.forms is not None:
        return "Sign in again on the site that you came from, which then signs a new token."
    return "Run `codraft token` for a new one." if person.name == OWNER_NAME else "Ask an operator for a new token."

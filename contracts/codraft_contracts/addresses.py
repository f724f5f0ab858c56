"""The email address of a user of single sign-on. It is no part of their name, because it can change hands.

It is all that an operator may know of a person, though. So the audit shows it, and it can be revoked.
"""

import re
from typing import Final

from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Address

# No site can have this name.
ADDRESSES: Final = "@"


def in_small_letters(email: str) -> str:
    """Only ASCII letters lose their case. Unicode would make the Kelvin sign a `k`, and so one address another."""
    return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), email)


def holder_of(email: str) -> User:
    """Stands for whoever has signed in with this address. An address's revocation is stored as this user's."""
    return User(ADDRESSES, in_small_letters(email.strip()))


def known_as(user: User, address: Address | None) -> list[User]:
    """The revocation of any of these ends a sign-in."""
    return [user, holder_of(address.email)] if address else [user]


def may_be_an_address(user: User) -> bool:
    return user.site == DEFAULT_SITE and "@" in user.name and not user.name.startswith("oidc:")

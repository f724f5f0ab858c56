"""A user is a site and a name. Two sites' users of one name share nothing.

Format 1 had no sites, so its users are of the default one. That site is left out of all that is stored, hashed or
printed, which keeps their sessions, records and ids where they were.
"""

from typing import Final

import msgspec

from codraft_contracts.canonical import sha256

DEFAULT_SITE: Final = ""
# What an operator may call the default site. No other site can have this name.
DEFAULT_SITE_NAME: Final = "default"


def site_named(given: str) -> str:
    name = given.strip()
    return DEFAULT_SITE if name.casefold() == DEFAULT_SITE_NAME else name


class User(msgspec.Struct, frozen=True):
    site: str
    name: str

    @property
    def key(self) -> str | tuple[str, str]:
        """What stands for the user in a hashed id or subject. As JSON, no name can spell another site's user."""
        return self.name if self.site == DEFAULT_SITE else (self.site, self.name)

    @property
    def digest(self) -> str:
        """Names the user in a NATS subject, which could not hold every name. Stored subjects depend on it."""
        return sha256(msgspec.json.encode(self.key))[:32]

    def __str__(self) -> str:
        """Only for display: a name on the default site may hold a slash too."""
        return self.name if self.site == DEFAULT_SITE else f"{self.site}/{self.name}"

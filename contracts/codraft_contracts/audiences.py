"""Whom a paired agent is for. To anybody else it is like an agent that does not exist.

`agents add --for` and `POST /api/agents` spell an audience in the same way, and `parse` reads both.
"""

from collections.abc import Callable
from typing import Final, Literal

from codraft_contracts.refusals import Refusal
from codraft_contracts.users import DEFAULT_SITE, DEFAULT_SITE_NAME, User, site_named
from codraft_contracts.values import Wire

EVERYONE: Final = "everyone"
WHOLE_SITE: Final = "/*"

# Writes a `for` and its `site` as the caller would have to, for the advice in a refusal.
Spell = Callable[[str, str | None], str]


class Audience(Wire):
    """One `user` of a `site`, every user of a `site`, or everyone. The default site's name is empty.

    `kind` alone says how wide it is, so a reader that skips a field never takes it for a wider one.
    """

    kind: Literal["user", "site", "everyone"]
    site: str | None = None
    user: str | None = None

    @classmethod
    def only(cls, user: User) -> "Audience":
        return cls(kind="user", site=user.site, user=user.name)

    @property
    def sole_user(self) -> User | None:
        if self.kind != "user" or self.site is None or self.user is None:
            return None
        return User(self.site, self.user)

    def includes(self, user: User) -> bool:
        if self.kind == "user":
            return self.sole_user == user
        return self.includes_some_of(user.site)

    def includes_some_of(self, site: str) -> bool:
        return self.kind == "everyone" or self.site == site

    def __str__(self) -> str:
        """A name is quoted, because it may hold a slash or end in a space."""
        site = f"the site {self.site}" if self.site else "the default site"
        if self.kind == "user":
            return f'"{self.user}" of {site}' if self.site else f'"{self.user}"'
        return f"every user of {site}" if self.kind == "site" else EVERYONE


# The audience of a key that was paired with none stated. That was everyone, before there were other sites.
UNSTATED: Final = Audience(kind="site", site=DEFAULT_SITE)


def as_json(whom: str, site: str | None) -> str:
    return f'`for` "{whom}"' if site is None else f'`for` "{whom}" with `site` "{site}"'


def parse(whom: str, site: str | None, *, is_bridge: bool, spell: Spell = as_json) -> Audience | Refusal:
    """`whom` is USER, SITE/* or `everyone`, to the letter. Only a user takes a `site`."""
    audience = _parse_user(whom, site, spell) if _names_a_user(whom) else _parse_group(whom, site, spell)
    if isinstance(audience, Audience) and is_bridge and audience.kind != "user":
        return _refused(f"A bridge key acts in one user's tabs, so it cannot be for {audience}. Name that user.")
    return audience


def _names_a_user(whom: str) -> bool:
    return whom not in (EVERYONE, "*") and not whom.endswith(WHOLE_SITE)


def _parse_user(name: str, site: str | None, spell: Spell) -> Audience | Refusal:
    """SITE/USER is refused whichever sites there are, so that adding a site changes no script's meaning."""
    before, slash, after = name.partition("/")
    if site is None and slash:
        of_site = f"For that user of a site, give {spell(after, before)}. " if before and after else ""
        return _refused(
            f'"{name}" is ambiguous, because a user\'s name may hold a slash. {of_site}'
            f"For the default site's user of that whole name, give {spell(name, DEFAULT_SITE_NAME)}."
        )
    return Audience.only(User(site_named(site or DEFAULT_SITE), name))


def _parse_group(whom: str, site: str | None, spell: Spell) -> Audience | Refusal:
    if site is not None or whom == "*":
        one_site = "SITE" if site is None else site or DEFAULT_SITE_NAME
        return _refused(
            f"{spell(whom, site)} is ambiguous. For every user of one site, give {spell(one_site + WHOLE_SITE, None)}. "
            f"For those of all sites, give {spell(EVERYONE, None)}."
        )
    if whom == EVERYONE:
        return Audience(kind="everyone")
    return Audience(kind="site", site=site_named(whom.removesuffix(WHOLE_SITE)))


def _refused(error: str) -> Refusal:
    return Refusal("invalid_request", error, errors_by_field={"for": error})

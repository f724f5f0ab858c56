"""The sites that one server is shared by. Each has its own users, key, origins, forms, models and shares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from codraft_contracts.forms.catalog import Catalog
from codraft_contracts.registry import Registry
from codraft_contracts.shares import Shares
from codraft_contracts.users import DEFAULT_SITE
from codraft_contracts.values import Execution


@dataclass(frozen=True)
class Signer:
    """How a site signs its users' tokens: with a shared `secret`, or with the keys that it publishes at `jwks_url`.

    A token must have `issuer` as its `iss` and, if the site has an `audience`, that as its `aud`.
    """

    issuer: str
    secret: str | None = field(default=None, repr=False)
    jwks_url: str | None = None
    audience: str | None = None


@dataclass(frozen=True)
class Site:
    """With no `models`, its users are offered the usual ones. Only a dashboard is given the `signer`."""

    name: str
    catalog: Catalog
    origins: frozenset[str] = frozenset()
    models: tuple[Execution, ...] = ()
    shares: Shares = field(default_factory=Shares)
    signer: Signer | None = None


class Sites:
    """The sites as they are now. Their files are reloaded, so ask for a site at each use and do not keep it.

    `faults` are what the last reload could not use. In place of each, the last good version is in force.
    """

    def __init__(self, default: Site, named: Iterable[Site] = ()) -> None:
        self.faults: list[str] = []
        self._watchers: list[Callable[[Site, Site], object]] = []
        self._set(default, named)

    def of(self, name: str) -> Site:
        """A site that has been removed still has sessions in the log. It has no forms, origins or key."""
        return self._by_name.get(name) or Site(name, Catalog({}, {}, Registry()), shares=self.default.shares)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[Site]:
        return iter(self._by_name.values())

    @property
    def default(self) -> Site:
        return self._by_name[DEFAULT_SITE]

    @property
    def names(self) -> list[str]:
        """Of all but the default site."""
        return [name for name in self._by_name if name != DEFAULT_SITE]

    def issued_by(self, issuer: object) -> Site:
        """The site whose key checks a token with this `iss`. A token that names none belongs to the default site."""
        return self._by_issuer.get(issuer, self.default) if isinstance(issuer, str) else self.default

    def replace(self, default: Site, named: Iterable[Site]) -> None:
        earlier = list(self)
        self._set(default, named)
        for before in earlier:
            for on_change in self._watchers:
                on_change(before, self.of(before.name))

    @contextmanager
    def watching(self, on_change: Callable[[Site, Site], object]) -> Iterator[None]:
        """After a reload, `on_change` is given each site as it was and as it is."""
        self._watchers.append(on_change)
        try:
            yield
        finally:
            self._watchers.remove(on_change)

    def _set(self, default: Site, named: Iterable[Site]) -> None:
        self._by_name = {site.name: site for site in (default, *named)}
        self._by_issuer = {site.signer.issuer: site for site in self if site.signer and site is not default}
        self.origins = frozenset(origin for site in self for origin in site.origins)

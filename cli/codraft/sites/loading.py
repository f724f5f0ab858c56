"""Builds the sites from their files. A fault stops a start; in a reload, its file keeps its last good state."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from codraft.options import FormOptions, ShareOptions
from codraft.problem import Problem
from codraft.sites.file import SiteEntry, read_sites
from codraft.sites.signers import Signers
from codraft.sizes import size_in_bytes
from codraft_contracts.forms.catalog import Catalog, FormFolder
from codraft_contracts.forms.errors import FormError
from codraft_contracts.registry import Registry, load_registry
from codraft_contracts.shares import Shares
from codraft_contracts.sites import Signer, Site, Sites
from codraft_contracts.users import DEFAULT_SITE


@dataclass(frozen=True)
class Embedding:
    """What only a dashboard needs: the default site's origins and secret, and the secret of its own tokens."""

    origins: frozenset[str] = frozenset()
    embed_secret: str | None = field(default=None, repr=False)
    token_secret: str | None = field(default=None, repr=False)

    @property
    def reserved_secrets(self) -> dict[str | None, str]:
        return {self.token_secret: "CODRAFT_TOKEN_SECRET", self.embed_secret: "the embed secret"}


class Loaded(NamedTuple):
    default: Site
    named: list[Site]
    faults: list[str]


class SiteLoader:
    """With no `embedding`, no site's secret is read."""

    def __init__(self, files: FormOptions, shares: ShareOptions | None = None, embedding: Embedding | None = None):
        self._files = files
        self._shares = _shares_of(shares or ShareOptions())
        self._embedding = embedding
        self._registry = Registry()
        self._entries: list[SiteEntry] = []
        self._signers = Signers(embedding.reserved_secrets) if embedding else None
        self._folders: dict[str, FormFolder] = {}

    def start(self) -> Sites:
        default, named, faults = self.load()
        if faults:
            raise Problem(faults[0])
        return Sites(default, named)

    def load(self) -> Loaded:
        faults: list[str] = []
        try:
            self._registry = load_registry(self._files.registry)
        except FormError as error:
            faults.append(str(error))
        try:
            self._entries = read_sites(self._files.sites, self._shares) if self._files.sites else []
        except Problem as problem:
            faults.append(str(problem))
        signers, faults_of_secrets = self._signers.load(self._entries) if self._signers else ({}, {})
        faults.extend(faults_of_secrets.values())
        kept = {DEFAULT_SITE, *(entry.name for entry in self._entries)}
        self._folders = {name: folder for name, folder in self._folders.items() if name in kept}

        embedding = self._embedding or Embedding()
        catalog = self._catalog(DEFAULT_SITE, self._files.forms, faults)
        signer = Signer(DEFAULT_SITE, embedding.embed_secret) if embedding.embed_secret else None
        default = Site(DEFAULT_SITE, catalog, embedding.origins, (), self._shares, signer)
        named = []
        for entry in self._entries:
            catalog, signer = self._catalog(entry.name, entry.forms, faults), signers.get(entry.name)
            named.append(Site(entry.name, catalog, entry.origins, entry.models, entry.shares, signer))
        # Sites may share a folder, whose faults are then found once for each.
        return Loaded(default, named, list(dict.fromkeys(faults)))

    def paths(self) -> Iterator[Path]:
        """Every file whose change, coming or going would change what `load` gives."""
        yield from (file for file in (self._files.sites, self._files.registry) if file)
        if self._signers:
            yield from (entry.secret_file for entry in self._entries if entry.secret_file)
        for folder in self._folders.values():
            yield from folder.paths()

    def _catalog(self, site: str, directory: Path | None, faults: list[str]) -> Catalog:
        folder = self._folders.setdefault(site, FormFolder(offers_built_in=site == DEFAULT_SITE))
        catalog, errors = folder.load(directory, self._registry)
        faults.extend(map(str, errors))
        return catalog


def _shares_of(options: ShareOptions) -> Shares:
    return Shares(
        launches=options.launches_per_user,
        sockets=options.sockets_per_user,
        stored_bytes=size_in_bytes(options.stored_per_user, "--stored-per-user"),
        daily_tokens=options.daily_tokens_per_user,
    )

"""Reads each site's secret by itself, so that a fault in one holds up no other site's new key or removal."""

from dataclasses import replace

from codraft.problem import Problem
from codraft.sites.file import SiteEntry
from codraft_contracts.sites import Signer


class Signers:
    """`reserved` names the secrets that no site may have, by their values."""

    def __init__(self, reserved: dict[str | None, str]) -> None:
        self._reserved = reserved
        self._good: dict[str, Signer] = {}

    def load(self, entries: list[SiteEntry]) -> tuple[dict[str, Signer], dict[str, str]]:
        """The signers and the faults, each by site. A site with a fault keeps the key that it had, if it had one."""
        faults = {}
        self._good = {
            entry.name: replace(earlier, issuer=entry.signer.issuer, audience=entry.signer.audience)
            for entry in entries
            if (earlier := self._good.get(entry.name))
        }
        for entry in entries:
            try:
                self._good[entry.name] = self._read(entry)
            except Problem as problem:
                faults[entry.name] = str(problem)
        return self._good, faults

    def _read(self, entry: SiteEntry) -> Signer:
        """Whoever held a secret that two share could sign in the other's users."""
        signer = entry.signer_with_secret()
        others = {other.secret: f"that of the site {name}" for name, other in self._good.items() if name != entry.name}
        holder = (others | self._reserved).get(signer.secret)
        if signer.secret and holder:
            raise Problem(f"The secret of the site {entry.name} must differ from {holder}.")
        return signer

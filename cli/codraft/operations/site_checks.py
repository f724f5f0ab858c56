"""What `codraft doctor` says of the forms and the sites. It reads their files as a server would."""

import asyncio
from functools import partial
from urllib.parse import urlsplit

from codraft.operations.checks import Finding
from codraft.options import FormOptions
from codraft.sites.file import SiteEntry, read_sites
from codraft.sites.loading import SiteLoader
from codraft.sites.signers import Signers
from codraft_contracts.hosts import LOOPBACK
from codraft_contracts.shares import Shares
from codraft_contracts.sites import Site
from codraft_dashboard.site_keys import KeysUnavailable, fetch_keys

KEPT = "No server starts with this. One that is running keeps the last good version."


async def forms_and_sites(files: FormOptions) -> list[Finding]:
    default, named, faults = SiteLoader(files).load()
    if faults:
        return [Finding("forms", "failed", f"{fault.removesuffix('.')}. {KEPT}") for fault in faults]
    entries = read_sites(files.sites, Shares()) if files.sites else []
    _, secret_faults = Signers({}).load(entries)
    of_sites = await asyncio.gather(*map(partial(_site, secret_faults), named, entries))
    return [Finding("forms", "ok", ", ".join(default.catalog.forms)), *of_sites]


async def _site(secret_faults: dict[str, str], site: Site, entry: SiteEntry) -> Finding:
    check, url = f"site {site.name}", entry.signer.jwks_url
    if site.name in secret_faults:
        return Finding(check, "failed", secret_faults[site.name])
    try:
        keys = await fetch_keys(url) if url else None
    except KeysUnavailable as error:
        return Finding(check, "failed", f"Its users cannot sign in. {url}: {error}.")
    if url and urlsplit(url).scheme == "http" and urlsplit(url).hostname not in LOOPBACK:
        return Finding(check, "warning", f"Whoever can alter the traffic to {url} can sign in as its users. Use https.")
    if url and entry.signer.issuer != site.name and not entry.signer.audience:
        return Finding(check, "warning", "Give it an `audience`, or its issuer's tokens for other services count too.")
    key = f"Published keys: {len(keys)}." if keys else "Its secret is set."
    forms = ", ".join(site.catalog.forms) or "only those from its pages"
    return Finding(check, "ok", f"{key} Origins: {', '.join(sorted(site.origins)) or 'none'}. Forms: {forms}.")

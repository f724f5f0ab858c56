"""What `--site` takes, on every command that acts on one user or one site."""

import typer

from codraft_contracts.users import DEFAULT_SITE_NAME, site_named


def refuse_blank_site(given: str | None) -> str | None:
    """A script's unset variable must not turn its command on the default site's user of the same name."""
    if given is not None and not given.strip():
        raise typer.BadParameter(f"it is empty. Name a site, or `{DEFAULT_SITE_NAME}`.")
    return given


def parse_site(given: str) -> str:
    refuse_blank_site(given)
    return site_named(given)

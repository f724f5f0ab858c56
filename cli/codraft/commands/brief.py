"""`codraft forms brief` prints what a hosted agent is told, and needs no server and no data."""

from pathlib import Path
from typing import Annotated

import typer

from codraft.options import FormOptions, FormsSite, grouped, option
from codraft.problem import Problem
from codraft.sites.loading import SiteLoader
from codraft_agents.brief import bridge_brief
from codraft_agents.brief import brief as brief_of
from codraft_broker.session.modes import mode_for
from codraft_contracts.users import DEFAULT_SITE_NAME


@grouped
def brief(
    form_id: Annotated[str, typer.Argument(metavar="FORM_ID")],
    forms: FormOptions,
    bridge: Annotated[
        bool, typer.Option("--bridge", help="For an agent that is paired with --for USER --bridge.")
    ] = False,
    site: FormsSite = DEFAULT_SITE_NAME,
    data: Annotated[Path | None, option("data", "Not used by this command.")] = None,
) -> None:
    """Print the instructions that are generated from a form for an agent."""
    sites = SiteLoader(forms).start()
    if site not in sites:
        raise Problem(f"There is no site {site!r}. Name the file of sites with --sites.")
    known = sites.of(site).catalog.forms
    if (form := known.get(form_id.strip())) is None:
        raise Problem(f"There is no form {form_id!r}. Choose from: {', '.join(known)}; or name a folder with --forms.")
    print(bridge_brief(form) if bridge else brief_of(form, "BINDING", mode_for(form, hosted=True)))

"""`codraft forms brief` prints what a hosted agent is told, and needs no server and no data."""

from pathlib import Path
from typing import Annotated

import typer

from codraft.options import FormOptions, grouped, option
from codraft.problem import Problem
from codraft_agents.brief import bridge_brief
from codraft_agents.brief import brief as brief_of
from codraft_broker.session.modes import mode_for
from codraft_contracts.forms.catalog import load_forms


@grouped
def brief(
    form_id: Annotated[str, typer.Argument(metavar="FORM_ID")],
    forms: FormOptions,
    bridge: Annotated[bool, typer.Option("--bridge", help="For an agent that is paired with --bridge.")] = False,
    data: Annotated[Path | None, option("data", "Not used by this command.")] = None,
) -> None:
    """Print the instructions that are generated from a form for an agent."""
    known = load_forms(forms.forms)
    if (form := known.get(form_id.strip())) is None:
        raise Problem(f"There is no form {form_id!r}. Choose from: {', '.join(known)}; or name a folder with --forms.")
    print(bridge_brief(form) if bridge else brief_of(form, "BINDING", mode_for(form, hosted=True)))

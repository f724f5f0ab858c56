"""The command line. What a person can mend ends as one line on stderr and exit status 1."""

import logging
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from codraft import logs
from codraft.commands import (
    agents,
    audit,
    audit_person,
    backup,
    brief,
    doctor,
    end,
    erase,
    fence,
    forms,
    nats_config,
    reader,
    records,
    roles,
    serve,
    sign_out,
    stored,
    token,
    upgrade_store,
)
from codraft.problem import Problem
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.stream import StoreFull
from codraft_contracts.connection import Outage
from codraft_contracts.forms.errors import FormError

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@cli.callback(invoke_without_command=True)
def codraft(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """AI help for web forms: consent first, patches only, typing always wins, everything on record."""
    if show_version:
        print(version("codraft"))
        raise typer.Exit


for command in (serve.serve, token.token, sign_out.sign_out, roles.mcp, records.records):
    cli.command()(command)
for command in (roles.broker, roles.dashboard, roles.gateway):
    cli.command(rich_help_panel="Single roles")(command)
for command in (
    backup.backup,
    backup.restore,
    end.end,
    erase.erase,
    erase.retire,
    stored.stored,
    doctor.doctor,
    nats_config.nats_config,
    upgrade_store.upgrade_store,
):
    cli.command(rich_help_panel="Operations")(command)
cli.add_typer(fence.app, name="fence", rich_help_panel="Operations")
cli.add_typer(agents.app, name="agents")
cli.add_typer(reader.app, name="reader")
audit.app.command()(audit_person.person)
cli.add_typer(audit.app, name="audit")
forms.app.command()(brief.brief)
cli.add_typer(forms.app, name="forms")


def app() -> None:
    logs.configure(logging.ERROR)
    try:
        cli(prog_name="codraft")
    except* (Problem, FormError, Outage, BrokenLog, StoreFull) as problems:
        problem = _first_of(problems)
    else:
        return
    sys.exit(f"codraft: {problem.refusal.error if isinstance(problem, StoreFull) else problem}")


def _first_of(error: BaseException) -> BaseException:
    """A task group wraps whatever passes through it, as the gateway's does when another role cannot start."""
    return _first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

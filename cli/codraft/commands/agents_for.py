"""Whom `codraft agents add` pairs an agent for: what `--for` says, or else what the person at the terminal does."""

import shlex
import sys

import typer

from codraft.problem import Problem
from codraft_contracts import audiences
from codraft_contracts.refusals import Refusal
from codraft_dashboard.tokens import OWNER

ONLY_ME = "only me"


def whom_for(given: str | None, site: str | None, *, is_bridge: bool) -> str | None:
    """None for a script that does not say. One whose output is captured is a script, whatever its input is."""
    if given is not None:
        if fault := _fault_in(given, site, is_bridge):
            raise Problem(fault)
        return given
    if site is not None:
        raise Problem("--site is the site of the user in --for, so it needs --for.")
    return _ask(is_bridge) if sys.stdin.isatty() and sys.stdout.isatty() else None


def _ask(is_bridge: bool) -> str:
    question = (
        "Whose tabs may it act in? Give a user's name"
        if is_bridge
        else "Who may see and launch it? Give a user's name, SITE/* or everyone"
    )
    while True:
        answer: str = typer.prompt(question, default=ONLY_ME, err=True).strip()
        if answer.lower() in ("", "me", ONLY_ME):
            return OWNER.name
        fault = _fault_in(answer, None, is_bridge)
        if fault is None:
            return answer
        typer.echo(fault, err=True)


def _fault_in(whom: str, site: str | None, is_bridge: bool) -> str | None:
    if not whom:
        return "--for is empty. Give a user's name, SITE/* or everyone."
    audience = audiences.parse(whom, site, is_bridge=is_bridge, spell=_as_options)
    return audience.error if isinstance(audience, Refusal) else None


def _as_options(whom: str, site: str | None) -> str:
    return shlex.join(["--for", whom] if site is None else ["--for", whom, "--site", site])

"""A Launch has one of two modes. Its agent proposes `patches`, or in a `walkthrough` works the form over the bridge."""

from codraft_broker.keys import PAIRED
from codraft_broker.session.state import Session
from codraft_contracts.bridge import Interact
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import is_walkthrough
from codraft_contracts.tools import ASSISTANCE_TOOLS, ProposePatch, name_of
from codraft_contracts.values import Mode


def mode_for(form: Form, *, hosted: bool) -> Mode:
    """The mode that a Start on this form would state. A paired agent's key is for patches, on any form."""
    return "walkthrough" if hosted and is_walkthrough(form) else "patches"


def mode_of(session: Session, form: Form) -> Mode:
    """The mode of the live generation or, with none, of the next. `form` is the session's pinned one.

    A `Started` of format 1 states no mode. That release applied the rule of `mode_for` at each call.
    """
    if session.launch and session.launch.started.mode:
        return session.launch.started.mode
    return mode_for(form, hosted=session.execution.provider != PAIRED)


def tools_of(mode: Mode) -> list[str]:
    if mode == "patches":
        return list(ASSISTANCE_TOOLS)
    return [name_of(Interact if tool is ProposePatch else tool) for tool in ASSISTANCE_TOOLS.values()]

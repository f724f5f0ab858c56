"""Every phase against every command. The expectations are written out here, not read from the table."""

from pathlib import Path
from typing import get_args

import pytest

from codraft_broker.session import control
from codraft_broker.session.lifecycle import diagram
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.providers import failure
from codraft_contracts.values import Phase
from deciders.scenario import IDLE, end, given, prepared, select, send, stage, start, started, stop, stopped

HISTORIES = {
    "prepared": [prepared(), started(1), e.ExecutionSelected(execution=prepared().execution)],
    "active": [prepared(), started(1)],
    "stopped": [prepared(), started(1), stopped()],
    "expired": [prepared(), started(1), e.Expired()],
    "restart_required": [prepared(protocol=0), started(1), stopped()],
    "ended": [prepared(), started(1), e.Ended()],
}
COMMANDS = {
    "select": lambda s: s.when(select(s.state.control_revision)),
    "start": lambda s: s.when(start(s.state.control_revision, request_id="fresh")),
    "stage": lambda s: s.when(stage("m1")),
    "send": lambda s: s.when(send("m1")),
    "agent": lambda s: s.agent(t.GetContext),
    "exit": lambda s: s.system(lambda session: control.driver_exited(session, 1, failure("exited"))),
    "stop": lambda s: s.when(stop(s.state.control_revision)),
    "end": lambda s: s.when(end()),
}
# A phase with a + has the revision raised by one. Anything that is no phase is a refusal's code.
TABLE = """
prepared         prepared+ active+ not_active not_active stale_binding prepared stopped+ ended+
active           prepared+ active+ active snapshot_required active stopped+ stopped+ ended+
stopped          prepared+ active+ not_active not_active stale_binding stopped stopped+ ended+
expired          session_expired session_expired session_expired session_expired session_expired expired expired+ ended+
restart_required refused refused refused refused refused restart_required restart_required+ ended+
ended            session_ended session_ended session_ended session_ended session_ended ended ended ended
"""
ROWS = {phase: cells for phase, *cells in map(str.split, TABLE.strip().splitlines())}
CASES = [(phase, *case) for phase, cells in ROWS.items() for case in zip(COMMANDS, cells, strict=True)]


def test_the_cases_cover_every_phase():
    assert set(ROWS) == set(HISTORIES) == set(get_args(Phase))


@pytest.mark.parametrize(("phase", "command", "expected"), CASES)
def test_every_phase_against_every_command(phase, command, expected):
    session = given(*HISTORIES[phase])
    before = session.view
    assert before.phase == phase

    outcome = COMMANDS[command](session)

    if expected.rstrip("+") in get_args(Phase):
        assert not isinstance(outcome, str)
        assert session.view.phase == expected.rstrip("+")
        assert session.view.control_revision == before.control_revision + expected.endswith("+")
    else:
        assert outcome == ("restart_required" if expected == "refused" else expected)
        assert session.view == before


@pytest.mark.parametrize("phase", ["prepared", "active", "stopped"])
def test_an_idle_session_expires_by_the_clock_alone_and_nothing_revives_it(phase):
    session = given(*HISTORIES[phase])
    session.now += IDLE
    assert session.view.phase == "expired"
    assert session.when(start(session.state.control_revision, request_id="fresh")) == "session_expired"

    assert session.when(stop(session.state.control_revision)) == [e.Expired(), stopped()]
    assert session.view.phase == "expired"


def test_activity_puts_expiry_off():
    session = given(prepared(), started(1))
    session.now += IDLE * 0.75
    session.when(stage("m1"))
    session.now += IDLE * 0.75
    assert session.view.phase == "active"


def test_the_manual_draws_this_table():
    assert diagram() in (Path(__file__).parents[2] / "docs/architecture.md").read_text()

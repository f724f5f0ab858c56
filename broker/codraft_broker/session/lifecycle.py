"""Which phase follows which, and which events end a generation. The deciders, the projector and restore read this.

A move that a phase's row does not list is refused with that phase's refusal. Stop and End are in every row.
"""

from collections.abc import Mapping
from typing import Final, Literal

from codraft_contracts import events as e
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Phase

# `converse` is everything that needs a live generation: snapshots, messages, and each of the agent's calls.
Move = Literal["select", "start", "converse", "driver_exit", "stop", "end", "expire"]

_IDLE: Final[Mapping[Move, Phase]] = {
    "select": "prepared",
    "start": "active",
    "stop": "stopped",
    "end": "ended",
    "expire": "expired",
}

TRANSITIONS: Final[Mapping[Phase, Mapping[Move, Phase]]] = {
    "prepared": _IDLE,
    "active": {**_IDLE, "converse": "active", "driver_exit": "stopped"},
    "stopped": _IDLE,
    "expired": {"stop": "expired", "end": "ended"},
    "restart_required": {"stop": "restart_required", "end": "ended"},
    "ended": {"stop": "ended", "end": "ended"},
}

RAISES_REVISION: Final[frozenset[Move]] = frozenset({"select", "start", "driver_exit", "stop", "end"})

_MOVES: Final[Mapping[type[e.Event], Move]] = {
    e.ExecutionSelected: "select",
    e.Started: "start",
    e.Stopped: "stop",
    e.Expired: "expire",
    e.Ended: "end",
}

# Every move ends the live generation, and so does a tombstone. `Started` then begins the next.
ENDS_GENERATION: Final[tuple[type[e.Event], ...]] = (*_MOVES, *e.TOMBSTONES)

_NOT_ACTIVE = Refusal("not_active", "No agent is launched in this session. It takes a Launch to go on.")
_REFUSALS: Final[Mapping[Phase, Refusal]] = {
    "prepared": _NOT_ACTIVE,
    "stopped": _NOT_ACTIVE,
    "expired": Refusal("session_expired", "This session was idle for too long. Start a new one to go on."),
    "restart_required": Refusal("restart_required", "This session is from an older Codraft. Start a new one."),
    "ended": Refusal("session_ended", "This session has ended. Start a new one to go on."),
}


def move_of(event: e.AnyEvent) -> Move | None:
    if isinstance(event, e.Stopped) and event.cause == "driver":
        return "driver_exit"
    return _MOVES.get(type(event))


def refuse(phase: Phase, move: Move) -> Refusal | None:
    return None if move in TRANSITIONS[phase] else _REFUSALS[phase]


def diagram() -> str:
    """The table in Mermaid, without the moves that leave a session where it is."""
    arrows = [
        f"    {phase} --> {target}: {move}"
        for phase, row in TRANSITIONS.items()
        for move, target in row.items()
        if target != phase
    ]
    return "\n".join(["stateDiagram-v2", "    [*] --> prepared", *arrows])

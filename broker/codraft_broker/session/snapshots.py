"""A Launch holds only its newest snapshots whole. The rest stay in the log, and are read again if an agent asks.

A decider that needs one which is gone answers `SnapshotNeeded`. The service reads it, and decides again.
"""

import msgspec
from msgspec.structs import replace

from codraft_broker.log.memory import memory_of
from codraft_broker.session.state import HeldSnapshot, Launch, Session, SnapshotInLog, Turn
from codraft_contracts import limits
from codraft_contracts.events import Envelope, SnapshotStaged
from codraft_contracts.refusals import UNAVAILABLE, Refusal
from codraft_contracts.values import Snapshot

# The turn that the agent is answering, and the one that the person sends meanwhile.
ALWAYS_HELD = 2
# What remains in the state of a snapshot that it has let go of: its turn, and its command's id.
TRACE_BYTES = 1024


class SnapshotNeeded(Refusal, frozen=True):
    """Never leaves the broker. `version` is that of the message which staged the snapshot."""

    version: int = 0


def snapshot_needed(turn: Turn) -> SnapshotNeeded | None:
    if isinstance(turn.snapshot, SnapshotInLog):
        return SnapshotNeeded(UNAVAILABLE.code, UNAVAILABLE.error, version=turn.snapshot.version)
    return None


def staged(launch: Launch, event: SnapshotStaged, version: int) -> Launch:
    newest = HeldSnapshot(event.snapshot, version, memory_of(msgspec.json.encode(event.snapshot)))
    launch = replace(
        launch,
        staged=launch.staged | {event.message_id: event},
        held=(*launch.held, newest),
        held_bytes=launch.held_bytes + newest.size_bytes,
    )
    while launch.held_bytes > limits.HELD_SNAPSHOTS_BYTES and len(launch.held) > ALWAYS_HELD:
        launch = _without_oldest(launch)
    return launch


def restored(session: Session, message: Envelope) -> Session:
    """For one decision: the session with the snapshot that this message staged whole again."""
    if session.launch is None:
        return session
    [snapshot] = (event.snapshot for event in message.events if isinstance(event, SnapshotStaged))
    turns = dict(session.launch.turns)
    for message_id, turn in turns.items():
        if isinstance(turn.snapshot, SnapshotInLog) and turn.snapshot.version == message.version:
            turns[message_id] = replace(turn, snapshot=snapshot)
    return replace(session, launch=replace(session.launch, turns=turns))


def kept_bytes(envelope: Envelope, data: bytes) -> int:
    return TRACE_BYTES if any(isinstance(event, SnapshotStaged) for event in envelope.events) else memory_of(data)


def _without_oldest(launch: Launch) -> Launch:
    oldest = launch.held[0]
    whole = oldest.snapshot
    in_log: Snapshot = SnapshotInLog(
        draft_revision=whole.draft_revision, fields={}, hash=whole.hash, version=oldest.version
    )
    # An answer shares the snapshot of the turn before it, so several turns may have this one.
    turns = {name: replace(turn, snapshot=in_log) for name, turn in launch.turns.items() if turn.snapshot is whole}
    unsent = {name: replace(event, snapshot=in_log) for name, event in launch.staged.items() if event.snapshot is whole}
    return replace(
        launch,
        turns=launch.turns | turns,
        staged=launch.staged | unsent,
        held=launch.held[1:],
        held_bytes=launch.held_bytes - oldest.size_bytes,
    )

"""What a session's events add up to. Nothing here is ever changed in place, so an old state stays true.

All that an agent may do hangs off `Session.launch`. Dropping that one value is what fences a generation.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from codraft_contracts.events import Prepared, Provenance, Released, Started
from codraft_contracts.values import Execution, Failure, Phase, Snapshot
from codraft_contracts.views import MessageView, PatchView


class Seen(NamedTuple):
    digest: str
    version: int


class Turn(msgspec.Struct, frozen=True):
    """The Launch (number 0, with no message id), or one of the person's messages after it."""

    number: int
    message_id: str | None
    snapshot: Snapshot
    received: bool = False
    consumed: bool = False
    patches: int = 0


class Launch(msgspec.Struct, frozen=True):
    """The live generation."""

    started: Started
    at: datetime
    turns: dict[str | None, Turn]
    # The turn that the agent last received, and those that it has yet to acknowledge.
    current: str | None = None
    queue: tuple[str, ...] = ()
    awaiting_agent: bool = True
    staged: dict[str, Snapshot] = {}
    releases: dict[str, Released] = {}
    # From the agent's names to the transcript's: for questions, from a question to its answer, and for patches.
    questions: dict[str, str] = {}
    answers: dict[str, str] = {}
    patches: dict[str, str] = {}

    @property
    def generation(self) -> int:
        return self.started.generation

    @property
    def pending_question(self) -> str | None:
        last = next(reversed(self.questions.values()), None)
        return None if last in self.answers else last

    def provenance(self, turn_id: str | None) -> Provenance:
        return Provenance(
            producer=self.started.execution, generation=self.generation, turn_id=turn_id, releases=len(self.releases)
        )


class Session(msgspec.Struct, frozen=True):
    """`version` and `at` are those of the last stored message."""

    prepared: Prepared
    version: int
    at: datetime
    phase: Phase
    execution: Execution
    control_revision: int = 0
    launch: Launch | None = None
    failure: Failure | None = None
    # The key of each generation there has been.
    key_hashes: dict[int, str] = {}
    cancelled_starts: frozenset[str] = frozenset()
    messages: dict[str, MessageView] = {}
    patches: dict[str, PatchView] = {}
    # The version at which a message or a patch was last changed, where that is not its own.
    revised_messages: dict[str, int] = {}
    revised_patches: dict[str, int] = {}
    seen: dict[str, Seen] = {}

    def expires_at(self) -> datetime:
        return self.at + timedelta(seconds=self.prepared.idle_seconds)

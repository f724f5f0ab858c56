"""What the clients asked and were told. One process keeps it, so all its times are on one clock."""

import asyncio
import math
import time
from dataclasses import dataclass, field

# Short of the server's own deadline on purpose: a retry then races the copy that it gave up on.
PATIENCE_SECONDS = 3
RETRY_SECONDS = 0.2


@dataclass
class Told:
    """One request and its first definite answer. `about` is its session, binding or agent, and `who` its client.

    `began` is when it was first sent, and `sent` when the attempt that was answered was.
    """

    what: str
    who: str
    about: str | None
    request: dict
    answer: dict
    began: float
    sent: float
    answered: float
    attempts: int = 1

    @property
    def refusal(self):
        return self.answer["code"] if self.answer.get("ok") is False else None

    def __str__(self):
        return f"{self.who}'s {self.what} of {self.about or '-'} at {self.sent:.2f}"


@dataclass
class Unanswered:
    """A request that is under way, or whose client a cut has stopped. It may have taken effect all the same."""

    what: str
    about: str | None
    began: float


@dataclass
class Removal:
    """An erasure or a retirement of `name`, a session or an attachment. All of its content begins with `marker`.

    `before` is its messages as the harness read them first, and `files` are those that had the marker at the answer.
    `kills` counts the commands that were killed on the way.
    """

    action: str
    way: str
    subject: str
    marker: str
    is_live: bool = False
    before: list = field(default_factory=list)
    answered: float = math.inf
    kills: int = 0
    files: list[str] = field(default_factory=list)

    @property
    def name(self):
        return self.subject.rpartition(".")[2]


@dataclass
class Cut:
    """What Codraft said and did once the messages in `lost` had been cut off its log.

    `fence` is what `fence status` printed, `verified` whether `audit verify` then passed, and `settings` are those
    after the fence was lifted. Agents were told `fenced` before that, and `lifted` with AI help on again.
    """

    lost: list
    fence: dict = field(default_factory=dict)
    verified: bool = False
    settings: dict = field(default_factory=dict)
    fenced: list[Told] = field(default_factory=list)
    lifted: list[Told] = field(default_factory=list)


@dataclass
class Ledger:
    """One stretch of a run, which ends at a `cut` or with the run.

    `tabs` holds each session as its tab ended up with it, `launches` the binding of each program that ran, and
    `submits` the request id of each submit that a page carried out. `earlier` are the removals of earlier stretches.
    """

    told: list[Told] = field(default_factory=list)
    unanswered: list[Unanswered] = field(default_factory=list)
    tabs: list[dict] = field(default_factory=list)
    launches: list[str] = field(default_factory=list)
    submits: list[str] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    earlier: list[Removal] = field(default_factory=list)
    cut: Cut | None = None

    async def ask(self, what, who, about, request, send, patience_seconds=PATIENCE_SECONDS):
        """Sends the very same request until its outcome is known. `send` gives the answer, or none if it got none."""
        began, attempts = time.monotonic(), 0
        self.unanswered.append(asked := Unanswered(what, about, began))
        while True:
            sent, attempts = time.monotonic(), attempts + 1
            try:
                answer = await asyncio.wait_for(send(), patience_seconds)
            except TimeoutError:
                answer = None
            if asyncio.current_task().cancelling():
                # `wait_for` drops a cancellation that comes together with an answer.
                raise asyncio.CancelledError
            if answer is not None and answer.get("code") != "unavailable":
                self.unanswered.remove(asked)
                self.told.append(Told(what, who, about, request, answer, began, sent, time.monotonic(), attempts))
                return self.told[-1]
            await asyncio.sleep(RETRY_SECONDS)

"""What the clients asked and were told. One process keeps it, so all its times are on one clock."""

import asyncio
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


@dataclass
class Ledger:
    """`tabs` holds each session as its tab ended up with it, and `launches` the binding of each program that ran."""

    told: list[Told] = field(default_factory=list)
    tabs: list[dict] = field(default_factory=list)
    launches: list[str] = field(default_factory=list)

    async def ask(self, what, who, about, request, send):
        """Sends the very same request until its outcome is known. `send` gives the answer, or none if it got none."""
        began, attempts = time.monotonic(), 0
        while True:
            sent, attempts = time.monotonic(), attempts + 1
            try:
                answer = await asyncio.wait_for(send(), PATIENCE_SECONDS)
            except TimeoutError:
                answer = None
            if asyncio.current_task().cancelling():
                # `wait_for` drops a cancellation that comes together with an answer.
                raise asyncio.CancelledError
            if answer is not None and answer.get("code") != "unavailable":
                self.told.append(Told(what, who, about, request, answer, began, sent, time.monotonic(), attempts))
                return self.told[-1]
            await asyncio.sleep(RETRY_SECONDS)

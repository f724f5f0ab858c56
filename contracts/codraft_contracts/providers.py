"""What a hosted provider implements. A driver starts with ids and instructions; content reaches it only over MCP."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Final, Protocol, runtime_checkable

from msgspec import UNSET

from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Limit
from codraft_contracts.tools import Send
from codraft_contracts.users import User
from codraft_contracts.values import Failure, FailureCode, Mode, Usage
from codraft_contracts.views import ModelOption

# Stands in the picker for a provider whose models are not known.
NO_MODEL: Final = "none"
CHECKING: Final = "It is still being checked. Try again in a moment."
# Advice for the failure `exited`.
OVERLOADED: Final = "The model's provider is overloaded."

_WORDING: Final[dict[FailureCode, str]] = {
    "sign_in": "The model's provider refused the sign-in.",
    "rate_limited": "The model's provider is limiting requests. Wait a little, then Launch again.",
    "timeout": "The assistant took too long and was stopped. Launch again to go on.",
    "cut_off": "The model's answer was cut off. Launch again to go on.",
    "no_reply": "The assistant finished without replying and was stopped. Launch again to go on.",
    "busy": (
        "Too many assistants of this kind are running. That is this server's limit, for everybody together. "
        "Try again when one has finished, or choose another model."
    ),
    "interrupted": "The assistant stopped because Codraft did. Launch again to go on.",
    "exited": "The assistant stopped unexpectedly. Launch again to go on.",
    "revoked": "An operator revoked this agent's key. Choose another model to go on.",
    "signed_out": "The assistant stopped because you were signed out. Launch again to go on.",
    "withdrawn": "This provider and model are not offered here. Choose another.",
    "no_credit": "The account with the model's provider has run out of credit or quota.",
    "filtered": "The model or its provider declined to answer. Launch again, and try other words.",
    "too_large": (
        "The form and the messages are too large for this model. Launch again and send less, or choose another model."
    ),
}


def failure(code: FailureCode, advice: str = "") -> Failure:
    """`advice` is the provider's own fixed wording, such as how to sign in; never anything that it was sent."""
    limit = Limit("drivers", "server") if code == "busy" else UNSET
    return Failure(code=code, message=f"{_WORDING[code]} {advice}".strip(), limit=limit)


def silence(seconds: float) -> Failure:
    advice = "Launch again to go on. If the model is only slow, an operator can raise --silence-seconds."
    return Failure(code="timeout", message=f"The assistant gave no answer for {seconds:g} seconds. {advice}")


def unattended(seconds: float) -> Failure:
    minutes = f"{seconds / 60:.3g}" if seconds < 600 else round(seconds / 60)
    cause = f"The assistant was stopped, because no page had it open and nobody wrote to it for {minutes} min."
    return Failure(code="unattended", message=f"{cause} Launch again to go on.")


def gave_way() -> Failure:
    cause = "The assistant was stopped to make room for another of yours, because no page had it open."
    return Failure(code="unattended", message=f"{cause} Launch again to go on.")


class DriverFailed(Exception):
    def __init__(self, cause: FailureCode | Failure, advice: str = "") -> None:
        self.failure = cause if isinstance(cause, Failure) else failure(cause, advice)
        super().__init__(self.failure.code)


def is_walkthrough(form: Form) -> bool:
    """Whether a Launch of a hosted agent on this form is a walkthrough. A driver is told in `Assignment.mode`."""
    return form.manifest.submit_policy == "agent_allowed"


# Takes back what a request was charged.
Waive = Callable[[], Awaitable[None]]
# Is given the SHA-256 of a request's body, and its size in bytes.
RecordRequest = Callable[[str, int], Awaitable[Waive]]


class RecordUsage(Protocol):
    async def __call__(self, usage: Usage, answer_characters: int = 0, /) -> None:
        """`answer_characters` is how much of the answer arrived. It is charged where the provider gave no count."""


async def _record_nothing(*_: object) -> None:
    pass


async def admit_unrecorded(_hash: str, _size_bytes: int) -> Waive:
    """For a request that asks no model, or that is made outside any Launch."""
    return _record_nothing


@dataclass(frozen=True)
class Assignment:
    """`form` is the definition, for writing a brief. It holds none of the person's values.

    `user` tells one person from another, so that a provider can share itself fairly. It goes to no model.
    In the `mode` walkthrough, the key has `dashboard_interact` in place of `assisted_draft_propose_patch`.

    A driver awaits `admit` just before it hands anything to a model. It raises unless that is still allowed.
    One that makes requests of a model's API awaits `record_request` in its place. That admits the request, puts it on
    record and charges it to the user's daily tokens; if the provider refuses it, the driver awaits the `Waive` that it
    was given. Whatever an answer says of its tokens goes to `record_usage`.

    `send_partial` makes a `conversation_send` with `partial`, through the same gates but without the trip over MCP. A
    refusal is not reported: if it matters, as a Stop does, the finished reply meets it too.

    A form that came from its page may gain fields during a Launch. `form` is as it was at the Launch, and a driver
    awaits `present_form` for the one that is in force.
    """

    model: str
    form: Form
    binding: str
    mcp_url: str
    key: str = field(repr=False)
    admit: Callable[[], Awaitable[None]] = field(repr=False)
    user: User | None = None
    mode: Mode = "patches"
    fetch_form: Callable[[], Awaitable[Form]] | None = field(default=None, repr=False)
    record_request: RecordRequest = field(default=admit_unrecorded, repr=False)
    record_usage: RecordUsage = field(default=_record_nothing, repr=False)
    send_partial: Callable[[Send], Awaitable[None]] = field(default=_record_nothing, repr=False)

    async def present_form(self) -> Form:
        return await self.fetch_form() if self.fetch_form else self.form


class Driver(Protocol):
    """A turn may be cancelled, by an opt-out for example, and taken again later."""

    async def greet(self) -> None:
        """Reads the Launch's context and greets."""

    async def take_turn(self) -> None:
        """Receives the waiting message, answers it and acknowledges it."""


@runtime_checkable
class Forgetful(Protocol):
    """A driver whose model keeps the protocol by itself, and so may end a turn too soon."""

    async def remind(self) -> None: ...


@runtime_checkable
class Resident(Protocol):
    """A provider with work of its own between Launches, such as fetching a model and keeping it loaded."""

    async def run(self) -> None:
        """Started once AI help is on, and cancelled when the broker stops."""


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def capacity(self) -> int:
        """How many of its drivers one broker runs at once."""

    @property
    def costs_tokens(self) -> bool:
        """Whether its use counts against a user's daily tokens."""

    async def options(self) -> list[ModelOption]:
        """Its models, and why any cannot be launched now. This is the probe."""

    def open(self, assignment: Assignment) -> AbstractAsyncContextManager[Driver]:
        """Leaving the block, by cancellation too, ends everything that the driver started."""

"""The seam between asking a model and acting on its answer. The driver asks; a task says what to ask, and acts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from codraft_agents.findings import Unsettled
from codraft_agents.mcp_client import Gateway, Json
from codraft_contracts.forms.form import Form


@dataclass(frozen=True)
class Reply:
    """Ends the turn. With `choices` it is asked as a question. With `asks_to_submit`, that question follows it."""

    text: str
    choices: Sequence[str] = ()
    asks_to_submit: bool = False


@dataclass(frozen=True)
class Again:
    """The model is told this, and answers once more."""

    feedback: str


MALFORMED = Again('That was not the JSON object described, with its "reply". Answer again, with only that object.')


class Task(Protocol):
    """One for each turn."""

    def greeting(self) -> str: ...

    def instructions(self) -> str:
        """Made from the form, and so the same for each message."""

    def chosen_fields(self) -> str:
        """Empty, unless the form is too large for its instructions to list every field."""

    def draft(self) -> Json:
        """The values to show the model."""

    def page(self) -> Json:
        """What the page shows at the fields, by name."""

    def schema(self) -> Json:
        """For the next answer. It grows with the fields that the model has asked to see."""

    async def settle(self, message: Json) -> Reply | None:
        """The reply to a message that needs no model."""

    async def act(self, given: Json, *, last: bool) -> Reply | Again:
        """After the `last` answer the model is not asked again."""

    def give_up(self) -> Reply:
        """For when the last answer could not be used."""


# The third argument is the turn's context, with the text of the person's `message` and the `files` that the model is
# shown, once there is a message. The fourth outlasts the turn: it holds what the driver has asked the person to choose
# between, and a task changes it in place.
MakeTask = Callable[[Gateway, Form, Json, list[Unsettled]], Task]

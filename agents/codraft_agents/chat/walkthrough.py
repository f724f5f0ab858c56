"""Acts on a model's answer over the bridge. The model can only say that it is time to ask; the person's Yes submits."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from codraft_agents.bridge_client import BridgeClient
from codraft_agents.chat.filling import Filling
from codraft_agents.chat.schema import BOOLEAN, record
from codraft_agents.chat.task import Again, Reply
from codraft_agents.findings import Unsettled
from codraft_agents.mcp_client import Gateway, Json
from codraft_agents.outstanding import outstanding
from codraft_contracts import slow_work
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal

HOW_TO_FINISH = """\
Ask for a required field that is still empty. Once none is, or when the person asks you to submit, end with \
"submit": true, and otherwise with false. They are then asked to confirm, so never say that the form has been \
submitted.\
"""


class Walkthrough(Filling):
    def __init__(self, gateway: Gateway, form: Form, context: Json, unsettled: list[Unsettled]) -> None:
        super().__init__(gateway, form, context, unsettled)
        self._bridge = BridgeClient(gateway, form)
        self._sent: dict[str, object] = {}
        self._unreachable: Refusal | None = None

    def greeting(self) -> str:
        return f"{super().greeting()} I will ask before I submit."

    def instructions(self) -> str:
        return f"{super().instructions()}\n\n{HOW_TO_FINISH}"

    def schema(self) -> Json:
        return record(super().schema()["properties"] | {"submit": BOOLEAN})

    async def settle(self, message: Json) -> Reply | None:
        told = await self._bridge.submit_if_confirmed(message)
        return Reply(told) if told else await super().settle(message)

    async def act(self, given: Json, *, last: bool) -> Reply | Again:
        outcome = await super().act(given, last=last)
        if self._unreachable:
            sent = [self._proposed(self._sent)] if self._sent else []
            return Reply(" ".join([*sent, self._bridge.explain(self._unreachable)]))
        if isinstance(outcome, Again) or given.get("submit") is not True:
            return outcome
        if self._unsettled and outcome.choices:
            return outcome
        return await self._instead_of_asking() or Reply(clip(outcome.text, 2_000), asks_to_submit=True)

    async def _instead_of_asking(self) -> Reply | None:
        """A model may want to submit a form that is not ready. Its words are then left out, since they may say so."""
        state = await self._bridge.do("form_get_state")
        if isinstance(state, Refusal):
            return Reply(self._bridge.explain(state))
        checking = partial(outstanding, self._form, self._context["form"]["fields"], state, self._sent)
        # A task is not told its user, so the line is that of its Launch.
        words = (await slow_work.run(self._gateway, checking)).words(self._form, ask=True)
        return Reply(words) if words else None

    def _proposed(self, names: Iterable[str]) -> str:
        """What was sent from an earlier answer stays on the page, whatever became of the rest of that answer."""
        return super()._proposed(self._sent)

    async def _propose(self, operations: dict[str, Json]) -> Refusal | None:
        """Each is a call of its own, so the good ones land, and are not sent again with a mended answer."""
        refused: Refusal | None = None
        for name, operation in operations.items():
            value = operation.get("value")
            if name in self._sent and self._sent[name] == value:
                continue
            more = {key: operation[key] for key in ("source", "suggest") if key in operation}
            result = await self._bridge.do("form_field_set", field=name, value=value, **more)
            if not isinstance(result, Refusal):
                self._sent[name] = value
            elif result.errors_by_field:
                refused = _joined(refused, result) if refused else result
            else:
                self._unreachable = result
                return None
        return refused


def _joined(one: Refusal, other: Refusal) -> Refusal:
    errors = one.errors_by_field | other.errors_by_field
    return replace(one, errors_by_field=errors, suggestions=one.suggestions + other.suggestions)

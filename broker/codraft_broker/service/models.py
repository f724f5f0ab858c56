"""Who can be launched: the hosted providers that this broker was given, and the paired agents."""

import asyncio

from msgspec.structs import replace

from codraft_broker.drivers.supervisor import Supervisor
from codraft_broker.keys import NAME, PAIRED, PAIRINGS, Pairing
from codraft_broker.log.store import Store
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.providers import CHECKING, NO_MODEL, Provider
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution
from codraft_contracts.views import ModelOption

# How long the picker waits for a provider's first answer.
OPTIONS_WAIT_SECONDS = 3
NOT_OFFERED = "This provider and model are not offered here. Choose another."
NOT_HOSTED = "This server does not run this model. Tell whoever runs this site."


class Models:
    def __init__(self, store: Store, supervisor: Supervisor) -> None:
        self._store = store
        self._supervisor = supervisor

    async def options(self) -> list[ModelOption]:
        """An operator's choice of a default outranks what any provider prefers."""
        hosted = await asyncio.gather(*map(options_in_time, self._supervisor.providers.values()))
        paired = [
            ModelOption(provider=PAIRED, model=name, label=f"{name} (paired agent)")
            for name, pairing in (await self.pairings()).items()
            if _assists(pairing)
        ]
        offered = [option for options in hosted for option in options] + paired
        if (await self._store.load(SETTINGS, MAIN)).state.default_chosen:
            return [replace(option, preferred=False) for option in offered]
        return offered

    async def pairings(self) -> dict[str, Pairing]:
        names = sorted(s.rpartition(".")[2] for s in await self._store.stream.subjects(PAIRINGS.subject("*")))
        loaded = {name: await self._store.load(PAIRINGS, name) for name in names}
        return {name: folded.state for name, folded in loaded.items() if folded.state}

    async def check_offered(self, execution: Execution) -> Refusal | None:
        """A model that is offered can be selected, even while it cannot be launched."""
        find = self.paired if execution.provider == PAIRED else self._hosted
        found = await find(execution)
        return found if isinstance(found, Refusal) else None

    async def paired(self, execution: Execution) -> Pairing | Refusal:
        # The name becomes a subject, and a model's name may hold anything.
        pairing = (await self._store.load(PAIRINGS, execution.model)).state if NAME.fullmatch(execution.model) else None
        return pairing if pairing and _assists(pairing) else Refusal("provider_unavailable", NOT_OFFERED)

    async def check_launchable(self, execution: Execution, session_id: str) -> Refusal | None:
        option = await self._hosted(execution)
        if isinstance(option, Refusal):
            return option
        if option.unavailable:
            return Refusal("provider_unavailable", option.unavailable)
        return self._supervisor.check_capacity(execution.provider, session_id)

    async def _hosted(self, execution: Execution) -> ModelOption | Refusal:
        provider = self._supervisor.providers.get(execution.provider)
        options = await provider.options() if provider else []
        found = next((option for option in options if option.model == execution.model), None)
        return found or Refusal("provider_unavailable", NOT_OFFERED, suggestions=[o.model for o in options])


async def options_in_time(provider: Provider) -> list[ModelOption]:
    """One slow provider does not hold up the list of all."""
    try:
        return await asyncio.wait_for(provider.options(), OPTIONS_WAIT_SECONDS)
    except TimeoutError:
        return [ModelOption(provider=provider.name, model=NO_MODEL, label=provider.name, unavailable=CHECKING)]


def _assists(pairing: Pairing) -> bool:
    return not pairing.revoked and pairing.bridge is None

"""Who can be launched, for one person: the hosted providers that this broker was given, and the paired agents."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from codraft_broker import offers
from codraft_broker.drivers.supervisor import Supervisor
from codraft_broker.keys import NAME, PAIRED, PAIRINGS, Pairing, all_pairings
from codraft_broker.log.store import Store
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.providers import CHECKING, NO_MODEL, Provider
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Site, Sites
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Settings
from codraft_contracts.views import ModelOption

# How long the picker waits for a provider's first answer.
OPTIONS_WAIT_SECONDS = 3
NOT_OFFERED = "This provider and model are not offered here. Choose another."
NOT_HOSTED = "This server does not run this model. Tell whoever runs this site."
BUILT_IN_DEFAULT = Settings().chat_execution_default


class Models:
    def __init__(self, store: Store, supervisor: Supervisor, sites: Sites) -> None:
        self._store = store
        self._supervisor = supervisor
        self._sites = sites

    async def options(self, user: User) -> list[ModelOption]:
        """A site's `models` come first, in their order. They, or an operator's default, outrank any preference."""
        site = self._sites.of(user.site)
        paired = [
            ModelOption(provider=PAIRED, model=name, label=f"{name} (paired agent)")
            for name, pairing in (await all_pairings(self._store)).items()
            if offers.assists(pairing, user)
        ]
        places = {execution: place for place, execution in enumerate(site.models)}
        offered = await self._hosted_options(site) + paired
        offered.sort(key=lambda option: places.get(_execution_of(option), len(places)))
        settings = (await self._store.load(SETTINGS, MAIN)).state
        if site.models or (
            settings.default_chosen and await offers.allowed_defaults(self._store, site, user, settings)
        ):
            return [replace(option, preferred=False) for option in offered]
        return offered

    async def default(self, user: User, settings: Settings) -> Execution:
        """What this user's new session opens with. A provider is asked only if there is more than one candidate."""
        site = self._sites.of(user.site)
        allowed = await offers.allowed_defaults(self._store, site, user, settings)
        if len(allowed) == 1:
            return allowed[0]
        for execution in allowed:
            if execution.provider == PAIRED or await self._is_hosted(execution):
                return execution
        if allowed:
            return allowed[0]
        if BUILT_IN_DEFAULT.provider in self._supervisor.providers:
            return BUILT_IN_DEFAULT
        hosted = [option for option in await self._hosted_options(site) if option.model != NO_MODEL]
        available_first = sorted(hosted, key=lambda option: option.unavailable is not None)
        return _execution_of(available_first[0]) if hosted else BUILT_IN_DEFAULT

    async def check_offered(self, execution: Execution, user: User) -> Refusal | None:
        """A model that is offered can be selected, even while it cannot be launched."""
        find = self.paired if execution.provider == PAIRED else self._hosted
        found = await find(execution, user)
        return found if isinstance(found, Refusal) else None

    async def check_may_be_default(self, execution: Execution, operator: User) -> Refusal | None:
        """An operator may choose an agent that is for others. It is then the default of those only."""
        if execution.provider != PAIRED:
            return await self.check_offered(execution, operator)
        return None if await self.takes_launches(execution.model) else Refusal("provider_unavailable", NOT_OFFERED)

    async def takes_launches(self, agent_name: str) -> bool:
        pairing = await self._pairing(agent_name)
        return pairing is not None and pairing.takes_launches

    async def paired(self, execution: Execution, user: User) -> Pairing | Refusal:
        pairing = await self._pairing(execution.model)
        return pairing if pairing and offers.assists(pairing, user) else Refusal("provider_unavailable", NOT_OFFERED)

    async def check_launchable(self, execution: Execution, user: User, session_id: str) -> Refusal | None:
        option = await self._hosted(execution, user)
        if isinstance(option, Refusal):
            return option
        if option.unavailable:
            return Refusal("provider_unavailable", option.unavailable)
        return self._supervisor.check_capacity(execution.provider, session_id)

    def is_withdrawn(self, execution: Execution, user: User) -> bool:
        """Whether a model that this user once launched has since been taken from their site."""
        return execution.provider != PAIRED and not offers.allows_hosted(self._sites.of(user.site), execution)

    async def _pairing(self, name: str) -> Pairing | None:
        # The name becomes a subject, and a model's name may hold anything.
        return (await self._store.load(PAIRINGS, name)).state if NAME.fullmatch(name) else None

    async def _hosted(self, execution: Execution, user: User) -> ModelOption | Refusal:
        site = self._sites.of(user.site)
        provider = self._supervisor.providers.get(execution.provider)
        own = await provider.options() if provider and offers.allows_provider(site, provider.name) else []
        options = [option for option in _as_offered(site, own) if option.provider == execution.provider]
        found = next((option for option in options if option.model == execution.model), None)
        return found or Refusal("provider_unavailable", NOT_OFFERED, suggestions=[o.model for o in options])

    async def _hosted_options(self, site: Site) -> list[ModelOption]:
        providers = [one for one in self._supervisor.providers.values() if offers.allows_provider(site, one.name)]
        answers = await asyncio.gather(*map(options_in_time, providers))
        return _as_offered(site, [option for options in answers for option in options])

    async def _is_hosted(self, execution: Execution) -> bool:
        provider = self._supervisor.providers.get(execution.provider)
        return provider is not None and option_for(execution, await options_in_time(provider)) is not None


async def options_in_time(provider: Provider) -> list[ModelOption]:
    """One slow provider does not hold up the list of all."""
    try:
        return await asyncio.wait_for(provider.options(), OPTIONS_WAIT_SECONDS)
    except TimeoutError:
        return [ModelOption(provider=provider.name, model=NO_MODEL, label=provider.name, unavailable=CHECKING)]


def option_for(execution: Execution, hosted: Sequence[ModelOption]) -> ModelOption | None:
    """None if the server does not host it. A provider that cannot list its models just now may have any."""
    by_execution = {_execution_of(option): option for option in hosted}
    if found := by_execution.get(execution):
        return found
    unlisted = by_execution.get(Execution(provider=execution.provider, model=NO_MODEL))
    return _unavailable(execution, unlisted.unavailable) if unlisted and unlisted.unavailable else None


def _as_offered(site: Site, hosted: list[ModelOption]) -> list[ModelOption]:
    if not site.models:
        return hosted
    listed = [execution for execution in dict.fromkeys(site.models) if execution.provider != PAIRED]
    return [option_for(execution, hosted) or _unavailable(execution, NOT_HOSTED) for execution in listed]


def _unavailable(execution: Execution, why: str) -> ModelOption:
    provider, model = execution.provider, execution.model
    return ModelOption(provider=provider, model=model, label=f"{model} ({provider})", unavailable=why)


def _execution_of(option: ModelOption) -> Execution:
    return Execution(provider=option.provider, model=option.model)

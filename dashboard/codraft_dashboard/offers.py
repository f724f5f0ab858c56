"""What one person is told of the settings and of the models on offer. Only an operator hears of what is not theirs."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from msgspec.structs import replace

from codraft_broker.read_model import ReadModel
from codraft_contracts import commands as c
from codraft_contracts import frames
from codraft_contracts.bus import Bus
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.values import Execution, Person, Settings
from codraft_contracts.views import SettingsView

# Longer than a broker waits for a provider's first answer.
BROKER_WAIT_SECONDS = 4
AGENTS_CHANGED = frames.ListChanged(topic="agents")

Mark = Callable[[Hashable, Callable[[], Awaitable[frames.Frame | None]]], None]


class Offers:
    def __init__(self, log: ReadModel, bus: Bus, sites: Sites) -> None:
        self._log = log
        self._bus = bus
        self._sites = sites

    async def settings(self, person: Person) -> SettingsView:
        """For anyone but an operator, the default is what their own new session would open with."""
        settings = await self._log.settings()
        if person.operator:
            return settings
        site = self._sites.of(person.site)
        allowed = await self._log.allowed_defaults(site, person.user, settings)
        default = allowed[0] if len(allowed) == 1 else await self._ask_broker(person, allowed)
        is_chosen = bool(site.models) or (settings.default_chosen and bool(allowed))
        return replace(settings, chat_execution_default=default, default_chosen=is_chosen)

    @contextmanager
    def watching(self, person: Person, mark: Mark) -> Iterator[None]:
        """Sends a tab its settings at once and at each change, and says when its list of models is out of date."""
        tab = _TabOffers(person, mark, self, self._log, self._sites)
        with (
            self._log.watch_settings(tab.settings_changed),
            self._log.watch_each_agent(tab.agent_changed),
            self._sites.watching(tab.sites_reloaded),
        ):
            tab.settings_changed()
            yield

    async def _ask_broker(self, person: Person, allowed: list[Execution]) -> Execution:
        """Only a broker knows what is hosted. With none to ask, a tab must still hear of an opt-out."""
        with suppress(TimeoutError):
            async with asyncio.timeout(BROKER_WAIT_SECONDS):
                default = await self._bus.send(c.ReadDefaultModel(person), Execution)
            if not isinstance(default, Refusal):
                return default
        return allowed[0] if allowed else Settings().chat_execution_default


class _TabOffers:
    def __init__(self, person: Person, mark: Mark, offers: Offers, log: ReadModel, sites: Sites) -> None:
        self._person = person
        self._mark = mark
        self._offers = offers
        self._log = log
        self._sites = sites
        self._sent_settings: SettingsView | None = None
        self._known_of_sites = self._shown_of_sites()

    def settings_changed(self) -> None:
        self._mark("settings", self._settings_frame)

    def agent_changed(self, name: str, version: int) -> None:
        self._mark(("agent", name, version), partial(self._agent_frame, name, version))

    def sites_reloaded(self, *_: object) -> None:
        shown = self._shown_of_sites()
        if shown != self._known_of_sites:
            self._known_of_sites = shown
            self._mark(AGENTS_CHANGED, self._list_frame)

    def _shown_of_sites(self) -> object:
        """An operator's list of agents comes with every site's forms."""
        if self._person.operator:
            return {site.name: list(site.catalog.forms) for site in self._sites}
        return self._sites.of(self._person.site).models

    async def _settings_frame(self) -> frames.Frame | None:
        """A process's first read of the settings is announced like a change, so the same ones can be due twice."""
        settings = await self._offers.settings(self._person)
        if settings == self._sent_settings:
            return None
        self._sent_settings = settings
        return frames.SettingsChanged(settings=settings)

    async def _agent_frame(self, name: str, version: int) -> frames.Frame | None:
        if self._person.operator or await self._log.agent_was_for(self._person.user, name, version):
            return await self._list_frame()
        return None

    async def _list_frame(self) -> frames.Frame:
        """The person's default may have changed with their list."""
        if not self._person.operator:
            self.settings_changed()
        return AGENTS_CHANGED

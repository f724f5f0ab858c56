"""What only an operator may do: change the settings, lift the restore fence, pair and revoke agents, end and erase."""

from contextlib import suppress
from datetime import datetime
from secrets import token_bytes

from codraft_broker import keys, settings
from codraft_broker.keys import PAIRINGS
from codraft_broker.log.chain import BrokenLog, Stamp
from codraft_broker.log.store import Outcome
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.service.models import Models
from codraft_broker.service.pairing import agents_view, key_issued
from codraft_broker.service.retiring import store_tombstones
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts.events import Actor
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.values import Settings
from codraft_contracts.views import Agents, SettingsView


class Operators:
    def __init__(self, deps: Dependencies, models: Models, endings: Endings) -> None:
        self._deps = deps
        self._store = deps.store
        self._models = models
        self._endings = endings

    async def handle(self, command: c.OperatorCommand, deadline: datetime) -> object:
        if not command.person.operator:
            return OPERATORS_ONLY
        stamp = Stamp(type(command).__name__, Actor.of(command.person.user))
        match command:
            case c.ChangeSettings():
                return await self._change_settings(command, stamp, deadline)
            case c.LiftFence():
                lifted = await self._store.transact(SETTINGS, MAIN, stamp, lambda s, _: settings.set_fence(s, False))
                return _settings(lifted)
            case c.AddAgent():
                return await self._add_agent(command, stamp, deadline)
            case c.RevokeAgent():
                return await self._revoke_agent(command.name, stamp) or await self._agents()
            case c.EndSession():
                return await self._endings.end_by_operator(command.session_id, command.owner, stamp)
            case c.Retire() | c.Erase():
                if command.is_scheduled:
                    stamp = Stamp(stamp.command, Actor(kind="system", name=command.person.name))
                return await store_tombstones(self._deps, self._endings, command, stamp)
            case c.ListAgents():
                return await self._agents()

    async def _change_settings(self, command: c.ChangeSettings, stamp: Stamp, deadline: datetime) -> Settings | Refusal:
        body, default = command.body, command.body.chat_execution_default
        # A default that has since become unavailable must not block an opt-out that repeats it.
        is_new = default != (await self._store.load(SETTINGS, MAIN)).state.chat_execution_default
        if default and is_new and (refusal := await self._models.check_may_be_default(default, command.person.user)):
            return refusal
        outcome = await self._store.transact(SETTINGS, MAIN, stamp, lambda s, _: settings.change(s, body), deadline)
        if default and not isinstance(outcome, Refusal):
            # The agent may have been revoked since it was checked.
            return await self._forget_revoked_default(stamp) or _settings(outcome)
        return _settings(outcome)

    async def _forget_revoked_default(self, stamp: Stamp) -> Settings | Refusal | None:
        """The new settings, if the default was a paired agent that is no longer offered."""
        default = (await self._store.load(SETTINGS, MAIN)).state.chat_execution_default
        if default.provider != keys.PAIRED or await self._models.takes_launches(default.model):
            return None
        return _settings(
            await self._store.transact(SETTINGS, MAIN, stamp, lambda s, _: settings.forget_default(s, default))
        )

    async def _add_agent(self, command: c.AddAgent, stamp: Stamp, deadline: datetime) -> str | Refusal:
        """The key. This is the only time that anyone sees it."""
        name = command.body.name
        text, key = keys.mint(name, token_bytes(32), hosted=False)
        issued = key_issued(command.body, command.person.user, key.hash, self._deps.sites)
        if isinstance(issued, Refusal):
            return issued
        # An earlier release kept a revoked default, which a new agent of that name must not inherit.
        await self._forget_revoked_default(stamp)
        outcome = await self._store.transact(PAIRINGS, name, stamp, lambda old, _: keys.issue(old, issued), deadline)
        return outcome if isinstance(outcome, Refusal) else text

    async def _revoke_agent(self, name: str, stamp: Stamp) -> Refusal | None:
        outcome = await self._store.transact(PAIRINGS, name, stamp, lambda old, _: keys.revoke(old))
        if isinstance(outcome, Refusal):
            return outcome
        await self._forget_revoked_default(stamp)
        # The revocation alone fences the agent. This tells the people who were waiting for it.
        for ref in await self._deps.live.paired_with(name):
            # No agent is served on a damaged session, and it must not keep the others from being stopped.
            with suppress(BrokenLog):
                await self._endings.key_revoked(ref, stamp.actor)
        return None

    async def _agents(self) -> Agents:
        return agents_view(await keys.all_pairings(self._store), self._deps.sites)


def _settings(outcome: Outcome[SettingsView] | Refusal) -> Settings | Refusal:
    return outcome if isinstance(outcome, Refusal) else outcome.folded.state

"""A broker: the services, put together over two streams. It knows nothing of NATS, so tests can run it in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from secrets import token_hex

import structlog

from codraft_broker.bridge.service import Bridge
from codraft_broker.checkpoints import promises
from codraft_broker.checkpoints.signer import Signer
from codraft_broker.damage.noting import note_records
from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.drivers.supervisor import Supervisor
from codraft_broker.drivers.turns import Patience
from codraft_broker.erasure.eraser import NO_ERASER, Eraser, Retention
from codraft_broker.leases import Leases
from codraft_broker.live import LiveIndex
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.quota import Quota
from codraft_broker.log.store import Clock, Store
from codraft_broker.log.stream import NotCheckpointed, StoreFull, Stream
from codraft_broker.pinned import PinnedForms
from codraft_broker.service.agents import Agents
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.service.models import Models
from codraft_broker.service.operators import Operators
from codraft_broker.service.partials import Partials, Publish, publish_nowhere
from codraft_broker.service.people import People
from codraft_broker.service.sweeper import Sweeper
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.settings import MAIN, SETTINGS
from codraft_broker.shares.daily_tokens import DailyTokens
from codraft_broker.shares.launch_places import LaunchPlaces
from codraft_broker.sign_ins.service import SignOuts
from codraft_broker.stored_bytes.ledger import Ledger
from codraft_broker.stored_bytes.meter import Meter
from codraft_broker.stored_bytes.share import share_of
from codraft_broker.usage import count_in_metrics
from codraft_contracts import commands as c
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.frames import PartialReply
from codraft_contracts.providers import Provider
from codraft_contracts.refusals import UNAVAILABLE
from codraft_contracts.sites import Sites
from codraft_contracts.tools import AssistanceTool
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.views import ModelOptions

log = structlog.get_logger()

# No user has an empty name, so this one is offered only what all of the default site are.
NOBODY = User(DEFAULT_SITE, "")


@dataclass(frozen=True)
class BrokerConfig:
    """`mcp_url` is where this broker's drivers reach a gateway. `alone` means that no other broker shares the log."""

    sites: Sites
    providers: Sequence[Provider] = ()
    mcp_url: str = ""
    idle_seconds: float = limits.SESSION_IDLE_SECONDS
    replicas: int = 1
    alone: bool = False
    quota: Quota = field(default_factory=Quota)
    patience: Patience = field(default_factory=Patience)
    checkpoints: Path | None = None
    retention: Retention = field(default_factory=Retention)


class Broker:
    def __init__(
        self,
        config: BrokerConfig,
        stream: Stream,
        live: Stream,
        clock: Clock,
        publish: Publish = publish_nowhere,
        ledger: Ledger | None = None,
        signer: Signer | None = None,
    ) -> None:
        """Without a `ledger`, no user's stored bytes are counted. Without a `signer`, nothing is checkpointed."""
        self._signer = signer
        self._ledger = ledger
        meter = Meter(stream, partial(share_of, config.sites, config.quota), ledger.total) if ledger else None
        self.id = token_hex(8)
        self.store = store = Store(stream, clock, count_in_metrics, meter)
        if signer:
            store.listen(signer.hear)
            store.sign_tombstones = signer.sign_tombstones
        pinned = PinnedForms(store, config.sites)
        self._deps = deps = Dependencies(self.id, store, LiveIndex(live), pinned, config.sites, config.idle_seconds)
        self._endings = Endings(deps)
        self.places, self.tokens = LaunchPlaces(deps, live), DailyTokens(live, config.sites, clock)
        signs_of_life = SignsOfLife()
        self._partials = Partials(publish, signs_of_life, clock)
        self.leases = Leases(self.id, signs_of_life, alone=config.alone)
        self.supervisor = Supervisor(
            store,
            pinned,
            config.providers,
            config.mcp_url,
            self._endings.driver_exited,
            self._call_tool,
            config.patience,
            signs_of_life,
            self.tokens,
        )
        self.sweeper = Sweeper(deps, self.leases, self.supervisor, self._endings)
        self._models = Models(store, self.supervisor, config.sites)
        self._people = People(deps, self._models, self.supervisor, self._endings, self.places, self.tokens)
        self._operators = Operators(deps, self._models, self._endings)
        self._sign_outs = SignOuts(deps, self._endings)
        self._agents = Agents(deps)
        self._bridge = Bridge(deps)
        self.eraser: Eraser | None = None

    async def handle(self, request: c.Request) -> object:
        """The command's result, or a `Refusal`."""
        try:
            if self._signer and isinstance(request.command, promises.PROMISED):
                carry_out = partial(self._dispatch, request)
                return await promises.checkpointed(self._signer, self.store, request.command, carry_out)
            return await self._dispatch(request)
        except (StoreFull, NotCheckpointed) as error:
            return error.refusal
        except Outage as error:
            log.warning("outage", error=str(error))
            return UNAVAILABLE
        except BrokenLog as error:
            log.error("log_broken", error=str(error))
            return error.refusal

    async def ping(self) -> bool:
        """A real request, because a server that cannot write may still keep its connections open."""
        await self.store.load(SETTINGS, MAIN)
        return True

    async def _call_tool(self, key: str, call: AssistanceTool) -> object:
        deadline = self.store.clock() + timedelta(seconds=limits.COMMAND_DEADLINE_SECONDS)
        return await self._agent_call(c.CallTool(key, call), deadline)

    async def _agent_call(self, command: c.CallTool, deadline: datetime) -> object:
        result: object = await self._agents.call(command, deadline)
        return await self._partials.pass_on(result, deadline) if isinstance(result, PartialReply) else result

    async def _dispatch(self, request: c.Request) -> object:
        command, deadline = request.command, request.deadline
        match command:
            case c.CallTool():
                return await self._agent_call(command, deadline)
            case c.Identify():
                return await self._agents.identify(command)
            case c.RequestAction() | c.ReleaseState() | c.SettleSubmit() | c.RecordSetReceipt() | c.ConnectAgent():
                return await self._bridge.handle(command, deadline)
            case c.CountRecords():
                return await self._ledger.count_records(command) if self._ledger else c.StoredBytes()
            case c.NoteRecords():
                return await note_records(self.store, command, deadline)
            case c.Ping():
                return await self.ping()
            case c.Prepare():
                return await self._people.prepare(command, deadline)
            case c.OnSession():
                return await self._people.change(command, deadline)
            case c.ListModels():
                return ModelOptions(
                    options=await self._models.options(command.person.user if command.person else NOBODY)
                )
            case c.ReadDefaultModel():
                return await self._models.default(command.person.user, (await self.store.load(SETTINGS, MAIN)).state)
            case c.ListTabLaunches():
                return [entry.ref.session_id for entry in await self._deps.live.all() if entry.details.from_tab]
            case c.Abandon():
                await self._endings.tab_gone(command.session_id, command.last_seen)
                return True
            case c.ListHostedLaunches():
                return list({ref.session_id for ref in await self._deps.live.hosted()})
            case c.StopIfUnattended():
                await self._endings.stop_if_unattended(command.session_id, command.seconds)
                return True
            case c.FreeAPlace():
                return await self._endings.free_a_place(command.session_ids, command.seconds)
            case c.SignOut() | c.RevokeSignIns():
                return await self._sign_outs.handle(command)
            case c.EraseAndOverwrite() | c.ListOwned():
                return await self.eraser.answer(command) if self.eraser else NO_ERASER
            case c.StopSignedOut():
                return await self._endings.signed_out(command.session_id, command.generation, SYSTEM)
            case _:
                return await self._operators.handle(command, deadline)

"""What a dashboard's routes and sockets share."""

from dataclasses import dataclass, field

from aiohttp import web

from codraft_broker.audit.index import Index
from codraft_broker.log.replica import Replica
from codraft_contracts.bus import Bus
from codraft_contracts.rate import RateLimit
from codraft_dashboard.bridge.rendezvous import Rendezvous
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.guards import Guards
from codraft_dashboard.presence import Presence
from codraft_dashboard.records import RecordBook
from codraft_dashboard.tabs import Tabs


@dataclass(frozen=True)
class Dashboard:
    config: DashboardConfig
    guards: Guards
    rate: RateLimit
    bus: Bus
    log: Replica
    records: RecordBook
    presence: Presence
    tabs: Tabs
    bridge: Rendezvous
    audit: Index = field(default_factory=Index)


DASHBOARD = web.AppKey("dashboard", Dashboard)

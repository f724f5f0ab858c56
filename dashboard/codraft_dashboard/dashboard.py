"""What a dashboard's routes and sockets share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from aiohttp import web

from codraft_broker.read_model import Meter, ReadModel
from codraft_contracts.bus import Bus
from codraft_contracts.pacing import Pacer
from codraft_contracts.rate import RateLimit
from codraft_dashboard.bridge.rendezvous import Rendezvous
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.dropped_upgrades import DroppedUpgrades
from codraft_dashboard.guards import Guards
from codraft_dashboard.long_answers import LongAnswers
from codraft_dashboard.offers import Offers
from codraft_dashboard.presence import Presence
from codraft_dashboard.records import RecordStore
from codraft_dashboard.tabs import Tabs
from codraft_dashboard.uploads import Uploads

if TYPE_CHECKING:
    from codraft_dashboard.sign_in.oidc_provider import OidcProvider


@dataclass(frozen=True)
class Dashboard:
    config: DashboardConfig
    guards: Guards
    rate: RateLimit
    bus: Bus
    log: ReadModel
    records: RecordStore
    meter: Meter
    long_answers: LongAnswers
    presence: Presence
    tabs: Tabs
    bridge: Rendezvous
    uploads: Uploads
    offers: Offers
    oidc: "OidcProvider | None"
    dropped_upgrades: DroppedUpgrades = field(default_factory=DroppedUpgrades)
    # Apart from `log.pacer`, so that none of a user's other work holds up their Stop.
    urgent_pacer: Pacer = field(default_factory=Pacer)


DASHBOARD = web.AppKey("dashboard", Dashboard)

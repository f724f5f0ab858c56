"""Runs a dashboard on NATS."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from aiohttp import web

from codraft_broker.read_model import Meter, QuotaStream, ReadModel, StorageMonitor, share_of
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.rate import RateLimit
from codraft_contracts.responder import Responder
from codraft_contracts.tasks import background
from codraft_dashboard import prefix
from codraft_dashboard.app import make_app
from codraft_dashboard.bridge.rendezvous import Rendezvous
from codraft_dashboard.bridge.waits import Waits
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.dashboard import Dashboard
from codraft_dashboard.files.reading import FileReader
from codraft_dashboard.guards import Guards
from codraft_dashboard.long_answers import LongAnswers
from codraft_dashboard.offers import Offers
from codraft_dashboard.partials import PartialReplies
from codraft_dashboard.presence import Presence
from codraft_dashboard.record_bytes import RecordBytes
from codraft_dashboard.record_inventory import RecordInventory
from codraft_dashboard.records import RecordStore
from codraft_dashboard.sent_forms import RETURN_SECONDS, SentForms
from codraft_dashboard.socket_shares import SocketShares
from codraft_dashboard.tabs import Tabs, TabServices
from codraft_dashboard.unattended import stop_unattended
from codraft_dashboard.uploads import Uploads

if TYPE_CHECKING:
    from codraft_dashboard.sign_in.oidc_provider import OidcProvider

FINISH_SECONDS = 2


@asynccontextmanager
async def run_dashboard(
    access: NatsAccess, listener: socket.socket, config: DashboardConfig, went_back: asyncio.Event | None = None
) -> AsyncIterator[None]:
    """If the log goes backwards under it, the dashboard sets `went_back`. Then run it afresh. `listener` stays open."""
    async with connect(access, "dashboard") as client, connect(access, "relay") as relay:
        log = ReadModel(client, config.sites, went_back)
        storage = StorageMonitor(client, config.quota)
        record_stream = QuotaStream(client, subjects.RECORDS_STREAM, storage)
        await log.wait_until_created()
        await record_stream.create(subjects.RECORDS, replicas=config.replicas)
        await storage.measure()
        bus = Bus(client, "dashboard")
        record_bytes = RecordBytes(record_stream, bus, log.pacer)
        meter = Meter(record_stream, partial(share_of, config.sites, config.quota), record_bytes.total)
        inventory = RecordInventory(client, bus, log.pacer, on_rewind=log.guard.went_back.set)
        records = RecordStore(record_stream, meter, log.pacer, inventory)
        presence = Presence(bus, config.tab_gone_seconds)
        bridge = Rendezvous(bus, log, Responder(client, relay), Waits(config.sites))
        sent_forms = SentForms(bus, min(RETURN_SECONDS, config.tab_gone_seconds))
        offers = Offers(log, bus, config.sites)
        socket_shares = SocketShares(config.sites, frames_per_second=config.rate_limit)
        partials = PartialReplies(client)
        tabs = Tabs(TabServices(log, offers, presence, sent_forms, partials, socket_shares, bridge.tabs.offered))
        file_reader = FileReader()
        uploads = Uploads(bus, log, file_reader)
        dashboard = Dashboard(
            config,
            Guards(config, log),
            RateLimit(config.rate_limit),
            bus,
            log,
            records,
            meter,
            LongAnswers(log.pacer),
            presence,
            tabs,
            bridge,
            uploads,
            offers,
            _oidc_provider(config),
        )
        runner = web.AppRunner(make_app(dashboard), access_log=None, shutdown_timeout=FINISH_SECONDS)
        log_end, records_end = await log.last_sequence(), await record_stream.last_sequence()
        unattended = stop_unattended(bus, presence, config.unattended_seconds)
        following = (
            log.follow(log_end),
            log.guard.watch(),
            log.sign_ins.keep_fresh(log_end),
            records.follow(records_end, tabs.submission_changed, tabs.records_erased),
        )
        async with (
            background(*following, presence.run(), unattended, sent_forms.run(), storage.watch()),
            bridge.running(),
            inventory.running(),
        ):
            await runner.setup()
            prefix.strip_from_requests(runner, config.prefix)
            try:
                await web.SockSite(runner, listener.dup()).start()
                with config.sites.watching(tabs.site_changed):
                    yield
            finally:
                await runner.cleanup()
                await file_reader.close()


def _oidc_provider(config: DashboardConfig) -> "OidcProvider | None":
    if config.oidc is None:
        return None
    # Only a server with single sign-on should pay for importing Authlib.
    from codraft_dashboard.sign_in.oidc_provider import OidcProvider

    return OidcProvider(config.oidc)

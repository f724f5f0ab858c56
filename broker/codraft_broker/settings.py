"""The one set of settings. Each event holds all of them, so loading costs the same however often they change."""

from msgspec.structs import asdict, replace

from codraft_broker.log.chain import Aggregate
from codraft_contracts.bodies import ChangeSettings
from codraft_contracts.events import AnyEvent, Envelope, SettingsSaved
from codraft_contracts.values import Settings

MAIN = "main"


def fold(settings: Settings, envelope: Envelope) -> Settings:
    return next((event.settings for event in envelope.events if isinstance(event, SettingsSaved)), settings)


SETTINGS = Aggregate("settings", Settings(), fold, from_head=True)


def change(settings: Settings, body: ChangeSettings) -> list[AnyEvent]:
    return _save(settings, replace(settings, **{k: v for k, v in asdict(body).items() if v is not None}))


def set_fence(settings: Settings, raised: bool) -> list[AnyEvent]:
    return _save(settings, replace(settings, restore_fence=raised))


def _save(old: Settings, new: Settings) -> list[AnyEvent]:
    return [] if new == old else [SettingsSaved(settings=new)]

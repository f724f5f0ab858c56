"""The one set of settings. Each event holds all of them, so loading costs the same however often they change."""

from msgspec import UNSET
from msgspec.structs import asdict, replace

from codraft_broker.log.chain import Aggregate
from codraft_contracts.bodies import ChangeSettings
from codraft_contracts.events import AnyEvent, Envelope, SettingsSaved
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution, Settings
from codraft_contracts.views import SettingsView

MAIN = "main"

STALE_SETTINGS = Refusal("stale_revision", "The settings have changed since you read them. Read them, then try again.")


def fold(settings: SettingsView, envelope: Envelope) -> SettingsView:
    saved = next((event.settings for event in envelope.events if isinstance(event, SettingsSaved)), _stored(settings))
    # Format 1 did not store the choice. There, only a default that is not the built-in one shows that it was made.
    if saved.chat_execution_default != Settings().chat_execution_default:
        saved = replace(saved, default_chosen=True)
    return SettingsView(**asdict(saved), version=envelope.version)


SETTINGS = Aggregate("settings", SettingsView(version=0), fold, from_head=True)


def change(settings: SettingsView, body: ChangeSettings) -> list[AnyEvent] | Refusal:
    """A change that has nothing left to do succeeds at any version, as the retry of a stored one must."""
    wanted = {name: value for name, value in asdict(body).items() if value is not None}
    is_stale = wanted.pop("expected_version", settings.version) != settings.version
    if is_stale:
        return STALE_SETTINGS if _save(settings, **wanted) else []
    if body.chat_execution_default is not None:
        wanted["default_chosen"] = True
    return _save(settings, **wanted)


def forget_default(settings: SettingsView, gone: Execution) -> list[AnyEvent]:
    """Goes back to having no chosen default, if the default is still `gone`."""
    if settings.chat_execution_default != gone:
        return []
    return _save(settings, chat_execution_default=Settings().chat_execution_default, default_chosen=False)


def set_fence(settings: SettingsView, raised: bool) -> list[AnyEvent]:
    return _save(settings, restore_fence=raised, fence_reason=settings.fence_reason if raised else UNSET)


def fence_for_loss(settings: SettingsView, checkpointed: Settings, reason: str) -> SettingsSaved:
    """Of what the log has and what a checkpoint had, the stricter holds."""
    fenced = replace(
        _stored(settings),
        restore_fence=True,
        fence_reason=reason,
        assistance=settings.assistance and checkpointed.assistance,
        read_only=settings.read_only or checkpointed.read_only,
    )
    return SettingsSaved(settings=fenced)


def _save(settings: SettingsView, **changes: object) -> list[AnyEvent]:
    old = _stored(settings)
    new = replace(old, **changes)
    return [] if new == old else [SettingsSaved(settings=new)]


def _stored(settings: SettingsView) -> Settings:
    return Settings(**{name: getattr(settings, name) for name in Settings.__struct_fields__})

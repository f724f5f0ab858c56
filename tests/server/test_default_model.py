"""A provider's preference holds only until an operator chooses a default, and never changes how a session opens."""

from datetime import UTC, datetime, timedelta

import pytest

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.log.chain import Stamp
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts.events import SettingsSaved
from codraft_contracts.values import Execution, Settings
from codraft_contracts.views import ModelOption
from codraft_dashboard.tokens import OWNER
from deciders.scenario import FORMS, ID, prepared
from simulation.cluster import MemoryStream
from support.sites import default_site_with

RULES, PREFERRED = Execution("offline", "rules"), Execution("other", "model")


class OneModel:
    capacity = 1

    def __init__(self, execution):
        self.name, self._execution = execution.provider, execution

    async def options(self):
        return [ModelOption(self.name, self._execution.model, "A label", preferred=self._execution == PREFERRED)]


@pytest.fixture
def broker():
    async def at_once(*_):
        pass

    config = BrokerConfig(default_site_with(FORMS), [OneModel(RULES), OneModel(PREFERRED)])
    return Broker(config, MemoryStream(at_once), MemoryStream(at_once), lambda: datetime.now(UTC))


def send(broker, command):
    return broker.handle(c.Request(command, datetime.now(UTC) + timedelta(minutes=1)))


def change(broker, **settings):
    return send(broker, c.ChangeSettings(OWNER, bodies.ChangeSettings(**settings)))


async def preferred(broker):
    return [option.provider for option in (await send(broker, c.ListModels())).options if option.preferred]


async def test_turning_help_on_is_no_choice_and_a_session_opens_on_the_built_in_default(broker):
    await change(broker, assistance=True)
    assert await preferred(broker) == ["other"]
    await send(broker, c.Prepare(OWNER, ID, bodies.Prepare("request", "task-create", prepared().identity)))
    assert (await broker.store.load(SESSIONS, ID)).state.execution == RULES


@pytest.mark.parametrize("default", [RULES, PREFERRED])
async def test_any_choice_of_a_default_clears_the_preference_for_good(broker, default):
    assert (await change(broker, chat_execution_default=default)).default_chosen
    await change(broker, assistance=True)
    assert await preferred(broker) == []


@pytest.mark.parametrize(("default", "expected"), [(RULES, ["other"]), (PREFERRED, [])])
async def test_in_settings_of_format_1_only_another_default_shows_a_choice(broker, default, expected):
    saved = [SettingsSaved(Settings(assistance=True, chat_execution_default=default))]
    await broker.store.transact(SETTINGS, MAIN, Stamp("ChangeSettings", SYSTEM), lambda *_: saved)
    assert await preferred(broker) == expected


async def test_a_late_retry_that_names_the_default_changes_nothing(broker):
    first = await change(broker, assistance=True)
    assert await change(broker, assistance=True, chat_execution_default=RULES, expected_version=0) == first


async def pair(broker, name):
    await send(broker, c.AddAgent(OWNER, bodies.AddAgent(name)))
    return Execution("paired", name)


async def default_of(broker):
    settings = (await broker.store.load(SETTINGS, MAIN)).state
    return settings.chat_execution_default, settings.default_chosen


async def test_revoking_the_default_agent_and_no_other_leaves_no_default_chosen(broker):
    desk, _ = [await pair(broker, name) for name in ("desk", "other")]
    await change(broker, chat_execution_default=desk)
    await send(broker, c.RevokeAgent(OWNER, "other"))
    assert await default_of(broker) == (desk, True)
    await send(broker, c.RevokeAgent(OWNER, "desk"))
    assert await default_of(broker) == (RULES, False)


async def test_a_new_agent_does_not_inherit_a_revoked_default_that_the_first_release_kept(broker):
    saved = [SettingsSaved(Settings(chat_execution_default=Execution("paired", "desk")))]
    await broker.store.transact(SETTINGS, MAIN, Stamp("ChangeSettings", SYSTEM), lambda *_: saved)
    await pair(broker, "desk")
    assert await default_of(broker) == (RULES, False)

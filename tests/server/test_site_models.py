"""A site's `models` limits and orders what its users are offered. The owner's coding programs must be named there."""

from datetime import UTC, datetime, timedelta

import pytest

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.service.models import NOT_HOSTED
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts.providers import NO_MODEL
from codraft_contracts.sites import Site, Sites
from codraft_contracts.values import Execution, Person, Snapshot
from codraft_contracts.views import ModelOption
from codraft_dashboard.tokens import OWNER
from deciders.scenario import FORMS, ID, prepared
from simulation.cluster import MemoryStream
from support.api import new_id, snapshot
from support.sites import default_site_with

ZOE = Person(name="zoe", site="claims")
HOSTED = {"offline": ["rules"], "reader": ["qa"], "api": ["small", "large"], "claude-code": ["own"], "codex": ["own"]}


def execution(text):
    return Execution(*text.split("/"))


def spelled(option):
    return f"{option.provider}/{option.model}"


class Hosted:
    capacity, costs_tokens, probes, unavailable = 1, False, 0, None

    def __init__(self, name, models):
        self.name, self.models = name, models

    async def options(self):
        self.probes += 1
        preferred = self.name == "reader"
        return [ModelOption(self.name, model, model, self.unavailable, preferred=preferred) for model in self.models]


class Claims:
    """A broker with the site `claims`, and Zoe's commands on it."""

    def __init__(self, models, hosted):
        async def at_once(*_):
            pass

        default = default_site_with(FORMS).default
        sites = Sites(default, [Site("claims", default.catalog, models=tuple(map(execution, models)))])
        self.providers = {name: Hosted(name, HOSTED[name]) for name in hosted}
        config = BrokerConfig(sites, list(self.providers.values()))
        self.broker = Broker(config, MemoryStream(at_once), MemoryStream(at_once), lambda: datetime.now(UTC))

    def send(self, command):
        return self.broker.handle(c.Request(command, datetime.now(UTC) + timedelta(minutes=1)))

    def set_default(self, model):
        return self.send(c.ChangeSettings(OWNER, bodies.ChangeSettings(chat_execution_default=execution(model))))

    def pair(self, name, whom):
        return self.send(c.AddAgent(OWNER, bodies.AddAgent(name, whom=whom)))

    async def options(self, person=ZOE):
        return {spelled(option): option for option in (await self.send(c.ListModels(person))).options}

    async def prepare(self):
        """The model that the session opens with, which is the one that her settings name."""
        await self.send(c.Prepare(ZOE, ID, bodies.Prepare("request", "task-create", prepared().identity)))
        opened_with = (await self.broker.store.load(SESSIONS, ID)).state.execution
        assert await self.send(c.ReadDefaultModel(ZOE)) == opened_with
        return spelled(opened_with)

    def select(self, model):
        return self.send(c.SelectExecution(ZOE, ID, bodies.SelectExecution(new_id(), 0, *model.split("/"))))

    def start(self, model):
        nothing = Snapshot(draft_revision=0, fields={}, hash=snapshot({})["hash"])
        return self.send(c.Start(ZOE, ID, bodies.Start(new_id(), 0, *model.split("/"), nothing)))


async def claims_with(*models, hosted=HOSTED):
    claims = Claims(models, hosted)
    await claims.send(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True)))
    return claims


async def test_with_no_list_a_site_has_all_but_the_coding_programs_and_never_probes_those():
    claims = await claims_with()
    assert list(await claims.options()) == ["offline/rules", "reader/qa", "api/small", "api/large"]
    await claims.prepare()
    for program in ("claude-code", "codex"):
        assert await claims.select(f"{program}/own") == await claims.select("missing/own")
        assert claims.providers[program].probes == 0
    assert {"claude-code/own", "codex/own"} <= set(await claims.options(Person(name="zoe")))


async def test_a_list_limits_and_orders_the_models_and_its_first_outranks_any_other_default():
    claims = await claims_with("api/large", "codex/own", "reader/qa")
    options = await claims.options()
    assert list(options) == ["api/large", "codex/own", "reader/qa"]
    assert not any(option.preferred for option in options.values())
    await claims.set_default("reader/qa")
    assert await claims.prepare() == "api/large"
    refused = await claims.select("api/small")
    assert (refused.code, refused.suggestions) == ("provider_unavailable", ["large"])
    assert (await claims.select("offline/rules")).suggestions == []
    assert (await claims.select("codex/own")).version == 2


async def test_listing_an_agent_orders_it_and_widens_nothing():
    claims = await claims_with("paired/mine", "paired/missing", "paired/theirs", "offline/rules")
    for name, whom in [("mine", "owner"), ("theirs", "claims/*"), ("anyones", "everyone")]:
        await claims.pair(name, whom)
    assert list(await claims.options()) == ["paired/theirs", "offline/rules", "paired/anyones"]
    assert await claims.prepare() == "paired/theirs"
    assert await claims.select("paired/mine") == await claims.select("paired/missing")


async def test_a_listed_model_that_is_not_hosted_is_unavailable_and_no_default_while_another_is_hosted():
    claims = await claims_with("gone/model", "api/huge", "api/small")
    assert [option.unavailable for option in (await claims.options()).values()] == [NOT_HOSTED, NOT_HOSTED, None]
    assert await claims.prepare() == "api/small"

    claims = await claims_with("gone/model")
    assert await claims.prepare() == "gone/model"
    assert (await claims.start("gone/model")).error == NOT_HOSTED


async def test_a_listed_model_whose_provider_cannot_list_any_has_that_providers_reason():
    claims = await claims_with("codex/own")
    claims.providers["codex"].models, claims.providers["codex"].unavailable = [NO_MODEL], "It is signed out."
    assert {name: option.unavailable for name, option in (await claims.options()).items()} == {
        "codex/own": "It is signed out."
    }


@pytest.mark.parametrize("chosen", ["codex/own", "paired/mine"])
@pytest.mark.parametrize(("hosted", "default"), [(HOSTED, "offline/rules"), (["codex", "reader"], "reader/qa")])
async def test_an_operators_default_that_she_cannot_use_is_as_if_none_were_chosen(chosen, hosted, default):
    claims = await claims_with(hosted=hosted)
    await claims.pair("mine", "owner")
    assert (await claims.set_default(chosen)).default_chosen
    assert await claims.prepare() == default
    assert (await claims.options())["reader/qa"].preferred
    assert not (await claims.options(OWNER))["reader/qa"].preferred

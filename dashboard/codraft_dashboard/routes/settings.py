"""Who is signed in, the settings, the models on offer, and paired agents."""

from msgspec import UNSET

from codraft_broker.read_model import NO_SUCH_AGENT, PAIRED, is_agent_name
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.sites import Site
from codraft_contracts.views import Agents, Me, ModelOptions, PairedAgent, SettingsView, SiteList, SiteView
from codraft_dashboard.api import Call, Route


async def me(call: Call[None]) -> Me:
    """Who is signed in."""
    person, csrf_token = call.person, call.app.guards.csrf(call.request)
    label = call.credential.vouched.label if call.credential.vouched else UNSET
    return Me(user=person.name, operator=person.operator, csrf_token=csrf_token, label=label, site=person.site or UNSET)


async def read_settings(call: Call[None]) -> SettingsView:
    """Read the settings. Anyone but an operator is given their own default model."""
    return await call.app.offers.settings(call.person)


async def change_settings(call: Call[bodies.ChangeSettings]) -> SettingsView | Refusal:
    """Change the settings. Operators only."""
    return await call.app.bus.send(c.ChangeSettings(call.person, call.body), SettingsView)


async def providers(call: Call[None]) -> ModelOptions | Refusal:
    """List the models on offer to the caller, and why any is unavailable."""
    return await call.app.bus.send(c.ListModels(call.person), ModelOptions)


async def agents(call: Call[None]) -> Agents | Refusal:
    """List paired agents. Operators only."""
    return await call.app.bus.send(c.ListAgents(call.person), Agents)


async def add_agent(call: Call[bodies.AddAgent]) -> PairedAgent | Refusal:
    """Pair an agent, for the users that `for` names. Its key is shown this once. Operators only."""
    key = await call.app.bus.send(c.AddAgent(call.person, call.body), str)
    if isinstance(key, Refusal):
        return key
    return PairedAgent(provider=PAIRED, model=call.body.name, key=key, mcp_url=call.app.config.mcp_url)


async def revoke_agent(call: Call[None]) -> Agents | Refusal:
    """Revoke an agent's key. Operators only."""
    name = call.request.match_info["name"]
    if not is_agent_name(name):
        return NO_SUCH_AGENT if call.person.operator else OPERATORS_ONLY
    return await call.app.bus.send(c.RevokeAgent(call.person, name), Agents)


async def sites(call: Call[None]) -> SiteList | Refusal:
    """List the sites, and the edits of forms and sites that this dashboard could not load. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    known = call.app.config.sites
    return SiteList(sites=[_site_view(known.of(name)) for name in known.names], faults=known.faults)


def _site_view(site: Site) -> SiteView:
    models = [f"{each.provider}/{each.model}" for each in site.models]
    return SiteView(name=site.name, origins=sorted(site.origins), forms=list(site.catalog.forms), models=models)


ROUTES = [
    Route("GET", "/api/me", me, Me),
    Route("GET", "/api/settings", read_settings, SettingsView),
    Route("PATCH", "/api/settings", change_settings, SettingsView, bodies.ChangeSettings, urgent=True),
    Route("GET", "/api/sites", sites, SiteList),
    Route("GET", "/api/providers", providers, ModelOptions),
    Route("GET", "/api/agents", agents, Agents),
    Route("POST", "/api/agents", add_agent, PairedAgent, bodies.AddAgent),
    Route("DELETE", "/api/agents/{name}", revoke_agent, Agents, urgent=True),
]

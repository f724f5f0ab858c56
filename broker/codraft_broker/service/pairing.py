"""Reads an operator's request to pair an agent, and describes those that are paired."""

from msgspec.structs import replace

from codraft_broker.keys import Pairing
from codraft_contracts import audiences
from codraft_contracts.audiences import Audience
from codraft_contracts.bodies import AddAgent
from codraft_contracts.events import KeyIssued
from codraft_contracts.refusals import FORM_NOT_FOUND, Refusal
from codraft_contracts.sites import Site, Sites
from codraft_contracts.users import User
from codraft_contracts.views import Agents, AgentView, FormSummary, SiteForms

SITE_WITHOUT_USER = Refusal("invalid_request", "`site` is the site of the user in `for`, so it needs `for`.")
UNSTATED_WARNING = (
    "Nobody said whom it is for, so every user of the default site can launch it. "
    "Revoke it and pair it again, saying whom it is for."
)


def key_issued(body: AddAgent, operator: User, key_hash: str, sites: Sites) -> KeyIssued | Refusal:
    """A bridge key's one user is stored as its owner, which is the operator unless another is named."""
    audience = _audience(body, sites)
    if isinstance(audience, Refusal):
        return audience
    if body.bridge is None:
        return KeyIssued(key_hash=key_hash, owner=operator.name, site=operator.site, bridge=None, audience=audience)
    owner = (audience.sole_user if audience else None) or operator
    forms = sites.of(owner.site).catalog.forms
    if body.bridge not in forms:
        error = f"The site {owner.site} has no such form." if owner.site else FORM_NOT_FOUND.error
        return replace(FORM_NOT_FOUND, error=error)
    return KeyIssued(key_hash=key_hash, owner=owner.name, site=owner.site, bridge=body.bridge)


def _audience(body: AddAgent, sites: Sites) -> Audience | Refusal | None:
    if body.whom is None:
        return None if body.site is None else SITE_WITHOUT_USER
    audience = audiences.parse(body.whom, body.site, is_bridge=body.bridge is not None)
    if isinstance(audience, Refusal) or audience.site is None or audience.site in sites:
        return audience
    known = f"The sites are: {', '.join(sites.names)}." if sites.names else "No --sites file names any."
    return Refusal("not_found", f'There is no site "{audience.site}". {known}', suggestions=sites.names)


def agents_view(pairings: dict[str, Pairing], sites: Sites) -> Agents:
    agents = [
        AgentView(
            name=name,
            bridge=pairing.bridge,
            added_at=pairing.added_at,
            revoked=pairing.revoked,
            audience=pairing.audience,
            warning=UNSTATED_WARNING if pairing.takes_launches and pairing.audience is None else None,
        )
        for name, pairing in pairings.items()
    ]
    return Agents(agents=agents, sites=[_forms_of(site) for site in sites])


def _forms_of(site: Site) -> SiteForms:
    return SiteForms(name=site.name, forms=[FormSummary.of(form.manifest) for form in site.catalog.forms.values()])

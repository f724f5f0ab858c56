"""What `codraft doctor` says of who is offered what: the paired agents, and each site's `models`."""

from collections.abc import Iterator, Mapping, Sequence

from codraft.operations.checks import Finding
from codraft.options import FormOptions
from codraft.problem import Problem
from codraft.sites.file import read_sites
from codraft_broker.keys import PAIRED, Pairing
from codraft_broker.service.models import option_for
from codraft_contracts.audiences import UNSTATED
from codraft_contracts.shares import Shares
from codraft_contracts.values import Execution
from codraft_contracts.views import ModelOption

# Each named site's `models`. It is None if the sites' file cannot be read, which another check reports.
SiteModels = Mapping[str, Sequence[Execution]] | None


def site_models(files: FormOptions) -> SiteModels:
    try:
        return {site.name: site.models for site in read_sites(files.sites, Shares())} if files.sites else {}
    except Problem:
        return None


def paired_agents(pairings: Mapping[str, Pairing], sites: SiteModels) -> Iterator[Finding]:
    for name, pairing in pairings.items():
        if not pairing.revoked:
            yield _agent(name, pairing, sites)
    for site, models in (sites or {}).items():
        for name in (listed.model for listed in models if listed.provider == PAIRED):
            if cause := _why_not_offered(pairings.get(name), site):
                yield Finding(f"models of {site}", "warning", f"{PAIRED}/{name} is not offered, because {cause}.")


def _agent(name: str, pairing: Pairing, sites: SiteModels) -> Finding:
    check, audience = f"agent {name}", pairing.audience
    if audience is None:
        advice = f"Run `codraft agents revoke {name}`, then `codraft agents add {name} --for USER`."
        return Finding(check, "warning", f"It was paired with no --for, so {UNSTATED} can launch it. {advice}")
    if audience.site and sites is not None and audience.site not in sites:
        return Finding(check, "warning", f"It is for {audience}, but --sites has no such site.")
    return Finding(check, "ok", f"For {audience}.")


def _why_not_offered(pairing: Pairing | None, site: str) -> str | None:
    if pairing is None or not pairing.takes_launches:
        return "no agent of that name is paired for the dock"
    audience = pairing.audience or UNSTATED
    return None if audience.includes_some_of(site) else f"it is for {audience}, and listing it does not widen that"


def hosted_models(hosted: Sequence[ModelOption], sites: SiteModels) -> Iterator[Finding]:
    for site, models in (sites or {}).items():
        check, usable = f"models of {site}", []
        for listed in (listed for listed in models if listed.provider != PAIRED):
            name, option = f"{listed.provider}/{listed.model}", option_for(listed, hosted)
            if option is None:
                advice = "Check its name, and --providers."
                yield Finding(check, "warning", f"{name} is not hosted here, so it shows as unavailable. {advice}")
            elif option.unavailable:
                yield Finding(check, "warning", f"{name} is unavailable. {option.unavailable}")
            else:
                usable.append(name)
        if usable:
            yield Finding(check, "ok", ", ".join(usable))

"""What one person may see, select and launch. Listing, selecting, launching and defaults all go by these rules.

A site's `models` limits the hosted models. A paired agent goes by its own audience, which no list widens.
"""

from typing import Final

from codraft_broker.keys import NAME, PAIRED, PAIRINGS, Pairing
from codraft_broker.log.replica import Replica
from codraft_contracts.sites import Site
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import Execution, Settings

# These run on the owner's own account, so a named site has them only if its `models` names them.
CODING_PROGRAMS: Final = ("claude-code", "codex")


def allows_provider(site: Site, provider: str) -> bool:
    """Whether this site's users may have any model of a hosted provider. If not, they never cause it to be probed."""
    if site.models:
        return any(listed.provider == provider for listed in site.models)
    return site.name == DEFAULT_SITE or provider not in CODING_PROGRAMS


def allows_hosted(site: Site, execution: Execution) -> bool:
    return execution in site.models if site.models else allows_provider(site, execution.provider)


def assists(pairing: Pairing | None, user: User) -> bool:
    return pairing is not None and pairing.takes_launches and pairing.is_for(user)


async def allowed_defaults(log: Replica, site: Site, user: User, settings: Settings) -> list[Execution]:
    """The site's `models`, or else the operator's default, less what this user may not have. It probes no provider."""
    named = site.models or (settings.chat_execution_default,)
    return [execution for execution in named if await _allows(log, site, user, execution)]


async def _allows(log: Replica, site: Site, user: User, execution: Execution) -> bool:
    if execution.provider != PAIRED:
        return allows_hosted(site, execution)
    # The cache will do for a default, because a Launch reads the pairing again.
    return bool(NAME.fullmatch(execution.model)) and assists((await log.peek(PAIRINGS, execution.model)).state, user)

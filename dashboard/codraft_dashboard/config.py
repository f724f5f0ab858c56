"""What an operator tells a dashboard."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from codraft_broker.read_model import Quota
from codraft_contracts import limits
from codraft_contracts.sign_ins import microseconds_now
from codraft_contracts.sites import Sites
from codraft_dashboard.sign_in.oidc_settings import OidcSettings
from codraft_dashboard.tokens import Tokens

BUILT_PAGES = Path(__file__).parent / "static"


@dataclass(frozen=True)
class DashboardConfig:
    """`url` is where people reach it: `origin`, then `prefix`. It has no last slash.

    `login_secret` signs the owner in for as long as this process runs, or until the owner's sign-ins are revoked.
    The pages of `sites` may call it, with a bearer token and never with a cookie.
    """

    sites: Sites
    tokens: Tokens
    url: str
    mcp_url: str
    login_secret: str = field(repr=False)
    allowed_hosts: frozenset[str] = frozenset()
    rate_limit: int = limits.COMMANDS_PER_SECOND
    tab_gone_seconds: float = limits.TAB_GONE_SECONDS
    unattended_seconds: float = limits.UNATTENDED_SECONDS
    replicas: int = 1
    pages: Path = BUILT_PAGES
    quota: Quota = field(default_factory=Quota)
    oidc: OidcSettings | None = None
    login_secret_made: int = field(default_factory=microseconds_now)

    @property
    def origin(self) -> str:
        return self.url.removesuffix(self.prefix)

    @property
    def prefix(self) -> str:
        """Such as `/codraft`, or empty. A request's `path` is without it. A redirect or a cookie's path needs it."""
        return urlsplit(self.url).path

"""What an operator tells a dashboard."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from codraft_broker.read_model import Quota
from codraft_contracts import limits
from codraft_contracts.forms.form import Form
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.registry import Registry
from codraft_dashboard.tokens import Tokens

BUILT_PAGES = Path(__file__).parent / "static"


@dataclass(frozen=True)
class DashboardConfig:
    """`url` is where people reach it. `login_secret` signs the owner in for as long as this process runs.

    `allowed_origins` is the other sites whose pages may call it, with a bearer token and never with a cookie.
    """

    forms: Mapping[str, Form]
    references: ReferenceSources
    registry: Registry
    tokens: Tokens
    url: str
    mcp_url: str
    login_secret: str = field(repr=False)
    allowed_hosts: frozenset[str] = frozenset()
    allowed_origins: frozenset[str] = frozenset()
    rate_limit: int = limits.COMMANDS_PER_SECOND
    tab_gone_seconds: float = limits.TAB_GONE_SECONDS
    replicas: int = 1
    pages: Path = BUILT_PAGES
    quota: Quota = field(default_factory=Quota)

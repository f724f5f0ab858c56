"""Where Claude Code sends its requests, and the variables that it needs for that. It is given no other cloud's."""

from dataclasses import dataclass

from codraft_agents.vendors.catalogue import host_of, setting


@dataclass(frozen=True)
class Account:
    """The first of `address_variables` that is set takes the place of the vendor."""

    title: str
    address_variables: tuple[str, ...]
    other_variables: tuple[str, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        return self.address_variables + self.other_variables

    @property
    def recipient(self) -> str:
        return host_of(next(filter(None, map(setting, self.address_variables)), "")) or self.title


ANTHROPIC = Account(
    "Anthropic", ("ANTHROPIC_BASE_URL",), ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
)
BEDROCK = Account(
    "Amazon Bedrock",
    ("ANTHROPIC_BEDROCK_BASE_URL",),
    (
        *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", "AWS_REGION", "AWS_DEFAULT_REGION"),
        *("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
        *("AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_EC2_METADATA_DISABLED"),
        *("AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
        *("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    ),
)
VERTEX = Account(
    "Google Vertex AI",
    ("ANTHROPIC_VERTEX_BASE_URL",),
    (
        *("CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH", "CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"),
        *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CONFIG"),
    ),
)


def account() -> Account:
    for switch, cloud in (("CLAUDE_CODE_USE_BEDROCK", BEDROCK), ("CLAUDE_CODE_USE_VERTEX", VERTEX)):
        if setting(switch).lower() in ("1", "true", "yes", "on"):
            return cloud
    return ANTHROPIC

"""What takes Codex's own tools, instructions and records away. A rehearsal checks that this version obeys it."""

from codraft_agents.brief import as_json
from codraft_agents.mcp_client import Json

FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "apps", "plugins", "hooks", "multi_agent", "goals"),
    *("image_generation", "browser_use", "computer_use", "sleep_tool", "tool_suggest", "skill_search"),
    *("shell_snapshot", "memories", "unbounded_connection_retries", "enable_request_compression"),
)
SETTINGS: Json = {f"features.{feature}": False for feature in FEATURES_OFF} | {
    "web_search": "disabled",
    "tools.experimental_request_user_input.enabled": False,
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "approval_policy": "never",
    "history.persistence": "none",
    "analytics.enabled": False,
    "feedback.enabled": False,
    "check_for_update_on_startup": False,
    "otel.metrics_exporter": "none",
    "cli_auth_credentials_store": "file",
    "model_provider": "codraft",
}
PROVIDER: Json = {"name": "OpenAI", "wire_api": "responses", "request_max_retries": 1, "stream_max_retries": 1}
# Some tools come with a model, whatever the settings say, so its entry in the catalogue is rewritten.
WITHOUT_TOOLS: Json = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
    "shell_type": "disabled",
}


def arguments(catalogue_file: str, provider: Json) -> list[str]:
    """For these plain values, JSON is TOML."""
    own = {f"model_providers.codraft.{name}": value for name, value in (PROVIDER | provider).items()}
    settings = SETTINGS | own | {"model_catalog_json": catalogue_file}
    return [argument for name, value in settings.items() for argument in ("-c", f"{name}={as_json(value)}")]

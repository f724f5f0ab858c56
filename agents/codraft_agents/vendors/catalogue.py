"""The vendors, and where each one's key and address come from. Nothing here imports an SDK."""

import os
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from urllib.parse import urlsplit

from codraft_agents.probe import Unavailable


@dataclass(frozen=True)
class Vendor:
    """`prefix` is pydantic-ai's name for the vendor and for its extra. `sdk` is the module that the extra installs.

    The fields that end in `_setting` or `_settings` name a variable or an option, for advice to an operator.
    """

    prefix: str
    title: str
    key_settings: tuple[str, ...]
    address_setting: str
    usual_address: str = ""
    sdk: str = "openai"
    needs_key: bool = True
    models_setting: str = "--models"
    max_tokens_setting: str = "--models-max-tokens"


ANTHROPIC = Vendor(
    "anthropic", "Anthropic", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "anthropic"
)
OPENAI = Vendor("openai", "OpenAI", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1")
AZURE = Vendor("azure", "Microsoft Azure", ("AZURE_OPENAI_API_KEY",), "AZURE_OPENAI_ENDPOINT")
GOOGLE = Vendor(
    "google",
    "Google",
    ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "GOOGLE_GEMINI_BASE_URL",
    "https://generativelanguage.googleapis.com",
    "google.genai",
)
# AWS's SDK finds its own address, and other credentials than a key.
BEDROCK = Vendor(
    "bedrock",
    "Amazon Bedrock",
    ("AWS_BEARER_TOKEN_BEDROCK",),
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    sdk="boto3",
    needs_key=False,
)
MISTRAL = Vendor("mistral", "Mistral", ("MISTRAL_API_KEY",), "MISTRAL_BASE_URL", "https://api.mistral.ai", "mistralai")
OPENROUTER = Vendor(
    "openrouter",
    "OpenRouter and the host that it chooses",
    ("OPENROUTER_API_KEY",),
    "OPENROUTER_BASE_URL",
    "https://openrouter.ai/api/v1",
)
OLLAMA = Vendor("ollama", "Ollama", ("OLLAMA_API_KEY",), "OLLAMA_BASE_URL", "http://127.0.0.1:11434", needs_key=False)
COMPATIBLE = Vendor(
    "openai-compatible",
    "an OpenAI-compatible endpoint",
    ("CODRAFT_OPENAI_API_KEY",),
    "--openai-base-url",
    needs_key=False,
    models_setting="--openai-models",
    max_tokens_setting="--openai-max-tokens",
)

VENDORS = {vendor.prefix: vendor for vendor in (ANTHROPIC, OPENAI, AZURE, GOOGLE, BEDROCK, MISTRAL, OPENROUTER, OLLAMA)}
OTHER_SPELLINGS = {"gemini": GOOGLE, "google-gla": GOOGLE, "openai-chat": OPENAI}


@dataclass(frozen=True)
class Target:
    """One model at one address. The address may hold a password."""

    vendor: Vendor
    name: str
    max_tokens: int
    address: str = field(default="", repr=False)
    key: str = field(default="", repr=False)


def from_environment(vendor: Vendor, name: str, max_tokens: int) -> Target:
    """Raises `Unavailable` with all that an operator has yet to set up."""
    key = next(filter(None, map(setting, vendor.key_settings)), "")
    address = setting(vendor.address_setting).rstrip("/") or vendor.usual_address
    missing = []
    if not _is_installed(vendor.sdk):
        command = f'pip install "pydantic-ai-slim[{vendor.prefix}]=={version("pydantic-ai-slim")}"'
        missing.append(f"Its SDK is not installed. An operator can run this in Codraft's environment: `{command}`.")
    if vendor.needs_key and not key:
        missing.append(f"It has no key. An operator can set {' or '.join(vendor.key_settings)}.")
    if not is_key(key):
        missing.append(f"{' or '.join(vendor.key_settings)} holds a character that no key has.")
    if not (is_address(address) or (vendor is BEDROCK and not address)):
        missing.append(f"An operator can set {vendor.address_setting} to its http or https address.")
    if missing:
        raise Unavailable(" ".join(missing))
    return Target(vendor, name, max_tokens, address, key)


def setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def is_key(key: str) -> bool:
    return key.isascii() and key.isprintable()


def is_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(address: str) -> str:
    return urlsplit(address).netloc.rpartition("@")[2]


def recipient(target: Target) -> str:
    """Who gets the request, for the person's consent. A vendor is named only if the address is that vendor's."""
    vendor, host = target.vendor, host_of(target.address).lower()
    if vendor is OLLAMA:
        is_passed_on = target.name.endswith(("-cloud", ":cloud")) and host != "ollama.com"
        return f"ollama.com, through {host}" if is_passed_on else f"{host} (Ollama)"
    if not host or host == host_of(vendor.usual_address):
        return vendor.title
    if vendor is AZURE and host.endswith((".azure.com", ".azure.us")):
        return f"{vendor.title} ({host})"
    if vendor is BEDROCK and host.startswith("bedrock-runtime") and host.endswith(".amazonaws.com"):
        return f"{vendor.title} ({host.split('.')[1]})"
    return host


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False

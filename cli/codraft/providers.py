"""The hosted providers that an operator has asked for. One that is not listed is never imported, probed or run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from codraft.options import listed, option
from codraft.problem import Problem
from codraft_agents.reader import DEFAULT_MODEL
from codraft_contracts import limits
from codraft_contracts.providers import Provider

MODEL_NAME_CHARACTERS = 240


def _option(name: str, description: str, **more: object) -> object:
    return option(name, description, rich_help_panel="Providers", **more)


ReaderModel = Annotated[
    str, _option("reader-model", "The reader's model: a name on the Hugging Face hub, or a folder.")
]


@dataclass(frozen=True)
class ProviderOptions:
    providers: Annotated[str, _option("providers", "The hosted providers that may be probed or run.")] = (
        "offline,reader,claude-code,codex,api,openai-compatible"
    )
    max_drivers: Annotated[int, _option("max-drivers", "Sessions that each model provider runs at once.", min=1)] = (
        limits.CONCURRENT_DRIVERS
    )
    turn_seconds: Annotated[float, _option("turn-seconds", "A hosted agent's time for one turn.", min=0.1)] = (
        limits.DRIVER_TURN_SECONDS
    )
    silence_seconds: Annotated[
        float | None,
        _option(
            "silence-seconds",
            "A hosted agent's time for its next step in a turn.",
            min=0.1,
            show_default=f"{limits.DRIVER_SILENCE_SECONDS}, or a raised --turn-seconds",
        ),
    ] = None
    reader_model: ReaderModel = DEFAULT_MODEL
    models: Annotated[str, _option("models", "Vendors' models, with commas: anthropic:NAME=Label,azure:NAME.")] = ""
    models_max_tokens: Annotated[int, _option("models-max-tokens", "The longest answer to ask them for.", min=1)] = 8192
    claude_program: Annotated[str, _option("claude-program", "Claude Code: a path, or a name on PATH.")] = "claude"
    claude_models: Annotated[str, _option("claude-models", "Its models, with commas.", show_default="its own")] = ""
    codex_program: Annotated[str, _option("codex-program", "Codex: a path, or a name on PATH.")] = "codex"
    codex_models: Annotated[str, _option("codex-models", "Its models, with commas.", show_default="its own")] = ""
    openai_base_url: Annotated[str, _option("openai-base-url", "Such as http://127.0.0.1:11434/v1.")] = ""
    openai_api_key: Annotated[str, _option("openai-api-key", "That endpoint's key. Prefer the variable.")] = field(
        default="", repr=False
    )
    openai_models: Annotated[str, _option("openai-models", "Its models, with commas.", show_default="all")] = ""
    openai_max_tokens: Annotated[int, _option("openai-max-tokens", "The longest answer to ask it for.", min=1)] = 4096


def silence_seconds(options: ProviderOptions) -> float:
    """Whoever has raised the time for a turn has a slow model, which may spend all of it on one answer."""
    is_raised = options.turn_seconds > limits.DRIVER_TURN_SECONDS
    return options.silence_seconds or (options.turn_seconds if is_raised else limits.DRIVER_SILENCE_SECONDS)


def _offline(_: ProviderOptions) -> Provider:
    from codraft_agents.rules.driver import Offline

    return Offline()


def _reader(options: ProviderOptions) -> Provider:
    from codraft_agents.reader.provider import Reader

    return Reader(reader_model(options.reader_model))


def reader_model(given: str) -> str:
    return os.path.expanduser(given.strip()) or DEFAULT_MODEL  # noqa: PTH111  A hub name is not a path.


def _claude_code(options: ProviderOptions) -> Provider:
    from codraft_agents.programs.claude_code import ClaudeCode

    models = _models(options.claude_models, "--claude-models")
    return ClaudeCode(options.claude_program.strip(), models, options.max_drivers)


def _codex(options: ProviderOptions) -> Provider:
    from codraft_agents.programs.codex import Codex

    return Codex(options.codex_program.strip(), _models(options.codex_models, "--codex-models"), options.max_drivers)


def _api(options: ProviderOptions) -> Provider:
    from codraft_agents.vendors.catalogue import OTHER_SPELLINGS, VENDORS
    from codraft_agents.vendors.provider import Api, NamedModel

    models: dict[str, NamedModel] = {}
    for entry in _models(options.models, "--models"):
        model, _, label = entry.partition("=")
        prefix, _, name = map(str.strip, model.partition(":"))
        vendor = (VENDORS | OTHER_SPELLINGS).get(prefix.lower())
        if not (vendor and name):
            known = ", ".join(VENDORS)
            raise Problem(f"--models takes VENDOR:NAME or VENDOR:NAME=Label, not {entry!r}. The vendors are: {known}.")
        if len(name.split()) > 1:
            raise Problem(f"--models takes commas between its entries, and no space in a name such as {name!r}.")
        named = NamedModel(vendor, name, label.strip() or name)
        models.setdefault(named.id, named)
    return Api(list(models.values()), options.models_max_tokens, options.max_drivers)


def _openai_compatible(options: ProviderOptions) -> Provider:
    from codraft_agents.vendors.catalogue import COMPATIBLE, Target, is_address, is_key
    from codraft_agents.vendors.provider import OpenAiCompatible

    key, address = options.openai_api_key.strip(), options.openai_base_url.strip()
    if not is_key(key):
        raise Problem("--openai-api-key holds a character that no key has. Copy it again.")
    if address and not is_address(address):
        # The message does not repeat the address, which may hold a password.
        raise Problem("--openai-base-url takes an http or https address, such as http://127.0.0.1:11434/v1.")
    endpoint = Target(COMPATIBLE, "", options.openai_max_tokens, address, key)
    return OpenAiCompatible(endpoint, _models(options.openai_models, "--openai-models"), options.max_drivers)


MAKERS: dict[str, Callable[[ProviderOptions], Provider]] = {
    "offline": _offline,
    "reader": _reader,
    "claude-code": _claude_code,
    "codex": _codex,
    "api": _api,
    "openai-compatible": _openai_compatible,
}


def make_providers(options: ProviderOptions) -> list[Provider]:
    names = [name for name in listed(options.providers) if name != "none"]
    if unknown := [name for name in names if name not in MAKERS]:
        raise Problem(f"There is no provider {unknown[0]!r}. Choose from: {', '.join(MAKERS)}, or none.")
    return [MAKERS[name](options) for name in names]


def _models(given: str, flag: str) -> list[str]:
    """Unlike other lists, these keep their case: servers tell `Qwen/Qwen3-8B` from `qwen/qwen3-8b`."""
    models = list(dict.fromkeys(filter(None, map(str.strip, given.split(",")))))
    if any(len(model) > MODEL_NAME_CHARACTERS for model in models):
        raise Problem(f"{flag} takes names of up to {MODEL_NAME_CHARACTERS} characters, with commas between them.")
    return models

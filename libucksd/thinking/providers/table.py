"""Every provider, by its name in the config."""

import importlib
import os
from collections.abc import Callable
from typing import NamedTuple

import anyio

from libucks_client.errors import LibucksError
from libucksd.config import Config, ModelServer, ProviderName
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import missing_extra
from libucksd.thinking.neural.messages import Pair
from libucksd.thinking.providers.provider import Provider


class _Entry(NamedTuple):
    # By name, because a provider's library takes seconds to import.
    module: str
    class_name: str
    problem: Callable[[Config], str]  # What keeps it from being used, as "cause; remedy".


def _local_problem(config: Config) -> str:
    return missing_extra([Pair.of(config.model).encoder])


def _anthropic_problem(config: Config) -> str:
    if config.anthropic.api_key or os.environ.get("ANTHROPIC_API_KEY"):
        return ""
    return "there is no Anthropic key; set api_key under [anthropic] in your config"


def _server_problem(table: str, server: ModelServer, *required: str) -> str:
    for key in required:
        if not getattr(server, key):
            return f"the {table} server has no {key}; set {key} under [{table}] in your config"
    return ""


_PROVIDERS: dict[ProviderName, _Entry] = {
    "local": _Entry("local", "LocalProvider", _local_problem),
    "anthropic": _Entry("claude", "AnthropicProvider", _anthropic_problem),
    "ollama": _Entry("ollama", "OllamaProvider", lambda config: _server_problem("ollama", config.ollama, "model")),
    "openai": _Entry(
        "openai", "OpenAIProvider", lambda config: _server_problem("openai", config.openai, "model", "base_url")
    ),
}


def provider_problem(config: Config, name: ProviderName) -> str:
    return _PROVIDERS[name].problem(config)


async def provider_of(context: ModelContext, name: ProviderName) -> Provider:
    if problem := provider_problem(context.config, name):
        raise LibucksError(problem)
    entry = _PROVIDERS[name]
    module = await anyio.to_thread.run_sync(importlib.import_module, f"{__package__}.{entry.module}")
    provider: Provider = getattr(module, entry.class_name)(context)
    return provider

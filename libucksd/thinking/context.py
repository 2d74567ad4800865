"""Makes the provider or strategy that a config names."""

import hashlib
import importlib
from pathlib import Path
from typing import Any

import anyio

from libucks_client.paths import Home
from libucksd.config import Config, ProviderName
from libucksd.thinking.cache import CacheStrategy
from libucksd.thinking.latent import LatentStrategy
from libucksd.thinking.model_manager import ModelSession
from libucksd.thinking.neural.messages import Channels, KvLimits, Pair
from libucksd.thinking.providers.local import LocalProvider
from libucksd.thinking.providers.provider import Provider
from libucksd.thinking.strategy import ThinkingStrategy
from libucksd.thinking.text import TextStrategy
from libucksd.thinking.verbatim import VerbatimStrategy
from libucksd.thinking.weights import find_weights, weights_folder


class Chooser:
    def __init__(
        self, config: Config, models: ModelSession, limiter: anyio.CapacityLimiter, home: Path, root: Path
    ) -> None:
        self.config = config
        self.models = models
        self.pair = Pair.of(config.model)
        self._limiter = limiter
        self._home, self._root = home, root

    @property
    def weights_folder(self) -> Path:
        return weights_folder(self._home, self._root)

    async def provider(self, name: ProviderName) -> Provider:
        if name == "local":
            return LocalProvider(self.models, self.pair.encoder)
        self._limiter.total_tokens = self.config.text.concurrency
        # These libraries take seconds to import, which the event loop must not spend.
        module = f"{__package__}.providers.{'claude' if name == 'anthropic' else 'servers'}"
        await anyio.to_thread.run_sync(importlib.import_module, module)
        if name == "anthropic":
            from libucksd.thinking.providers.claude import AnthropicProvider

            return AnthropicProvider(self.config, self._limiter)
        from libucksd.thinking.providers.servers import OllamaProvider, OpenAIProvider

        if name == "ollama":
            return OllamaProvider(self.config.ollama, self.config.text.timeout_s, self._limiter)
        return OpenAIProvider(self.config.openai, self.config.text.timeout_s, self._limiter)

    async def strategy(self, name: str, max_tokens: int) -> ThinkingStrategy[Any]:
        if name == "text":
            return await self.text(max_tokens, notes=self.config.text.librarian_notes)
        if name == "latent":
            return self.latent(max_tokens, Channels(text=self.config.model.hybrid, latent=True))
        return (
            self.cache(max_tokens, cartridges=self.config.cache.cartridges) if name == "cache" else VerbatimStrategy()
        )

    def cache(self, max_tokens: int, *, cartridges: bool, remember: bool = True) -> CacheStrategy:
        def cartridge_of(bucket: str) -> Path | None:
            return file if cartridges and (file := self.cartridge_file(bucket)).exists() else None

        return CacheStrategy(
            self.models, self.pair.encoder, self.kv_store if remember else None, cartridge_of, max_tokens
        )

    @property
    def kv_store(self) -> KvLimits:
        return KvLimits(Home(self._home).caches, self.config.cache.memory_mb << 20, self.config.cache.disk_mb << 20)

    def cartridge_file(self, bucket: str) -> Path:
        """`bucket` is a hash of its content, so a bucket that has changed has no cartridge."""
        key = hashlib.sha256(f"{self.config.model.local_model}\0{bucket}".encode()).hexdigest()
        return self._home / "cartridges" / f"{key[:32]}.safetensors"

    async def text(self, max_tokens: int, *, notes: bool) -> TextStrategy:
        return TextStrategy(await self.provider(self.config.text.provider), max_tokens, notes=notes)

    def latent(self, max_tokens: int, channels: Channels) -> LatentStrategy:
        weights = find_weights(self.weights_folder, self.config.model)
        return LatentStrategy(self.models, self.pair, weights, channels, max_tokens)

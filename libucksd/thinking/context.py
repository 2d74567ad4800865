"""What one job needs in order to use models for one repo."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio

from libucks_client.paths import Home
from libucksd.base.job import Job
from libucksd.config import Config
from libucksd.thinking.completion import OnText
from libucksd.thinking.model_manager import ModelManager
from libucksd.thinking.neural.messages import KvLimits, ModelSpec, Pair
from libucksd.thinking.providers.completions import Completions
from libucksd.thinking.weights import weights_folder

T = TypeVar("T")


def cartridge_file(home: Home, config: Config, bucket: str) -> Path:
    """`bucket` is a hash of its content, so a bucket that has changed has no cartridge."""
    key = hashlib.sha256(f"{config.model.local_model}\0{bucket}".encode()).hexdigest()
    return home.folder / "cartridges" / f"{key[:32]}.safetensors"


@dataclass(frozen=True)
class ModelContext:
    config: Config
    home: Home
    root: Path
    job: Job
    manager: ModelManager
    remote_calls: anyio.CapacityLimiter
    completions: Completions

    @property
    def pair(self) -> Pair:
        return Pair.of(self.config.model)

    @property
    def weights_folder(self) -> Path:
        return weights_folder(self.home, self.root)

    @property
    def kv_limits(self) -> KvLimits:
        return KvLimits(self.home.caches, self.config.cache.memory_mb << 20, self.config.cache.disk_mb << 20)

    def cartridge_file(self, bucket: str) -> Path:
        return cartridge_file(self.home, self.config, bucket)

    async def run(self, specs: Iterable[ModelSpec], task: Callable[[], T], on_text: OnText = lambda _: None) -> T:
        """In the model worker, once it has these models. The job's client sees their downloading and loading."""
        with self.job.showing(lambda: self.manager.progress):
            for spec in specs:
                await self.manager.load(spec)
        return await self.manager.call(task, on_text)

"""Every strategy, by its name in the config. To add one, add a row here and its name to `config.StrategyName`."""

from typing import Any

from libucksd.thinking.cache import CacheStrategy
from libucksd.thinking.latent import LatentStrategy
from libucksd.thinking.strategy import ThinkingStrategy
from libucksd.thinking.text import TextStrategy

STRATEGIES: dict[str, type[ThinkingStrategy[Any]] | None] = {
    "verbatim": None,  # The cited passages are the whole answer.
    "text": TextStrategy,
    "latent": LatentStrategy,
    "cache": CacheStrategy,
}

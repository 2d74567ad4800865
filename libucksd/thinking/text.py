"""The text strategy: Librarians hand over words, and a language model writes the answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from libucks_client.paths import Home
from libucks_client.protocol import Check, ModelStatus
from libucksd.config import Config
from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.provider import Provider
from libucksd.thinking.providers.table import provider_of, provider_problem
from libucksd.thinking.strategy import Evidence, ThinkingStrategy, faults, listings_of


class Words(NamedTuple):
    """A Librarian's passages, or its notes on them."""

    evidence: Sequence[Evidence]
    notes: str = ""


@dataclass(frozen=True)
class TextStrategy(ThinkingStrategy[Words]):
    provider: Provider
    max_tokens: int
    notes: bool  # Each Librarian first writes its own. Without, they hand over code for a single generation.

    @classmethod
    async def create(cls, context: ModelContext, max_tokens: int) -> Self:
        text = context.config.text
        return cls(await provider_of(context, text.provider), max_tokens, text.librarian_notes)

    @staticmethod
    def statuses(context: ModelContext, buckets: Iterable[str]) -> list[ModelStatus]:
        if (provider := context.config.text.provider) != "local":
            return [ModelStatus(provider, "language", "remote"), *context.manager.statuses()]
        return context.manager.statuses([context.pair.encoder])

    @staticmethod
    def checks(config: Config, home: Home, root: Path | None) -> Iterator[Check]:
        return faults("language model", provider_problem(config, config.text.provider))

    async def encode(self, evidence: Sequence[Evidence]) -> Words:
        return Words(evidence)

    async def reason(self, question: str, evidence: Sequence[Evidence]) -> Words:
        if not self.notes:
            return Words(evidence)
        prompt = prompts.notes(question, prompts.listed(listings_of(evidence)))
        written = await self.provider.complete(prompt, self.max_tokens)
        return Words((), f"Notes on {', '.join(dict.fromkeys(item.path for item in evidence))}:\n{written.text}")

    async def decode(self, question: str, representations: Sequence[Words], on_text: OnText) -> Completion:
        if self.notes:
            material = "\n\n".join(words.notes for words in reversed(representations))
            return await self.provider.complete(prompts.from_notes(question, material), self.max_tokens, on_text)
        listings = listings_of(item for words in representations for item in words.evidence)
        return await self.provider.answer(question, listings, self.max_tokens, on_text)

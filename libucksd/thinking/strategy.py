"""How Librarians think, and how the Translator reads what they hand over."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Self, TypeVar

from libucks_client.paths import Home
from libucks_client.protocol import Check, ModelStatus
from libucksd.config import Config
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.prompts import Listing

Representation = TypeVar("Representation")


class Evidence(NamedTuple):
    """A chunk that a Librarian chose. It has no line numbers, which would cost a small model time."""

    path: str
    quoted: str  # The lines that the reply cites.
    whole: str  # All of it, the same whatever the question.
    bucket: str = ""  # A hash of its bucket's content.
    score: float = 1
    named: bool = False  # Whether it defines something that the question names.


class ThinkingStrategy(ABC, Generic[Representation]):
    """A representation is opaque to all but its strategy. A model's failure is a `LibucksError`."""

    @classmethod
    @abstractmethod
    async def create(cls, context: ModelContext, max_tokens: int) -> Self:
        """As the config has it, for prose of up to `max_tokens`."""

    @staticmethod
    @abstractmethod
    def statuses(context: ModelContext, buckets: Iterable[str]) -> list[ModelStatus]:
        """For `libucks status`. `buckets` are the fingerprints of the repo's."""

    @staticmethod
    @abstractmethod
    def checks(config: Config, home: Home, root: Path | None) -> Iterator[Check]:
        """For `libucks doctor`."""

    @abstractmethod
    async def encode(self, evidence: Sequence[Evidence]) -> Representation:
        """Represent passages as they are."""

    async def reason(self, question: str, evidence: Sequence[Evidence]) -> Representation:
        """Represent what passages say about a question."""
        return await self.encode(evidence)

    @abstractmethod
    async def decode(self, question: str, representations: Sequence[Representation], on_text: OnText) -> Completion:
        """The prose. Only the Translator may call this."""


def listings_of(evidence: Iterable[Evidence]) -> list[Listing]:
    """The best goes last, next to the question, where a small model attends most."""
    return [Listing(item.path, item.quoted) for item in sorted(evidence, key=lambda item: item.score)]


def faults(name: str, problem: str) -> Iterator[Check]:
    """The check for a problem of the form "cause; remedy", if there is one."""
    if problem:
        cause, _, remedy = problem.rpartition("; ")
        yield Check(name, "fault", cause, remedy)

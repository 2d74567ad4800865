"""How Librarians think, and how the Translator reads what they hand over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

Representation = TypeVar("Representation")
OnText = Callable[[str], None]


class Evidence(NamedTuple):
    """A chunk that a Librarian chose. It has no line numbers, which would cost a small model time."""

    path: str
    quoted: str  # The lines that the reply cites.
    whole: str  # All of it, the same whatever the question.
    bucket: str = ""  # A hash of its bucket's content.
    score: float = 1
    named: bool = False  # Whether it defines something that the question names.


class Completion(NamedTuple):
    text: str
    cut_off: bool = False
    tokens: int = 0  # Read and written.


class ThinkingStrategy(ABC, Generic[Representation]):
    """A representation is opaque to all but its strategy. A model's failure is a `LibucksError`."""

    @abstractmethod
    async def encode(self, evidence: Sequence[Evidence]) -> Representation:
        """Represent passages as they are."""

    async def reason(self, question: str, evidence: Sequence[Evidence]) -> Representation:
        """Represent what passages say about a question."""
        return await self.encode(evidence)

    @abstractmethod
    async def decode(
        self, question: str, representations: Sequence[Representation], on_text: OnText
    ) -> Completion | None:
        """The prose, if any. `on_text` hears each piece as it is written. Only the Translator may call this."""

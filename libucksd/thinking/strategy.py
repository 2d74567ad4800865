"""How Librarians think, and how the Translator reads what they hand over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from libucks_client.protocol import Passage

Representation = TypeVar("Representation")
OnText = Callable[[str], None]


class Completion(NamedTuple):
    text: str
    cut_off: bool = False
    tokens: int = 0  # Read and written.


class ThinkingStrategy(ABC, Generic[Representation]):
    """A representation is opaque to all but its strategy. A model's failure is a `LibucksError`."""

    @abstractmethod
    async def encode(self, passages: Sequence[Passage]) -> Representation:
        """Represent passages as they are."""

    async def reason(self, question: str, passages: Sequence[Passage]) -> Representation:
        """Represent what passages say about a question."""
        return await self.encode(passages)

    @abstractmethod
    async def decode(
        self, question: str, representations: Sequence[Representation], on_text: OnText
    ) -> Completion | None:
        """The prose, if any. `on_text` hears each piece as it is written. Only the Translator may call this."""

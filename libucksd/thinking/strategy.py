"""How Librarians think, and how the Translator reads what they hand over."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from libucks_client.protocol import Passage

Representation = TypeVar("Representation")


class ThinkingStrategy(ABC, Generic[Representation]):
    """A representation is opaque to all but its strategy. Only the Translator may call `decode`."""

    @abstractmethod
    async def encode(self, passages: Sequence[Passage]) -> Representation:
        """Represent passages as they are."""

    async def reason(self, question: str, passages: Sequence[Passage]) -> Representation:
        """Represent what passages say about a question."""
        return await self.encode(passages)

    @abstractmethod
    async def decode(self, question: str, representations: Sequence[Representation]) -> str | None:
        """The prose that goes above the citations, if any."""

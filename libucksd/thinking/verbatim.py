"""The default strategy: the cited passages are the answer."""

from collections.abc import Sequence

from libucks_client.protocol import Passage
from libucksd.thinking.strategy import OnText, ThinkingStrategy


class VerbatimStrategy(ThinkingStrategy[Sequence[Passage]]):
    async def encode(self, passages: Sequence[Passage]) -> Sequence[Passage]:
        return passages

    async def decode(self, question: str, representations: Sequence[Sequence[Passage]], on_text: OnText) -> None:
        return None

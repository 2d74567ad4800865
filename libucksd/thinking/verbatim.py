"""The default strategy: the cited passages are the answer."""

from collections.abc import Sequence

from libucksd.thinking.strategy import Evidence, OnText, ThinkingStrategy


class VerbatimStrategy(ThinkingStrategy[Sequence[Evidence]]):
    async def encode(self, evidence: Sequence[Evidence]) -> Sequence[Evidence]:
        return evidence

    async def decode(self, question: str, representations: Sequence[Sequence[Evidence]], on_text: OnText) -> None:
        return None

"""The text strategy: Librarians hand over words, and a language model writes the answer."""

from collections.abc import Sequence

from libucksd.thinking import prompts
from libucksd.thinking.providers.provider import Provider
from libucksd.thinking.strategy import Completion, Evidence, OnText, ThinkingStrategy


class TextStrategy(ThinkingStrategy[str]):
    """With `notes`, each Librarian first writes its own. Without, they hand over code for a single generation."""

    def __init__(self, provider: Provider, max_tokens: int, *, notes: bool) -> None:
        self._provider = provider
        self._max_tokens = max_tokens
        self._notes = notes

    async def encode(self, evidence: Sequence[Evidence]) -> str:
        return "\n\n".join(map(prompts.listing, evidence))

    async def reason(self, question: str, evidence: Sequence[Evidence]) -> str:
        code = await self.encode(evidence)
        if not self._notes:
            return code
        written = await self._provider.complete(prompts.notes(question, code), self._max_tokens)
        return f"Notes on {', '.join(dict.fromkeys(item.path for item in evidence))}:\n{written.text}"

    async def decode(self, question: str, representations: Sequence[str], on_text: OnText) -> Completion:
        # The best goes last, next to the question, where a small model attends most.
        material = "\n\n".join(reversed(representations))
        return await self._provider.complete(prompts.answer(question, material), self._max_tokens, on_text)

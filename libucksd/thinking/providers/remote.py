"""Learns how a server's model must be asked: which options it refuses, and whether it thinks whatever it is told.

Names of models would soon be out of date, and say nothing of the server in front of them.
"""

from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.thinking.completion import Completion
from libucksd.thinking.context import ModelContext
from libucksd.thinking.prompts import SYSTEM
from libucksd.thinking.providers.provider import Provider, Request
from libucksd.thinking.providers.thoughts import ThoughtFilter, without_thoughts

THINKING_TOKENS = 4000
_IS_A_REFUSAL = lazy_regex(r"(?i)support|unknown|unrecogni[sz]ed|not (?:permitted|allowed)")


class StatusError(LibucksError):
    def __init__(self, server: str, status: int, said: str) -> None:
        super().__init__(f"{server} answered {status}: {said[:200]}")
        self._refusal = said if status in (400, 422) and _IS_A_REFUSAL.search(said) else ""

    def refuses(self, option: str) -> bool:
        return has_word(self._refusal, option)


class Dialect(NamedTuple):
    refused: frozenset[str] = frozenset()
    thinks: bool = False


_dialects: dict[tuple[str, str], Dialect] = {}  # By URL and model.


class RemoteProvider(Provider):
    """All calls to servers share one limit on how many run at once."""

    REFUSED_BY_THINKERS = ""  # An option.

    def __init__(self, url: str, model: str, context: ModelContext) -> None:
        context.remote_calls.total_tokens = context.config.text.concurrency
        super().__init__(model, context.config.text.timeout_s, context.remote_calls)
        self._url = url

    async def _answer(self, request: Request) -> Completion:
        dialect, heard = _dialects.get((self._url, self.model), Dialect()), ThoughtFilter(request.on_text)
        while True:
            heard.start_again()
            limit = request.max_tokens + (THINKING_TOKENS if dialect.thinks else 0)
            wanted = self._options(limit, thinks=dialect.thinks)
            options = {name: value for name, value in wanted.items() if name not in dialect.refused}
            try:
                reply = await request._replace(max_tokens=limit, on_text=heard).charged(partial(self._send, options))
            except StatusError as error:
                if not (refused := set(filter(error.refuses, options))):
                    raise
                dialect = Dialect(dialect.refused | refused, dialect.thinks or self.REFUSED_BY_THINKERS in refused)
                continue
            prose = without_thoughts(reply.text)
            # Every token has at least a byte, so the others went into thinking.
            if reply.cut_off and len(prose.encode(errors="replace")) < request.max_tokens and not dialect.thinks:
                dialect = _dialects[self._url, self.model] = dialect._replace(thinks=True)
                continue
            _dialects[self._url, self.model] = dialect
            kept = prose[: CHARS_PER_TOKEN * request.max_tokens] if dialect.thinks else prose
            return reply._replace(text=kept, cut_off=reply.cut_off or kept != prose)

    @abstractmethod
    def _options(self, max_tokens: int, *, thinks: bool) -> Mapping[str, Any]:
        """Those that a server may refuse. They turn thinking off, or down for a model that `thinks` all the same."""

    @abstractmethod
    async def _send(self, options: Mapping[str, Any], request: Request) -> Completion: ...


def chat_messages(prompt: str) -> list[Any]:
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]

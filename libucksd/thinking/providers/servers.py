"""Ollama, and servers that speak OpenAI's chat protocol, such as vLLM and llama.cpp."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

import anyio
import httpx2
import msgspec

from libucks_client.errors import LibucksError
from libucksd.config import ModelServer
from libucksd.thinking.prompts import SYSTEM
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import Provider
from libucksd.thinking.strategy import Completion, OnText


class _Server(Provider):
    table: str
    default_url = ""

    def __init__(self, server: ModelServer, timeout_s: float, limiter: anyio.CapacityLimiter) -> None:
        super().__init__(server.model, timeout_s, limiter)
        self._url = (server.base_url or self.default_url).rstrip("/")
        self._headers = {"Authorization": f"Bearer {server.api_key}"} if server.api_key else {}
        if not server.model or not self._url:
            raise LibucksError(f"set {'base_url' if server.model else 'model'} under [{self.table}] in your config")

    @contextlib.asynccontextmanager
    async def _chat(self, path: str, prompt: str, **options: object) -> AsyncIterator[AsyncIterator[Any]]:
        """The JSON objects of a streamed reply."""
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
        body = {"model": self.model, "messages": messages, "stream": True, **options}
        try:
            async with (
                http_client(self._url) as client,
                client.stream("POST", self._url + path, json=body, headers=self._headers) as response,
            ):
                if not response.is_success:
                    said = (await response.aread()).decode(errors="replace")
                    raise LibucksError(f"the {self.table} server answered {response.status_code}: {said[:200]}")
                yield self._objects(response)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise LibucksError(f"cannot reach the {self.table} server: {error or type(error).__name__}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise LibucksError(f"the {self.table} server's reply is not of its protocol; check base_url") from None

    async def _objects(self, response: httpx2.Response) -> AsyncIterator[Any]:
        async for line in response.aiter_lines():
            if (data := line.removeprefix("data:").strip()).startswith("{"):
                event = msgspec.json.decode(data)
                if event.get("error"):
                    raise LibucksError(f"the {self.table} server failed: {str(event['error'])[:200]}")
                yield event


class OllamaProvider(_Server):
    table = "ollama"
    default_url = "http://127.0.0.1:11434"

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        # Left alone, Ollama cuts the prompt to 4k tokens. A new size reloads its model, so sizes are few.
        context = max(8192, 1 << (len(prompt) // 2 + max_tokens).bit_length())
        options = {"num_ctx": context, "num_predict": max_tokens, "temperature": 0}
        text = ""
        async with self._chat("/api/chat", prompt, options=options, truncate=False, shift=False) as events:
            async for event in events:
                on_text(piece := event["message"]["content"])
                text += piece
                if event["done"]:
                    tokens = event.get("prompt_eval_count", 0) + event.get("eval_count", 0)
                    return Completion(text, event.get("done_reason") == "length", tokens)
        raise LibucksError("the ollama server's reply broke off")


class OpenAIProvider(_Server):
    table = "openai"

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        text, ending = "", None
        usage: dict[str, int] = {}
        options = {"max_tokens": max_tokens, "temperature": 0, "stream_options": {"include_usage": True}}
        async with self._chat("/chat/completions", prompt, **options) as events:
            async for event in events:
                usage = event.get("usage") or usage
                for choice in event.get("choices") or ():
                    on_text(piece := choice.get("delta", {}).get("content") or "")
                    text, ending = text + piece, choice.get("finish_reason") or ending
        if ending in (None, "content_filter"):
            raise LibucksError(f"{self.model} refused" if ending else "the openai server's reply broke off")
        # The protocol cannot forbid truncation, but no tokenizer makes fewer tokens than there are words.
        if 0 < usage.get("prompt_tokens", 0) < len(prompt.split()):
            raise LibucksError("the openai server cut the prompt short; raise its context size or lower max_tokens")
        return Completion(text, ending == "length", usage.get("total_tokens", 0))

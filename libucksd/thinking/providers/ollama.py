"""Ollama, by its own protocol: its OpenAI one has no way to keep a prompt from being cut."""

from collections.abc import Mapping
from typing import Any

import httpx2
import msgspec

from libucks_client.errors import LibucksError
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import Request
from libucksd.thinking.providers.remote import RemoteProvider, StatusError, chat_messages

_DEFAULT_URL = "http://127.0.0.1:11434"


class _Message(msgspec.Struct):
    content: str = ""


class _Event(msgspec.Struct):
    """One line of a streamed reply."""

    message: _Message = msgspec.field(default_factory=_Message)
    error: object = None
    done: bool = False
    done_reason: str = ""
    prompt_eval_count: int = 0
    eval_count: int = 0


class OllamaProvider(RemoteProvider):
    def __init__(self, context: ModelContext) -> None:
        server = context.config.ollama
        super().__init__((server.base_url or _DEFAULT_URL).rstrip("/"), server.model, context)
        self._headers = {"Authorization": f"Bearer {server.api_key}"} if server.api_key else {}

    def _options(self, max_tokens: int, *, thinks: bool) -> Mapping[str, Any]:
        return {"think": "low" if thinks else False}

    async def _send(self, options: Mapping[str, Any], request: Request) -> Completion:
        prompt, max_tokens = request.prompt, request.max_tokens
        # Left alone, Ollama cuts the prompt to 4k tokens. A new size reloads its model, so sizes are few.
        size = max(8192, 1 << (len(prompt) // 2 + max_tokens).bit_length())
        body = {
            "model": self.model,
            "messages": chat_messages(prompt),
            "stream": True,
            "options": {"num_ctx": size, "num_predict": max_tokens, "temperature": 0},
            "truncate": False,
            "shift": False,
            **options,
        }
        try:
            async with (
                http_client(self._url) as client,
                client.stream("POST", f"{self._url}/api/chat", json=body, headers=self._headers) as response,
            ):
                return await _read(response, request.on_text)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise LibucksError(f"cannot reach the ollama server: {str(error) or type(error).__name__}") from None
        except msgspec.DecodeError:
            raise LibucksError("the ollama server's reply is not of its protocol; check base_url") from None


async def _read(response: httpx2.Response, on_text: OnText) -> Completion:
    if not response.is_success:
        said = (await response.aread()).decode(errors="replace")
        raise StatusError("the ollama server", response.status_code, said)
    text = ""
    async for line in response.aiter_lines():
        event = msgspec.json.decode(line.strip() or "{}", type=_Event)
        if event.error:
            raise LibucksError(f"the ollama server failed: {str(event.error)[:200]}")
        on_text(event.message.content)
        text += event.message.content
        if event.done:
            return Completion(text, event.done_reason == "length", event.prompt_eval_count + event.eval_count)
    raise LibucksError("the ollama server's reply broke off")

"""The Anthropic API."""

import os
from collections.abc import Mapping
from typing import Any

import anthropic

from libucks_client.errors import LibucksError
from libucksd.thinking.completion import Completion
from libucksd.thinking.context import ModelContext
from libucksd.thinking.prompts import SYSTEM
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import Request
from libucksd.thinking.providers.remote import RemoteProvider, StatusError


class AnthropicProvider(RemoteProvider):
    REFUSED_BY_THINKERS = "thinking"

    def __init__(self, context: ModelContext) -> None:
        self._endpoint = context.config.anthropic
        url = self._endpoint.base_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
        super().__init__(url, context.config.model.anthropic_model, context)

    def _options(self, max_tokens: int, *, thinks: bool) -> Mapping[str, Any]:
        return {"output_config": {"effort": "low"}} if thinks else {"thinking": {"type": "disabled"}}

    async def _send(self, options: Mapping[str, Any], request: Request) -> Completion:
        url, key = self._url, self._endpoint.api_key or os.environ.get("ANTHROPIC_API_KEY")
        try:
            async with (
                anthropic.AsyncAnthropic(api_key=key, base_url=url, http_client=http_client(url)) as client,
                client.messages.stream(
                    model=self.model,
                    max_tokens=request.max_tokens,
                    system=SYSTEM,
                    messages=[{"role": "user", "content": request.prompt}],
                    **options,
                ) as stream,
            ):
                text = ""
                async for piece in stream.text_stream:
                    text += piece
                    request.on_text(piece)
                message = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            raise StatusError("Anthropic", error.status_code, error.message) from None
        except Exception as error:  # The SDK lets a broken stream's errors through as they are.
            raise LibucksError(f"the call to Anthropic failed: {str(error)[:200] or type(error).__name__}") from None
        if message.stop_reason in ("refusal", None):
            raise LibucksError(f"{self.model} refused" if message.stop_reason else "Anthropic's reply broke off")
        usage = message.usage.input_tokens + message.usage.output_tokens
        return Completion(text, message.stop_reason != "end_turn", usage)

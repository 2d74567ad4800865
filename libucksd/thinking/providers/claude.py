"""The Anthropic API."""

import os

import anthropic

from libucks_client.errors import LibucksError
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.prompts import SYSTEM
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import RemoteProvider


class AnthropicProvider(RemoteProvider):
    def __init__(self, context: ModelContext) -> None:
        super().__init__(context.config.model.anthropic_model, context)
        self._endpoint = context.config.anthropic

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        key = self._endpoint.api_key or os.environ.get("ANTHROPIC_API_KEY")
        url = self._endpoint.base_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
        try:
            async with (
                anthropic.AsyncAnthropic(api_key=key, base_url=url, http_client=http_client(url)) as client,
                client.messages.stream(
                    model=self.model,
                    max_tokens=max_tokens,
                    system=SYSTEM,
                    messages=[{"role": "user", "content": prompt}],
                ) as stream,
            ):
                text = ""
                async for piece in stream.text_stream:
                    text += piece
                    on_text(piece)
                message = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            raise LibucksError(f"Anthropic answered {error.status_code}: {error.message[:200]}") from None
        except Exception as error:  # The SDK lets a broken stream's errors through as they are.
            raise LibucksError(f"the call to Anthropic failed: {str(error)[:200] or type(error).__name__}") from None
        if message.stop_reason in ("refusal", None):
            raise LibucksError(f"{self.model} refused" if message.stop_reason else "Anthropic's reply broke off")
        usage = message.usage.input_tokens + message.usage.output_tokens
        return Completion(text, message.stop_reason != "end_turn", usage)

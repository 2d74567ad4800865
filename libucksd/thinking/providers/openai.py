"""Servers that speak OpenAI's chat protocol, such as vLLM and llama.cpp."""

import httpx2
import openai
from openai.types import CompletionUsage

from libucks_client.errors import LibucksError, first_line
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import RemoteProvider, chat_messages


class OpenAIProvider(RemoteProvider):
    def __init__(self, context: ModelContext) -> None:
        self._server = context.config.openai
        super().__init__(self._server.model, context)

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        try:
            text, ending, usage = await self._chat(prompt, max_tokens, on_text)
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            raise LibucksError(f"the openai server answered {error.status_code}: {str(said)[:200]}") from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise LibucksError(f"cannot reach the openai server: {first_line(error.__cause__ or error)}") from None
        except openai.APIError as error:
            raise LibucksError(f"the openai server failed: {error.message[:200]}") from None
        except (ValueError, TypeError, AttributeError):  # The SDK does not check what it parses.
            raise LibucksError("the openai server's reply is not of its protocol; check base_url") from None
        if ending in (None, "content_filter"):
            raise LibucksError(f"{self.model} refused" if ending else "the openai server's reply broke off")
        read, total = (usage.prompt_tokens or 0, usage.total_tokens or 0) if usage else (0, 0)
        # The protocol cannot forbid truncation, but no tokenizer makes fewer tokens than there are words.
        if 0 < read < len(prompt.split()):
            raise LibucksError("the openai server cut the prompt short; raise its context size or lower max_tokens")
        return Completion(text, ending == "length", total)

    async def _chat(
        self, prompt: str, max_tokens: int, on_text: OnText
    ) -> tuple[str, str | None, CompletionUsage | None]:
        """The text, the reason that it ended, and what it cost."""
        url, key = self._server.base_url, self._server.api_key
        headers = (
            {} if key else {"Authorization": openai.omit}
        )  # The SDK insists on a key, and a local server does not.
        text, ending, usage = "", None, None
        async with openai.AsyncOpenAI(
            api_key=key or "none", base_url=url, timeout=None, http_client=http_client(url)
        ) as client:
            stream = await client.chat.completions.create(
                model=self.model,
                messages=chat_messages(prompt),
                max_tokens=max_tokens,
                temperature=0,
                stream=True,
                stream_options={"include_usage": True},
                extra_headers=headers,
            )
            async for event in stream:
                usage = event.usage or usage
                for choice in event.choices or ():
                    piece = (choice.delta and choice.delta.content) or ""
                    on_text(piece)
                    text, ending = text + piece, choice.finish_reason or ending
        return text, ending, usage

"""Servers that speak OpenAI's chat protocol, such as vLLM and llama.cpp."""

from collections.abc import Mapping
from typing import Any

import httpx2
import openai
from openai.types import CompletionUsage

from libucks_client.errors import LibucksError, first_line
from libucksd.thinking.completion import Completion
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.http import http_client
from libucksd.thinking.providers.provider import Request
from libucksd.thinking.providers.remote import RemoteProvider, StatusError, chat_messages


class OpenAIProvider(RemoteProvider):
    REFUSED_BY_THINKERS = "max_tokens"

    def __init__(self, context: ModelContext) -> None:
        self._server = context.config.openai
        super().__init__(self._server.base_url, self._server.model, context)

    def _options(self, max_tokens: int, *, thinks: bool) -> Mapping[str, Any]:
        thinking = {"reasoning_effort": "low"} if thinks else {"chat_template_kwargs": {"enable_thinking": False}}
        return {"max_tokens": max_tokens, "temperature": 0, **thinking}

    async def _send(self, options: Mapping[str, Any], request: Request) -> Completion:
        try:
            text, ending, usage = await self._chat(options, request)
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            raise StatusError("the openai server", error.status_code, str(said)) from None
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
        if 0 < read < len(request.prompt.split()):
            raise LibucksError("the openai server cut the prompt short; raise its context size or lower max_tokens")
        return Completion(text, ending == "length", total)

    async def _chat(
        self, options: Mapping[str, Any], request: Request
    ) -> tuple[str, str | None, CompletionUsage | None]:
        """The text, the reason that it ended, and what it cost."""
        url, key = self._url, self._server.api_key
        # The SDK insists on a key, and a local server does not.
        headers = {} if key else {"Authorization": openai.omit}
        # Some servers would ignore the newer name, and then write with no limit.
        limit = {} if "max_tokens" in options else {"max_completion_tokens": request.max_tokens}
        text, ending, usage = "", None, None
        async with openai.AsyncOpenAI(
            api_key=key or "none", base_url=url, timeout=None, http_client=http_client(url)
        ) as client:
            stream = await client.chat.completions.create(
                model=self.model,
                messages=chat_messages(request.prompt),
                stream=True,
                stream_options={"include_usage": True},
                extra_headers=headers,
                extra_body={**options, **limit},
            )
            async for event in stream:
                usage = event.usage or usage
                for choice in event.choices or ():
                    piece = (choice.delta and choice.delta.content) or ""
                    request.on_text(piece)
                    text, ending = text + piece, choice.finish_reason or ending
        return text, ending, usage

"""Has a strategy write prose for a draft. The passages are worth having without it, so no failure gets out."""

import math
from typing import Any

import anyio
from loguru import logger

from libucks_client.errors import LibucksError, first_line
from libucks_client.protocol import Progress
from libucksd.reply import translator
from libucksd.reply.translator import Draft, Prose
from libucksd.thinking.context import ModelContext
from libucksd.thinking.fact_check import FactCheck
from libucksd.thinking.quotes import Line, QuoteCheck
from libucksd.thinking.strategy import ThinkingStrategy

_MIN_TOKENS = 8


async def write_prose(
    draft: Draft, strategy: type[ThinkingStrategy[Any]], context: ModelContext, patience_s: float | None
) -> Prose:
    """`patience_s` counts from the query's arrival."""
    prose = None
    with anyio.move_on_after(math.inf if patience_s is None else patience_s - context.job.age):
        try:
            prose = await _write(draft, strategy, context)
        except* LibucksError as failures:
            prose = Prose(excuse=str(failures.exceptions[0]))
        except* Exception as failures:
            logger.exception("writing prose failed")
            prose = Prose(excuse=first_line(failures.exceptions[0]))
    if prose is not None:
        return prose
    if context.manager.progress:
        return Prose(excuse="the model is still loading")
    return Prose(excuse=f"the model took over {patience_s:g} s")


async def _write(draft: Draft, strategy: type[ThinkingStrategy[Any]], context: ModelContext) -> Prose:
    search, job = draft.route.search, context.job
    max_tokens = min(context.config.text.max_tokens, max(search.max_tokens // 4, _MIN_TOKENS))
    thinker = await strategy.create(context, max_tokens)
    if not draft.packed.offers:
        return Prose()
    facts, quotes = FactCheck(search.index), QuoteCheck(_lines_given(draft))
    written, first_token_s = "", 0.0

    def checked(text: str) -> str:
        return facts.marked(quotes.cited(text))

    def on_text(piece: str) -> None:
        nonlocal written, first_token_s
        written, first_token_s = written + piece, first_token_s or job.age
        # The last word may be half a name.
        job.report_with(lambda: Progress("Writing", prose=checked(written.rpartition(" ")[0])))

    job.report(Progress("Thinking"))
    completion = await translator.synthesize(draft, thinker, on_text)
    if not completion.text.strip():
        raise LibucksError("the model gave an empty reply")
    text = await anyio.to_thread.run_sync(checked, completion.text.strip())
    return Prose(f"{text}…" if completion.cut_off else text, first_token_s=first_token_s)


def _lines_given(draft: Draft) -> list[Line]:
    """What a model may have read: the passages, the best first, with the rest of their chunks."""
    lines: list[Line] = []
    for quote, _, _ in sorted(draft.packed.offers, key=lambda offer: -offer.probability):
        excerpt = draft.route.search.index.excerpt(quote.row)
        numbers = sorted({*quote.numbers, *excerpt.whole_numbers()})
        lines += [Line(excerpt.path, number, excerpt.lines[number - 1]) for number in numbers]
    return lines

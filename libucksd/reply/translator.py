"""The Translator fits what was found to the budget, and writes the reply. Nothing else may call `decode`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import anyio

from libucks_client.errors import printable
from libucksd.notes.lines import arrange, note_lines
from libucksd.reply.bucket_map import bucket_map
from libucksd.reply.librarian import Librarian
from libucksd.reply.opening import LEFT_OUT, file_remarks, is_weak, opening_line, search_remarks
from libucksd.reply.packing import Packed, pack
from libucksd.reply.page import Page
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Backfill
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.strategy import Representation, ThinkingStrategy

_SHORT_BACKFILL_CHARS = 1600


class Draft(NamedTuple):
    """A reply with no prose and no notes yet."""

    route: Route
    budget: int  # In characters.
    head: str  # The opening line, and any map.
    packed: Packed


class Prose(NamedTuple):
    text: str = ""
    excuse: str = ""  # Why a strategy that should have written some did not.
    first_token_s: float = 0


class Rendered(NamedTuple):
    text: str
    prose: str | None  # As far as it fitted.
    page: Page


def fit(route: Route) -> Draft:
    corpus, findings = route.search.corpus, route.findings
    budget, remarks = CHARS_PER_TOKEN * route.search.max_tokens, list(search_remarks(route))
    head = opening_line(corpus.title, remarks, budget)
    if corpus.index.size and not corpus.within.any():
        return Draft(route, budget, head, Packed(Page(corpus.registry)))
    room = budget - len(head)
    is_short = is_weak(route) or findings.backfill is Backfill.SHORT
    packed = pack(route, room // 4 if findings.wants_map else room, _SHORT_BACKFILL_CHARS if is_short else room)
    remarks += file_remarks(route, packed.page)
    if packed.is_partial and findings.backfill is Backfill.NONE and room > packed.essential_size + 4 * len(LEFT_OUT):
        remarks.append(LEFT_OUT)
    head = opening_line(corpus.title, remarks, budget)
    if findings.wants_map:
        head += bucket_map(corpus, budget - len(head) - packed.page.size)
    return Draft(route, budget, head, packed)


async def synthesize(draft: Draft, strategy: ThinkingStrategy[Representation], on_text: OnText) -> Completion:
    """The Librarians whose chunks are quoted reason at once. Then the strategy writes."""
    search, bodies = draft.route.search, draft.packed.bodies
    buckets = [bucket for bucket in draft.route.buckets if any(body.bucket == bucket for body in bodies)]
    representations: dict[int, Representation] = {}

    async def consult(bucket: int) -> None:
        representations[bucket] = await Librarian(search, bucket).reason(strategy, bodies)

    async with anyio.create_task_group() as tasks:
        for bucket in buckets:
            tasks.start_soon(consult, bucket)
    return await complete(strategy, search.question.text, [representations[bucket] for bucket in buckets], on_text)


async def complete(
    strategy: ThinkingStrategy[Representation],
    question: str,
    representations: Sequence[Representation],
    on_text: OnText,
) -> Completion:
    return await strategy.decode(question, representations, on_text)


def render(draft: Draft, prose: Prose) -> Rendered:
    """Prose takes the place of the last signatures, never of a body."""
    search, budget, page = draft.route.search, draft.budget, draft.packed.page
    said = f"No prose: {prose.excuse}" if prose.excuse else _harmless(prose.text)
    room = budget - len(draft.head) - draft.packed.essential_size - 1
    if len(said) > room:
        said = said[: room - 1] + "…" if room > 1 else ""
    head = f"{draft.head}{said}\n" if said else draft.head
    notes = note_lines(search.corpus.notes, search.notes, page.rows, min(budget * 3 // 10, budget - len(head)))
    page = page.shrunk(budget - len(head) - sum(len(note.text) for note in notes))
    loose, beside = arrange(notes, page.rows)
    return Rendered(head + loose + page.text(beside), said if prose.text else None, page)


def _harmless(prose: str) -> str:
    """No line of prose may pass for a citation or a heading."""
    return "\n".join(printable(re.sub("^#+ *", "", line).replace("\t", " ")) for line in prose.split("\n"))

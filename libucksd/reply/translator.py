"""The Translator fits what was found to the budget, and writes the reply. Nothing else may call `decode`."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import anyio

from libucks_client.errors import printable
from libucksd.notes.lines import arrange, note_lines
from libucksd.reply.librarian import Librarian, librarians_of
from libucksd.reply.notes import notes_for
from libucksd.reply.opening import BY_WORDS_ALONE, LEFT_OUT, file_remarks, opening_line, search_remarks
from libucksd.reply.packing import Packed, pack
from libucksd.reply.page import Page
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.strategy import Representation, ThinkingStrategy

_NOTES_SHARE = 0.3
_PREFACE_SHARE = 0.75  # Where there is code to quote too.


class Draft(NamedTuple):
    """A reply with no prose and no notes yet."""

    route: Route
    title: str  # What its first line begins with.
    budget: int  # In characters.
    remarks: Sequence[str]
    packed: Packed
    preface: str = ""


class Prose(NamedTuple):
    text: str = ""
    excuse: str = ""  # Why a strategy that should have written some did not.
    first_token_s: float = 0


class Rendered(NamedTuple):
    text: str
    prose: str | None  # As far as it fitted.
    page: Page


def fit(route: Route, title: str, *, is_by_words_alone: bool = False) -> Draft:
    corpus, budget = route.search.corpus, CHARS_PER_TOKEN * route.search.max_tokens
    remarks = [*search_remarks(route), *([BY_WORDS_ALONE] if is_by_words_alone else [])]
    if corpus.index.size and not corpus.within.any():
        return Draft(route, title, budget, remarks, Packed(Page(corpus.registry)))
    room = budget - len(opening_line(title, remarks, budget))
    preface, is_preface_cut = _preface(route.findings, room)
    packed = pack(route, room - len(preface))
    more = list(file_remarks(route, packed.page))
    if (packed.is_cut or is_preface_cut) and room > 4 * len(LEFT_OUT):
        more.append(LEFT_OUT)
    if more:
        room = budget - len(opening_line(title, remarks + more, budget))
        preface, _ = _preface(route.findings, room)
        packed = pack(route, room - len(preface))
    return Draft(route, title, budget, remarks + more, packed, preface)


def _preface(findings: Findings, room: int) -> tuple[str, bool]:
    """As many of its lines as fit, and whether any did not."""
    limit = room * _PREFACE_SHARE if findings.spans or findings.hits else room
    lines = [f"{_harmless(line)}\n" for line in findings.preface]
    count = bisect_right(list(accumulate(map(len, lines))), limit)
    return "".join(lines[:count]), count < len(lines)


async def synthesize(draft: Draft, strategy: ThinkingStrategy[Representation], on_text: OnText) -> Completion:
    """The Librarians whose chunks are quoted reason at once. Then the strategy writes."""
    offers = draft.packed.offers
    librarians = librarians_of(draft.route, offers)
    held: dict[int, Representation] = {}

    async def consult(librarian: Librarian) -> None:
        held[librarian.bucket] = await librarian.reason(strategy, offers)

    async with anyio.create_task_group() as tasks:
        for librarian in librarians:
            tasks.start_soon(consult, librarian)
    representations = [held[librarian.bucket] for librarian in librarians]
    return await complete(strategy, draft.route.search.question.text, representations, on_text)


async def complete(
    strategy: ThinkingStrategy[Representation],
    question: str,
    representations: Sequence[Representation],
    on_text: OnText,
) -> Completion:
    return await strategy.decode(question, representations, on_text)


def render(draft: Draft, prose: Prose) -> Rendered:
    """Prose takes the place of leads, never of a passage. Notes may take the place of either."""
    search, budget, page, remarks = draft.route.search, draft.budget, draft.packed.page, draft.remarks
    opening = opening_line(draft.title, remarks, budget)
    said = f"No prose: {prose.excuse}" if prose.excuse else _harmless(prose.text)
    if said:
        passages = replace(
            page, quotes=[offer.quote for offer in draft.packed.offers if offer.quote in page.quotes], leads=()
        )
        room = budget - len(opening + draft.preface) - passages.size - 1
        said = said if len(said) <= room else said[: room - 1] + "…" if room > 1 else ""
    middle = draft.preface + (f"{said}\n" if said else "")
    room = budget - len(opening + middle)
    wanted = notes_for(search, draft.route.findings, page, draft.preface)
    notes = note_lines(wanted, min(int(budget * _NOTES_SHARE), room))
    room -= sum(len(note.text) for note in notes)
    shrunk = page.shrunk(room)
    is_exact = draft.route.findings.backfill is Backfill.NONE
    if is_exact and len(shrunk.quotes) < len(page.quotes) and LEFT_OUT not in remarks and room > 2 * len(LEFT_OUT):
        longer = opening_line(draft.title, [*remarks, LEFT_OUT], budget)
        opening, shrunk = longer, page.shrunk(room + len(opening) - len(longer))
    loose, beside = arrange(notes, shrunk.rows if notes else ())
    page = replace(shrunk, notes=beside) if beside else shrunk
    return Rendered(opening + middle + loose + page.text(), said if prose.text else None, page)


def _harmless(prose: str) -> str:
    """No line that is not code may pass for a citation or a heading."""
    return "\n".join(printable(re.sub("^#+ *", "", line).replace("\t", " ")) for line in prose.split("\n"))

"""Fits what the Librarians chose to the budget, and writes the reply. Nothing else may call `decode`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import anyio

from libucks_client.errors import LibucksError, printable
from libucks_client.protocol import Passage
from libucksd.buckets.registry import Registry
from libucksd.notes.lines import Margin
from libucksd.reply.librarian import Librarian
from libucksd.reply.packing import Quoter
from libucksd.reply.page import Page
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Rest
from libucksd.search.intents.overview import bucket_map
from libucksd.source.chunk import BAD_BYTE, CHARS_PER_TOKEN, GARBLED
from libucksd.thinking.fact_check import FactCheck
from libucksd.thinking.strategy import Completion, OnText, Representation, ThinkingStrategy

OnProse = Callable[[Callable[[], str]], None]

_WEAK_CHARS = 1600
_LEFT_OUT = "not all are shown: raise max_tokens or give a path"


class Draft(NamedTuple):
    head: str  # The opening line, and any map.
    page: Page
    route: Route
    body_chars: int


async def write_prose(
    strategy: ThinkingStrategy[Representation],
    question: str,
    representations: Sequence[Representation],
    on_text: OnText,
) -> Completion | None:
    return await strategy.decode(question, representations, on_text)


def _some(paths: list[str]) -> str:
    return f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]


class Translator:
    def __init__(self, registry: Registry, max_tokens: int) -> None:
        self._registry = registry
        self._index = registry.index
        self._budget = CHARS_PER_TOKEN * max_tokens
        self.prose_tokens = max(max_tokens // 4, 8)

    def draft(self, route: Route, title: str, remarks: list[str]) -> Draft:
        lead, weak = route.lead, route.inquiry.ranking.weak and not route.lead.remark
        if not self._index.size:
            remarks = [*remarks, "Not indexed: nothing to search, since the repo has no files with text"]
        elif not route.inquiry.within.any():
            return Draft(self._opening(title, remarks), Page(self._registry), route, 0)
        elif lead.remark:
            remarks = [*remarks, lead.remark]
        elif not route.rows and not route.matching_notes:
            remarks = [*remarks, "No match: nothing in the repo answers to these words"]
        elif weak:
            remarks = [*remarks, "Weak match: little of the question is in the repo"]
        quoter, head = Quoter(self._registry, route), self._opening(title, remarks)
        budget = self._budget - len(head)
        little = weak or lead.rest is Rest.A_LITTLE
        quoter.fill(budget // 4 if lead.overview else budget, _WEAK_CHARS if little else budget)
        remarks = [*remarks, *self._misread(route, quoter.page)]
        if quoter.left_out and lead.rest is Rest.NOTHING and budget > quoter.body_chars + 4 * len(_LEFT_OUT):
            remarks.append(_LEFT_OUT)
        head = self._opening(title, remarks)
        if lead.overview:
            head += bucket_map(self._registry, route.inquiry, self._budget - len(head) - quoter.page.size)
        return Draft(head, quoter.page, route, quoter.body_chars)

    def _misread(self, route: Route, page: Page) -> Iterator[str]:
        """What is wrong with the files that the reply rests on."""
        index = self._index
        files = [index.files[index.live[path]] for path in page.paths()]
        garbled = [file.path for file in files if file.parsed.garbled and page.quotes(file.path, BAD_BYTE)]
        if not garbled and not route.question.text.isascii():  # The very letters that were lost may be asked for.
            garbled = [path for path, number in index.live.items() if index.files[number].parsed.garbled]
        if garbled:
            yield f"{_some(garbled)}: {GARBLED}"
        if unparsed := [file.path for file in files if file.parsed.fallback]:
            yield f"{_some(unparsed)}: the parser failed, so definitions there are not known"

    async def prose(self, draft: Draft, strategy: ThinkingStrategy[Representation], on_prose: OnProse) -> str | None:
        """The Librarians reason at once, then the strategy writes. `on_prose` is told how to get the text so far."""
        question, ranking = draft.route.question.text, draft.route.inquiry.ranking
        librarians = [librarian for librarian in draft.route.librarians.values() if librarian.quoted]
        if not librarians:
            return None
        representations: dict[Librarian, Representation] = {}
        check, written = FactCheck(self._index), ""

        async def consult(librarian: Librarian) -> None:
            representations[librarian] = await librarian.reason(strategy, question, ranking)

        def on_text(piece: str) -> None:
            nonlocal written
            written += piece
            on_prose(lambda: check.marked(written.rpartition(" ")[0]))  # The last word may be half a name.

        async with anyio.create_task_group() as tasks:
            for librarian in librarians:
                tasks.start_soon(consult, librarian)
        completion = await write_prose(strategy, question, [representations[own] for own in librarians], on_text)
        if completion is None:
            return None
        if not completion.text.strip():
            raise LibucksError("the model gave an empty reply")
        return await anyio.to_thread.run_sync(check.marked, completion.text.strip()) + "…" * completion.cut_off

    def reply(self, draft: Draft, prose: str | None, excuse: str) -> tuple[str, str | None, list[Passage]]:
        """The text, its prose and its passages. Prose takes the place of the last signatures, never of a body."""
        if prose:
            # No line of prose may pass for a citation or a heading.
            prose = "\n".join(printable(re.sub("^#+ *", "", line).replace("\t", " ")) for line in prose.split("\n"))
        lead = prose or (f"No prose: {excuse}" if excuse else "")
        room = self._budget - len(draft.head) - draft.body_chars - 1
        if len(lead) > room:
            lead = lead[: room - 1] + "…" if room > 1 else ""
        head = draft.head + (f"{lead}\n" if lead else "")
        margin = Margin(
            draft.route.notes,
            draft.route.matching_notes,
            draft.page,
            min(self._budget * 3 // 10, self._budget - len(head)),
        )
        draft.page.shrink(self._budget - len(head) - margin.size)
        loose, beside = margin.placed()
        return head + loose + draft.page.text(beside), lead if prose else None, list(draft.page.passages())

    def _opening(self, title: str, remarks: list[str]) -> str:
        room = self._budget // 4
        title = title if len(title) <= room else "…" + title[-room:]
        return printable(" | ".join([title, *remarks]))[: self._budget - 1] + "\n"

"""Fits what the Librarians chose to the budget, and writes the reply. Nothing else may call `decode`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import anyio

from libucks_client.errors import LibucksError, printable
from libucks_client.protocol import Passage
from libucksd.agents.central_agent import Route
from libucksd.agents.fact_check import FactCheck
from libucksd.agents.librarian import Librarian, best_line
from libucksd.agents.page import Page
from libucksd.agents.signatures import signatures
from libucksd.memory.registry import Registry
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.terms import IDENTIFIER
from libucksd.thinking.strategy import Completion, OnText, Representation, ThinkingStrategy

OnProse = Callable[[Callable[[], str]], None]

_BODY_SHARE = 0.58
_WEAK_CHARS = 1600
_MIN_BODY_CHARS = 500
_SIGNATURE_CHARS = 100
_BODY_FLOOR = 0.4  # Of the best score.


class Draft(NamedTuple):
    opening: str
    page: Page
    route: Route
    bodies: list[Passage]
    body_chars: int


async def write_prose(
    strategy: ThinkingStrategy[Representation],
    question: str,
    representations: Sequence[Representation],
    on_text: OnText,
) -> Completion | None:
    return await strategy.decode(question, representations, on_text)


class Translator:
    def __init__(self, registry: Registry, max_tokens: int) -> None:
        self._registry = registry
        self._index = registry.index
        self._budget = CHARS_PER_TOKEN * max_tokens
        self.prose_tokens = max(max_tokens // 4, 8)

    def draft(self, route: Route, repo: str, branch: str, notes: list[str]) -> Draft:
        if not self._index.size:
            notes = [*notes, "Nothing to search: the repo has no files with text"]
        elif not route.rows:
            notes = [*notes, "No match: nothing in the repo answers to these words"]
        elif route.ranking.weak:
            notes = [*notes, "Weak match: little of the question is in the repo"]
        opening = self._opening(repo, branch, notes)
        budget = self._budget - len(opening)
        page = Page(self._registry)
        if not route.rows:
            return Draft(opening, page, route, [], 0)
        budget = min(budget, _WEAK_CHARS) if route.ranking.weak else budget
        self._add_bodies(page, route, max(int(budget * _BODY_SHARE), min(budget, _MIN_BODY_CHARS)))
        bodies, body_chars = list(page.passages()), page.size
        self._add_signatures(page, route, budget)
        page.order_by(self._file_scores(route))
        return Draft(opening, page, route, bodies, body_chars)

    async def prose(self, draft: Draft, strategy: ThinkingStrategy[Representation], on_prose: OnProse) -> str | None:
        """The Librarians reason at once, then the strategy writes. `on_prose` is told how to get the text so far."""
        question, bodies = draft.route.question.text, draft.bodies
        librarians = [librarian for librarian in draft.route.librarians.values() if librarian.own(bodies)]
        if not librarians:
            return None
        representations: dict[Librarian, Representation] = {}
        check, written = FactCheck(self._index), ""

        async def consult(librarian: Librarian) -> None:
            representations[librarian] = await librarian.reason(strategy, question, bodies)

        def on_text(piece: str) -> None:
            nonlocal written
            written += piece
            if written.strip():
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
            prose = "\n".join(printable(line.lstrip("# ").replace("\t", " ")) for line in prose.split("\n"))
        lead = prose or (f"No prose: {excuse}" if excuse else "")
        room = self._budget - len(draft.opening) - draft.body_chars - 1
        if len(lead) > room:
            lead = lead[: room - 1] + "…" if room > 1 else ""
        head = draft.opening + (f"{lead}\n" if lead else "")
        draft.page.shrink(self._budget - len(head))
        return head + draft.page.text(), lead if prose else None, list(draft.page.passages())

    def _opening(self, repo: str, branch: str, notes: list[str]) -> str:
        room = self._budget // 4
        name = f"{repo} ({branch})" if branch else repo
        name = name if len(name) <= room else "…" + name[-room:]
        return " | ".join([name, *notes])[: self._budget - 1] + "\n"

    def _add_bodies(self, page: Page, route: Route, limit: int) -> None:
        scores, quoted = route.ranking.scores, 0
        for row in route.rows:
            room = limit - page.size - len(self._index.file(row).path) - 10
            if quoted and (room < 160 or scores[row] < _BODY_FLOOR * scores[route.rows[0]]):
                break
            if librarian := route.librarians.get(int(self._registry.bucket_of[row])):
                share = max(_MIN_BODY_CHARS, int(0.35 * limit / (1 + 0.3 * quoted)))
                quoted += page.add(row, librarian.select(row, route.ranking.term_weights, min(room, share)), limit)

    def _add_signatures(self, page: Page, route: Route, limit: int) -> None:
        # A name that the bodies already show is less news than one that they do not.
        shown = set(IDENTIFIER.findall(page.text()))
        ranked = sorted(
            enumerate(signatures(self._index, route), 3), key=lambda s: s[0] * (3 if s[1].name in shown else 1)
        )
        listed, misses = set(), 0
        for _, (row, line, name) in ranked:
            if misses > 8:
                break
            if name in listed or page.has(self._index.file(row).path, line):
                continue
            if not line:  # Text with no name is cited by its most telling line.
                line = best_line(self._index.excerpt(row), route.ranking.term_weights)
            if not page.add(row, [line], limit, _SIGNATURE_CHARS):
                misses += 1
            elif name:
                listed.add(name)

    def _file_scores(self, route: Route) -> dict[str, float]:
        """A file is as good as its best chunk, and a little better for each further one."""
        by_file = defaultdict(list)
        for row in route.rows:
            by_file[self._index.file(row).path].append(float(route.ranking.scores[row]))
        return {
            path: best + 0.12 * sum(score / place for place, score in enumerate(others, 1))
            for path, (best, *others) in by_file.items()
        }

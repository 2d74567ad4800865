"""A reply's first line: the repo, and whatever the reader should know about what follows."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from libucks_client.errors import printable
from libucksd.reply.page import Page
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Backfill
from libucksd.source.chunk import BAD_BYTE, GARBLED

LEFT_OUT = "not all are shown: raise max_tokens or give a path"
BY_WORDS_ALONE = "ranked by words alone, since the embedding model did not answer"
_TITLE_CHARS = 80
_UNSURE = 0.3  # The best file's share.


def title_of(question: str) -> str:
    """For the answer to a call's later question, in place of the repo's name."""
    return f"> {shorten(question, _TITLE_CHARS, placeholder=' …')}"


def opening_line(title: str, remarks: Sequence[str], budget: int) -> str:
    room = budget // 4
    title = title if len(title) <= room else "…" + title[-room:]
    return printable(" | ".join([title, *remarks]))[: budget - 1] + "\n"


def search_remarks(route: Route) -> Iterator[str]:
    """What was searched, and how well it went."""
    search = route.search
    yield from search.corpus.remarks()
    if not search.index.size:
        yield "Not indexed: nothing to search, since the repo has no files with text"
    elif not search.corpus.within.any():
        return
    elif route.findings.backfill is not Backfill.FULL:
        yield from filter(None, [route.findings.remark])
    elif not route.rows and not search.notes:
        yield "No match: nothing in the repo answers to these words"
    elif route.ranking and route.rows and route.ranking.is_weak:
        yield "Weak match: little of the question is in the repo, so it may have no answer here"
    elif route.ranking and route.rows and max(route.ranking.of_files.values()) < _UNSURE:
        yield "Unsure: no file stands out"


def file_remarks(route: Route, page: Page) -> Iterator[str]:
    """What is wrong with the files that the reply rests on."""
    index = route.search.index
    parsed = {path: index.files[index.live[path]].parsed for _, path in page.files}
    garbled = [
        path
        for (_, path), lines in page.files.items()
        if parsed[path].garbled and any(BAD_BYTE in n.text for n in lines)
    ]
    # The very letters that were lost may be asked for.
    if not garbled and any(letter.isalpha() and not letter.isascii() for letter in route.search.question.title):
        garbled = [path for path, number in index.live.items() if index.files[number].parsed.garbled]
    if garbled:
        yield f"{_some(garbled)}: {GARBLED}"
    if unparsed := [path for path in parsed if parsed[path].fallback]:
        yield f"{_some(unparsed)}: the parser failed, so definitions there are not known"


def _some(paths: list[str]) -> str:
    return f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]

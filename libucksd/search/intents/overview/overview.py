"""The question "what is this project", whole or one section of it, for each repo or for a folder."""

import posixpath
from collections.abc import Sequence

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.index.symbols import find_symbols
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import Backfill, Findings, Span
from libucksd.search.intents.outline import folder_named
from libucksd.search.intents.overview.bucket_map import bucket_map
from libucksd.search.intents.overview.wordings import Asked, asked_in, asks_for_the_map
from libucksd.search.overview.area import CODE_ROLES, Area
from libucksd.search.overview.readme import introduction
from libucksd.search.overview.survey import survey
from libucksd.search.overview.topic import Topic
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN

_TOKENS = 810  # For one repo, at the default budget.
_LEAST_TOKENS = 400  # For each of several, as far as the budget allows.


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    corpus, (text,) = search.corpus, subjects
    last_word = text.rstrip("?.! \n").split()[-1]
    is_a_word = len(text.split()) == 1
    if (last_word[0].isupper() or is_a_word) and find_symbols(search.index, last_word):  # Such as a class `Layout`.
        return None
    asked = asked_in(text)
    if asked is None or asks_for_the_map(text):
        return _map(search)
    folder = _folder(corpus, asked) if asked.folder else ""
    if folder is None:
        return None
    areas = _areas(corpus, folder)
    if folder and asked.folder.endswith("*"):  # The files directly in it, which the outline lists.
        return None
    room = _room(search, len(areas))
    surveys = {prefix: survey(area, corpus.tables, asked.topics, room) for prefix, area in areas}
    lines = [line for prefix, found in surveys.items() for line in filter(None, [prefix.strip(), *found.lines])]
    spans = [_span(corpus, prefix + path, own) for prefix, found in surveys.items() for path, own in found.quotes]
    if Topic.ALL not in asked.topics:
        backfill = Backfill.LEADS if all(found.lacks_an_answer for found in surveys.values()) else Backfill.NONE
        return Findings(f"In {folder}/" if folder else "", spans, backfill=backfill, preface=lines)
    if folder and not spans and not any(area.code_role in CODE_ROLES for _, area in areas):
        return None  # A list of its files says more.
    is_whole = all(area.is_whole for _, area in areas)
    return Findings(f"Overview of {folder}/" if folder else "Overview", spans, preface=lines, is_overview=is_whole)


def _map(search: Search) -> Findings:
    corpus = search.corpus
    intros = [(prefix, intro) for prefix, area in _areas(corpus, "") if (intro := introduction(area))]
    spans = [_span(corpus, prefix + path, numbers) for prefix, (path, numbers) in intros]
    lines = bucket_map(corpus, CHARS_PER_TOKEN * search.max_tokens * 2 // 3)
    return Findings("Buckets by folder, with their sizes in tokens", spans, preface=lines)


def _span(corpus: Corpus, path: str, numbers: range) -> Span:
    return Span(corpus.index.row_at(path, numbers.start), numbers.start, "overview", numbers)


def _room(search: Search, repos: int) -> int:
    """For each repo, in characters. A budget above the default asks for more."""
    wanted = max(_TOKENS / max(repos, 1) ** 0.5, _LEAST_TOKENS) * max(search.max_tokens / DEFAULT_TOKENS, 1)
    return int(CHARS_PER_TOKEN * min(wanted, 0.85 * search.max_tokens / max(repos, 1)))


def _folder(corpus: Corpus, asked: Asked) -> str | None:
    is_a_name = asked.may_be_a_name and find_symbols(corpus.index, asked.folder)
    return None if is_a_name else folder_named(corpus, asked.folder)


def _areas(corpus: Corpus, folder: str) -> list[tuple[str, Area]]:
    """Each on its repo's own index, which outlasts the question, with the prefix of its paths."""
    areas = []
    for prefix, snapshot in corpus.repos:
        index = snapshot.registry.index
        within, start = index.live_files.copy(), f"{folder}/" if folder else ""
        for path, number in index.live.items() if folder or corpus.narrowing else ():
            within[number] = path.startswith(start) and corpus.within[corpus.index.live[prefix + path]]
        if within.any():
            locks = frozenset(path for path in snapshot.registry.skipped if "lock" in posixpath.basename(path))
            areas.append((prefix, Area(index, within, locks)))
    return areas

"""The question "who imports path/to/file"."""

import re
from collections.abc import Sequence

from libucksd.graph.links import Link, one_a_line
from libucksd.index.index import Index
from libucksd.index.symbols import find_symbols
from libucksd.search.intents.findings import Findings
from libucksd.search.intents.listing import allowed, of_links
from libucksd.search.intents.phrasings import IMPORTS_A_FILE
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.syntax.languages import BY_NAME

_MOST_FILES = 8
_LEAST_REPEATS = 3


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    index, (written,) = search.index, subjects
    paths = paths_like(search.corpus, written) if "." in written else []
    if not paths and IMPORTS_A_FILE.fullmatch(search.question.text.strip()) and not find_symbols(index, written):
        paths = _modules_named(index, written)
    files = [file for path in paths if BY_NAME[(file := index.files[index.live[path]]).language].grammar]
    if not 0 < len(files) <= _MOST_FILES:
        return None
    links = one_a_line(link for file in files for link in search.graph.importers(file))
    title = files[0].path if len(files) == 1 else f"the {len(files)} files named {written}"
    return _folded(search, f"{title}, imports", allowed(search, links))


def _folded(search: Search, title: str, links: Sequence[Link]) -> Findings:
    """Lines that read alike are quoted once, and the others are given by their places."""
    first: dict[str, Link] = {}
    repeats: dict[Link, list[Link]] = {}
    for link in (own for own in links if own.is_sure):
        row = search.index.row_at(link.file.path, link.line)
        quoted = first.setdefault(search.index.excerpt(row).lines[link.line - 1].strip(), link)
        if quoted is not link:
            repeats.setdefault(quoted, []).append(link)
    findings = of_links(search, title, links)
    folded = {own for alike in repeats.values() if len(alike) >= _LEAST_REPEATS for own in alike}
    if not folded or search.corpus.narrowing:
        return findings
    rest = of_links(search, title, [link for link in links if link not in folded])
    preface = [
        line
        for quoted, alike in repeats.items()
        if alike[0] in folded
        for line in (
            f"The same as {quoted.file.path}:{quoted.line}:",
            *(f"{own.file.path}:{own.line}" for own in alike),
        )
    ]
    return findings._replace(hits=rest.hits, is_partial=rest.is_partial, preface=preface)


def _modules_named(index: Index, written: str) -> list[str]:
    """As an import spells it: with dots or slashes, and no suffix."""
    ending = re.compile(rf"(?:^|/){re.escape(re.sub('::|[.]', '/', written))}(?:/(?:__init__|index|mod))?\.\w+$")
    return sorted(path for path in index.live if ending.search(path))

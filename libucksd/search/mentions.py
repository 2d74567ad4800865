"""What a question points at in the repo: definitions by name, files by path, and lines by stack frame."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from libucks_client.words import has_word
from libucksd.index.symbols import find_symbols, parts_of
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part
from libucksd.source.terms import defines

_MAX_NAMESAKES = 50  # A name with more definitions points at none of them.


class Place(NamedTuple):
    written: str
    row: int
    line: int
    has_moved: bool = False  # The trace is from another version, and this is where its function is now.


class Mentions(NamedTuple):
    """Each gives how surely a row or a file is meant, from 0 to about 1."""

    definitions: Mapping[int, float]
    paths: Mapping[int, float]  # By file number.
    frames: Mapping[int, float]
    frame_lines: Mapping[int, int]  # By row.


def mentions_of(search: Search) -> Mentions:
    index, paths = search.index, dict[int, float]()
    for written in search.question.paths:
        found = paths_like(search.corpus, written)
        for path in found:
            paths[index.live[path]] = max(paths.get(index.live[path], 0), 1 / len(found))
    lines = {place.row: place.line for place in reversed(list(places_of_frames(search)))}
    return Mentions(_definitions(search), paths, dict.fromkeys(lines, 1.0), lines)


def places_of_frames(search: Search) -> Iterator[Place]:
    """The frames that are in the repo, the innermost first."""
    index, text = search.index, search.question.text
    for written, line, function in search.question.frames:
        paths = paths_like(search.corpus, written)
        fitting = [path for path in paths if 0 < line <= index.chunk(int(index.rows_of(path)[-1])).end]
        # Java's frames give no folder, but they name the package beside it.
        path = max(fitting or paths, key=lambda path: sum(folder in text for folder in path.split("/")), default=None)
        if path is None:
            continue
        row = index.row_at(path, line)
        functions = [symbol for symbol in find_symbols(index, function) if symbol.kind is Kind.FUNCTION]
        namesakes, excerpt = [symbol for symbol in functions if index.file(symbol.row).path == path], index.excerpt(row)
        # An inner function is no chunk, and may share its name with one that is.
        is_here = fitting and (excerpt.chunk.name == function or has_word("\n".join(excerpt.body), function))
        if len(namesakes) == 1 and not is_here:
            yield Place(written, namesakes[0].row, namesakes[0].line, has_moved=True)
        elif fitting:
            yield Place(written, row, line)


def _definitions(search: Search) -> dict[int, float]:
    index, names = search.index, list(search.question.names)
    found = index.find([defines(name) for name in names])
    rows_of = defaultdict(list)
    for which, row in zip(found.which.tolist(), found.rows.tolist(), strict=True):
        rows_of[names[which]].append(row)
    strengths = defaultdict[int, float](float)
    for name, rows in rows_of.items():
        # `Session.send` means one of the definitions of `send`.
        if owners := search.question.owners.get(name):
            rows = [row for row in rows if last_part(index.chunk(row).scope) in owners] or rows
        if len(rows) <= _MAX_NAMESAKES:
            rivals = max(int((index.role_of[rows] == Role.SOURCE).sum()), 1)
            for row in rows:
                for part in parts_of(index, row) if index.chunk(row).name == name else ():
                    strengths[part] += search.question.names[name] / rivals**0.5
    return strengths

"""A path alone: the file's definitions with their ranges, or its start if it has none."""

import posixpath
import re
from collections.abc import Sequence

import numpy as np

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.index.symbols import definition_range, line_range, parts_of, symbols_at
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import Findings, Lead, Span
from libucksd.search.paths import absence, paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_MAX_PATH_CHARS = 300
_MAX_FILES = 60
_ASKS = lazy_regex(r"(?i)(?:(?:show |the )*outline(?: of)? |what(?: is|'s) in )?[`\"']?(.+?)[`\"']?\??")
_IS_IMPORTED = lazy_regex(r"= *(?:await )?(?:require|import)\b")


def recognize(text: str) -> list[str]:
    asked = _ASKS.fullmatch(text.strip()) if len(text) <= _MAX_PATH_CHARS else None
    return [asked[1]] if asked and re.search(r"[./]|(?i:file)$", asked[1]) else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    corpus, index, (written,) = search.corpus, search.index, subjects
    if " " in written and written not in index.live:
        return None
    paths = sorted(paths_like(corpus, written), key=lambda path: index.roles[index.live[path]])
    if not paths and (listing := _folder(search, written)):
        return listing
    if not paths:
        # `response.json` may be a method, and text in quotes may be a literal.
        may_be_a_path = "/" in written and not search.question.text.lstrip().startswith(("'", '"'))
        remark = absence(corpus, written) if may_be_a_path or corpus.why_absent(written) else ""
        return Findings(remark) if remark else None
    rows = index.rows_of(paths[0]).tolist()
    lines = line_range(index, rows)
    others = [_whole_file(index, path, "Other files") for path in paths[1:9]]
    size = f"{lines[-1]:,} lines" + (f" | {len(paths)} files fit {written}" if others else "")
    if entries := outline_of(index, rows):
        return Findings(f"Outline, {size}", leads=entries + others)
    return Findings(size, [Span(rows[0], lines.start, "place", lines, is_literal=True)], leads=others)


def _folder(search: Search, written: str) -> Findings | None:
    """The files nearest to its top come first."""
    index, folder = search.index, folder_named(search.corpus, written, may_be_an_ending=written.endswith(("/", "/*")))
    if folder is None and written != "./*":
        return None
    is_direct = written.endswith("/*")
    paths = [
        path
        for path, number in index.live.items()
        if search.corpus.within[number] and _is_in(index.files[number].relative, folder or "", is_direct=is_direct)
    ]
    nearest = sorted(paths, key=lambda path: (path.count("/"), path))[:_MAX_FILES]
    leads = [_whole_file(index, path, "Files") for path in nearest if len(index.rows_of(path))]
    return Findings(f"A folder with {counted(len(paths), 'indexed file')}", leads=leads) if paths else None


def _is_in(path: str, folder: str, *, is_direct: bool) -> bool:
    return posixpath.dirname(path) == folder if is_direct else path.startswith(f"{folder}/")


def folder_named(corpus: Corpus, written: str, *, may_be_an_ending: bool = True) -> str | None:
    """The one with that path, or else the only one, or the only one with source, whose path ends so."""
    index, wanted = corpus.index, written.removesuffix("*")
    for _, snapshot in corpus.repos:
        wanted = wanted.removeprefix(f"{snapshot.root}/")
    wanted = f"/{wanted.removeprefix('./').rstrip('/')}/"
    found: dict[str, bool] = {}
    for number in np.flatnonzero(corpus.within).tolist():
        before, is_in, _ = f"/{index.files[number].relative}".partition(wanted)
        if is_in and (may_be_an_ending or not before):
            folder = (before + wanted).strip("/")
            found[folder] = found.get(folder, False) or index.roles[number] == Role.SOURCE
    with_source = [folder for folder, has_source in found.items() if has_source]
    choices = ([wanted.strip("/")] if wanted.strip("/") in found else [], list(found), with_source)
    return next((own[0] for own in choices if len(own) == 1), None)


def _whole_file(index: Index, path: str, title: str) -> Lead:
    rows = index.rows_of(path).tolist()
    return Lead(rows[0], line_range(index, rows), "", title)


def outline_of(index: Index, rows: Sequence[int]) -> list[Lead]:
    """The definitions or sections in these rows, the outermost first and small variables last."""
    entries: list[tuple[bool, int, Lead]] = []
    around: list[range] = []
    for row in rows:
        _, chunk, text = index.excerpt(row)
        if chunk.kind is Kind.SECTION and chunk.name and chunk.start <= chunk.line <= chunk.end:
            depth = min(chunk.scope.count(".") + 1, 3) if chunk.scope else 0
            entries.append(
                (False, depth, Lead(row, line_range(index, parts_of(index, row)), chunk.name[:80], "", depth))
            )
        for symbol in symbols_at(index, row):
            is_small = symbol.line != chunk.line
            if is_small and (chunk.kind is Kind.FUNCTION or _IS_IMPORTED.search(text[symbol.line - 1])):
                continue
            lines = definition_range(index, symbol)
            around = [outer for outer in around if symbol.line in outer]
            name = symbol.name if around else symbol.qualified_name
            entries.append((is_small, len(around), Lead(row, lines, name, "", len(around))))
            around += [] if is_small else [lines]
    return [lead for *_, lead in sorted(entries, key=lambda entry: entry[:2])]

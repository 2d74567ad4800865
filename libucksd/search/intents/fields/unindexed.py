"""Looks on disk for a name in the text that the index lacks: in skipped files, and at the ends of overlong lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.index.index import File
from libucksd.search.grep import JOINERS, has_cut_lines
from libucksd.search.intents.fields.folding import ranges, some_paths
from libucksd.search.intents.literals import unsearched
from libucksd.search.search import Search
from libucksd.source.files.reading import SkippedError, read_inside
from libucksd.source.syntax.parser import MAX_LINE_CHARS
from libucksd.source.terms import split

_MAX_BYTES = 32 << 20  # For one question.
_FEW_FILES, _FEW_LINES = 3, 12
_IS_TEXT = ("larger than", "minified", "built asset", "lock file")
_HAS_NO_TEXT = ("binary", "symbolic link")


class Unindexed(NamedTuple):
    remarks: list[str]  # What was not searched even so.
    lines: Sequence[str] = ()
    is_whole: bool = False  # No text file of the repo was left out.


def in_unindexed_text(search: Search, files: Sequence[File], name: str) -> Unindexed:
    """Only places are told, since this text has not been redacted."""
    cut = {file.path for file in files if has_cut_lines(file)}
    if search.corpus.narrowing or not name.isascii() or not split(name):
        return Unindexed([*unsearched(search), *([f"overlong lines cut in {len(cut):,}"] if cut else [])])
    pattern = re.compile(f"[{re.escape(JOINERS)}]{{0,2}}".join(split(name)).encode())
    having, unread, left = dict[str, list[int]](), list[str](), _MAX_BYTES
    for prefix, snapshot in search.corpus.repos:
        skipped = {path: why for path, why in snapshot.registry.skipped.items() if why not in _HAS_NO_TEXT}
        unread += [why.partition(":")[0] for why in skipped.values() if not why.startswith(_IS_TEXT)]
        paths = [path for path, why in skipped.items() if why.startswith(_IS_TEXT)]
        for path in sorted([*paths, *(own.removeprefix(prefix) for own in cut if own.startswith(prefix))]):
            try:
                data, _ = read_inside(snapshot.root, path, left)
            except (OSError, SkippedError):
                unread.append("too large or unreadable")
                continue
            left -= len(data)
            if any(pattern.search(own.lower()) for own in ([data] if path in skipped else _ends(data))):
                lines = enumerate(data.lower().split(b"\n"), 1)
                having[prefix + path] = [number for number, own in lines if pattern.search(own)]
    remark = f"{counted(len(unread), 'file')} not searched: {'; '.join(sorted(set(unread))[:3])}"
    line = f"Also in {counted(len(having), 'file')} too large or long-lined to index in full: {_places(having)}"
    return Unindexed([remark] if unread else [], [line] if having else [], is_whole=not unread)


def _places(numbers: Mapping[str, Sequence[int]]) -> str:
    if len(numbers) > _FEW_FILES or any(own[_FEW_LINES:] for own in numbers.values()):
        return some_paths(list(numbers))
    return ", ".join(f"{path}:{ranges(own)}" for path, own in numbers.items())


def _ends(data: bytes) -> Iterator[bytes]:
    """With some of what comes before the cut, since a name may lie across it."""
    return (line[MAX_LINE_CHARS - 100 :] for line in data.split(b"\n") if len(line) >= MAX_LINE_CHARS)

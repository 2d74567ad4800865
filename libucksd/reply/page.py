"""The lines chosen for a reply, with an exact count of the characters that they take."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from libucks_client.errors import as_unicode, printable
from libucks_client.protocol import Passage
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry

MAX_LINE_CHARS = 400


class Line(NamedTuple):
    number: int
    text: str  # With its number.
    row: int
    why: str
    first: bool  # What was asked for stands before the rest of its file.


class Quote(NamedTuple):
    """Lines of one file that were added together."""

    path: str
    lines: Sequence[Line]
    size: int  # With the file's heading, if these are its first lines.


@dataclass(frozen=True)
class Page:
    registry: Registry
    quotes: Sequence[Quote] = ()  # In the order that they were added, which is that of their worth.
    file_order: Sequence[str] = ()  # Files that it does not name follow, in the order of their quotes.

    @property
    def size(self) -> int:
        return sum(quote.size for quote in self.quotes)

    @cached_property
    def files(self) -> Mapping[str, Sequence[Line]]:
        files: dict[str, list[Line]] = {path: [] for path in self.file_order}
        for quote in self.quotes:
            files.setdefault(quote.path, []).extend(quote.lines)
        return {path: lines for path, lines in files.items() if lines}

    @cached_property
    def rows(self) -> Mapping[int, str]:
        """The chunks that are quoted, each with the reason for its first line, in the order that they were added."""
        rows: dict[int, str] = {}
        for quote in self.quotes:
            for line in quote.lines:
                rows.setdefault(line.row, line.why)
        return rows

    def shrunk(self, limit: int) -> "Page":
        """Without as many of the latest quotes as keep it from fitting."""
        quotes, size = list(self.quotes), self.size
        if size <= limit:
            return self
        while quotes and size > limit:
            size -= quotes.pop().size
        return replace(self, quotes=quotes)

    def text(self, notes: Mapping[int, str] = {}) -> str:
        """`notes` go above the first passage that quotes their row."""
        waiting, parts, previous = dict(notes), [], None
        for path, run in self._runs:
            if path != previous:
                parts.append(_heading(path))
            parts += [waiting.pop(line.row) for line in run if line.row in waiting]
            parts += [f"{line.text}\n" for line in run]
            previous = path
        return "".join(parts)

    def passages(self) -> Iterator[Passage]:
        for _, run in self._runs:
            file, bucket = self.registry.index.file(run[0].row), bucket_name(int(self.registry.bucket_of[run[0].row]))
            text = "\n".join(line.text for line in run)
            yield Passage(as_unicode(file.relative), run[0].number, run[-1].number, bucket, text, file.repo or None)

    @cached_property
    def _runs(self) -> list[tuple[str, list[Line]]]:
        """Consecutive lines from one bucket."""
        bucket_of, runs = self.registry.bucket_of, list[tuple[str, list[Line]]]()
        for path, lines in self.files.items():
            above = None
            for line in sorted(lines, key=lambda line: (not line.first, line.number)):
                if not above or above.number + 1 != line.number or bucket_of[above.row] != bucket_of[line.row]:
                    runs.append((path, []))
                runs[-1][1].append(line)
                above = line
        return runs


class PageBuilder:
    def __init__(self, registry: Registry) -> None:
        self.size = 0
        self._registry = registry
        self._quotes: list[Quote] = []
        self._numbers: dict[str, set[int]] = {}

    def has(self, path: str) -> bool:
        return path in self._numbers

    def heading_size(self, path: str) -> int:
        return 0 if self.has(path) else len(_heading(path))

    def add(
        self,
        row: int,
        numbers: Iterable[int],
        limit: int,
        why: str,
        *,
        chars: int = MAX_LINE_CHARS,
        first: bool = False,
    ) -> bool:
        """Quote these lines of the file that `row` is in, unless the page would then be over `limit`."""
        index = self._registry.index
        path, chunk, lines = index.excerpt(row)
        quoted = self._numbers.get(path, ())
        new = {number: _numbered(number, lines[number - 1], chars) for number in numbers if number not in quoted}
        if not new:
            return True
        size = sum(len(text) + 1 for text in new.values()) + self.heading_size(path)
        if self.size + size > limit:
            return False

        def row_of(number: int) -> int:
            return row if chunk.start <= number <= chunk.end else index.row_at(path, number)

        self._quotes.append(Quote(path, [Line(n, text, row_of(n), why, first) for n, text in new.items()], size))
        self._numbers.setdefault(path, set()).update(new)
        self.size += size
        return True

    def build(self, file_order: Sequence[str] = ()) -> Page:
        return Page(self._registry, tuple(self._quotes), file_order)


def _numbered(number: int, line: str, limit: int) -> str:
    return f"{number}\t{line if len(line) <= limit else line[: limit - 1] + '…'}"


def _heading(path: str) -> str:
    return f"\n## {printable(path)}\n"

"""The lines chosen for a reply, with an exact count of the characters that they take."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from libucks_client.errors import as_unicode, printable
from libucks_client.protocol import Passage
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry

MAX_LINE_CHARS = 400


def numbered(number: int, line: str, limit: int = MAX_LINE_CHARS) -> str:
    return f"{number}\t{line if len(line) <= limit else line[: limit - 1] + '…'}"


def heading(path: str) -> str:
    return f"\n## {printable(path)}\n"


class Line(NamedTuple):
    row: int
    text: str
    why: str
    first: bool  # What was asked for stands before the rest of its file.


class Page:
    def __init__(self, registry: Registry) -> None:
        self.size = 0
        self._registry = registry
        self._added: list[tuple[str, list[int], int]] = []
        self._files: dict[str, dict[int, Line]] = {}

    def has(self, path: str, line: int | None = None) -> bool:
        return path in self._files and (line is None or line in self._files[path])

    def quotes(self, path: str, text: str) -> bool:
        return any(text in line.text for line in self._files[path].values())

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
        new = {n: numbered(n, lines[n - 1], chars) for n in numbers if not self.has(path, n)}
        cost = sum(map(len, new.values())) + len(new) + (0 if self.has(path) else len(heading(path)))
        if not new:
            return True
        if self.size + cost > limit:
            return False
        self.size += cost
        self._added.append((path, list(new), cost))
        for number, text in new.items():
            owner = row if chunk.start <= number <= chunk.end else index.row_at(path, number)
            self._files.setdefault(path, {})[number] = Line(owner, text, why, first)
        return True

    def shrink(self, limit: int) -> None:
        """Take back the latest additions until the page fits."""
        while self._added and self.size > limit:
            path, numbers, cost = self._added.pop()
            self.size -= cost
            for number in numbers:
                del self._files[path][number]
            if not self._files[path]:
                del self._files[path]

    def paths(self) -> list[str]:
        return list(self._files)

    def put_first(self, paths: Iterable[str]) -> None:
        self._files = {path: self._files[path] for path in (*paths, *self._files) if path in self._files}

    def rows(self) -> dict[int, str]:
        """The chunks that are quoted, each with the reason for its first line, in the order that they were added."""
        rows: dict[int, str] = {}
        for path, numbers, _ in self._added:
            for number in numbers:
                rows.setdefault((line := self._files[path][number]).row, line.why)
        return rows

    def text(self, notes: Mapping[int, str] | None = None) -> str:
        """`notes` go above the first passage that quotes their row."""
        waiting, parts, previous = dict(notes or {}), [], None
        for path, run in self._runs():
            parts += [heading(path)] * (path != previous)
            parts += [waiting.pop(line.row) for line in run.values() if line.row in waiting]
            parts += [f"{line.text}\n" for line in run.values()]
            previous = path
        return "".join(parts)

    def passages(self) -> Iterator[Passage]:
        for _, run in self._runs():
            row, text = next(iter(run.values())).row, "\n".join(line.text for line in run.values())
            file, bucket = self._registry.index.file(row), bucket_name(int(self._registry.bucket_of[row]))
            yield Passage(as_unicode(file.relative), min(run), max(run), bucket, text, file.repo or None)

    def _runs(self) -> Iterator[tuple[str, dict[int, Line]]]:
        """Consecutive lines from one bucket."""
        bucket_of = self._registry.bucket_of
        for path, lines in self._files.items():
            run: dict[int, Line] = {}
            for number, line in sorted(lines.items(), key=lambda item: (not item[1].first, item[0])):
                if run and not (number - 1 in run and bucket_of[run[number - 1].row] == bucket_of[line.row]):
                    yield path, run
                    run = {}
                run[number] = line
            yield path, run

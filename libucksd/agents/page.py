"""The lines chosen for a reply, with an exact count of the characters that they take."""

from collections.abc import Iterable, Iterator, Mapping

from libucks_client.errors import as_unicode, printable
from libucks_client.protocol import Passage
from libucksd.memory.bucket import bucket_name
from libucksd.memory.registry import Registry

MAX_LINE_CHARS = 400


def numbered(number: int, line: str, limit: int = MAX_LINE_CHARS) -> str:
    return f"{number}\t{line if len(line) <= limit else line[: limit - 1] + '…'}"


def _heading(path: str) -> str:
    return f"\n## {printable(path)}\n"


class Page:
    def __init__(self, registry: Registry) -> None:
        self.size = 0
        self._registry = registry
        self._added: list[tuple[str, list[int], int]] = []
        self._files: dict[str, dict[int, tuple[int, str]]] = {}  # Line number to its row and its numbered text.

    def has(self, path: str, line: int | None = None) -> bool:
        return path in self._files and (line is None or line in self._files[path])

    def add(self, row: int, numbers: Iterable[int], limit: int, line_chars: int = MAX_LINE_CHARS) -> bool:
        """Quote these lines of the file that `row` is in, unless the page would then be over `limit`."""
        index = self._registry.index
        path, chunk, lines = index.excerpt(row)
        new = {n: numbered(n, lines[n - 1], line_chars) for n in numbers if not self.has(path, n)}
        cost = sum(map(len, new.values())) + len(new) + (0 if self.has(path) else len(_heading(path)))
        if not new or self.size + cost > limit:
            return False
        self.size += cost
        self._added.append((path, list(new), cost))
        for number, text in new.items():
            owner = row if chunk.start <= number <= chunk.end else index.row_at(path, number)
            self._files.setdefault(path, {})[number] = (owner, text)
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

    def order_by(self, scores: Mapping[str, float]) -> None:
        self._files = dict(sorted(self._files.items(), key=lambda item: -scores.get(item[0], 0)))

    def text(self) -> str:
        return "".join(
            _heading(path) + "".join(f"{lines[number][1]}\n" for number in sorted(lines))
            for path, lines in self._files.items()
        )

    def passages(self) -> Iterator[Passage]:
        """Runs of consecutive lines from one bucket."""
        for path, lines in self._files.items():
            run: Passage | None = None
            for number, (row, text) in sorted(lines.items()):
                bucket = bucket_name(int(self._registry.bucket_of[row]))
                if run and run.end_line == number - 1 and run.bucket_id == bucket:
                    run.end_line, run.text = number, f"{run.text}\n{text}"
                    continue
                if run:
                    yield run
                run = Passage(as_unicode(path), number, number, bucket, text)
            if run:
                yield run

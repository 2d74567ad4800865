"""The code that stands below the commits, and the notes on it."""

from collections.abc import Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.history.aspect import Aspect
from libucksd.history.focus import Focus, stems
from libucksd.history.report import Report
from libucksd.index.symbols import line_range
from libucksd.search.intents.findings import Findings, Hit, Span
from libucksd.search.intents.history.comments import comment_start, head_of
from libucksd.search.intents.history.subjects import Form, Subject
from libucksd.search.intents.history.wordings import Asked
from libucksd.search.search import Search
from libucksd.source.chunk import Kind

_FEW_LINES, _FEW_NOTES = 4, 3
_QUOTED_LINES = {Aspect.STORY: 25, Aspect.ORIGIN: 12}  # Besides its comment, where a reason may be wanted.
_FOCUSED_LINES, _EDIT_LINES = 6, 10
_WHY_SHARE = 0.65  # Characters of code for each token of the budget.
_SAMPLED_LINES = 12
_VALUE = lazy_regex(r"\b(?![01]\b)\d")


def quoted(search: Search, subject: Subject, asked: Asked, told: Report, focus: Focus) -> Findings:
    """Short code is whole. Of longer code, its declaration and the lines that tell its commits apart."""
    index, path, lines = search.index, subject.path, subject.lines
    if subject.form in (Form.GONE, Form.UNKNOWN):
        return Findings()
    rows = index.rows_of(path).tolist() if path in index.live else []
    if subject.form is Form.LINES:
        rows = list(range(index.row_at(path, lines.start), index.row_at(path, lines[-1]) + 1))
        rows = [index.row_at(path, subject.declaration), *rows]
    elif defining := [row for row in rows if index.kinds[row] >= Kind.VARIABLE]:
        lines = line_range(index, defining)
    elif not rows:
        folder = "" if path == "." else f"{path}/"
        rows = next((index.rows_of(own).tolist()[:1] for own in index.live if own.startswith(folder)), [])
    source = index.excerpt(rows[0]).lines if lines else []
    head = range(0)
    if subject.lines and asked.aspect in _QUOTED_LINES and (subject.name or len(lines) == 1):
        head = head_of(source, subject.declaration)
    if lines and len(set(lines) - set(head)) + bool(head) <= _QUOTED_LINES.get(asked.aspect, _FEW_LINES):
        row = rows[0] if subject.lines else index.row_at(path, lines.start)
        whole = range(min([lines.start, *head]), lines.stop)
        span = Span(row, lines.start, "history", whole, is_literal=True)
        return Findings(spans=[span], hits=[] if subject.lines else _noted(search, path, rows), leads=subject.others)
    if asked.is_a_sentence and not asked.is_plainly_history:  # The reason may as well be in the code.
        best, most = next(iter(focus.best_lines()), subject.declaration), int(_WHY_SHARE * search.max_tokens)
        return Findings(spans=[Span(rows[0], best, "history", lines, most_chars=most)])
    spans = [Span(rows[0], subject.declaration, "history", head, is_literal=True)] if len(head) > 1 else []
    hits = [Hit(rows[0], subject.declaration, "history")] if subject.lines and not spans else []
    if told.is_focused or (subject.lines and asked.aspect is Aspect.STORY):
        numbers = [own for own in _telling_lines(search, subject, told, focus) if own != subject.declaration]
        if told.is_focused and numbers and subject.lines:
            numbers += range(comment_start(source, numbers[0]), numbers[0])
        numbers = [own for own in (*_written(told, numbers), *numbers) if own != subject.declaration]
        hits += [Hit(index.row_at(path, own), own, "history") for own in dict.fromkeys(numbers) if own not in head]
    return Findings(spans=spans, hits=[*hits, *_noted(search, path, rows)], leads=subject.others)


def _telling_lines(search: Search, subject: Subject, told: Report, focus: Focus) -> list[int]:
    """Those of the listed commits that have the question's words, or else one of each that says much."""
    owned = {number for entry in told.listed for number in entry.lines}
    if told.is_focused and (best := [number for number in focus.best_lines() if number in owned]):
        return best[:_FOCUSED_LINES]
    if told.is_focused and not owned:  # What it wrote has been rewritten, and may still be there.
        return focus.best_lines()[:_FEW_LINES] if subject.lines else []
    lines = search.index.excerpt(search.index.row_at(subject.path, subject.lines.start or 1)).lines
    largest = sorted(told.listed, key=lambda entry: -len(entry.lines))
    samples = [[own for own in entry.lines[:_SAMPLED_LINES] if own <= len(lines)] for entry in largest]
    return [max(own, key=lambda number: _worth(lines[number - 1])) for own in samples if own][:_FEW_LINES]


def _written(told: Report, telling: Sequence[int]) -> list[int]:
    """Today's lines of the key commits: all of a small edit, and of a larger one those around its best line."""
    numbers = list[int]()
    for entry in told.key:
        if len(entry.lines) <= _EDIT_LINES:
            numbers += entry.lines
        elif told.is_focused and telling:
            numbers += [own for own in entry.lines if abs(own - telling[0]) <= _EDIT_LINES // 2]
    return numbers


def _worth(line: str) -> tuple[bool, int]:
    """A number in the code is what people most often want explained."""
    return bool(_VALUE.search(line)), len(stems(line))


def _noted(search: Search, path: str, rows: Sequence[int]) -> list[Hit]:
    """A note needs a line of its code to stand beside."""
    noted: dict[str, Hit] = {}
    for placed, row in search.corpus.notes.beside(rows):
        # Not those on the folders around it.
        if placed.subject and path.endswith(placed.place.path.rstrip("/")):
            chunk = search.index.chunk(row)
            line = placed.subject.line if chunk.start <= placed.subject.line <= chunk.end else chunk.start
            noted.setdefault(placed.note.id, Hit(row, line, "note"))
    return list(noted.values())[:_FEW_NOTES]

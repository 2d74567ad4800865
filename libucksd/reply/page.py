"""What a reply quotes and points to, and its text."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from libucks_client import protocol
from libucks_client.errors import as_unicode, printable
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry
from libucksd.index.index import Index
from libucksd.index.symbols import line_range
from libucksd.reply.repeats import Given, Line
from libucksd.search.intents.findings import LEADS, Lead

MAX_LINE_CHARS = 400


class Quote(NamedTuple):
    """Lines of one file that are added together."""

    row: int  # The chunk that they are quoted for.
    numbers: Sequence[int]
    why: str
    whole: range = range(0)  # What they are part of. The lines of it that are left out are marked.
    inside: str = ""  # The name of the definition around them...
    inside_line: int = 0  # ...which is said only if this line, its declaration, is not quoted.
    chars: int = MAX_LINE_CHARS
    section: str = ""  # The title of the part of the page that it goes in.


@dataclass(frozen=True)
class Page:
    """Each list is in order of worth."""

    registry: Registry
    quotes: Sequence[Quote] = ()
    leads: Sequence[Lead] = ()
    notes: Mapping[int, str] = field(default_factory=dict)  # By row. They go above the first line quoted from it.
    given: Given | None = None  # By the answers to the call's earlier questions.

    @cached_property
    def size(self) -> int:
        return len(self.text())

    @cached_property
    def files(self) -> Mapping[tuple[str, str], Sequence[Line]]:
        """By section and path, in the page's order."""
        index, sections = self.registry.index, dict[str, dict[str, list[Quote]]]()
        for quote in self.quotes:
            sections.setdefault(quote.section, {}).setdefault(index.file(quote.row).path, []).append(quote)
        waiting, files = dict(self.notes), dict[tuple[str, str], list[Line]]()
        for section, paths in sections.items():
            for path, own in paths.items():
                lines, file = self._with_notes(path, file_lines(index, own), waiting), index.file(own[0].row)
                if self.given:
                    lines = list(self.given.folded(file.repo or None, as_unicode(file.relative), lines))
                files[section, path] = lines
        for lead in self._outline:
            files.setdefault(("", index.file(lead.row).path), []).append(Line(_outline_line(lead)))
        return files

    @cached_property
    def rows(self) -> Mapping[int, str]:
        """The chunks that are quoted, each with the reason."""
        index, rows = self.registry.index, dict[int, str]()
        for quote in self.quotes:
            path = index.file(quote.row).path
            for row in dict.fromkeys(index.row_at(path, number) for number in quote.numbers):
                rows.setdefault(row, quote.why)
        return rows

    def shrunk(self, limit: int) -> "Page":
        """Without as many of the last leads, and then quotes, as keep it from fitting."""
        if self.size <= limit:
            return self

        def first(count: int) -> "Page":
            return replace(self, quotes=self.quotes[:count], leads=self.leads[: max(count - len(self.quotes), 0)])

        counts = range(len(self.quotes) + len(self.leads))
        return first(max(bisect_right(counts, limit, key=lambda count: first(count).size) - 1, 0))

    def after(self, given: Given) -> "Page":
        """Without what was given. A list with a title of its own is an answer, and stays whole."""

        def is_repeated(lead: Lead) -> bool:
            return lead.depth is None and lead.title == LEADS and given.has_lead(self._place(lead))

        return replace(self, given=given, leads=[lead for lead in self.leads if not is_repeated(lead)])

    def text(self) -> str:
        index, parts, current = self.registry.index, [], ""
        for (section, path), lines in self.files.items():
            if section and section != current:
                parts.append(f"\n{printable(section)}")
            current = section
            parts += [heading(path), *(f"{line.text}\n" for line in lines)]
        for title, leads in self._listed.items():
            parts += [f"\n{title}:\n", *(lead_line(index, lead) for lead in leads)]
        return "".join(parts)

    def passages(self) -> Iterator[protocol.Passage]:
        index = self.registry.index
        for (_, path), lines in self.files.items():
            file = index.files[index.live[path]]
            for run in self._runs(path, lines):
                if first := run[0].number:
                    bucket, text = bucket_name(self._bucket(path, first)), "\n".join(line.text for line in run)
                    yield protocol.Passage(
                        as_unicode(file.relative), first, run[-1].number, bucket, text, file.repo or None
                    )

    def places(self) -> Iterator[protocol.Lead]:
        """The leads, in the reply's order."""
        for lead in [*self._outline, *(lead for leads in self._listed.values() for lead in leads)]:
            yield self._place(lead)

    def _place(self, lead: Lead) -> protocol.Lead:
        file = self.registry.index.file(lead.row)
        return protocol.Lead(as_unicode(file.relative), lead.lines.start, lead.lines[-1], lead.name, file.repo or None)

    @property
    def _outline(self) -> list[Lead]:
        index = self.registry.index
        entries = [lead for lead in self.leads if lead.depth is not None]
        return sorted(entries, key=lambda lead: (index.file(lead.row).path, lead.lines.start, lead.depth))

    @property
    def _listed(self) -> dict[str, list[Lead]]:
        listed: dict[str, list[Lead]] = {}
        for lead in self.leads:
            if lead.depth is None:
                listed.setdefault(lead.title, []).append(lead)
        return listed

    def _with_notes(self, path: str, lines: list[Line], waiting: dict[int, str]) -> list[Line]:
        """Those that it places are taken out of `waiting`."""
        merged = []
        for line in lines if waiting else ():
            if line.number and (note := waiting.pop(self.registry.index.row_at(path, line.number), "")):
                merged.append(Line(note.removesuffix("\n")))
            merged.append(line)
        return merged or lines

    def _runs(self, path: str, lines: Sequence[Line]) -> Iterator[list[Line]]:
        """Consecutive lines of code from one bucket, and the other lines between them."""

        index, chunk_lines, bucket, keys = self.registry.index, range(0), 0, list[tuple[int, int] | None]()
        for at, (_, number) in enumerate(lines):
            if number and number not in chunk_lines:
                chunk_lines, bucket = line_range(index, [index.row_at(path, number)]), self._bucket(path, number)
            keys.append((number - at, bucket) if number else None)
        return ([lines[at] for at in run] for _, run in groupby(range(len(lines)), keys.__getitem__))

    def _bucket(self, path: str, number: int) -> int:
        return int(self.registry.bucket_of[self.registry.index.row_at(path, number)])


def file_lines(index: Index, quotes: Sequence[Quote]) -> list[Line]:
    """One file's quotes in order, with a mark for each omission and the names of the definitions around them."""
    lines = index.excerpt(quotes[0].row).lines
    quoted = {number: quote for quote in reversed(quotes) for number in quote.numbers}
    omitted = {number: quote for quote in reversed(quotes) for number in quote.whole if number not in quoted}
    inside, above, result = "", 0, list[Line]()
    for is_quoted, run in _stretches(quoted, omitted):
        filled = any(map(str.strip, lines[run.start - 1 : run.stop - 1]))
        quote = quoted[run[0]] if is_quoted else omitted[run[0]]
        if quote.inside != inside and (is_quoted or filled):
            is_plain = not quote.inside and (above == run[0] - 1 or not lines[run[0] - 1][:1].isspace()) and quote.whole
            if quote.inside_line not in quoted and not is_plain:
                result.append(Line(printable(f"in {quote.inside}:") if quote.inside else "at the top level:"))
            inside = quote.inside
        if is_quoted or (not filled and run[0] - 1 in quoted and run[-1] + 1 in quoted):
            result += [_numbered(n, lines[n - 1], quoted.get(n, quote).chars) for n in run]
        elif filled:
            result.append(Line(f"… {_range(run)} omitted"))
        above = run[-1]
    return result


def _stretches(quoted: Mapping[int, Quote], omitted: Mapping[int, Quote]) -> Iterator[tuple[bool, range]]:
    """Consecutive lines that are all quoted or all omitted, inside one definition."""
    start, stop, was_quoted, inside = 0, 0, False, ""
    for number in sorted([*quoted, *omitted]):
        is_quoted = number in quoted
        quote = quoted[number] if is_quoted else omitted[number]
        if number != stop or is_quoted is not was_quoted or quote.inside != inside:
            if stop:
                yield was_quoted, range(start, stop)
            start, was_quoted, inside = number, is_quoted, quote.inside
        stop = number + 1
    if stop:
        yield was_quoted, range(start, stop)


def heading(path: str) -> str:
    return f"\n## {printable(path)}\n"


def lead_line(index: Index, lead: Lead) -> str:
    """It is itself a question for those lines."""
    place = f"{index.file(lead.row).path}:{lead.lines.start}-{lead.lines[-1]} {lead.name}"
    return printable(place).replace("\t", " ").rstrip() + "\n"


def line_size(number: int, line: str) -> int:
    return len(str(number)) + min(len(line), MAX_LINE_CHARS) + 2


def _outline_line(lead: Lead) -> str:
    return printable(f"{'  ' * (lead.depth or 0)}{_range(lead.lines)} {lead.name}").replace("\t", " ")


def _range(lines: range) -> str:
    return f"{lines.start}-{lines[-1]}" if len(lines) > 1 else str(lines.start)


def _numbered(number: int, line: str, limit: int) -> Line:
    return Line(f"{number}\t{line if len(line) <= limit else line[: limit - 1] + '…'}", number)

"""Ties a note to code, and finds that code again after it has been moved, renamed or edited."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from libucks_client.errors import as_unicode
from libucks_client.protocol import Anchor, Note, NoteState, Place
from libucksd.memory.index import Index
from libucksd.memory.question import Question
from libucksd.memory.symbols import Symbol, extent, find_symbols, symbol_at
from libucksd.source.chunk import Kind
from libucksd.source.terms import IDENTIFIER, count_terms

_WORDS = 64
_CANDIDATES = 12
_SAME_NAME, _OTHER_NAME = 0.5, 0.7  # How alike edited code must be to count as the same.
_DISTINCTIVE = 6  # With fewer words, code that was both renamed and edited could be anything.


class Subject(NamedTuple):
    """A definition, a file or a folder, as it is now."""

    place: Place
    rows: list[int]
    line: int
    digest: str  # The same after a move, a rename or a change of indentation.
    words: list[str]


class Placed(NamedTuple):
    note: Note
    state: NoteState
    place: Place
    rows: Sequence[int] = ()
    line: int = 0
    match: float = 0  # With the question, from 0 to 1.

    def matched(self, index: Index, question: Question) -> "Placed":
        weights = dict(zip(question.words, index.rarity(question.words).tolist(), strict=True))
        said = count_terms(self.note.text).keys() & weights.keys()
        share = sum(weights[term] for term in said) / (sum(weights.values()) or 1)
        return self._replace(match=share if share > 0.5 or (len(said) > 1 and share > 0.3) else 0)


def anchor_to(index: Index, subject: Subject) -> Anchor:
    """It lists the look-alikes that exist already, so that the note never passes to one of them."""
    draft = Anchor([subject.place], subject.digest, subject.words, [])
    twins = {other.place for other in _candidates(index, draft) if _likeness(draft, other) >= _SAME_NAME}
    return Anchor([subject.place], subject.digest, subject.words, sorted(twins - {subject.place}))


def locate(index: Index, note: Note) -> Placed:
    anchor = note.anchor
    found = [subject for place in reversed(anchor.places) for subject in subjects_at(index, place)]
    if not any(subject.digest == anchor.digest for subject in found):
        others = [other for other in _candidates(index, anchor) if other.place not in anchor.twins]
        found += [other for other in others if other.digest == anchor.digest or (not found and _is_kin(anchor, other))]
    if not found:
        return Placed(note, "orphaned", anchor.places[-1])
    best = max(found, key=lambda subject: _likeness(anchor, subject))
    return Placed(note, "current" if best.digest == anchor.digest else "stale", best.place, best.rows, best.line)


def subjects_at(index: Index, place: Place) -> list[Subject]:
    """Overloads share a place."""
    if place.symbol:
        symbols = [s for s in find_symbols(index, place.symbol) if _place_of(index, s) == place]
        return [subject_of(index, symbol) for symbol in symbols]
    if place.path.endswith("/"):
        paths = sorted(path for path in index.live if path.startswith(place.path))
    else:
        paths = [place.path] if place.path in index.live else [p for p in index.live if as_unicode(p) == place.path]
    if not paths:
        return []
    texts = [index.files[index.live[path]].parsed.source().decode() for path in paths[:200]]
    keys = [index.files[index.live[path]].blob_id for path in paths[200:]]
    return [
        _subject(place, [row for path in paths for row in index.rows_of(path).tolist()], 0, "\n".join(texts + keys))
    ]


def subject_of(index: Index, symbol: Symbol) -> Subject:
    rows, (_, chunk, lines) = extent(index, symbol), index.excerpt(symbol.row)
    if chunk.line == symbol.line:
        first, last = chunk.start, index.chunk(rows[-1]).end
    else:  # A variable inside a chunk: its line, and the indented ones that continue it.
        first = last = symbol.line
        while last < chunk.end and _indent(lines[last]) > _indent(lines[first - 1]):
            last += 1
    text = re.sub(rf"(?<!\w){re.escape(symbol.name)}(?!\w)", "", "\n".join(lines[first - 1 : last]))
    return _subject(_place_of(index, symbol), rows, symbol.line, text)


def _subject(place: Place, rows: list[int], line: int, text: str) -> Subject:
    lines = [line for line in text.split("\n") if line.strip()]
    margin = min(map(_indent, lines), default=0)
    digest = hashlib.sha256("\n".join(line[margin:].rstrip() for line in lines).encode()).hexdigest()[:32]
    return Subject(place, rows, line, digest, list(dict.fromkeys(IDENTIFIER.findall(text, 0, 20_000)))[:_WORDS])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _place_of(index: Index, symbol: Symbol) -> Place:
    return Place(as_unicode(index.file(symbol.row).path), symbol.qualified_name)


def _candidates(index: Index, anchor: Anchor) -> Iterator[Subject]:
    """Whatever of the same kind has its name, or shares its rarest words."""
    last, terms = anchor.places[-1], list(count_terms(" ".join(anchor.words)))
    found = index.find(terms)
    overlap = np.bincount(found.rows, index.rarity(terms)[found.which], len(index.alive))
    rows = index.best(overlap / (index.words + len(terms)) ** 0.25, _CANDIDATES).tolist()
    paths = list(dict.fromkeys(index.file(row).path for row in rows))
    if last.path.endswith("/"):
        folders = dict.fromkeys(path[: at + 1] for path in paths[:4] for at, c in enumerate(path) if c == "/")
        yield from (subject for folder in folders for subject in subjects_at(index, Place(folder)))
    elif not last.symbol:
        yield from (subject for path in paths for subject in subjects_at(index, Place(as_unicode(path))))
    else:
        symbols = find_symbols(index, last.symbol)[:50] + find_symbols(index, last.symbol.rpartition(".")[2])[:50]
        for row in rows:
            chunk = index.chunk(row)
            symbols += [symbol_at(index, row)] * (chunk.kind >= Kind.VARIABLE)
            if chunk.scope_line:  # A class is found by its methods.
                symbols.append(symbol_at(index, index.row_at(index.file(row).path, chunk.scope_line)))
        yield from (subject_of(index, symbol) for symbol in dict.fromkeys(symbols) if symbol.name)


def _likeness(anchor: Anchor, subject: Subject) -> float:
    old, new = set(anchor.words), set(subject.words)
    return 2 if subject.digest == anchor.digest else len(old & new) / max(len(old | new), 1)


def _is_kin(anchor: Anchor, subject: Subject) -> bool:
    def name(place: Place) -> str:
        return place.symbol.rpartition(".")[2] or posixpath.basename(place.path.rstrip("/"))

    if name(subject.place) == name(anchor.places[-1]):
        return _likeness(anchor, subject) >= _SAME_NAME
    return len(anchor.words) >= _DISTINCTIVE and _likeness(anchor, subject) >= _OTHER_NAME

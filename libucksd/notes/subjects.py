"""What a note can be on: the definitions, files and folders of one index, or the whole repo."""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from libucks_client.errors import as_unicode
from libucks_client.protocol import Place
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, extent, find_symbols, symbols_in
from libucksd.source.names import last_part
from libucksd.source.syntax.statements import indent_of
from libucksd.source.terms import IDENTIFIER, count_terms

_WORDS = 64
_RAREST = 10
_FOLDER_FILES = 200  # The others count by their blob ids.
_SAMPLE = 32  # No search looks at more, so its cost does not grow with the number of look-alikes.
_WORD_CHARACTER = lazy_regex(r"\w")


class Subject(NamedTuple):
    place: Place
    path: str  # As the index has it. For a folder, that of its first file.
    chunks: range  # Counted within that file.
    line: int
    digest: str  # The same after a move, a rename or a change of indentation.
    words: list[str]


# It has no text, so a note on it never turns stale.
WHOLE_REPO = Subject(Place("./"), "", range(0), 0, "", [])


class Subjects:
    """Each is worked out once, when it is first asked for."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._at: dict[Place, list[Subject]] = {WHOLE_REPO.place: [WHOLE_REPO]}
        self._symbols: dict[str, dict[str, list[Symbol]]] = {}
        self._namesakes: dict[str, dict[tuple[str, ...], list[Place]]] = {}
        self._places: dict[int, list[Place]] = {}

    def at(self, place: Place) -> list[Subject]:
        """Overloads share a place."""
        if place not in self._at:
            if place.symbol:
                symbols = self.symbols(self.path_of(place)).get(place.symbol, ())
                self._at[place] = [self.of_symbol(symbol) for symbol in symbols]
            else:
                paths = self.paths_in(place)
                self._at[place] = [self._of_files(place, paths)] if paths else []
        return self._at[place]

    def path_of(self, place: Place) -> str:
        return self._escaped_paths.get(place.path, place.path) if "\\x" in place.path else place.path

    def paths_in(self, place: Place) -> list[str]:
        if not place.path.endswith("/"):
            return [path] if (path := self.path_of(place)) in self.index.live else []
        first = bisect_left(self._paths, place.path)
        after = (self._paths[at] for at in range(first, len(self._paths)))
        return list(takewhile(lambda path: path.startswith(place.path), after))

    def symbols(self, path: str) -> dict[str, list[Symbol]]:
        """A file's definitions, by qualified name."""
        if path not in self._symbols:
            found = defaultdict(list)
            for symbol in symbols_in(self.index, path) if path in self.index.live else ():
                found[symbol.qualified_name].append(symbol)
            self._symbols[path] = dict(found)
        return self._symbols[path]

    def of_symbol(self, symbol: Symbol) -> Subject:
        index = self.index
        rows, (path, chunk, lines) = extent(index, symbol), index.excerpt(symbol.row)
        if chunk.line == symbol.line:
            first, last = chunk.start, index.chunk(rows[-1]).end
        else:  # A variable inside a chunk: its line, and the indented ones that continue it.
            first = last = symbol.line
            while last < chunk.end and indent_of(lines[last]) > indent_of(lines[first - 1]):
                last += 1
        start = symbol.row - int(index.first_rows[index.live[path]])
        text = _without(symbol.name, "\n".join(lines[first - 1 : last]))
        place = Place(as_unicode(path), symbol.qualified_name)
        return Subject(place, path, range(start, start + len(rows)), symbol.line, *_fingerprint(text))

    def namesakes(self, place: Place) -> list[Place]:
        """Places with its name. Of many, those whose scope and path end most like its own."""
        name, key = name_of(place), _ending(place)
        if place.path.endswith("/") or not name:
            return []
        if (cached := f"{bool(place.symbol)}:{name}") not in self._namesakes:
            groups = self._namesakes[cached] = {}
            for other in dict.fromkeys(self._named(name, symbols=bool(place.symbol))):
                ending = _ending(other)
                for size in range(len(ending) + 1):
                    groups.setdefault(ending[:size], []).append(other)
        groups = self._namesakes[cached]
        closest_first = (other for size in range(len(key), -1, -1) for other in groups.get(key[:size], ()))
        return list(dict.fromkeys(islice(closest_first, 2 * _SAMPLE)))[:_SAMPLE]

    def sharing_words(self, place: Place, words: Sequence[str], share: float) -> list[Place]:
        """Places of its kind, in the files that have at least this share of the rarest of these words."""
        rarest = self._by_rarity(words)[:_RAREST]
        present, needed = [term for count, term in rarest if count], max(share * len(rarest), 1)
        if len(present) < needed:
            return []
        which, found, _ = self.index.find(present)
        files = self.index.file_of[found]
        held = np.zeros((len(present), len(self.index.files)), bool)
        held[which, files] = True
        enough = held.sum(axis=0)[files] >= needed
        rows = list(dict.fromkeys(found[enough][which[enough].argsort(kind="stable")][:_SAMPLE].tolist()))
        return self._places_of(rows, place)

    def with_rarest_word(self, place: Place, words: Sequence[str], most: int) -> list[Place]:
        """Places of its kind that have the rarest of these words, unless over `most` chunks have that."""
        rarest = [term for count, term in self._by_rarity(words)[:1] if 0 < count <= most]
        return self._places_of(self.index.find(rarest).rows.tolist(), place) if rarest else []

    def _by_rarity(self, words: Sequence[str]) -> list[tuple[int, int]]:
        terms = list(count_terms(" ".join(words)))
        return sorted(zip(self.index.frequencies(terms).tolist(), terms, strict=True))

    def _places_of(self, rows: list[int], place: Place) -> list[Place]:
        if place.symbol:
            return list(dict.fromkeys(other for row in rows for other in self._around(row)))
        paths = list(dict.fromkeys(self.index.file(row).path for row in rows))
        if not place.path.endswith("/"):
            return [Place(as_unicode(path)) for path in paths]
        return list(dict.fromkeys(Place(folder) for path in paths[:8] for folder in folders_of(path)))

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.index.live)

    @cached_property
    def _escaped_paths(self) -> dict[str, str]:
        return {as_unicode(path): path for path in self.index.live if not path.isascii()}

    @cached_property
    def _by_file_name(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for place in map(Place, map(as_unicode, self._paths)):
            found[name_of(place)].append(place)
        return found

    def _named(self, name: str, *, symbols: bool) -> Iterable[Place]:
        if not symbols:
            return self._by_file_name.get(name, ())
        index = self.index
        return (Place(as_unicode(index.file(s.row).path), s.qualified_name) for s in find_symbols(index, name))

    def _around(self, row: int) -> list[Place]:
        """The definition that a chunk is part of, and the one around that: a class is found by its methods."""
        if row not in self._places:
            path, chunk = as_unicode(self.index.file(row).path), self.index.chunk(row)
            self._places[row] = [Place(path, name) for name in (chunk.qualified_name, chunk.scope) if name]
        return self._places[row]

    def _of_files(self, place: Place, paths: list[str]) -> Subject:
        files = [self.index.files[self.index.live[path]] for path in paths]
        texts = [file.parsed.source().decode() for file in files[:_FOLDER_FILES]]
        text = "\n".join(texts + [file.blob_id for file in files[_FOLDER_FILES:]])
        return Subject(place, paths[0], range(len(files[0].parsed.chunks)), 0, *_fingerprint(text))


def name_of(place: Place) -> str:
    return last_part(place.symbol) or place.path.rstrip("/").rpartition("/")[2]


def folders_of(path: str) -> Iterator[str]:
    return (path[: at + 1] for at, character in enumerate(path) if character == "/")


def _ending(place: Place) -> tuple[str, ...]:
    return place.symbol, *place.path.split("/")[:-4:-1]


def _without(name: str, text: str) -> str:
    """The text without that whole word. A pattern would have to be compiled for every name."""
    pieces, kept, at = [], 0, text.find(name)
    while name and at >= 0:
        end = at + len(name)
        if not (at and _WORD_CHARACTER.match(text, at - 1)) and not _WORD_CHARACTER.match(text, end):
            pieces.append(text[kept:at])
            kept = end
        at = text.find(name, max(kept, at + 1))
    return "".join(pieces) + text[kept:]


def _fingerprint(text: str) -> tuple[str, list[str]]:
    """Notes keep both, so how they are made is part of the notes' format."""
    lines = [line for line in text.split("\n") if line.strip()]
    margin = min(map(indent_of, lines), default=0)
    digest = hashlib.sha256("\n".join(line[margin:].rstrip() for line in lines).encode()).hexdigest()[:32]
    return digest, list(dict.fromkeys(IDENTIFIER.findall(text, 0, 20_000)))[:_WORDS]

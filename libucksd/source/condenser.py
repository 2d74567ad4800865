"""Digests of chunks and buckets, made without a model."""

import hashlib
import math
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.source.chunk import CHARS_PER_TOKEN, Chunk, Kind
from libucksd.source.terms import IDENTIFIER, is_searchable, split, term

_DIGEST_WORDS = 48
_COMMENT = re.compile(r"""\s*(?:@(?:module)?doc\s+)?(?:[ru]?"{3}|'{3}|/\*+|//[/!]?|\*|#+(?= |$)|--+)\s*(.*)""")
_DOCSTRING = re.compile(r"""\s*[ru]?("{3}|'{3})""")
_BOILERPLATE = re.compile(r"(?i)copyright|licen[sc]e|spdx|coding[:=]|noqa|pylint|mypy|ruff|eslint|frozen_string|todo")
_FILLER = frozenset(
    "get set init new test tests def class return none true false import func var let const public private static "
    "void str int not all src lib main index mod py".split()
)


class Excerpt(NamedTuple):
    """A chunk with the lines of its whole file."""

    path: str
    chunk: Chunk
    lines: Sequence[str]

    @property
    def body(self) -> Sequence[str]:
        return self.lines[self.chunk.start - 1 : self.chunk.end]

    @property
    def declares(self) -> bool:
        return self.chunk.start <= self.chunk.line <= self.chunk.end


def digest(excerpt: Excerpt) -> str:
    """A chunk's first distinct words: a fraction of the cost of its text to embed."""
    words = split("\n".join((excerpt.chunk.qualified_name, *excerpt.body))[:2000])
    return " ".join(islice(filter(_is_telling, dict.fromkeys(words)), _DIGEST_WORDS))


def heading_of(excerpts: Sequence[Excerpt]) -> str:
    """What a file says that it is: the end of its path, and the first sentence that describes it or its main parts."""
    main = sorted(excerpts, key=lambda e: (e.chunk.kind is not Kind.TYPE, e.chunk.start - e.chunk.end))[:3]
    said = next(filter(None, map(summary, [excerpts[0], *main])), "")
    return f"{' '.join(split(_path_end(excerpts[0].path)))}: {said}"


def heading_key(path: str, content_key: str) -> int:
    text = f"{_path_end(path)}\0{content_key}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True)


def _path_end(path: str) -> str:
    return " ".join(posixpath.splitext(path)[0].split("/")[-2:])


class ContextCondenser:
    """Describes a group of chunks. `rarity` says how unusual each term is in their repo."""

    def __init__(self, rarity: Callable[[list[int]], list[float]]) -> None:
        self._rarity = rarity

    def condense(self, excerpts: Sequence[Excerpt], budget_tokens: int = 200) -> str:
        """File summaries first, then signatures with their summaries, then other lines."""
        by_size = sorted(excerpts, key=lambda e: (e.chunk.kind is not Kind.TYPE, e.chunk.start - e.chunk.end))
        candidates = [summary(e) for e in excerpts if e.chunk.start <= 3 and not e.chunk.name][:3]
        for excerpt in islice((e for e in by_size if e.declares), budget_tokens // 5):
            signature, gist = excerpt.lines[excerpt.chunk.line - 1].strip()[:120], summary(excerpt)
            title = excerpt.chunk.name if excerpt.chunk.kind is Kind.SECTION else f"`{signature}`"
            candidates.append(f"- {title}: {gist}" if gist else f"- {title}")
        candidates += ["    " + line.strip()[:120] for e in by_size[:3] if not e.declares for line in e.body]
        room, kept = budget_tokens * CHARS_PER_TOKEN, []
        for line in dict.fromkeys(filter(str.strip, candidates)):
            if len(line) >= room:
                break
            kept.append(line)
            room -= len(line) + 1
        return "\n".join(kept)

    def label(self, excerpts: Sequence[Excerpt]) -> str:
        """The main subject, then what sets these chunks apart: "Secure cookie session: signing, expiry"."""
        subjects: Counter[str] = Counter()
        words: Counter[str] = Counter()
        for excerpt in excerpts:
            chunk = excerpt.chunk
            subjects[_subject(excerpt)] += math.ceil(math.sqrt(chunk.end - chunk.start + 1))
            words.update(dict.fromkeys(filter(_is_telling, split(chunk.name)), 4))
            words.update(digest(excerpt).split())
        subject = subjects.most_common(1)[0][0]
        said = {term(word) for word in split(subject)}
        topics: list[str] = []
        frequent = [word for word, _ in words.most_common(30)]
        rarity = dict(zip(frequent, self._rarity([term(word) for word in frequent]), strict=True))
        for word in sorted(frequent, key=lambda word: -math.sqrt(words[word]) * rarity[word]):
            if len(topics) < 3 and len(word) > 2 and term(word) not in said:
                said.add(term(word))
                topics.append(word)
        return f"{subject}: {', '.join(topics)}" if topics else subject


def _is_telling(word: str) -> bool:
    return is_searchable(word) and not word.isdigit() and word not in _FILLER


def _subject(excerpt: Excerpt) -> str:
    """What a chunk is part of, in words: its type, its document's title, or else its file."""
    chunk = excerpt.chunk
    if chunk.kind is Kind.SECTION and IDENTIFIER.search(title := (chunk.scope or chunk.name).split(".")[0]):
        return f"{title[:50]} (docs)"
    name = chunk.name if chunk.kind is Kind.TYPE else chunk.scope.rpartition(".")[2]
    folder, file = posixpath.split(excerpt.path)
    for candidate in (name, posixpath.splitext(file)[0], posixpath.basename(folder), file):
        words = split(candidate)
        if any(len(word) > 2 and _is_telling(word) for word in words):
            break
    if words[:1] == ["test"]:
        words = [*words[1:6], "tests"]
    return " ".join(words[:6]).capitalize() or "Other"


def summary(excerpt: Excerpt) -> str:
    """The first sentence of a chunk's docstring, leading comment or section."""
    chunk = excerpt.chunk
    opened = chunk.kind is Kind.SECTION
    for line in excerpt.lines[chunk.line if opened else chunk.start - 1 : min(chunk.end, chunk.start + 12)]:
        comment = _COMMENT.match(line)
        text = (comment[1] if comment else line if opened else "").strip(" \t\"'*/")
        if _BOILERPLATE.search(text):
            return ""
        if len(IDENTIFIER.findall(text)) >= 3 and text[0].isalpha():
            return text.split(". ")[0][:160]
        opened = opened or line.rstrip().endswith('"""')
    return ""


def docstring_tail(excerpt: Excerpt) -> range:
    """The lines of a chunk's docstring or leading comment that come after its first paragraph."""
    _, chunk, lines = excerpt
    if chunk.kind < Kind.VARIABLE or not excerpt.declares:
        return range(0)
    first = next((n for n in range(chunk.line, min(chunk.end, chunk.line + 40)) if lines[n - 1].endswith(":")), 0) + 1
    if first > 1 and (opening := _DOCSTRING.match(lines[first - 1])) and lines[first - 1].count(opening[1]) == 1:
        last = next((n for n in range(first + 1, chunk.end + 1) if opening[1] in lines[n - 1]), chunk.end + 1)
    else:
        first = last = chunk.start
        while last < chunk.line - 1 and _COMMENT.match(lines[last]):
            last += 1
    gap = next((n for n in range(first + 1, last) if not IDENTIFIER.search(lines[n - 1])), last)
    return range(min(gap, first + 4), last)

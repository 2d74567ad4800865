"""Says in a few words what a chunk or a file is about, without a model."""

import hashlib
import posixpath
from collections.abc import Sequence
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import Kind
from libucksd.source.excerpt import Excerpt
from libucksd.source.syntax.comments import documentation_in
from libucksd.source.terms import IDENTIFIER, is_searchable, split

_KEYWORDS = 48
_BOILERPLATE = lazy_regex(r"(?i)copyright|licen[sc]e|spdx|coding[:=]|noqa|pylint|mypy|ruff|eslint|frozen_string|todo")
_FILLER = frozenset(
    "get set init new test tests def class return none true false import func var let const public private static "
    "void str int not all src lib main index mod py".split()
)


def is_content_word(word: str) -> bool:
    return is_searchable(word) and not word.isdigit() and word not in _FILLER


def keywords_of(excerpt: Excerpt) -> str:
    """A chunk's first distinct words: a fraction of the cost of its text to embed."""
    words = split("\n".join((excerpt.chunk.qualified_name, *excerpt.body))[:2000])
    return " ".join(islice(filter(is_content_word, dict.fromkeys(words)), _KEYWORDS))


def description_of(excerpts: Sequence[Excerpt]) -> str:
    """What a file says that it is: the end of its path, and the first sentence that describes it or its main parts."""
    main = sorted(excerpts, key=lambda e: (e.chunk.kind is not Kind.TYPE, e.chunk.start - e.chunk.end))[:3]
    said = next(filter(None, map(doc_sentence, [excerpts[0], *main])), "")
    return f"{' '.join(split(_path_end(excerpts[0].path)))}: {said}"


def description_key(path: str, content_key: str) -> int:
    text = f"{_path_end(path)}\0{content_key}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True)


def _path_end(path: str) -> str:
    return " ".join(posixpath.splitext(path)[0].split("/")[-2:])


def doc_sentence(excerpt: Excerpt) -> str:
    """The first sentence of a chunk's docstring, leading comment or section."""
    chunk = excerpt.chunk
    opened = chunk.kind is Kind.SECTION
    for line in excerpt.lines[chunk.line if opened else chunk.start - 1 : min(chunk.end, chunk.start + 12)]:
        text = documentation_in(line)
        if text is None:
            text = line if opened else ""
        text = text.strip(" \t\"'*/")
        if _BOILERPLATE.search(text):
            return ""
        if len(IDENTIFIER.findall(text)) >= 3 and text[0].isalpha():
            return text.split(". ")[0][:160]
        opened = opened or line.rstrip().endswith('"""')
    return ""

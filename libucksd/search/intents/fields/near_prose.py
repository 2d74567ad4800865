"""Labels and comments that say a field's name in other words: "Hide bookmark's excerpt" for `hideExcerpt`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from libucksd.index.symbols import rows_that_may_hold
from libucksd.search.search import Search
from libucksd.search.spellings import Occurrence
from libucksd.source.files.roles import Role
from libucksd.source.terms import split

_ROLES = (Role.SOURCE, Role.TEMPLATE, Role.DOCS)
_LEAST_WORDS, _MOST_WORDS = 2, 8
_MOST_ROWS, _MOST_SHOWN = 200, 3
_ENDING, _BETWEEN = r"(?:s|es|d|ed|ing)?", r" (?:[a-z']{1,20} )?"


def near_prose(search: Search, name: str, found: Sequence[Occurrence]) -> list[str]:
    """One line, or none. It gives examples and claims no more."""
    words = split(name)
    if not _LEAST_WORDS <= len(words) <= _MOST_WORDS:
        return []
    shown = list(islice(_places(search, words, found), _MOST_SHOWN + 1))
    more = " and more" if shown[_MOST_SHOWN:] else ""
    return [f"Near wordings in prose, not counted: {', '.join(shown[:_MOST_SHOWN])}{more}"] if shown else []


def _places(search: Search, words: Sequence[str], found: Sequence[Occurrence]) -> Iterator[str]:
    index, counted = search.index, {(own.file.path, own.number) for own in found}
    phrase = _BETWEEN.join(re.escape(word.removesuffix("s")) + _ENDING for word in words)
    pattern = re.compile(rf"\b{phrase}\b", re.IGNORECASE)
    rows = rows_that_may_hold(index, " ".join(words)).tolist()
    rows = [row for row in rows if index.role_of[row] in _ROLES and search.corpus.within[index.file_of[row]]]
    for row in sorted(rows, key=lambda row: (index.role_of[row], index.file(row).path))[:_MOST_ROWS]:
        path, chunk, lines = index.excerpt(row)
        for number in range(chunk.start, chunk.end + 1):
            if (path, number) not in counted and (match := pattern.search(lines[number - 1])):
                yield f'{path}:{number} "{match[0]}"'

"""Other names that have most of a field's words, such as its label's key. A rename may be meant for them too."""

from collections.abc import Sequence
from itertools import combinations

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.index.symbols import rows_that_may_hold
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.terms import split

_NAME = lazy_regex(r"[\w-]++")
_LEAST_SHARED, _MOST_WORDS = 3, 8
_MOST_ROWS, _MOST_NAMES, _LONGEST_NAME = 200, 3, 80


def near_names(search: Search, name: str) -> list[str]:
    """One line, or none. It gives examples and claims no more."""
    words = split(name)
    if not _LEAST_SHARED <= len(words) <= _MOST_WORDS:
        return []
    index, shared = search.index, max(len(words) - 1, _LEAST_SHARED)
    rows = {row for some in combinations(words, shared) for row in rows_that_may_hold(index, " ".join(some)).tolist()}
    in_code = [row for row in sorted(rows) if index.role_of[row] in (Role.SOURCE, Role.TEMPLATE)]
    allowed = [row for row in in_code if search.corpus.within[index.file_of[row]]]
    places = _first_places(index, allowed[:_MOST_ROWS], words, shared)
    named = [f"{other} {place}" for other, place in places.items()][:_MOST_NAMES]
    return [f"Similar names, not counted, include: {', '.join(named)}"] if named else []


def _first_places(index: Index, rows: Sequence[int], words: Sequence[str], shared: int) -> dict[str, str]:
    places, seen = dict[str, str](), set[str]()
    for row in rows:
        path, chunk, lines = index.excerpt(row)
        for number in range(chunk.start, chunk.end + 1):
            for other in _NAME.findall(lines[number - 1]):
                if other not in seen and len(other) <= _LONGEST_NAME and _is_near(split(other), words, shared):
                    places[other] = f"{path}:{number}"
                seen.add(other)
    return places


def _is_near(others: Sequence[str], words: Sequence[str], shared: int) -> bool:
    """One that lacks the last word is more likely a sibling, and one that has the whole name is already counted."""
    has_the_name = "".join(words) in "".join(others)
    return not has_the_name and words[-1] in others and len(set(words) & set(others)) >= shared

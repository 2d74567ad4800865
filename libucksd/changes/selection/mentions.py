"""The tests that spell a change's own names and strings, as one does that gets a value by injection or by key."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from http import HTTPMethod
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.changes.selection.suite import test_files
from libucksd.changes.touched import Touched
from libucksd.index.index import Index
from libucksd.index.symbols import rows_that_may_hold, symbols_named
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.syntax.comments import is_comment

_STRING = lazy_regex(r""""([^"\\\n]{0,200})"|'([^'\\\n]{0,200})'""")
_WORD = lazy_regex(r"[A-Za-z]{3}")
_MOST_TEXTS, _MOST_ROWS = 40, 300
_FEW_FILES = 10  # What more tests spell is no mark of this change.


class Mention(NamedTuple):
    text: str
    lines: list[int]
    strength: float


def mentions(index: Index, touched: Touched, users: Set[str]) -> dict[str, Mention]:
    """The rarest in each test file.

    A plain word, or a name that other definitions still have, counts only in `users`, which surely use what changed.
    """
    suite, found = test_files(index), dict[str, Mention]()
    names = {name: name for name in touched.gone if looks_like_code(name)}
    strings = {text: f'"{text}"' for text in _strings(touched)}
    for text, shown in list((names | strings).items())[:_MOST_TEXTS]:
        is_plain = text in strings and text.isalnum()
        is_ambiguous = is_plain or (text in names and bool(symbols_named(index, text)))
        edge = "[\"']" if is_plain else ""
        pattern = re.compile(rf"(?<!\w){edge}{re.escape(text)}{edge}(?!\w)")
        places = _places(index, text, pattern, suite & users if is_ambiguous else suite)
        if len(places) > _FEW_FILES:
            continue
        for path, lines in places.items():
            mention = Mention(shown, lines, 1 / math.sqrt(len(places)))
            if path not in found or mention.strength > found[path].strength:
                found[path] = mention
    return found


def _strings(touched: Touched) -> Iterator[str]:
    for line in touched.altered:
        for double, single in _STRING.findall(line):
            if _WORD.search(text := double or single) and text not in HTTPMethod.__members__:
                yield text


def _places(index: Index, text: str, pattern: re.Pattern[str], paths: Set[str]) -> dict[str, list[int]]:
    found = rows_that_may_hold(index, text)
    rows = [row for row in found[index.role_of[found] == Role.TEST].tolist() if index.file(row).path in paths]
    places = defaultdict(list)
    for row in rows if len(rows) <= _MOST_ROWS else ():
        path, chunk, lines = index.excerpt(row)
        for number in range(chunk.start, chunk.end + 1):
            if pattern.search(lines[number - 1]) and not is_comment(lines[number - 1]):
                places[path].append(number)
    return places

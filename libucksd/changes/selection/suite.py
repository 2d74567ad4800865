"""Which files hold tests, and the name of the test around a line."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definition_at, definitions_in
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, own_lines, parts_of
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.statements import indent_of
from libucksd.source.terms import split

_NAMED_AS_A_TEST = lazy_regex(r"^test_.*\.py$|(?:[._-](?:test|spec|cy)|[a-z\d](?:Tests?|Spec|IT))\.\w+$")
_BY_TITLE = lazy_regex(
    r"""(?P<indent>[ \t]*+)(?:RSpec\.)?(?:[Ii]t|test|specify|scenario|[Dd]escribe|DescribeTable|[Cc]ontext|TEST_CASE)"""
    r"""(?:\.\w+)?[( ]\s*(?P<quote>["'`])(?P<title>.{1,200}?)(?P=quote)"""
)
_GROUP = lazy_regex(r"(?i)\s*+(?:\w++\.)?(?:describe|context)")
_CLOSES = lazy_regex(r"\s*+(?:[})]|end\b)")
_MARK = r"@(?:\w*Test|test)\b|#\[(?:\w+::)?(?:test|Test)|\[(?:Fact|Theory|Test\w*)\b"
_IS_MARKED = lazy_regex(_MARK)
_DECLARES_A_TEST = lazy_regex(
    rf"(?m)^[ \t]*+(?:{_MARK}|(?:it|test|describe)[( ][\"'`]|(?:\w+ ){{1,2}}test_?\w+\(|TEST\w*\()"
)
_END_TO_END = lazy_regex(r"e2e|playwright|cypress")
_TEST_FUNCTION = lazy_regex(r"[Tt]est|Example|Fuzz")
_TEST_WORDS = frozenset({"test", "tests", "spec", "cy", "it"})
_STANDS_FOR_ITS_FOLDER = frozenset({"index", "init", "mod", "lib", "main", "route", "page"})
_SUITES: WeakKeyDictionary[Index, frozenset[str]] = WeakKeyDictionary()


def test_files(index: Index) -> frozenset[str]:
    """Those that a runner can be given, which helpers and fixtures cannot."""
    if index not in _SUITES:
        numbers = np.unique(index.file_of[index.alive & (index.role_of == Role.TEST)]).tolist()
        _SUITES[index] = frozenset(file.path for number in numbers if _holds_tests(file := index.files[number]))
    return _SUITES[index]


def is_end_to_end(path_or_command: str) -> bool:
    return bool(_END_TO_END.search(path_or_command))


def _holds_tests(file: File) -> bool:
    name = posixpath.basename(file.relative)
    if name == "conftest.py":  # Its fixtures may be named like tests.
        return False
    return bool(_NAMED_AS_A_TEST.search(name) or _DECLARES_A_TEST.search(file.parsed.source().decode()))


def test_at(index: Index, path: str, line: int) -> str:
    """As a runner's filter takes it. A line that several tests may share has none."""
    lines = lines_of(index.files[index.live[path]].parsed.text)
    if function := _test_function_at(index, path, line, lines):
        return function.name
    titled = _title_above(lines, line)
    return f'"{titled[1]["title"]}"' if titled else ""


def test_lines_at(index: Index, path: str, line: int) -> range:
    """All of the one test around a line, with its decorators. Empty if the line is in no single test."""
    lines = lines_of(index.files[index.live[path]].parsed.text)
    if function := _test_function_at(index, path, line, lines):
        if function.end:
            return range(function.line, function.end + 1)
        return own_lines(index, parts_of(index, function.row))
    titled = _title_above(lines, line)
    if not titled or _GROUP.match(titled[1][0]):
        return range(0)
    first, indent = titled[0], len(titled[1]["indent"])
    for number, text in enumerate(lines[first:], first + 1):
        if text.strip() and indent_of(text) <= indent:
            return range(first, number + 1 if _CLOSES.match(text) and indent_of(text) == indent else number)
    return range(first, len(lines) + 1)


def _test_function_at(index: Index, path: str, line: int, lines: Sequence[str]) -> Symbol | None:
    symbol = definition_at(index, path, line)
    return symbol if symbol and symbol.kind is Kind.FUNCTION and _is_a_test(index, symbol, lines) else None


def _title_above(lines: Sequence[str], line: int) -> tuple[int, re.Match[str]] | None:
    """The line that opens the nearest titled block around this one."""
    indent = indent_of(lines[line - 1]) + 1
    for number in range(line, 0, -1):
        text = lines[number - 1]
        if text.strip() and indent_of(text) < indent:
            if titled := _BY_TITLE.match(text):
                return number, titled
            indent = indent_of(text)
    return None


def tests_in(index: Index, path: str) -> dict[str, range]:
    """By the names that `test_at` gives. Each is taken to last until the next."""
    lines = lines_of(index.files[index.live[path]].parsed.text)
    functions = (own for own in definitions_in(index, path).values() if own.kind is Kind.FUNCTION)
    starts = {own.line: own.name if _is_a_test(index, own, lines) else "" for own in functions}
    if not any(starts.values()):
        titles = ((number, _BY_TITLE.match(text)) for number, text in enumerate(lines, 1))
        starts = {at: "" if _GROUP.match(own[0]) else f'"{own["title"]}"' for at, own in titles if own}
    return {starts[at]: range(at, end) for at, end in pairwise([*sorted(starts), len(lines) + 1]) if starts[at]}


def _is_a_test(index: Index, function: Symbol, lines: Sequence[str]) -> bool:
    above = "\n".join(lines[index.chunk(function.row).start - 1 : function.line])
    return bool(_TEST_FUNCTION.match(function.name) or _IS_MARKED.search(above))


def subject_words(path: str) -> list[str]:
    """What a file's name says that it is about. A test and its subject often say the same."""
    folder, name = posixpath.split(path)
    words = [word for word in split(name.rpartition(".")[0] or name) if word not in _TEST_WORDS]
    if set(words) <= _STANDS_FOR_ITS_FOLDER:
        words = [word for word in split(posixpath.basename(folder)) if word not in _TEST_WORDS]
    return [word.removesuffix("s") for word in words]

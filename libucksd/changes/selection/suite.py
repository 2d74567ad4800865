"""Which files hold tests, and the name of the test around a line."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from libucksd.changes.definitions import definition_at, definitions_in
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.terms import split

_NAMED_AS_A_TEST = re.compile(r"^test_.*\.py$|(?:[._-](?:test|spec|cy)|[a-z\d](?:Tests?|Spec|IT))\.\w+$")
_BY_TITLE = re.compile(
    r"""(?P<indent>[ \t]*+)(?:RSpec\.)?(?:[Ii]t|test|specify|scenario|[Dd]escribe|DescribeTable|[Cc]ontext|TEST_CASE)"""
    r"""(?:\.\w+)?[( ]\s*(?P<quote>["'`])(?P<title>.{1,200}?)(?P=quote)"""
)
_GROUP = re.compile(r"(?i)\s*+(?:\w++\.)?(?:describe|context)")
_MARK = r"@(?:\w*Test|test)\b|#\[(?:\w+::)?(?:test|Test)|\[(?:Fact|Theory|Test\w*)\b"
_IS_MARKED = re.compile(_MARK)
_DECLARES_A_TEST = re.compile(
    rf"(?m)^[ \t]*+(?:{_MARK}|(?:it|test|describe)[( ][\"'`]|(?:\w+ ){{1,2}}test_?\w+\(|TEST\w*\()"
)
_END_TO_END = re.compile(r"e2e|playwright|cypress")
_TEST_FUNCTION = re.compile(r"[Tt]est|Example|Fuzz")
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
    lines, symbol = lines_of(index.files[index.live[path]].parsed.text), definition_at(index, path, line)
    if symbol and symbol.kind is Kind.FUNCTION and _is_a_test(index, symbol, lines):
        return symbol.name
    indent = _indent(lines[line - 1]) + 1
    for text in reversed(lines[:line]):
        if text.strip() and _indent(text) < indent:
            if titled := _BY_TITLE.match(text):
                return f'"{titled["title"]}"'
            indent = _indent(text)
    return ""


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


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def subject_words(path: str) -> list[str]:
    """What a file's name says that it is about. A test and its subject often say the same."""
    folder, name = posixpath.split(path)
    words = [word for word in split(name.rpartition(".")[0] or name) if word not in _TEST_WORDS]
    if set(words) <= _STANDS_FOR_ITS_FOLDER:
        words = [word for word in split(posixpath.basename(folder)) if word not in _TEST_WORDS]
    return [word.removesuffix("s") for word in words]

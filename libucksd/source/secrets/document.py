"""A file as the secret rules read it: its kind of syntax, its literals, and the text inside its strings."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.languages import DOCS, DOTENV, NOTEBOOK, SETTINGS, Language

Span = tuple[int, int]

REACH = 400  # How far from a name its value may begin.
QUOTED = lazy_regex(
    r"""(?:[bBrRuUfLN]{1,2}|[@$])?(?P<quote>"{3}|'{3}|["'`])"""
    r"""(?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){0,4000}+)(?P=quote)"""
)
_WORD_BYTES = bytes(b if b < 128 and (chr(b).isalnum() or chr(b) in "_-.:~+/=|\\%") else ord(" ") for b in range(256))
_STRING_OR_OPENING = lazy_regex(
    r""""(?:\\.|[^"\\])*+"|(?<![A-Za-z]{2})'(?:\\.|[^'\\])*+'|`[^`]*+`|(["`#]|//|/\*|'(?!s ))"""
)
_STRING = lazy_regex(r'"((?:[^"\\\n]++|\\.)*+)"?')
_ESCAPE = lazy_regex(r"\\.")
_ESCAPED = {r"\"": '"', r"\n": "\n", r"\t": "\t", r"\r": "", r"\\": "\\"}
_ENTRY = lazy_regex(r"""(?m)^[ \t]*+["'<\w][^\n:=>]{0,100}+(?:=>|[:=>])[ \t]*+["']?(?P<value>[^\s{\[][^\n]*)""")
_WORDING = lazy_regex(r"[^\W\d_]++[,:]? [^\W\d_]{2}|[ -~]{0,12}+[^ -~]|[A-Z][a-z]++[\"'<]")


def end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    """Where the pattern's match at `at` ends, or `at` if there is none."""
    match = pattern.match(text, at)
    return match.end() if match else at


class Syntax(Enum):
    CODE = auto()  # A value without quotes is an expression.
    SETTINGS = auto()  # It is a literal, as it is in a shell.
    PROSE = auto()
    UNKNOWN = auto()


class Document:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text, self.syntax = text, syntax
        content = text.encode("ascii", "replace")  # Lowering bytes keeps every offset, which str.lower does not.
        self.lowered = content.lower().decode()
        # What the distinct words lack, the text lacks, and they are far shorter.
        self.words = set(content.translate(_WORD_BYTES).split())
        self._vocabulary = b" ".join(self.words).lower().decode()

    @classmethod
    def of(cls, text: str, language: Language) -> "Document":
        if language in (SETTINGS, DOTENV) or language.name == "bash":
            return cls(text, Syntax.SETTINGS)
        if language.is_code or language is NOTEBOOK:
            return cls(text, Syntax.CODE)
        return cls(text, Syntax.PROSE if language in DOCS else Syntax.UNKNOWN)

    def may_have(self, word: str) -> bool:
        return word.strip(" (=") in self._vocabulary

    def find_all(self, words: Iterable[str]) -> Iterator[tuple[str, int]]:
        """Several passes of `find` are much faster than one of a pattern."""
        for word in words:
            at = self.lowered.find(word) if self.may_have(word) else -1
            while at >= 0:
                yield word, at
                at = self.lowered.find(word, at + len(word))

    def before(self, at: int) -> str:
        """The line up to `at`."""
        return self.text[max(at - REACH, 0) : at].rpartition("\n")[2]

    def opening(self, at: int) -> str:
        """The quote or comment mark that is open at `at`, if it is on that line."""
        return next((match[1] for match in _STRING_OR_OPENING.finditer(self.before(at)) if match[1]), "")

    @cached_property
    def is_catalog(self) -> bool:
        """Whether it holds a program's messages, in which the entry called `password` is a word for one."""
        values = [entry["value"] for entry in islice(_ENTRY.finditer(self.text), 300)]
        worded = sum(1 for value in values if _WORDING.match(value))
        return worded >= 4 and worded > 0.5 * len(values)


class StringContents:
    """What a file's strings hold once their escapes are undone: a notebook's cells, or JSON inside code."""

    def __init__(self, text: str, language: Language) -> None:
        self._starts: list[int] = []
        self._starts_in_file: list[int] = []
        self._pieces: list[str] = []
        self._size = 0
        for string in _STRING.finditer(text) if language is NOTEBOOK or r"\"" in text else ():
            if language is NOTEBOOK or r"\"" in string[1]:
                self._unescape(text, *string.span(1))
        self.document = Document("".join(self._pieces), Syntax.CODE if language is NOTEBOOK else Syntax.UNKNOWN)

    def span_in_file(self, span: Span) -> Span:
        start, end = span
        return self._in_file(start), self._in_file(end)

    def _in_file(self, at: int) -> int:
        piece = bisect_right(self._starts, at) - 1
        return self._starts_in_file[piece] + at - self._starts[piece]

    def _unescape(self, text: str, start: int, end: int) -> None:
        for escape in _ESCAPE.finditer(text, start, end):
            self._add(text[start : escape.start()], start)
            self._add(_ESCAPED.get(escape[0], escape[0]), escape.start())
            start = escape.end()
        self._add(text[start:end], start)
        if self._pieces and self._pieces[-1] != "\n":
            self._add("\n", end)

    def _add(self, piece: str, start_in_file: int) -> None:
        if piece:
            self._starts.append(self._size)
            self._starts_in_file.append(start_in_file)
            self._pieces.append(piece)
            self._size += len(piece)

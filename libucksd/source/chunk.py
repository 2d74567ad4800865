"""The chunk, and the record that one file's content is parsed into."""

import zlib
from enum import IntEnum

from msgspec import Struct

from libucksd.source.names import qualified

CHARS_PER_TOKEN = 4
BAD_BYTE = "\ufffd"
GARBLED = f"not UTF-8, so {BAD_BYTE} stands for the bytes that could not be read"


class Kind(IntEnum):
    TEXT = 0  # A window of a file with no structure that we know.
    SECTION = 1  # Documentation under one heading.
    MODULE = 2  # Code outside every definition.
    VARIABLE = 3
    TYPE = 4  # A class or the like, without its methods.
    FUNCTION = 5


class Member(Struct, frozen=True, array_like=True, gc=False):
    """A definition that is not a chunk of its own, being small or inside a function."""

    name: str
    line: int
    end: int
    kind: Kind
    scope: str | None  # None is its chunk's qualified name.


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """Consecutive lines of a file, counted from 1. A long definition is several chunks."""

    start: int
    end: int
    kind: Kind
    name: str = ""
    scope: str = ""  # The enclosing names, joined by dots.
    line: int = 0  # Where the name is declared, or 0.
    scope_line: int = 0  # Where the innermost enclosing name is declared, or 0.
    members: tuple[Member, ...] = ()

    @property
    def qualified_name(self) -> str:
        return qualified(self.scope, self.name)


class Parsed(Struct, frozen=True, array_like=True, weakref=True):
    """All that is derived from one file's content. It does not depend on where the file is."""

    skipped: str = ""  # Why the content is not indexed.
    fallback: str = ""  # Why parsing failed. Such a record stands in until it succeeds, and is never stored.
    generated: bool = False
    text: bytes = b""  # Redacted and compressed.
    chunks: tuple[Chunk, ...] = ()
    imports: tuple[str, ...] = ()
    # Packed arrays, which the index joins without a Python loop. First, one item per chunk:
    keys: bytes = b""  # uint64, a hash of the chunk's content
    stats: bytes = b""  # uint32 x 5: kind, tokens, words, distinct terms, terms in the name
    # Then one item per distinct term of each chunk:
    terms: bytes = b""  # uint32
    counts: bytes = b""  # uint8
    garbled: bool = False  # Some bytes were not UTF-8.
    traits: bytes = b""  # uint8 x 2 for each chunk: about how many conditions it tests, and the percentage in comments
    uncut: bytes = b""  # Like `text`, if lines of that were cut for their length. A parser needs their ends.

    def whole_source(self) -> bytes:
        return zlib.decompress(self.uncut or self.text)

    def source(self) -> bytes:
        return zlib.decompress(self.text)

    def lines(self) -> list[str]:
        return self.source().decode().split("\n")

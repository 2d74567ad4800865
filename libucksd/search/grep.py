"""Finds text as it is written, even inside a word, without decompressing the files that cannot have it.

The first search of a file leaves a sieve: a Bloom filter of every four bytes in a row, without letter case and
without the marks that join words. It lasts as long as the file's record, and takes 3% to 6% of the text's size.
"""

import re
import weakref
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from libucksd.index.index import File
from libucksd.source.chunk import Parsed
from libucksd.source.syntax.parser import MAX_LINE_CHARS

JOINERS = "_-. "
_GRAM = 4
_FEWEST_BITS = 9  # As a power of two.
_MULTIPLIER = np.uint32(0x9E3779B1)  # Fibonacci hashing.
_CUT = "…\n".encode()


class _Sieve(NamedTuple):
    bits: int
    size: int  # As a power of two.
    has_cut_lines: bool


# By the id of a record, since hashing one would cost more than searching it.
_sieves: dict[int, _Sieve] = {}


def may_hold(files: Iterable[File], text: str) -> Iterator[File]:
    """All that have the text in any letter case of ASCII and with any joiners, and a few others."""
    folded, masks = _folded(text.encode(errors="replace")), dict[int, int]()
    for file in files:
        bits, size, _ = _sieve_of(file.parsed)
        if size not in masks:
            masks[size] = _bits(folded, size)
        if bits & masks[size] == masks[size]:
            yield file


def has_cut_lines(file: File) -> bool:
    """Whether some of its text is missing even from `whole_source`."""
    return _sieve_of(file.parsed).has_cut_lines


def lines_with(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each line's number and first match."""
    number, start = 1, 0
    while found := pattern.search(text, start):
        number += text.count("\n", start, found.start())
        yield number, found
        number, start = number + 1, text.find("\n", found.start()) + 1
        if not start:
            return


def _sieve_of(parsed: Parsed) -> _Sieve:
    key = id(parsed)
    if key not in _sieves:
        source = parsed.whole_source()
        folded = _folded(source)
        size = max((len(folded) // 3).bit_length(), _FEWEST_BITS)
        _sieves[key] = _Sieve(_bits(folded, size), size, not source.isascii() and _was_cut(source))
        weakref.finalize(parsed, _sieves.pop, key, None)
    return _sieves[key]


def _was_cut(source: bytes) -> bool:
    stretches = (source + b"\n").split(_CUT)[:-1]
    return any(len(own.rpartition(b"\n")[2].decode()) == MAX_LINE_CHARS - 1 for own in stretches)


def _folded(text: bytes) -> bytes:
    return text.lower().translate(None, JOINERS.encode())


def _bits(folded: bytes, size: int) -> int:
    if len(folded) < _GRAM:
        return 0
    grams = np.ndarray(len(folded) - _GRAM + 1, np.uint32, folded, strides=(1,))
    present = np.zeros(1 << size, bool)
    present[(grams * _MULTIPLIER) >> np.uint32(32 - size)] = True
    return int.from_bytes(np.packbits(present).tobytes())

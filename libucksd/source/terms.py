"""Turns text into search terms: identifiers are split, stemmed and hashed.

A term is a hash and not an index into a vocabulary, so a parsed file is valid in every repo.
"""

import threading
import zlib
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from itertools import chain, pairwise

from Stemmer import Stemmer

from libucksd.base.patterns import lazy_regex


class Field(IntEnum):
    """Where in a chunk a term stands. It is the term's low bits."""

    BODY = 0
    NAME = 1
    SCOPE = 2
    DEFINES = 3  # A whole name, exactly as declared.


FIELD_MASK = 3
STOP_WORDS = frozenset(
    "a an and are as at be been being but by can could did do does for from had has have how if in into is it its "
    "of on or should so such than that the their them then there these they this those to was we were what when "
    "where whether which while who why will with would you your self".split()
)
_MAX_WORD = 100
_WORD_BYTES = bytes(b if b > 127 or b == ord("_") or chr(b).isalnum() else ord(" ") for b in range(256))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PART = lazy_regex(rf"[{_UNSPACED}]+|[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_{_UNSPACED}]+|\d+")
# The same for plain text, and several times as fast, to compile and to run.
_ASCII_PART = lazy_regex(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_IS_UNSPACED = lazy_regex(f"[{_UNSPACED}]")
IDENTIFIER = lazy_regex(r"[^\W\d]\w*")
_stemmer = Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def split(text: str) -> list[str]:
    """The lower-case words of `text`. Scripts written without spaces give overlapping pairs."""
    if text.isascii():
        return [part.lower() for part in _ASCII_PART.findall(text)]
    words: list[str] = []
    for part in _PART.findall(text):
        if len(part) > 2 and _IS_UNSPACED.match(part):
            words += map("".join, pairwise(part))
        else:
            words.append(part.lower())
    return words


def term(*words: str) -> int:
    """The BODY term of a word, or of the identifier that these words make up."""
    return _hash("".join(map(_stem, words)))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def name_term(name: str) -> int | None:
    """The term that stands for a name of several words wherever it is used."""
    words = split(name)
    return term(*words) if len(words) > 1 else None


def defines(name: str) -> int:
    return _hash(name) | Field.DEFINES


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) & ~FIELD_MASK


def is_searchable(word: str) -> bool:
    return word not in STOP_WORDS and (len(word) > 1 or not word.isascii())


@lru_cache(maxsize=20_000)
def _word_term(word: str) -> int | None:
    return term(word) if is_searchable(word) else None


class _TermCache(dict[bytes, tuple[int, ...]]):
    def __missing__(self, identifier: bytes) -> tuple[int, ...]:
        if len(self) > 50_000:
            self.clear()
        words = split(identifier.decode()) if len(identifier) <= _MAX_WORD or not identifier.isascii() else []
        terms = [own for own in map(_word_term, words) if own is not None]
        if len(words) > 1:
            terms.append(term(*words))
        self[identifier] = result = tuple(terms)
        return result


_terms_of = _TermCache().__getitem__


def count_terms(text: str) -> Counter[int]:
    """How often each BODY term occurs. This is the hot loop of indexing, so it stays in C."""
    return Counter(chain.from_iterable(map(_terms_of, text.encode(errors="replace").translate(_WORD_BYTES).split())))


def plain_words(text: str) -> list[bytes]:
    """Every word in order and in lower case, with identifiers left whole."""
    return text.lower().encode(errors="replace").translate(_WORD_BYTES).split()

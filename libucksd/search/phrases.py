"""Words that stand in the same order in a question and in a chunk: messages, pasted code and set phrases."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat

from libucksd.index.index import lines_of
from libucksd.search.candidates import Candidates
from libucksd.source.terms import plain_words

_READ = 40  # Only the best chunks are read.
_RUN = 5  # Words. Fewer come together by chance, unless they are in quotes.
_QUOTED = re.compile(r""""([^"\n]{5,100})"|(?<!\w)'([^'\n]{5,100})'(?!\w)|“([^”\n]{5,100})”""")
_MAX_QUOTES = 20
_FEW_RUNS = 50  # It is quicker to look for each of so few than to list all of a chunk's.


def shared_runs(candidates: Candidates) -> dict[int, float]:
    """For the best rows, how many of the question's runs of words and quoted phrases each has."""
    text = candidates.search.question.prose
    runs = set(_runs(plain_words(text), _RUN))
    quotes = [plain_words("".join(groups)) for groups in _QUOTED.findall(text)[:_MAX_QUOTES]]
    short = {b" ".join(words) for words in quotes if 1 < len(words) < _RUN}
    return {
        row: _count(runs, _RUN, chunk) + sum(quote in chunk for quote in short)
        for row, chunk in (_best_chunks(candidates) if runs or short else ())
    }


def shared_pairs(candidates: Candidates) -> dict[int, float]:
    """The same for pairs of the title's words."""
    pairs = set(_runs(plain_words(candidates.search.question.title), 2))
    return {row: _count(pairs, 2, chunk) for row, chunk in (_best_chunks(candidates) if pairs else ())}


def _count(runs: set[bytes], size: int, chunk: bytes) -> int:
    if len(runs) <= _FEW_RUNS:
        return sum(map(chunk.__contains__, runs))
    return len(runs.intersection(_runs(chunk.split(), size)))


def _runs(words: Sequence[bytes], size: int) -> Iterator[bytes]:
    """Each with a space at both ends, as it stands in a chunk's words."""
    ends = repeat(b"")
    return map(b" ".join, zip(ends, *(words[at:] for at in range(size)), ends, strict=False))


def _best_chunks(candidates: Candidates) -> Iterator[tuple[int, bytes]]:
    for row in candidates.best_rows[:_READ]:
        chunk = candidates.index.chunk(row)
        yield row, _words_of(candidates.index.file(row).parsed.text, chunk.start, chunk.end)


@lru_cache(maxsize=512)
def _words_of(text: bytes, start: int, end: int) -> bytes:
    return b" ".join([b"", *plain_words("\n".join(lines_of(text)[start - 1 : end])), b""])

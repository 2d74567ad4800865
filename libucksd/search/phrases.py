"""Words that stand in the same order in a question and in a chunk: messages, pasted code and set phrases."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from libucksd.index.index import lines_of
from libucksd.search.candidates import Candidates
from libucksd.source.terms import plain_words

_READ = 40  # Only the best chunks are read.
_RUN = 5  # Words. Fewer come together by chance, unless they are in quotes.
_QUOTED = re.compile(r""""([^"\n]{5,100})"|(?<!\w)'([^'\n]{5,100})'(?!\w)|“([^”\n]{5,100})”""")
_MAX_QUOTES = 20


def shared_runs(candidates: Candidates) -> dict[int, float]:
    """For the best rows, how many of the question's runs of words and quoted phrases each has."""
    text = candidates.search.question.prose
    runs = set(_runs(plain_words(text), _RUN))
    quotes = [plain_words("".join(groups)) for groups in _QUOTED.findall(text)[:_MAX_QUOTES]]
    short = {b" ".join(words) for words in quotes if 1 < len(words) < _RUN}
    return {
        row: len(runs.intersection(_runs(words, _RUN))) + sum(map(b" ".join(words).__contains__, short))
        for row, words in (_best_chunks(candidates) if runs or short else ())
    }


def shared_pairs(candidates: Candidates) -> dict[int, float]:
    """The same for pairs of the title's words."""
    pairs = set(_runs(plain_words(candidates.search.question.title), 2))
    return {row: len(pairs.intersection(_runs(words, 2))) for row, words in (_best_chunks(candidates) if pairs else ())}


def _runs(words: Sequence[bytes], size: int) -> Iterator[tuple[bytes, ...]]:
    return zip(*(words[at:] for at in range(size)), strict=False)


def _best_chunks(candidates: Candidates) -> Iterator[tuple[int, list[bytes]]]:
    for row in candidates.best_rows[:_READ]:
        chunk = candidates.index.chunk(row)
        yield row, _words_of(candidates.index.file(row).parsed.text, chunk.start, chunk.end)


@lru_cache(maxsize=2 * _READ)
def _words_of(text: bytes, start: int, end: int) -> list[bytes]:
    return plain_words("\n".join(lines_of(text)[start - 1 : end]))

"""Words that stand in the same order in a question and in a chunk: messages, pasted code and set phrases."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, repeat

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index, lines_of
from libucksd.search.question import Question
from libucksd.source.terms import plain_words

_RUN = 5  # Words. Fewer come together by chance, unless they are in quotes.
_QUOTED = lazy_regex(r""""([^"\n]{5,100})"|(?<!\w)'([^'\n]{5,100})'(?!\w)|“([^”\n]{5,100})”""")
_MAX_QUOTES = 20
_FEW_RUNS = 50  # It is quicker to look for each of so few than to list all of a chunk's.


class Words:
    """Those of a few chunks, which are read when they are first needed."""

    def __init__(self, index: Index, rows: Sequence[int]) -> None:
        self._index, self._rows = index, rows

    @cached_property
    def _chunks(self) -> list[bytes]:
        places = [(self._index.file(row), self._index.chunk(row)) for row in self._rows]
        return [_words_of(file.parsed.text, chunk.start, chunk.end) for file, chunk in places]

    def count(self, runs: Collection[bytes]) -> Counter[int]:
        """For each row, how many of the runs it has. One search of all the text is quicker than one of each chunk."""
        counts = Counter[int]()
        text, ends = (b"".join(self._chunks), list(accumulate(map(len, self._chunks)))) if runs else (b"", [])
        for run in runs:
            at = 0
            while (at := text.find(run, at)) >= 0:
                number = bisect_right(ends, at)
                counts[self._rows[number]] += 1
                at = ends[number]
        return counts

    def count_runs(self, runs: set[bytes], size: int) -> Counter[int]:
        """The same for runs of `size` words, of which there may be thousands."""
        if len(runs) <= _FEW_RUNS:
            return self.count(runs)
        counts = (len(runs.intersection(_runs(chunk.split(), size))) for chunk in self._chunks)
        return Counter(dict(zip(self._rows, counts, strict=True)))


def shared_runs(question: Question, words: Words) -> Counter[int]:
    """For each row, how many of the question's runs of words and quoted phrases it has."""
    quotes = [plain_words("".join(groups)) for groups in _QUOTED.findall(question.prose)[:_MAX_QUOTES]]
    short = {b" ".join(own) for own in quotes if 1 < len(own) < _RUN}
    return words.count_runs(set(_runs(plain_words(question.prose), _RUN)), _RUN) + words.count(short)


def shared_pairs(question: Question, words: Words) -> Counter[int]:
    """The same for pairs of the title's words."""
    return words.count_runs(set(_runs(plain_words(question.title), 2)), 2)


def _runs(words: Sequence[bytes], size: int) -> Iterator[bytes]:
    """Each with a space at both ends, as it stands in a chunk's words."""
    ends = repeat(b"")
    return map(b" ".join, zip(ends, *(words[at:] for at in range(size)), ends, strict=False))


@lru_cache(maxsize=4096)
def _words_of(text: bytes, start: int, end: int) -> bytes:
    return b" ".join([b"", *plain_words("\n".join(lines_of(text)[start - 1 : end])), b""])

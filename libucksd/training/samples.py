"""Definitions from a repo, each with the facts that it holds."""

import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.buckets.registry import Registry
from libucksd.index.index import Index
from libucksd.source.chunk import Kind
from libucksd.source.describing import doc_sentence
from libucksd.source.excerpt import Excerpt, docstring_tail
from libucksd.source.files.roles import Role
from libucksd.source.pool import ParserPool
from libucksd.training.facts import Fact, find_facts
from libucksd.training.renaming import Renaming

_MIN_CHARS, _MAX_CHARS = 30, 2000
_MAX_SAMPLES, _MAX_IN_A_FILE = 500, 24
_COMMENT = lazy_regex(r"\s*(?:#|//|/?\*|--)")


class Sample(NamedTuple):
    path: str
    row: int
    bucket: int
    name: str
    code: str
    facts: list[Fact]  # Their lines count from 0, in `code`.
    others: dict[str, str]  # Questions with answers in sentences.

    @property
    def held_out(self) -> bool:
        """By name, so that neither an edit nor an override puts a tested definition into training."""
        return zlib.crc32(self.name.encode()) % 4 == 0


def collect_samples(registry: Registry, pool: ParserPool) -> list[Sample]:
    """For training. Some are taken from each file, so that they come from many."""
    by_file = groupby(samples_in(registry, pool, code_rows(registry.index)), lambda sample: sample.path)
    chance, samples = random.Random(0), list[Sample]()
    for _, own in by_file:
        short = [sample for sample in own if len(sample.code) <= _MAX_CHARS]
        samples += chance.sample(short, _MAX_IN_A_FILE) if len(short) > _MAX_IN_A_FILE else short
        if len(samples) >= _MAX_SAMPLES:
            break
    return samples


def code_rows(index: Index) -> Iterator[int]:
    """The implementation first, in an order that favours no folder."""
    paths = [path for path, number in index.live.items() if index.roles[number] <= Role.EXAMPLE]
    for path in sorted(paths, key=lambda path: (index.roles[index.live[path]], zlib.crc32(ascii(path).encode()))):
        yield from index.rows_of(path).tolist()


def samples_in(registry: Registry, pool: ParserPool, rows: Iterable[int]) -> Iterator[Sample]:
    index = registry.index
    for file, own in groupby((row for row in rows if index.kinds[row] >= Kind.VARIABLE), index.file):
        facts = pool.call(60, find_facts, file.parsed.source().decode(), file.language)
        yield from filter(None, (_sample(index.excerpt(row), row, int(registry.bucket_of[row]), facts) for row in own))


def _sample(excerpt: Excerpt, row: int, bucket: int, facts: Sequence[Fact]) -> Sample | None:
    path, chunk, lines = excerpt
    if not excerpt.declares:
        return None
    # Long docstrings are cut to their first paragraph: training time goes by the token.
    tail = docstring_tail(lines, range(chunk.start, chunk.end + 1), chunk.line)
    numbers = [number for number in excerpt.whole_numbers() if number not in tail and lines[number - 1].strip()]
    code, places = excerpt.code(numbers), {number: place for place, number in enumerate(numbers)}
    own = [fact for fact in facts if fact.line in places and has_word(lines[fact.line - 1], fact.answer)]
    asked = Counter((fact.kind, fact.subject) for fact in own)
    certain = [
        fact._replace(line=places[fact.line])
        for fact in own
        if asked[fact.kind, fact.subject] == 1 and fact.answer not in (chunk.name, fact.subject)
    ]
    others, gist = {}, doc_sentence(excerpt).rstrip(".")
    # A comment in the body is about one step.
    if gist and any(gist in lines[n - 1] and (n < chunk.line or not _COMMENT.match(lines[n - 1])) for n in numbers):
        others = {f"What does {chunk.name} do?": f"{gist}."}
    is_usable = len(code) >= _MIN_CHARS and chunk.name and (certain or others)
    return Sample(path, row, bucket, chunk.name, code, certain, others) if is_usable else None


def renamed(sample: Sample, chance: random.Random) -> Sample:
    """With the answers changed, so that they can be had from the passage and not from memory."""
    rename = Renaming([fact.answer for fact in sample.facts], chance)
    facts = [fact._replace(subject=rename(fact.subject), answer=rename(fact.answer)) for fact in sample.facts]
    return sample._replace(code=rename(sample.code), facts=facts, others={})

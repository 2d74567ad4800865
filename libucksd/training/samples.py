"""Functions from a repo, each with questions that it answers."""

import random
import re
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.buckets.registry import Registry
from libucksd.index.index import Index
from libucksd.source.chunk import Kind
from libucksd.source.describing import doc_sentence
from libucksd.source.excerpt import Excerpt
from libucksd.source.files.roles import Role
from libucksd.source.pool import ParserPool
from libucksd.training.facts import Fact, find_facts

_MIN_CHARS, _MAX_CHARS = 60, 700
_MAX_FUNCTIONS = 900
# The name that a question is about, as against a word of its wording that happens to be one.
_SUBJECT = lazy_regex(r"(?<=to compute )\w+|(?<=result of )\w+|\b\w++(?= set to\?)")
_DOCSTRING_TAIL = lazy_regex(r'(?s)("""[^\n]{0,2000}+)\n.*?"""')


class Sample(NamedTuple):
    path: str
    row: int
    bucket: int
    name: str
    code: str
    facts: dict[str, str]  # Questions with one-word answers.
    others: dict[str, str]  # Questions with answers of any kind.

    @property
    def held_out(self) -> bool:
        """By name, so that neither an edit nor an override puts a tested function into training."""
        return zlib.crc32(self.name.encode()) % 4 == 0


def collect_samples(registry: Registry, pool: ParserPool) -> list[Sample]:
    """Short functions, for training."""
    samples = samples_in(registry, pool, code_rows(registry.index))
    return list(islice((sample for sample in samples if len(sample.code) <= _MAX_CHARS), _MAX_FUNCTIONS))


def code_rows(index: Index) -> Iterator[int]:
    """The implementation first, in an order that favours no folder."""
    paths = [path for path, number in index.live.items() if index.roles[number] <= Role.EXAMPLE]
    for path in sorted(paths, key=lambda path: (index.roles[index.live[path]], zlib.crc32(ascii(path).encode()))):
        yield from index.rows_of(path).tolist()


def samples_in(registry: Registry, pool: ParserPool, rows: Iterable[int]) -> Iterator[Sample]:
    index = registry.index
    for file, own in groupby((row for row in rows if index.kinds[row] == Kind.FUNCTION), index.file):
        facts = pool.call(60, find_facts, file.parsed.source().decode(), file.language)
        yield from filter(None, (_sample(index.excerpt(row), row, int(registry.bucket_of[row]), facts) for row in own))


def _sample(excerpt: Excerpt, row: int, bucket: int, facts: Iterable[Fact]) -> Sample | None:
    path, chunk, lines = excerpt
    # Long docstrings are cut to their first line: training time goes by the token.
    code = _DOCSTRING_TAIL.sub(_first_line, textwrap.dedent("\n".join(lines[chunk.line - 1 : chunk.end])))
    if not excerpt.declares or len(code) < _MIN_CHARS:
        return None
    answers = defaultdict(set)
    for line, question, answer in facts:
        if chunk.line <= line <= chunk.end:
            answers[question.format(function=chunk.name)].add(answer)
    certain = {q: min(a) for q, a in answers.items() if len(a) == 1 and min(a) in code and not has_word(q, min(a))}
    others = {}
    if (gist := doc_sentence(excerpt).rstrip(".")) and gist in code:
        others = {
            f"What does {chunk.name} do?": gist,
            f"Which function is meant to {gist[0].lower()}{gist[1:]}?": chunk.name,
        }
    return Sample(path, row, bucket, chunk.name, code, certain, others) if certain or others else None


def _first_line(docstring: re.Match[str]) -> str:
    return docstring[0] if docstring[1].count('"""') > 1 else docstring[1] + '"""'


class Renaming:
    """Each answer becomes a name that no model can have seen."""

    def __init__(self, answers: Iterable[str], chance: random.Random) -> None:
        self._names = {answer: _invented(answer, chance) for answer in answers}

    def __call__(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self._names.get(word[0], word[0]), text)

    def question(self, text: str) -> str:
        return _SUBJECT.sub(lambda word: self(word[0]), text)


def renamed(sample: Sample, chance: random.Random) -> Sample:
    """All of its answers are changed, or training would learn to pick the one odd name."""
    rename = Renaming(sample.facts.values(), chance)
    facts = {rename.question(q): rename(answer) for q, answer in sample.facts.items()}
    return sample._replace(code=rename(sample.code), facts=facts, others={})


def _invented(like: str, chance: random.Random) -> str:
    def syllable() -> str:
        return chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") + chance.choice("klmnprstx")

    if like.isdecimal():
        return str(chance.randrange(10 ** len(like), 10 ** (len(like) + 1)))
    first, second = syllable(), syllable()
    if like[0].isupper():
        return first.title() + second.title()
    return f"{first}_{second}" if "_" in like else first + second

"""A bucket's Librarian: it picks the lines worth quoting, and reasons over them."""

import math
from collections.abc import Iterable, Mapping, Sequence

from libucks_client.protocol import Passage
from libucksd.agents.page import MAX_LINE_CHARS
from libucksd.memory.bucket import bucket_name
from libucksd.memory.index import Index
from libucksd.source.condenser import Excerpt
from libucksd.source.terms import count_terms
from libucksd.thinking.strategy import Representation, ThinkingStrategy

_NUMBER_CHARS = 5


class Librarian:
    def __init__(self, index: Index, bucket: int) -> None:
        self._index = index
        self._bucket = bucket

    def select(self, row: int, weights: Mapping[int, float], allowance: int) -> list[int]:
        """Line numbers: a chunk whole if it fits `allowance`, else its declaration and its most telling stretch."""
        _, chunk, lines = self._index.excerpt(row)
        numbers = range(chunk.start, chunk.end + 1)
        headers = [number for number in (chunk.scope_line, chunk.line) if number]
        costs = [min(len(lines[number - 1]), MAX_LINE_CHARS) + _NUMBER_CHARS for number in numbers]
        allowance -= sum(len(lines[number - 1]) + _NUMBER_CHARS for number in headers if number not in numbers)
        if sum(costs) > allowance:
            terms = [count_terms(lines[number - 1]).keys() & weights.keys() for number in numbers]
            numbers = _best_stretch(numbers, costs, terms, weights, allowance, chunk.line)
        filled = [number for number in numbers if lines[number - 1].strip()]
        return sorted({*headers, *range(filled[0], filled[-1] + 1)}) if filled else headers

    def own(self, passages: Iterable[Passage]) -> list[Passage]:
        return [passage for passage in passages if passage.bucket_id == bucket_name(self._bucket)]

    async def reason(
        self, strategy: ThinkingStrategy[Representation], question: str, passages: Iterable[Passage]
    ) -> Representation:
        return await strategy.reason(question, self.own(passages))


def best_line(excerpt: Excerpt, weights: Mapping[int, float]) -> int:
    values = [math.fsum(weights[term] for term in count_terms(line).keys() & weights.keys()) for line in excerpt.body]
    return excerpt.chunk.start + values.index(max(values))


def _best_stretch(
    numbers: range, costs: list[int], terms: Sequence[set[int]], weights: Mapping[int, float], allowance: int, head: int
) -> range:
    best, best_value = numbers[:0], -1.0
    end = spent = 0
    for start in range(len(numbers)):
        while end < len(numbers) and (end <= start or spent + costs[end] <= allowance):
            spent += costs[end]
            end += 1
        value = sum(weights[term] for term in set().union(*terms[start:end]))
        value += 0.1 * sum(weights[term] for line in terms[start:end] for term in line)
        value *= 1.3 if numbers[start] == head else 1
        if value > best_value:
            best, best_value = numbers[start:end], value
        if end == len(numbers):
            break
        spent -= costs[start]
    return best

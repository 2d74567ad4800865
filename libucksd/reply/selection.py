"""Chooses the lines of one chunk that are worth a number of characters."""

import math
from collections.abc import Mapping, Sequence

from libucksd.reply.page import MAX_LINE_CHARS
from libucksd.source.excerpt import Excerpt, docstring_tail
from libucksd.source.terms import count_terms

_NUMBER_CHARS = 5


def select_lines(excerpt: Excerpt, weights: Mapping[int, float], allowance: int, focus: int = 0) -> list[int]:
    """Line numbers: the whole chunk if it fits `allowance`, else its declaration and the stretch that matches best.

    `weights` are those of the question's terms. A `focus` is a line that must be among them.
    """
    _, chunk, lines = excerpt
    numbers: Sequence[int] = range(chunk.start, chunk.end + 1)
    headers = [number for number in (0 if focus else chunk.scope_line, chunk.line, focus) if number]
    apart = {number for number in headers if number not in numbers or 0 < number < focus}
    allowance -= sum(len(lines[number - 1]) + _NUMBER_CHARS for number in apart)

    def costs() -> list[int]:
        return [min(len(lines[number - 1]), MAX_LINE_CHARS) + _NUMBER_CHARS for number in numbers]

    if sum(costs()) > allowance:  # A long docstring gives way before any code does.
        folded = docstring_tail(excerpt)
        numbers = [number for number in numbers if number not in folded or number == focus]
    if sum(costs()) > allowance:
        terms = [count_terms(lines[number - 1]).keys() & weights.keys() for number in numbers]
        numbers = _best_stretch(numbers, costs(), terms, weights, allowance, chunk.line, focus)
    filled = [number for number in numbers if lines[number - 1].strip()]
    return sorted({*headers, *(number for number in numbers if filled and filled[0] <= number <= filled[-1])})


def best_line(excerpt: Excerpt, weights: Mapping[int, float]) -> int:
    values = [math.fsum(weights[term] for term in count_terms(line).keys() & weights.keys()) for line in excerpt.body]
    return excerpt.chunk.start + values.index(max(values))


def _best_stretch(
    numbers: Sequence[int],
    costs: list[int],
    terms: Sequence[set[int]],
    weights: Mapping[int, float],
    allowance: int,
    head: int,
    focus: int,
) -> Sequence[int]:
    best, best_value = numbers[:0], -math.inf
    end = spent = 0
    for start in range(len(numbers)):
        while end < len(numbers) and (end <= start or spent + costs[end] <= allowance):
            spent += costs[end]
            end += 1
        if focus:  # From the top for a definition, and with more above than below for a line inside one.
            value = -abs(focus - (numbers[start] if focus == head else (numbers[start] + 2 * numbers[end - 1]) / 3))
        else:
            value = sum(weights[term] for term in set().union(*terms[start:end]))
            value += 0.1 * sum(weights[term] for line in terms[start:end] for term in line)
            value *= 1.3 if numbers[start] == head else 1
        if value > best_value:
            best, best_value = numbers[start:end], value
        if end == len(numbers):
            break
        spent -= costs[start]
    return best

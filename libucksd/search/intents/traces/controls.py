"""Of all that leads to a client's request, the one way from a button or a form."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.events import has_an_event_attribute
from libucksd.graph.handoffs import end_of_block
from libucksd.graph.links import Link
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, symbol_around
from libucksd.routes.blocks import openers
from libucksd.search.intents.routes.triggers import Trigger, triggers_of
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.terms import count_terms

_MOST_STEPS = 16
_MAX_LINE_CHARS = 400


class Rung(NamedTuple):
    """A line on the way. If its link is not sure, it may not mean the function below."""

    link: Link
    function: Symbol | None  # The innermost around it.
    is_a_control: bool = False


def way_to(search: Search, link: Link) -> Sequence[Rung]:
    """From the top down to that line. One from a control is preferred, and then one with the question's words."""

    def likeliest_first(way: Sequence[Trigger]) -> tuple[bool, int, int]:
        words = count_terms(" ".join(f"{own.name} {own.link.file.relative}" for own in way))
        return not _is_a_control(way[0].link), -len(words.keys() & search.question.terms), len(way)

    def best_way(last: Link) -> tuple[Trigger, ...]:
        return min(_ways(triggers_of(search, [last], _MOST_STEPS)[0]), key=likeliest_first)

    way = best_way(link)
    if way[0].left_out and not _is_a_control(way[0].link):  # It was cut short, as above a generated client.
        way = (*best_way(way[0].link)[:-1], *way)
    names = ["", *(own.name for own in way)]
    return [
        Rung(own.link, _function_around(search.index, own.link, name), _is_a_control(own.link))
        for own, name in zip(way, names, strict=False)
    ]


def _ways(step: Trigger) -> Iterator[tuple[Trigger, ...]]:
    above = [] if _is_a_control(step.link) else [own for own in step.above if not own.is_shown]
    if not above:
        yield (step,)
    yield from ((*way, step) for own in above for way in _ways(own))


def _is_a_control(link: Link) -> bool:
    line = lines_of(link.file.parsed.text)[link.line - 1][:_MAX_LINE_CHARS]
    return has_an_event_attribute(line) or "addEventListener(" in line


def _function_around(index: Index, link: Link, name: str) -> Symbol | None:
    """`name` is what the line above calls it. The index does not list local functions."""
    lines, outer = lines_of(link.file.parsed.text), symbol_around(index, link.file.path, link.line)
    declares = re.compile(rf"\b(?:function|const|let) {re.escape(name)}\b")
    for number in (link.line, *openers(lines, link.line)) if name and name != outer.name else ():
        if declares.search(lines[number - 1][:_MAX_LINE_CHARS]):
            last = end_of_block(lines, number, len(lines))
            return Symbol(index.row_at(link.file.path, number), number, name, "", Kind.FUNCTION, last)
    return outer if outer.kind in (Kind.FUNCTION, Kind.VARIABLE) else None

"""Queues, topics and channels that go by a constant, which a sender and a consumer's decorator both spell."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.graph.events import lines_with
from libucksd.graph.graph import Graph
from libucksd.graph.handoffs import end_of_block
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, symbol_around
from libucksd.source.chunk import Kind
from libucksd.source.syntax.comments import is_comment

_MOST_CONSUMERS = 3
_MAX_LINE_CHARS = 300
_HEAD_LINES = 200  # A file's fields and constructor are looked for in these.
_SENDS = lazy_regex(r"\b(\w++)\s*+(?:\.|->)(?:add|addBulk|send|publish|produce|enqueue|convertAndSend)\(")
_CONSTANT = lazy_regex(r"\b(?:\w++\.)?[A-Z][A-Z0-9_]++\b")
_NAMES_A_QUEUE = lazy_regex(r"(?i)queue|topic|channel")
_CONSUMES = lazy_regex(r"\s*+@\w{0,20}(?:Process|Consume|Listener|Subscribe|Pattern)")
_RUNS = ("process", "handle", "consume", "onMessage")


def queued_in(index: Index, graph: Graph, symbol: Symbol, lines: range) -> Iterator[tuple[int, Symbol]]:
    """Each line that sends to a queue, with a function that takes from it."""
    text = index.excerpt(symbol.row).lines
    for number in lines:
        line = text[number - 1][:_MAX_LINE_CHARS]
        if not (sent := _SENDS.search(line)) or is_comment(line):
            continue
        if line.endswith("(") and number < len(text):
            line += text[number][:_MAX_LINE_CHARS]
        arguments = _CONSTANT.findall(line[sent.end() :])
        field = re.compile(rf"@.*\b{sent[1]}\b")
        injections = [own[:_MAX_LINE_CHARS] for own in text[:_HEAD_LINES] if field.search(own[:_MAX_LINE_CHARS])]
        names = _CONSTANT.findall(" ".join(injections)) or arguments[:1]
        for name in filter(_NAMES_A_QUEUE.search, names):
            found = list(_consumers(index, graph, name))
            if len(found) <= _MOST_CONSUMERS:
                yield from ((number, _branch_for(index, own, arguments)) for own in found)


def _consumers(index: Index, graph: Graph, name: str) -> Iterator[Symbol]:
    for file, number, line in lines_with(index, name):
        if _CONSUMES.match(line) and name in _CONSTANT.findall(line):
            decorated = symbol_around(index, file.path, number)
            if decorated.kind is Kind.FUNCTION:
                yield decorated
            elif decorated.kind is Kind.TYPE:
                yield from [own for method in _RUNS for own in graph.inherited([decorated], method)][:1]


def _branch_for(index: Index, consumer: Symbol, arguments: list[str]) -> Symbol:
    """A consumer with a case for the job that was sent runs only that case."""
    text, lines = index.excerpt(consumer.row).lines, definition_range(index, consumer)
    is_wanted = False
    for number in lines:
        line = text[number - 1][:_MAX_LINE_CHARS].strip()
        is_wanted = line.startswith("case ") and (is_wanted or any(own in arguments for own in _CONSTANT.findall(line)))
        if is_wanted and (last := end_of_block(text, number, lines[-1])) > number:
            row = index.row_at(index.file(consumer.row).path, number)
            return consumer._replace(row=row, line=number, end=last)
    return consumer

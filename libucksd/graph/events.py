"""Events that go by a name: a string that one line sends and another listens for, and the signals of a model."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.graph.graph import Graph
from libucksd.graph.handoffs import end_of_block
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, rows_that_may_hold, symbol_around
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import split

_MOST_LISTENERS = 3  # More are those of a name that many things use.
_MAX_LINE_CHARS = 300
_SENDS = lazy_regex(
    r"(?:(?:\.|->|::)\$?(?i:emit|publish|dispatch|trigger|fire|broadcast|send_task|invoke)\w{0,12}|new CustomEvent)"
    r"""\(\s*+["'`]([\w.:/-]{3,80})["'`]"""
)
_LISTENS = r"(?:\.|->|::|@)\$?(?i:on|once|subscribe|listen|handle|process|OnEvent|add(?:Event)?Listener)\(\s*+\[?"
_OPENS_A_FUNCTION = lazy_regex(r"(?:=>|\bfunc(?:tion)?\b.*|\bdo\b.*|->)\s?\{?$")
_SAVED = lazy_regex(r"\b(?:pre|post)_save\b")
# In Vue, Alpine, JSX, Svelte, Angular or plain HTML.
_EVENT_ATTRIBUTE = lazy_regex(r"""(?:(?<!\S)(?:@|v-on:|x-on:|on:?)[a-zA-Z][\w.:-]{2,40}|\(\w{1,20}\))=["'{]""")


def has_an_event_attribute(line: str) -> bool:
    return bool(_EVENT_ATTRIBUTE.search(line))


def sent_in(index: Index, symbol: Symbol, lines: range) -> Iterator[tuple[int, str]]:
    """Each line that sends an event, with its name. One plain word, such as `close`, says too little."""
    text = index.excerpt(symbol.row).lines
    for number in lines:
        line = text[number - 1][:_MAX_LINE_CHARS]
        if line.endswith("(") and number < len(text):
            line += text[number][:_MAX_LINE_CHARS]
        for name in _SENDS.findall(line):
            if not is_comment(line) and _is_telling(line, name):
                yield number, name


def _is_telling(line: str, name: str) -> bool:
    return len(split(name)) > 1 or "socket" in line.lower()


def listeners(index: Index, graph: Graph, name: str) -> list[Symbol]:
    listens = re.compile(rf"""{_LISTENS}["'`]{re.escape(name)}["'`]""")
    found = [
        own
        for file, number, line in lines_with(index, name)
        if listens.search(line)
        for own in registered_at(index, graph, file, number, name)
    ]
    return found if len(found) <= _MOST_LISTENERS else []


def save_receivers(index: Index, graph: Graph, model: Symbol) -> list[Symbol]:
    """The functions that Django calls when one of that class is saved."""
    sender = re.compile(rf"""\bsender=["']?(?:\w++\.)?{re.escape(model.name)}\b""")
    return [
        own
        for file, number, line in lines_with(index, f"sender {model.name}")
        if sender.search(line) and _SAVED.search(line)
        for own in registered_at(index, graph, file, number, model.name)
    ]


def registered_at(index: Index, graph: Graph, file: File, number: int, name: str) -> list[Symbol]:
    """The function that a line decorates, opens or passes on. One with no name goes by the name that is given."""
    lines = lines_of(file.parsed.text)
    line = lines[number - 1][:_MAX_LINE_CHARS].strip()
    if line.startswith("@"):
        decorated = symbol_around(index, file.path, number)
        return [decorated] if decorated.kind is Kind.FUNCTION else []
    if _OPENS_A_FUNCTION.search(line):
        last = end_of_block(lines, number, len(lines))
        return [Symbol(index.row_at(file.path, number), number, f'"{name}"', "", Kind.FUNCTION, last)]
    sites = graph.sites(file, range(number, number + 1))
    sites = [own for own in sites if own.is_passed or "=>" in line]
    return [symbol for site in sites for symbol in map(graph.symbol, site.callees) if symbol]


def lines_with(index: Index, words: str) -> Iterator[tuple[File, int, str]]:
    for row in rows_that_may_hold(index, words).tolist():
        if index.role_of[row] == Role.SOURCE:
            file, (_, chunk, lines) = index.file(row), index.excerpt(row)
            numbers = (own for own in range(chunk.start, chunk.end + 1) if not is_comment(lines[own - 1]))
            yield from ((file, own, lines[own - 1][:_MAX_LINE_CHARS]) for own in numbers)

"""Where a task, job, event or message is taken up. Queues and buses are not read: its type is the clue."""

import re
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.graph.graph import Graph
from libucksd.graph.links import Link
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, symbol_around
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.syntax.statements import indent_of

_MESSAGE = lazy_regex(r"(?:Task|Job|Worker|Event|Message|Command)(?:\.|$)")
_MESSAGE_FOLDER = lazy_regex(r"(?i)(?:^|/)(?:jobs|events)/")
_JOB = lazy_regex(r"(?:Task|Job|Worker)$")
_RUNS_A_JOB = ("handle", "perform", "execute", "run")
_LISTENS = lazy_regex(r"(?:[hH]andle|[oO]n|[cC]onsume)(?:[A-Z_]|$)|__invoke")
_LISTENER_MARK = lazy_regex(r"[@\[]\w{0,40}(?:Listener|Subscribe|EventHandler|OnEvent)")
# What comes before the type in a line that opens a branch for it.
_BRANCH = r"(?:^\s*+(?:is|case|when) |\binstanceof |\bif \(\w++ is |\bisinstance\(\w++, )[\w.*\\]{0,80}?"
_NEGATED = lazy_regex(r"!|\bnot\b")
_MAX_LINE_CHARS = 300


def consumers(index: Index, graph: Graph, made: Symbol) -> list[Symbol]:
    """A branch of a function comes as that function, with only the branch's lines."""
    folder = _MESSAGE_FOLDER.search(index.file(made.row).relative)
    if index.role_of[made.row] != Role.SOURCE or not (folder or _MESSAGE.search(made.short_name)):
        return []
    found: list[Symbol] = []
    if _JOB.search(made.name) or (folder and "jobs" in folder[0].lower()):
        methods = (own for name in _RUNS_A_JOB for own in graph.inherited([made], name))
        found += [own for own in methods if own.kind is Kind.FUNCTION][:1]
    links = (link for target in graph.targets([made]) for link in graph.users(target))
    found += [own for link in links if link.is_sure for own in _consumer_at(index, link, made.name)]
    return list(dict.fromkeys(found))


def _consumer_at(index: Index, link: Link, name: str) -> Iterator[Symbol]:
    function = symbol_around(index, link.file.path, link.line)
    if function.kind is not Kind.FUNCTION or index.role_of[function.row] != Role.SOURCE:
        return
    lines, own = index.excerpt(function.row).lines, definition_range(index, function)
    text = lines[link.line - 1][:_MAX_LINE_CHARS]
    if branch := re.search(rf"{_BRANCH}\b{re.escape(name)}\b", text):
        if not _NEGATED.search(text[: branch.end()]):
            row = index.row_at(link.file.path, link.line)
            yield function._replace(row=row, line=link.line, end=end_of_block(lines, link.line, own[-1]))
    elif link.use is not Use.CALL and link.line <= function.line + 1:
        heading = " ".join(lines[own.start - 1 : function.line])
        if _LISTENS.match(function.name) or _LISTENER_MARK.search(heading):
            yield function


def end_of_block(lines: Sequence[str], first: int, most: int) -> int:
    """The last line that is indented under the first."""
    opening, last = lines[first - 1], first
    depth = indent_of(opening)
    for number in range(first + 1, most + 1):
        if lines[number - 1][: depth + 1].strip():
            break
        if lines[number - 1].strip():
            last = number
    return last

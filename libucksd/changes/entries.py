"""What sets off a job, a command or a listener. A framework calls its method, so the lines that matter name a type."""

from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definitions_in
from libucksd.graph.graph import Graph
from libucksd.graph.handoffs import consumers
from libucksd.graph.links import Link
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, find_symbols
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Use

_ENTRY = lazy_regex(r"(?i)(?:handle|perform|execute|run)(?:async)?|__invoke")
_RUN_BY_A_FRAMEWORK = lazy_regex(r"(?:Task|Job|Worker|Command|Listener|Subscriber|Middleware)$")
_ITS_FOLDER = lazy_regex(r"(?i)(?:^|/)(?:jobs|workers|commands|listeners|subscribers|middleware)/")
_SERVES_A_METHOD = lazy_regex(r"\s*+(?:async )?def (?:get|post|put|patch|delete)\(self, request\b")
_LISTENS = lazy_regex(r"(?i)handle|on|consume|__invoke")
_TYPE_NAME = lazy_regex(r"\b[A-Z]\w++")
_MOST_TYPES, _DECLARATION_CHARS = 4, 300


def entered_type(index: Index, symbol: Symbol) -> Symbol | None:
    """The job, command, listener or view whose entry method this is."""
    if symbol.kind is not Kind.FUNCTION or not symbol.scope:
        return None
    file = index.file(symbol.row)
    is_a_job = _RUN_BY_A_FRAMEWORK.search(symbol.scope) or _ITS_FOLDER.search(file.relative)
    is_a_view = _SERVES_A_METHOD.match(index.excerpt(symbol.row).lines[symbol.line - 1])
    if not is_a_view and not (is_a_job and _ENTRY.fullmatch(symbol.name)):
        return None
    owner = definitions_in(index, file.path).get(symbol.scope)
    return owner if owner and owner.kind is Kind.TYPE else None


def events_made_for(index: Index, graph: Graph, symbol: Symbol) -> Iterator[Link]:
    """The lines that make an event which this function takes as a listener."""
    if symbol.kind is not Kind.FUNCTION or not _LISTENS.match(symbol.name):
        return
    parameters = index.excerpt(symbol.row).lines[symbol.line - 1][:_DECLARATION_CHARS].partition(symbol.name)[2]
    for name in _TYPE_NAME.findall(parameters)[:_MOST_TYPES]:
        for event in find_symbols(index, name)[:_MOST_TYPES]:
            if event.kind is Kind.TYPE and symbol in consumers(index, graph, event):
                links = (link for target in graph.targets([event]) for link in graph.users(target))
                yield from (link for link in links if link.use is Use.CALL)

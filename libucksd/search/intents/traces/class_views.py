"""A handler that is a class, whose library does the work and calls the repo's code at set points."""

from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import How, Step
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, extent, symbols_at, symbols_named
from libucksd.search.intents.traces.key_lines import Statement, body_of
from libucksd.search.search import Search
from libucksd.source.chunk import Kind

_DELEGATE = lazy_regex(r"\w*(?:serializer|form)\w* = (?:\w++\.)?([A-Z]\w*+)")
_READING = ("list", "retrieve", "get")


def settings_of(index: Index, view: Symbol) -> list[Statement]:
    """The statements above its first method."""
    members = (own for row in extent(index, view) for own in symbols_at(index, row) if own.kind is Kind.FUNCTION)
    end = min((definition_range(index, own).start for own in members), default=definition_range(index, view).stop)
    return [own for own in body_of(index, view) if own.lines.start < end]


def class_hooks(search: Search, view: Symbol, action: str) -> Iterator[Step]:
    """Its own methods for that action, and those of the serializer or form that it names."""
    index, graph, verb = search.index, search.graph, action.removeprefix("partial_")
    names = ("get_queryset",) if verb in _READING else (f"perform_{verb}", "form_valid")
    yield from (Step(view.line, own, How.HOOK) for name in names for own in graph.inherited([view], name)[:1])
    for setting in () if verb in _READING else settings_of(index, view):
        delegate = _DELEGATE.match(setting.text)
        types = [own for own in symbols_named(index, delegate[1]) if own.kind is Kind.TYPE] if delegate else []
        for name in filter(None, ("validate", "clean", verb, "save")) if len(types) == 1 else ():
            yield from (Step(setting.lines.start, own, How.HOOK) for own in graph.inherited(types, name)[:1])

"""What stands before a route's handler: middleware, and the decorators and settings of the handler and its class."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range, symbol_at, symbols_named
from libucksd.routes.candidates import files_with
from libucksd.routes.route import Middleware, Route
from libucksd.search.intents.traces.key_lines import statements
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment

_GUARDS = lazy_regex(
    r"(?i)auth(?!or\b|ors)|login|logged|guard|permission|\bperm\b|require(?!_(?:GET|POST|safe|http))|role|admin|staff"
    r"|jwt|token|(?<!-)secur(?!\w{0,8}header)|protect|\bcan\b|current_?\w*user|anonymous|public"
)
_SETTING = lazy_regex(r"(?:permission|authentication)_\w+ ?=|before_action\b")
_DEFAULT = "DEFAULT_PERMISSION_CLASSES"
_MAX_BODY_LINES, _MAX_CLASS_LINES = 3, 15
_MOST_STATEMENTS, _MAX_STATEMENT_CHARS = 8, 160


def class_guards(index: Index, symbol: Symbol) -> list[str]:
    """Those of the class that a handler is, or is in."""
    file, line = index.file(symbol.row), index.chunk(symbol.row).scope_line if symbol.scope else symbol.line
    if not line:
        return []
    owner, lines = symbol_at(index, index.row_at(file.path, line)), lines_of(file.parsed.text)
    head = range(index.chunk(owner.row).start, index.chunk(owner.row).end + 1)
    settings = [own.text for own in statements(lines, head) if _SETTING.match(own.text)]
    return settings if owner == symbol else [*decorators(index, owner), *settings]


def decorators(index: Index, symbol: Symbol) -> list[str]:
    """Those that sound like a check of who is asking. Their arguments may spell a path, which says nothing."""
    above = range(definition_range(index, symbol).start, symbol.line)
    found = statements(lines_of(index.file(symbol.row).parsed.text), above)
    return [own.text for own in found if _GUARDS.search(own.text.partition("(")[0])]


def guards(index: Index, route: Route) -> list[str]:
    """Its own middleware and wrapper, and whatever else sounds like a check of who is asking."""
    names = [own.written for own in _telling(route)]
    wrapper, is_wrapped, _ = route.written.partition("(")
    if is_wrapped and route.symbol and wrapper.rpartition(".")[2] not in ("", "as_view", route.symbol.name):
        names.append(route.written)
    if route.symbol:
        names += [*class_guards(index, route.symbol), *decorators(index, route.symbol)]
    return list(dict.fromkeys(names))


def guard_lines(search: Search, route: Route) -> Iterator[str]:
    """All but the handler's own decorators, which are quoted with it."""
    shown = _telling(route)
    if shown:
        rest = len(route.middleware) - len(shown)
        places = [f"{own.written} {own.file.path if own.file is not route.file else ''}:{own.line}" for own in shown]
        yield f"Middleware: {', '.join(places)}" + (f", and {rest} router-wide" if rest else "")
    for own in [own for own in shown if _is_a_guard(own)][-1:]:
        yield from _definition(search, own)
    if route.symbol and (found := class_guards(search.index, route.symbol)):
        yield f"On its class: {' '.join(found)}"


def default_guard_lines(search: Search, route: Route) -> Iterator[str]:
    """What Django REST framework checks where a view names no permissions, with the repo's own short classes."""
    index, handler = search.index, route.handler
    if not handler or b"rest_framework" not in handler.file.parsed.source():
        return
    if any("permission_classes" in own for own in guards(index, route)):
        return
    for file in files_with(index, _DEFAULT):
        lines = lines_of(file.parsed.text) if index.roles[index.live[file.path]] == Role.SOURCE else []
        for number in (at for at, text in enumerate(lines, 1) if _DEFAULT in text and not is_comment(text)):
            setting = next(statements(lines, range(number, len(lines) + 1))).text
            yield f"If it is a REST view and no base class sets others: {file.path}:{number} {setting}"
            for name in re.findall(r"\.([A-Z]\w++)", setting):
                yield from (_short_class(index, own) for own in symbols_named(index, name)[:1])


def _short_class(index: Index, symbol: Symbol) -> str:
    file, numbers = index.file(symbol.row), range(symbol.line, definition_range(index, symbol).stop)
    lines = lines_of(file.parsed.text)[numbers.start - 1 : numbers.stop - 1] if len(numbers) <= _MAX_CLASS_LINES else []
    code = [own.strip() for own in lines if own.strip() and not is_comment(own)]
    return " ".join([f" {file.path}:{symbol.line}", *(code or [symbol.name])])


def _telling(route: Route) -> list[Middleware]:
    """What a whole application runs is mostly logging and headers."""
    return [own for own in route.middleware if not own.is_global or _is_a_guard(own)]


def _is_a_guard(middleware: Middleware) -> bool:
    """The package that an argument comes from says nothing."""
    if middleware.body:
        return any(_GUARDS.search(own) for own in _inline(middleware))
    name, _, arguments = middleware.written.partition("(")
    return any(map(_GUARDS.search, (name, *(own.rpartition(".")[2] for own in arguments.split(",")))))


def _inline(middleware: Middleware) -> list[str]:
    """The statements of a function with no name, each after its number."""
    found = statements(lines_of(middleware.file.parsed.text), middleware.body[1:] or middleware.body)
    return [f" {own.lines.start} {own.text[:_MAX_STATEMENT_CHARS]}" for own in found]


def _definition(search: Search, middleware: Middleware) -> Iterator[str]:
    if middleware.body:
        inline = _inline(middleware)
        yield from inline[:_MOST_STATEMENTS]
        yield from [f" … to line {middleware.body[-1]}"] if inline[_MOST_STATEMENTS:] else []
        return
    name = middleware.written.partition("(")[0].rpartition(".")[2]
    sites = search.graph.sites(middleware.file, range(middleware.line, middleware.line + 1))
    declarations = [own for site in sites if site.name == name for own in site.callees]
    for symbol in filter(None, map(search.graph.symbol, declarations[:1])):
        file, lines = search.index.file(symbol.row), range(symbol.line, definition_range(search.index, symbol).stop)
        body = list(statements(lines_of(file.parsed.text), lines))[1:] if len(lines) <= _MAX_BODY_LINES else []
        yield " ".join([f" {symbol.short_name} {file.path}:{symbol.line}", *(own.text for own in body)])

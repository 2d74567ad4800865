"""Questions about a symbol: its definition, callers, callees, implementations and tests."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from libucksd.graph.graph import Edge, Edges, joined
from libucksd.index.symbols import Symbol, extent, find_symbols
from libucksd.search.intents.findings import Backfill, Findings, Hit, Search
from libucksd.search.intents.literals import lines_that_spell
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part, looks_like_code, name_parts
from libucksd.source.syntax.references import Use

_HOW = "matched by name and scope, not by type"
_FEW = 6


class _Named(NamedTuple):
    name: str
    symbols: list[Symbol]  # Its definitions, the likeliest first.


def definition(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := _first_symbol(search, names)):
        return None
    index = search.index
    symbols = [symbol for symbol in named.symbols if search.corpus.allows(symbol.row)]
    users = search.graph.users(named.name, list(Use), search.max_hits // 8)
    if not symbols:
        return _listing(search, named, "uses", users)
    first, own, members = symbols[0], [], []
    for row in extent(index, first):
        chunk = index.chunk(row)
        if row == first.row or (chunk.line == first.line and chunk.kind is Kind.FUNCTION):
            own.append(Hit(row, first.line, "definition"))
        elif chunk.start <= chunk.line <= chunk.end:
            members.append(Hit(row, chunk.line, "member"))
    others = _declarations(symbols[1:], "definition")
    count = f"{len(symbols)} definitions of {named.name}" if others else f"Definition of {first.qualified_name}"
    room = search.max_hits // 6
    lines = [*others[:room], *members[:room], *_hits(users.found, "use")[:room], *members[room : 2 * room]]
    return Findings(f"{count}, then uses ({_HOW})", [*own, *others[:2]], lines)


def callers(search: Search, names: Sequence[str]) -> Findings:
    named = _look_up(search, names[0])
    # A function that is passed on is called too, by whoever gets it.
    edges = search.graph.users(named.name, (Use.CALL, Use.MENTION), search.max_hits)
    calls_first = sorted(edges.found, key=lambda edge: edge.use is not Use.CALL)
    return _listing(search, named, "callers", edges._replace(found=calls_first))


def uses(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := _first_symbol(search, names)):
        return None
    return _listing(search, named, "uses", search.graph.users(named.name, list(Use), search.max_hits))


def imports(search: Search, names: Sequence[str]) -> Findings | None:
    named = _look_up(search, names[0])
    edges = search.graph.users(name_parts(named.name)[-1], [Use.IMPORT], search.max_hits)
    return _listing(search, named, "imports", edges) if edges.found or named.symbols else None


def callees(search: Search, names: Sequence[str]) -> Findings:
    named = _look_up(search, names[0])
    if not named.symbols:
        return _listing(search, named, "callees", Edges())
    symbol = named.symbols[0]
    called = _declarations(search.graph.callees(symbol), "callee")
    remark = f"{symbol.qualified_name}, then its {len(called)} callees in this repo ({_HOW})"
    return Findings(remark, [Hit(symbol.row, symbol.line, "definition"), *called[:3]], called, Backfill.NONE)


def implementations(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := _first_symbol(search, names)):
        return None
    first = next(iter(named.symbols), None)
    if first and first.kind is Kind.FUNCTION:
        return _listing(search, named, "implementations", _overrides(search, named.name, first))
    edges = search.graph.subtypes(named.name, search.max_hits)
    if first and search.index.file(first.row).language == "go":
        edges = joined([edges, Edges(_as_heirs(search.graph.with_same_methods(first)))])
    return _listing(search, named, "implementations", edges)


def tests(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := _first_symbol(search, names)):
        return None
    graph, most, direct = search.graph, search.max_hits, (Use.CALL, Use.MENTION, Use.INHERIT)
    in_tests = graph.users(named.name, direct, most, Role.TEST)
    if in_tests.found:
        return _listing(search, named, "uses in tests", in_tests)
    in_source = graph.users(named.name, direct, _FEW, Role.SOURCE)
    its_callers = graph.enclosing(in_source.found)[:_FEW]
    edges = joined([graph.users(caller.qualified_name, direct, most // 4, Role.TEST) for caller in its_callers])
    is_partial = in_tests.is_partial or in_source.is_partial or edges.is_partial
    findings = _listing(search, named, "tests of its callers", Edges(edges.found, is_partial))
    if not named.symbols:
        return findings
    return findings._replace(remark=f"No test names it. {findings.remark}", backfill=Backfill.SHORT)


def _look_up(search: Search, name: str) -> _Named:
    index = search.index

    def likeliest_first(symbol: Symbol) -> tuple[object, ...]:
        size = sum(index.tokens[extent(index, symbol)].tolist())
        fit = search.ranking.scores[symbol.row] * size**0.15
        return index.role_of[symbol.row], symbol.kind is Kind.VARIABLE, -fit

    symbols = find_symbols(index, name)
    if not symbols and (predicates := find_symbols(index, name + "?")):  # The question mark was part of the name.
        name, symbols = name + "?", predicates
    return _Named(name, sorted(symbols, key=likeliest_first))


def _first_symbol(search: Search, names: Sequence[str]) -> _Named | None:
    """A plain word that names no function or type is just a topic."""
    text = search.question.text
    for name in names:
        named = _look_up(search, name)
        is_code = looks_like_code(name) or len(name_parts(name)) > 1 or "`" in text or "()" in text
        if is_code or any(symbol.kind is not Kind.VARIABLE for symbol in named.symbols):
            return named
    return None


def _overrides(search: Search, written: str, method: Symbol) -> Edges:
    index = search.index
    namesakes = [symbol for symbol in find_symbols(index, method.name) if symbol.kind is Kind.FUNCTION]
    if len(name_parts(written)) == 1:
        return Edges(_as_heirs(namesakes))
    subtypes = search.graph.subtypes(method.scope or method.name, search.max_hits)
    heirs = {index.chunk(edge.row).name for edge in subtypes.found}
    others = [symbol for symbol in namesakes if symbol != method]
    in_heirs = [symbol for symbol in others if last_part(symbol.scope) in heirs]
    return Edges(_as_heirs(in_heirs or others or namesakes), subtypes.is_partial)


def _listing(search: Search, named: _Named, what: str, edges: Edges) -> Findings:
    hits = _hits([edge for edge in edges.found if search.corpus.allows(edge.row)], what)
    remark = f"{named.name}, {what}: {len(hits) or 'none'}{'+' if edges.is_partial else ''} ({_HOW})"
    if not named.symbols:
        if not hits:
            hits = lines_that_spell(search, named.name)
            remark = "lines that spell it follow" if hits else "near matches follow"
        remark = f"No such symbol: {named.name} is not defined here; {remark}"
    bodies = hits[:3] if len(hits) <= _FEW else ()
    backfill = Backfill.NONE if hits or named.symbols else Backfill.SHORT
    return Findings(remark, bodies, hits + _declarations(named.symbols[:1], "definition"), backfill, edges.is_partial)


def _hits(edges: Iterable[Edge], why: str) -> list[Hit]:
    """One line from each definition comes before a second from any."""
    first: dict[int, Hit] = {}
    hits = [Hit(edge.row, edge.line, why) for edge in edges]
    for hit in hits:
        first.setdefault(hit.row, hit)
    return list(dict.fromkeys([*first.values(), *hits]))


def _declarations(symbols: Iterable[Symbol], why: str) -> list[Hit]:
    return [Hit(symbol.row, symbol.line, why) for symbol in symbols]


def _as_heirs(symbols: Iterable[Symbol]) -> list[Edge]:
    return [Edge(symbol.row, symbol.line, Use.INHERIT, 0) for symbol in symbols]

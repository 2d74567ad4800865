"""Questions about a symbol: its definition, callers, callees, implementations and tests."""

from collections.abc import Iterable, Sequence

from libucksd.graph.graph import Edge, Edges, joined
from libucksd.index.symbols import Symbol, definition_range, find_symbols
from libucksd.search.intents.definitions import Named, definition_findings, first_symbol, look_up, symbol_lead, uses_of
from libucksd.search.intents.findings import Backfill, Findings, Hit, Span
from libucksd.search.intents.literals import lines_that_spell
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part, name_parts
from libucksd.source.syntax.references import Use

_HOW = "matched by name and scope, not by type"
_FEW = 6


def definition(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := first_symbol(search, names)):
        return None
    if not any(search.corpus.allows(symbol.row) for symbol in named.symbols):
        return _listing(search, named, "uses", search.graph.users(named.name, list(Use), search.max_hits // 8))
    findings = definition_findings(search, named)
    return findings._replace(leads=[*findings.leads, *uses_of(search, named, findings.spans)])


def callers(search: Search, names: Sequence[str]) -> Findings:
    named = look_up(search, names[0])
    # A function that is passed on is called too, by whoever gets it.
    edges = search.graph.users(named.name, (Use.CALL, Use.MENTION), search.max_hits)
    calls_first = sorted(edges.found, key=lambda edge: edge.use is not Use.CALL)
    return _listing(search, named, "callers", edges._replace(found=calls_first))


def uses(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := first_symbol(search, names)):
        return None
    return _listing(search, named, "uses", search.graph.users(named.name, list(Use), search.max_hits))


def imports(search: Search, names: Sequence[str]) -> Findings | None:
    named = look_up(search, names[0])
    edges = search.graph.users(name_parts(named.name)[-1], [Use.IMPORT], search.max_hits)
    return _listing(search, named, "imports", edges) if edges.found or named.symbols else None


def callees(search: Search, names: Sequence[str]) -> Findings:
    named = look_up(search, names[0])
    if not named.symbols:
        return _listing(search, named, "callees", Edges())
    symbol = named.symbols[0]
    called = _declarations(search.graph.callees(symbol), "callee")
    remark = f"{symbol.qualified_name}, then its {len(called)} callees in this repo ({_HOW})"
    return Findings(
        remark, [Span(symbol.row, symbol.line, "definition", definition_range(search.index, symbol))], called
    )


def implementations(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := first_symbol(search, names)):
        return None
    first = next(iter(named.symbols), None)
    if first and first.kind is Kind.FUNCTION:
        return _listing(search, named, "implementations", _overrides(search, named.name, first))
    edges = search.graph.subtypes(named.name, search.max_hits)
    if first and search.index.file(first.row).language == "go":
        edges = joined([edges, Edges(_as_heirs(search.graph.with_same_methods(first)))])
    return _listing(search, named, "implementations", edges)


def tests(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := first_symbol(search, names)):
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
    return findings._replace(remark=f"No test names it. {findings.remark}")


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


def _listing(search: Search, named: Named, what: str, edges: Edges) -> Findings:
    hits = _hits([edge for edge in edges.found if search.corpus.allows(edge.row)], what)
    remark = f"{named.name}, {what}: {len(hits) or 'none'}{'+' if edges.is_partial else ''} ({_HOW})"
    is_partial = edges.is_partial
    if not named.symbols:
        if not hits:
            hits, count, _ = lines_that_spell(search, named.name)
            remark = "lines that spell it follow" if hits else "no indexed line spells it"
            is_partial = count > len(hits)
        remark = f"No such symbol: no definition of {named.name} was found; {remark}"
    defined = [symbol for symbol in named.symbols[:1] if search.corpus.allows(symbol.row)]
    leads = [symbol_lead(search.index, symbol, "Defined") for symbol in defined]
    return Findings(remark, (), hits, leads, Backfill.NONE if hits or named.symbols else Backfill.LEADS, is_partial)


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

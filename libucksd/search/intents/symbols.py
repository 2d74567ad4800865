"""Questions about a symbol: its definition, callers, uses, callees, implementations and tests."""

from collections.abc import Callable, Sequence

from libucks_client.words import counted
from libucksd.changes.reach import plausible
from libucksd.changes.tags import tag_uses
from libucksd.graph.links import Link, Target, one_a_line
from libucksd.index.symbols import definition_range
from libucksd.search.intents.arguments import argument_hits
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.changes.tests_to_run import covering
from libucksd.search.intents.definitions import Named, definition_findings, first_symbol, look_up, uses_of
from libucksd.search.intents.findings import Findings, Hit, Span
from libucksd.search.intents.listing import allowed, listing, of_links, symbols_meant, undefined
from libucksd.search.intents.next_callers import next_callers
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Bound, Use

_FEW = 6


def definition(search: Search, names: Sequence[str]) -> Findings | None:
    if not (named := first_symbol(search, names)):
        return None
    if not any(search.corpus.allows(symbol.row) for symbol in named.symbols):
        return _answer(search, named, "uses", search.graph.users)
    findings = definition_findings(search, named)
    return findings._replace(leads=[*findings.leads, *uses_of(search, named, findings.spans)])


def callers(search: Search, names: Sequence[str]) -> Findings:
    def calls(target: Target) -> list[Link]:
        # A function that is passed on is called too, by whoever gets it. A type that is only named is not.
        kinds = (Use.CALL,) if target.first.bound == Bound.TYPE else (Use.CALL, Use.MENTION, Use.LABEL)
        links = search.graph.users(target)
        return [link for link in links if link.use in kinds or (link.use is Use.MENTION and not link.is_parsed)]

    def other_uses(target: Target) -> list[Link]:
        return [link for link in search.graph.users(target) if link.use is not Use.IMPORT]

    named = look_up(search, names[0])
    findings = _answer(search, named, "callers", calls)
    if not findings.matches and any(own.kind is Kind.FUNCTION for own in named.symbols[1:]):
        # The likeliest definition may be a type or a field, where a function of that name is what gets called.
        named = named._replace(symbols=sorted(named.symbols, key=lambda own: own.kind is not Kind.FUNCTION))
        findings = _answer(search, named, "callers", calls)
    if named.symbols and not findings.matches:
        # What is never called may still be needed.
        others = _answer(search, named, "never called by name; other uses", other_uses)
        return others if others.matches else findings
    matches = findings.matches or ()
    places = {(own.file, own.line) for own in matches if own.is_sure}
    sure = [hit for hit in findings.hits if hit.why == "definition" or (search.index.file(hit.row), hit.line) in places]
    hits = [*findings.hits, *(() if findings.is_partial else argument_hits(search.index, sure))]
    return findings._replace(hits=hits, preface=[*findings.preface, *next_callers(search, matches)])


def uses(search: Search, names: Sequence[str]) -> Findings | None:
    named = first_symbol(search, names)
    return named and _answer(search, named, "uses", search.graph.users)


def imports(search: Search, names: Sequence[str]) -> Findings | None:
    def importers(target: Target) -> list[Link]:
        return [link for link in search.graph.users(target) if link.use is Use.IMPORT]

    named = look_up(search, names[0])
    if named.symbols:
        return _answer(search, named, "imports", importers)
    findings = undefined(search, named.name, Use.IMPORT)
    return findings if findings.matches else None


def callees(search: Search, names: Sequence[str]) -> Findings:
    named = look_up(search, names[0])
    if not named.symbols:
        return undefined(search, named.name)
    symbol = named.symbols[0]
    lines = definition_range(search.index, symbol)
    called, unresolved = search.graph.callees(search.index.file(symbol.row), lines)
    remark = f"{symbol.qualified_name}, then the {counted(len(called), 'definition')} in this repo that it calls"
    if unresolved:
        remark += f"; it may also call the repo's {', '.join(unresolved[:_FEW])}{', …' if unresolved[_FEW:] else ''}"
    hits = [Hit(own.row, own.line, "callee") for own in called]
    return Findings(remark, [Span(symbol.row, symbol.line, "definition", lines)], hits)


def implementations(search: Search, names: Sequence[str]) -> Findings | None:
    def heirs(target: Target) -> list[Link]:
        is_a_type = target.first.bound in (Bound.TYPE, Bound.MODULE)
        return search.graph.subtypes(target) if is_a_type else search.graph.overrides(target)

    named = first_symbol(search, names)
    return named and _answer(search, named, "implementations", heirs)


def tests(search: Search, names: Sequence[str]) -> Findings | None:
    def in_tests(target: Target) -> list[Link]:
        links = [link for link in search.graph.users(target) if link.use is not Use.IMPORT]
        return [link for link in links if is_in_a_test(search, link)]

    if not (named := first_symbol(search, names)):
        return None
    direct = _answer(search, named, "uses in tests", in_tests)
    if not named.symbols or any(match.is_sure for match in direct.matches or ()):
        return direct
    opening = "No test surely names it" if direct.matches else "No test names it"
    return covering(search, f"{opening}. {named.name}", symbols_meant(search, named))


def _answer(search: Search, named: Named, what: str, links_of: Callable[[Target], Sequence[Link]]) -> Findings:
    def with_tags(target: Target) -> list[Link]:
        links, symbol = list(links_of(target)), search.graph.symbol(target.first)
        if not symbol:
            return links
        return one_a_line([*plausible(search.index, symbol, links), *tag_uses(search.index, symbol)])

    is_of_users = what in ("callers", "uses")
    if named.symbols:
        return listing(search, named, what, with_tags if is_of_users else links_of, folds_tests=is_of_users)
    components = [own for own in search.graph.components(named.name) if is_of_users]
    if not components:
        return undefined(search, named.name)
    links = one_a_line(link for own in components for link in search.graph.component_users(own, named.name))
    return of_links(search, f"{', '.join(own.path for own in components[:_FEW])}, uses", allowed(search, links))

"""The question "what breaks if I change X": what surely refers to it, then what refers to those, and so on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definition_at, definitions_in, short_name
from libucksd.changes.entries import entered_type
from libucksd.changes.reach import Node, Walk
from libucksd.graph.links import Link, one_a_line
from libucksd.index.symbols import Symbol, definition_range
from libucksd.search.intents.changes.call_sites import by_argument_count, context_hits
from libucksd.search.intents.changes.report import hits_of
from libucksd.search.intents.changes.spread import is_in_a_test, spread_of
from libucksd.search.intents.definitions import first_symbol, symbol_lead
from libucksd.search.intents.fields.folding import line_places
from libucksd.search.intents.findings import Findings, Lead, Match, Span
from libucksd.search.intents.listing import allowed, folded_tests, symbols_meant
from libucksd.search.intents.symbols import uses
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.references.table import Bound, Use
from libucksd.source.syntax.languages import BY_NAME

_REMOVAL = lazy_regex(r"(?i)\b(?:renam|remov|delet|drop|mov)\w+ ")
_OF_PARAMETERS = lazy_regex(r"(?i)\b(?:signature|parameter|argument)s?\b")
_MOST_MEANT, _FEW_NAMES = 8, 4
_TOKENS_FOR_A_LINE, _TOKENS_FOR_A_LEAD = 70, 400
_SHARE_FOR_THE_DEFINITION = 0.15  # Of the budget. A longer one is only named.
_SHARE_FOR_CONTEXT = 0.35
_WRAPPER_LINES = 3  # With its declaration and its end.
_MOST_FOLDED = 100
_HEIRS, _POSSIBLE, _IN_TESTS = "Overrides, implementations and subtypes", "Possible", "In tests"
_SHARES = {"": 1, _HEIRS: 0.5, _POSSIBLE: 0.3, _IN_TESTS: 0.15}


def resolve(search: Search, names: Sequence[str]) -> Findings | None:
    index, graph = search.index, search.graph
    if paths := [path for name in names if "." in name for path in paths_like(search.corpus, name)][:_MOST_MEANT]:
        files = [index.files[index.live[path]] for path in paths]
        symbols = [symbol for path in paths for symbol in definitions_in(index, path).values()]
        imports = [link for file in files if BY_NAME[file.language].grammar for link in graph.importers(file)]
        if not symbols and not imports:
            return None
        return _outward(search, ", ".join(paths), symbols, imports, inside=paths)
    named = first_symbol(search, names)
    targets = graph.targets(symbols_meant(search, named)[:_MOST_MEANT]) if named else []
    if not named or len(targets) != 1:
        # Namesakes are answered apart, so that the asker can choose one.
        findings = uses(search, names)
        return (
            findings._replace(remark=f"{findings.remark} | name one to follow it outward")
            if findings and targets
            else findings
        )
    target = targets[0]
    symbol = graph.symbol(target.first) or symbols_meant(search, named)[0]
    heirs = graph.subtypes(target) if target.first.bound == Bound.TYPE else graph.overrides(target)
    findings = _outward(search, short_name(symbol.qualified_name), [symbol, *_overriding(search, symbol, heirs)], heirs)
    if span := _if_short(search, symbol):
        wrapped = (_if_short(search, own) for own in _wrapped_by(search, symbol))
        return findings._replace(spans=[span, *filter(None, wrapped)])
    return findings._replace(leads=[symbol_lead(index, symbol, "Defined"), *findings.leads])


def _overriding(search: Search, symbol: Symbol, heirs: Sequence[Link]) -> list[Symbol]:
    """They must change with it, and so must the lines that call them directly."""
    found = (definition_at(search.index, link.file.path, link.line) for link in heirs if link.is_sure)
    return [own for own in found if own and own.name == symbol.name and symbol.kind is not Kind.TYPE]


def _wrapped_by(search: Search, symbol: Symbol) -> list[Symbol]:
    """The one function that does the work of a very short one."""
    lines = range(symbol.line, definition_range(search.index, symbol).stop)
    if symbol.kind is not Kind.FUNCTION or len(lines) > _WRAPPER_LINES:
        return []
    called = search.graph.callees(search.index.file(symbol.row), lines).symbols
    functions = [own for own in called if own.kind is Kind.FUNCTION]
    return functions if len(functions) == 1 else []


def _if_short(search: Search, symbol: Symbol) -> Span | None:
    """What would break depends on what the definition does."""
    lines, text = definition_range(search.index, symbol), search.index.excerpt(symbol.row).lines
    size = sum(len(text[number - 1]) + 1 for number in lines)
    fits = size <= _SHARE_FOR_THE_DEFINITION * CHARS_PER_TOKEN * search.max_tokens
    return Span(symbol.row, symbol.line, "definition", lines) if fits and search.corpus.allows(symbol.row) else None


def _outward(
    search: Search, title: str, seeds: Sequence[Symbol], extra: Sequence[Link], inside: Sequence[str] = ()
) -> Findings:
    """`extra` are lines that depend on the seeds without using them. What is `inside` those files changes with them."""
    walk = Walk(search.index, search.graph)
    spread = spread_of(search, walk, seeds, extra)
    visits = spread.visits
    direct = one_a_line([*extra, *(link for visit in visits if not visit.node.depth for link in visit.links)])
    direct = allowed(search, (link for link in direct if link.file.path not in inside))
    further = [visit.node for visit in visits if visit.node.depth > 1 and search.corpus.allows(visit.node.symbol.row)]

    name = "" if inside else seeds[0].name
    findings = _direct(search, title, name, direct, [link for link in extra if link.use is Use.INHERIT])
    # What loses its name, its place or its parameters breaks no further than the lines that name it.
    is_local = _REMOVAL.search(search.question.text) or _OF_PARAMETERS.search(search.question.text)
    most = 0 if is_local else search.max_tokens // _TOKENS_FOR_A_LEAD
    sure = {visit.node.symbol: [link for link in visit.links if link.is_sure] for visit in visits}
    leads = [_lead(search, node, _line_of(search, node, sure), len(further), most) for node in further[:most]]
    remarks = [findings.remark, *_counts(further, spread.test_paths), *_unfollowed(spread.unfollowed)]
    if walk.went_by_types:
        remarks.append("a job, command or listener is used where its type is")
    return findings._replace(
        remark=" | ".join(remarks), leads=leads, preface=[*spread.route_lines(), *findings.preface]
    )


def _direct(search: Search, title: str, name: str, links: Sequence[Link], heirs: Sequence[Link]) -> Findings:
    """Each kind of line has its share of the room, so that many of one kind do not crowd out the others."""
    most = max(search.max_tokens // _TOKENS_FOR_A_LINE, _FEW_NAMES)
    places = {(link.file.path, link.line) for link in heirs}
    sections: dict[str, list[Link]] = {own: [] for own in _SHARES}
    is_removal = bool(_REMOVAL.search(search.question.text))
    imports = [] if is_removal else _imports_beside_uses(links)
    uses = list(filterfalse(set(imports).__contains__, links))
    for link in uses:
        if (link.file.path, link.line) in places and link.is_sure:
            sections[_HEIRS].append(link)
        elif is_in_a_test(search, link):
            sections[_IN_TESTS].append(link)
        else:
            sections["" if link.is_sure else _POSSIBLE].append(link)
    hits, preface = [], folded_tests(search, uses)
    if preface:
        preface = [preface[0], *(_by_arguments(search, name, sections[_IN_TESTS]) or preface[1:])]
        sections[_IN_TESTS] = []
    if imports:
        where = f": {line_places(imports)}" if len(imports) <= _MOST_MEANT else ""
        preface.append(f"Imports, {len(imports):,} of those lines{where}")
    for section, own in sections.items():
        shown = sorted(own, key=lambda link: not link.is_sure)[
            : math.ceil(most * (1 if search.corpus.narrowing else _SHARES[section]))
        ]
        if section == _IN_TESTS:
            shown = [link for link in shown if link.is_sure]
        count = f" ({len(shown)} of {len(own):,})" if len(shown) < len(own) else ""
        hits += hits_of(search, shown, section and f"{section}{count}:")
    if not is_removal and len(sections[""]) <= most:
        room = _SHARE_FOR_CONTEXT * CHARS_PER_TOKEN * search.max_tokens
        hits += context_hits(search.index, sections[""], room)
    sure = sum(link.is_sure for link in links)
    counts = f"{sure:,} sure and {len(links) - sure:,} possible" if sure < len(links) else f"{sure:,}"
    remark = f"{title}, direct uses{' and overrides or subtypes' if heirs else ''}: {counts if links else 'none found'}"
    if links and not any(is_in_a_test(search, link) for link in links) and not search.corpus.narrowing:
        remark += ", none found in tests"
    if unread := search.graph.unread_files:
        remark += f" ({counted(unread, 'more file')} with that name not read)"
    matches = [Match(link.file, link.line, link.is_sure) for link in links]
    return Findings(remark, hits=hits, is_partial=len(sections[""]) > most, preface=preface, matches=matches)


def _imports_beside_uses(links: Sequence[Link]) -> list[Link]:
    """Those say nothing that the uses in their files do not."""
    users = {link.file for link in links if link.use is not Use.IMPORT and link.is_sure}
    return [link for link in links if link.use is Use.IMPORT and link.file in users]


def _by_arguments(search: Search, name: str, links: Sequence[Link]) -> list[str]:
    """Lines that are not quoted, by how many arguments they pass, if that differs."""
    sure = [link for link in links if link.is_sure]
    groups = by_argument_count(search.index, sure, name) if name and len(sure) <= _MOST_FOLDED else {}
    if len(groups.keys() - {None}) < 2:
        return []
    return [
        f"{'others' if count is None else 'with ' + counted(count, 'argument')}: {line_places(own)}"
        for count, own in groups.items()
    ]


def _lead(search: Search, node: Node, line: int, count: int, most: int) -> Lead:
    assert node.via
    title = f"Further out, nearest first ({most} of {count:,})" if count > most else "Further out, nearest first"
    used = entered_type(search.index, node.via) or node.via
    name = f"{short_name(node.symbol.qualified_name)} (uses {used.name}{f' at {line}' if line else ''})"
    return Lead(node.symbol.row, definition_range(search.index, node.symbol), name, title)


def _line_of(search: Search, node: Node, links: Mapping[Symbol, Sequence[Link]]) -> int:
    """Where it refers to the definition before it, or 0."""
    file, lines = search.index.file(node.symbol.row), definition_range(search.index, node.symbol)
    before = links[node.via] if node.via else ()
    return next((link.line for link in before if link.file is file and link.line in lines), 0)


def _counts(further: Sequence[Node], test_paths: set[str]) -> Iterator[str]:
    if further:
        yield f"{counted(len(further), 'more definition')} through those, up to {further[-1].depth} steps away"
    if test_paths:
        yield f"{counted(len(test_paths), 'test file')} on the way"


def _unfollowed(nodes: Sequence[Node]) -> Iterator[str]:
    if nodes:
        names = ", ".join(short_name(node.symbol.qualified_name) for node in nodes[:_FEW_NAMES])
        more = f" and {len(nodes) - _FEW_NAMES:,} more" if nodes[_FEW_NAMES:] else ""
        yield f"there may be more, since the uses of {names}{more} were not followed"

"""A symbol alone: its whole definition, and a few leads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.graph import Graph
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, extent, find_symbols, rows_that_may_hold
from libucksd.search.intents.findings import Findings, Lead, Span, lead_to
from libucksd.search.intents.outline import outline_of
from libucksd.search.intents.phrasings import NAME
from libucksd.search.paths import paths_like
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.names import looks_like_code, name_parts
from libucksd.source.references.table import Use
from libucksd.source.syntax.languages import BY_NAME, Rule

_MOST_NAMESAKES, _MOST_USES = 4, 4
_TOKENS_FOR_A_USE = 200  # Of the definition, so that the leads stay a small part of the reply.
_NUMBERING = 1.2  # What line numbers add.
_MOST_COMPARED = 50
_FILES_FOR_USES = 6  # A few leads are not worth reading more.
_IN_FILE = lazy_regex(r"(?P<path>.+[./]\w+)::?(?P<name>[^:].*)")
_EXTENDS_A_TYPE = lazy_regex(r"\s*(?:\w+ )?(?:impl|extension|defimpl)\b")


class Named(NamedTuple):
    name: str
    symbols: list[Symbol]  # Its definitions, the likeliest first.


def look_up(search: Search, name: str) -> Named:
    """A name may follow a path and a colon."""
    index, in_file = search.index, _IN_FILE.fullmatch(name)
    if in_file and (paths := paths_like(search.corpus, in_file["path"])):
        named = look_up(search, in_file["name"])
        return Named(name, [symbol for symbol in named.symbols if index.file(symbol.row).path in paths])
    symbols = _as_spelled(index, name, find_symbols(index, name.lstrip("%"))) or _inherited(search, name)
    if name.startswith((".", "#", "%")):  # A selector. Sass may spell its first part as `&`.
        lines = ((own, index.excerpt(own.row).lines[own.line - 1]) for own in symbols)
        symbols = [own for own, line in lines if name in line or line.lstrip().startswith("&")]
    for mark in "?!":  # Part of the name in Ruby and Elixir, though it reads as the end of a sentence.
        if not symbols and (marked := find_symbols(index, name + mark)):
            name, symbols = name + mark, marked
    if not symbols and name.endswith("="):  # One declaration may define both a getter and its setter.
        symbols = find_symbols(index, name[:-1])
    shares = rank(search).of_files if len({int(index.file_of[symbol.row]) for symbol in symbols}) > 1 else {}

    def likeliest_first(symbol: Symbol) -> tuple[object, ...]:
        extends = _EXTENDS_A_TYPE.match(index.excerpt(symbol.row).lines[symbol.line - 1]) is not None
        share = shares.get(int(index.file_of[symbol.row]), 0)
        # Of two in one file, the shorter is often a stub for the other.
        code = index.tokens[symbol.row] * (100 - int(index.traits.comments[symbol.row]))
        depth = symbol.scope.count(".") + 1 if symbol.scope else 0
        return index.role_of[symbol.row], symbol.kind is Kind.VARIABLE, extends, -share, depth, -code

    return Named(name, sorted(symbols, key=likeliest_first))


def _as_spelled(index: Index, name: str, symbols: list[Symbol]) -> list[Symbol]:
    """The index drops sigils, but in JavaScript `$Shape` and `Shape` are two names."""
    bare, has_dollar = name_parts(name)[-1:], "$" in name
    lines = {symbol: index.excerpt(symbol.row).lines[symbol.line - 1] for symbol in symbols[:_MOST_COMPARED]}
    others = {
        own
        for own, line in lines.items()
        if (f"${bare[0]}" in line.partition("=")[0].partition(" extends ")[0].partition("(")[0]) != has_dollar
    }
    rules = {own: BY_NAME[index.file(own.row).language].rules for own in others}
    return [own for own in symbols if own not in others or Rule.DOLLAR_IS_A_LETTER not in rules[own]] or symbols


def _inherited(search: Search, written: str) -> list[Symbol]:
    *owners, name = name_parts(written) or [""]
    if not owners or not find_symbols(search.index, name):
        return []
    return search.graph.inherited(find_symbols(search.index, ".".join(owners))[:_MOST_NAMESAKES], name)


def _is_symbol(search: Search, named: Named) -> bool:
    """A plain word that names no function or type is just a topic."""
    text = search.question.text
    if not named.symbols and not re.fullmatch(NAME, named.name.rpartition(":")[2]):  # It may be a flag or a suffix.
        return False
    if named.symbols and named.name[0] in ".#%$@-":
        return True
    is_code = looks_like_code(named.name) or len(name_parts(named.name)) > 1 or "`" in text or "()" in text
    return is_code or any(symbol.kind is not Kind.VARIABLE for symbol in named.symbols)


def first_symbol(search: Search, names: Sequence[str]) -> Named | None:
    return next((named for name in names if _is_symbol(search, named := look_up(search, name))), None)


def definition_findings(search: Search, named: Named) -> Findings:
    """At least one of its definitions must be within the search's path."""
    index = search.index
    symbols = [symbol for symbol in named.symbols if search.corpus.allows(symbol.row)]
    first = symbols[0]
    shown = [symbol for symbol in symbols if symbol == first or _is_overload(index, symbol, first)]
    others = [symbol for symbol in symbols if symbol not in shown]
    spans = [Span(symbol.row, symbol.line, "definition", definition_range(index, symbol)) for symbol in shown]
    leads = [symbol_lead(index, symbol, "Also defined") for symbol in others[:_MOST_NAMESAKES]]
    remark = f"{len(symbols)} definitions of {named.name}" if others else ""
    rows = extent(index, first)
    if first.kind is Kind.TYPE and _NUMBERING * index.tokens[rows].sum() > 0.9 * search.max_tokens and rows[1:]:
        # Its first members would say less than a list of them all.
        head = range(spans[0].lines.start, index.chunk(first.row).end + 1)
        members = [lead for lead in outline_of(index, rows) if lead.lines.start > head[-1]]
        whole = (
            f"{first.qualified_name} is too long to quote (lines {head.start}-{spans[0].lines[-1]}), so it is outlined"
        )
        return Findings(
            " | ".join(filter(None, (remark, whole))), [spans[0]._replace(lines=head)], leads=leads + members
        )
    return Findings(remark, spans, leads=leads)


def uses_of(search: Search, named: Named, spans: Sequence[Span]) -> list[Lead]:
    index = search.index
    chars = sum(len(index.excerpt(span.row).lines[number - 1]) for span in spans for number in span.lines)
    most = min(1 + chars // (CHARS_PER_TOKEN * _TOKENS_FOR_A_USE), _MOST_USES)
    spelled = set(rows_that_may_hold(index, named.symbols[0].name).tolist())
    if spelled <= {span.row for span in spans} or not search.is_graph_begun:
        return []
    graph, own = Graph(index, search.corpus.tables, _FILES_FOR_USES), spans[0]
    symbols = [symbol for symbol in named.symbols if (symbol.row, symbol.line) == (own.row, own.focus)]
    links = [link for target in graph.targets(symbols) for link in graph.users(target)]
    quoted = {(index.file(span.row).path, number) for span in spans for number in span.lines}
    places = [(link.file.path, link.line) for link in links if link.is_sure and link.use is not Use.IMPORT]
    rows = [index.row_at(*place) for place in places if place not in quoted]
    rows = sorted(filter(search.corpus.allows, rows), key=lambda row: index.role_of[row])
    leads = list(dict.fromkeys(lead_to(index, row) for row in rows))
    is_whole = len(leads) <= most and not graph.unread_files and all(link.is_sure for link in links)
    return [lead._replace(title="Used in" if is_whole else "Used in, among others") for lead in leads[:most]]


def symbol_lead(index: Index, symbol: Symbol, title: str) -> Lead:
    return Lead(symbol.row, definition_range(index, symbol), symbol.short_name, title)


def _is_overload(index: Index, symbol: Symbol, first: Symbol) -> bool:
    is_beside = index.file_of[symbol.row] == index.file_of[first.row] and symbol.scope == first.scope
    return bool(is_beside and symbol.kind is first.kind and (first.kind is Kind.FUNCTION or symbol.row == first.row))

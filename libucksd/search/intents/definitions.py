"""A symbol alone: its whole definition, and a few leads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, extent, find_symbols
from libucksd.search.intents.findings import Findings, Lead, Span, lead_to
from libucksd.search.intents.outline import outline_of
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.names import looks_like_code, name_parts
from libucksd.source.syntax.references import Use

_MOST_NAMESAKES, _MOST_USES = 4, 4
_TOKENS_FOR_A_USE = 200  # Of the definition, so that the leads stay a small part of the reply.
_NUMBERING = 1.2  # What line numbers add.
_EXTENDS_A_TYPE = re.compile(r"\s*(?:\w+ )?(?:impl|extension|defimpl)\b")


class Named(NamedTuple):
    name: str
    symbols: list[Symbol]  # Its definitions, the likeliest first.


def look_up(search: Search, name: str) -> Named:
    index = search.index
    symbols = find_symbols(index, name)
    if not symbols and (predicates := find_symbols(index, name + "?")):  # The question mark was part of the name.
        name, symbols = name + "?", predicates
    shares = rank(search).of_files if len({int(index.file_of[symbol.row]) for symbol in symbols}) > 1 else {}

    def likeliest_first(symbol: Symbol) -> tuple[object, ...]:
        extends = _EXTENDS_A_TYPE.match(index.excerpt(symbol.row).lines[symbol.line - 1]) is not None
        share = shares.get(int(index.file_of[symbol.row]), 0)
        # Of two in one file, the shorter is often a stub for the other.
        code = index.tokens[symbol.row] * (100 - int(index.traits.comments[symbol.row]))
        depth = symbol.scope.count(".") + 1 if symbol.scope else 0
        return index.role_of[symbol.row], symbol.kind is Kind.VARIABLE, extends, -share, depth, -code

    return Named(name, sorted(symbols, key=likeliest_first))


def _is_symbol(search: Search, named: Named) -> bool:
    """A plain word that names no function or type is just a topic."""
    text = search.question.text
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
    edges = search.graph.users(named.name, (Use.CALL, Use.INHERIT, Use.MENTION), 2 * most).found
    own = {(index.file(span.row).path, number) for span in spans for number in span.lines}
    rows = dict.fromkeys(edge.row for edge in edges if (index.file(edge.row).path, edge.line) not in own)
    return list(dict.fromkeys(lead_to(index, row, "Named in") for row in rows))[:most]


def symbol_lead(index: Index, symbol: Symbol, title: str) -> Lead:
    return Lead(symbol.row, definition_range(index, symbol), ".".join(symbol.qualified_name.split(".")[-2:]), title)


def _is_overload(index: Index, symbol: Symbol, first: Symbol) -> bool:
    is_beside = index.file_of[symbol.row] == index.file_of[first.row] and symbol.scope == first.scope
    return bool(is_beside and symbol.kind is first.kind is Kind.FUNCTION)

"""Leads for questions about a symbol: its definition, callers, callees, implementations and tests."""

import re
from collections.abc import Callable, Iterable

from libucksd.graph.graph import Edge, Graph
from libucksd.index.symbols import Symbol, extent, find_symbols
from libucksd.search.intents.findings import Hit, Inquiry, Lead, Rest
from libucksd.search.intents.literals import lines_that_spell
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import SEPARATOR, looks_like_code, name_parts
from libucksd.source.syntax.references import Use

_HOW = "matched by name and scope, not by type"
_NOUN = (
    "(?:function|method|class|type|interface|trait|protocol|struct|module|macro|variable|constant|symbol|def|fn|func)"
)
_NAME = rf"[$@]?[^\W\d]\w*(?:(?:{SEPARATOR})\$?\w+)*[?!]??"
_X = rf"(?:the )?(?:{_NOUN} )?`?(?P<name>{_NAME})(?:\(\))?`?(?: {_NOUN})?"
_WHO = r"(?:who|what|which)(?: else| code| \w+s)?(?: all)?"
_ASK = r"(?:(?:find|list|show(?: me)?|get|(?:who|what|where) are) )?(?:all )?(?:the )?"
_FEW = 6


def symbol_lead(inquiry: Inquiry, text: str) -> Lead | None:
    text = " ".join(text.split())
    for pattern, answer in _QUESTIONS if len(text) < 300 else ():
        if match := re.fullmatch(rf"(?:{pattern})(?: in (?:this|the) \w+)? ?[?.]?", text, re.IGNORECASE):
            name = match["name"]
            symbols = find_symbols(inquiry.index, name)
            if not symbols and (marked := find_symbols(inquiry.index, name + "?")):
                name, symbols = name + "?", marked
            is_code = bool(looks_like_code(name) or name_parts(name)[1:] or "`" in text or "()" in text)
            # A plain word may just be a topic.
            is_symbol = is_code or any(s.kind is not Kind.VARIABLE for s in symbols)
            if is_symbol or answer in (_Asked.calls, _Asked.callees, _Asked.imports):
                return answer(_Asked(inquiry, name, symbols))
    return None


class _Asked:
    def __init__(self, inquiry: Inquiry, name: str, symbols: list[Symbol]) -> None:
        self._inquiry, self._index, self._graph = inquiry, inquiry.index, Graph(inquiry)
        self._name = name
        self._symbols = sorted(symbols, key=self._rank)

    def _rank(self, symbol: Symbol) -> tuple[object, ...]:
        index = self._index
        size = sum(index.tokens[extent(index, symbol)].tolist())
        fit = self._inquiry.ranking.scores[symbol.row] * size**0.15
        return index.role_of[symbol.row], symbol.kind is Kind.VARIABLE, -fit

    def definition(self) -> Lead:
        index, name = self._index, self._name
        symbols = [symbol for symbol in self._symbols if self._inquiry.allows(symbol.row)]
        users = self._graph.users(name, list(Use), self._inquiry.most // 8)
        if not symbols:
            return self._listing("uses", users)
        own, inner = [], []
        for row in extent(index, symbols[0]):
            chunk = index.chunk(row)
            if row == symbols[0].row or (chunk.line == symbols[0].line and chunk.kind is Kind.FUNCTION):
                own.append(Hit(row, symbols[0].line, "definition"))
            elif chunk.start <= chunk.line <= chunk.end:
                inner.append(Hit(row, chunk.line, "member"))
        others = _declarations(symbols[1:], "definition")
        count = f"{len(symbols)} definitions of {name}" if others else f"Definition of {symbols[0].qualified_name}"
        uses, room = _spots(users, "use"), self._inquiry.most // 6
        lines = [*others[:room], *inner[:room], *uses[:room], *inner[room : 2 * room]]
        return Lead(f"{count}, then uses ({_HOW})", [*own, *others[:2]], lines)

    def calls(self) -> Lead:
        edges = self._graph.users(self._name, (Use.CALL, Use.MENTION), self._inquiry.most)
        # A function that is passed on is called too, by whoever gets it.
        return self._listing("callers", sorted(edges, key=lambda edge: edge.use is not Use.CALL))

    def uses(self) -> Lead:
        return self._listing("uses", self._graph.users(self._name, list(Use), self._inquiry.most))

    def imports(self) -> Lead | None:
        edges = self._graph.users(name_parts(self._name)[-1], [Use.IMPORT], self._inquiry.most)
        return self._listing("imports", edges) if edges or self._symbols else None

    def callees(self) -> Lead:
        if not self._symbols:
            return self._listing("callees", [])
        symbol = self._symbols[0]
        called = _declarations(self._graph.callees(symbol), "callee")
        remark = f"{symbol.qualified_name}, then its {len(called)} callees in this repo ({_HOW})"
        return Lead(remark, [Hit(symbol.row, symbol.line, "definition"), *called[:3]], called, Rest.NOTHING)

    def implementations(self) -> Lead:
        index, graph, first = self._index, self._graph, next(iter(self._symbols), None)
        if first and first.kind is Kind.FUNCTION:
            namesakes = [s for s in find_symbols(index, first.name) if s.kind is Kind.FUNCTION]
            if name_parts(self._name)[1:]:
                heirs = {index.chunk(edge.row).name for edge in graph.subtypes(first.scope or first.name)}
                others = [symbol for symbol in namesakes if symbol != first]
                namesakes = [s for s in others if s.scope.rpartition(".")[2] in heirs] or others or namesakes
            return self._listing("implementations", [Edge(s.row, s.line, Use.INHERIT, 0) for s in namesakes])
        edges = graph.subtypes(self._name)
        if first and index.file(first.row).language == "go":
            edges += [Edge(s.row, s.line, Use.INHERIT, 0) for s in graph.with_same_methods(first)]
        return self._listing("implementations", edges)

    def tests(self) -> Lead:
        graph, most, direct = self._graph, self._inquiry.most, (Use.CALL, Use.MENTION, Use.INHERIT)
        if edges := graph.users(self._name, direct, most, Role.TEST):
            return self._listing("uses in tests", edges)
        callers = graph.enclosing(graph.users(self._name, direct, _FEW, Role.SOURCE))[:_FEW]
        edges = [
            edge for caller in callers for edge in graph.users(caller.qualified_name, direct, most // 4, Role.TEST)
        ]
        lead = self._listing("tests of its callers", edges)
        return lead._replace(remark=f"No test names it. {lead.remark}", rest=Rest.A_LITTLE) if self._symbols else lead

    def _listing(self, what: str, edges: list[Edge]) -> Lead:
        spots = _spots([edge for edge in edges if self._inquiry.allows(edge.row)], what)
        count = f"{len(spots) or 'none'}{'+' * self._graph.partial}"
        remark = f"{self._name}, {what}: {count} ({_HOW})"
        if not self._symbols:
            if not spots:
                spots = lines_that_spell(self._inquiry, self._name)
                remark = "lines that spell it follow" if spots else "near matches follow"
            remark = f"No such symbol: {self._name} is not defined here; {remark}"
        bodies = spots[:3] if len(spots) <= _FEW else ()
        rest = Rest.NOTHING if spots or self._symbols else Rest.A_LITTLE
        return Lead(
            remark, bodies, spots + _declarations(self._symbols[:1], "definition"), rest, False, self._graph.partial
        )


def _spots(edges: Iterable[Edge], why: str) -> list[Hit]:
    """One line from each definition comes before a second from any."""
    first: dict[int, Hit] = {}
    spots = [Hit(edge.row, edge.line, why) for edge in edges]
    for spot in spots:
        first.setdefault(spot.row, spot)
    return list(dict.fromkeys([*first.values(), *spots]))


def _declarations(symbols: Iterable[Symbol], why: str) -> list[Hit]:
    return [Hit(symbol.row, symbol.line, why) for symbol in symbols]


_QUESTIONS: list[tuple[str, Callable[[_Asked], Lead | None]]] = [
    (pattern.replace("X", _X), answer)
    for answer, patterns in {
        _Asked.tests: (
            r"(?:what|which) (?:tests?|specs?) (?:covers?|exercises?|tests?|checks?|calls?|uses?|are there for) X",
            rf"(?:{_ASK}|are there (?:any )?)(?:unit )?(?:tests?|specs?) (?:for|of|covering|that cover) X",
            r"(?:(?:where|how) )?is X (?:tested|covered)",
            r"what tests X",
        ),
        _Asked.calls: (
            rf"{_WHO} (?:calls?|invokes?|is calling|instantiates?) X",
            rf"{_ASK}(?:callers?|call ?sites?|calls) (?:of|to|for) X",
            r"(?:from )?where (?:is|does) X (?:get |being )?(?:called|invoked|instantiated)(?: from)?",
            r"X callers",
        ),
        _Asked.uses: (
            rf"{_WHO} (?:uses?|references?|depends? on) X",
            rf"{_ASK}(?:uses|users|usages?|references) (?:of|to) X",
            r"where is X (?:used|referenced)",
        ),
        _Asked.imports: (rf"{_WHO} imports? X", r"where is X imported", rf"{_ASK}import(?:er)?s of X"),
        _Asked.callees: (
            r"(?:what|which)(?: \w+s)? does X (?:call|invoke)",
            rf"{_ASK}(?:callees of|(?:functions|methods) called (?:by|from|in)) X",
        ),
        _Asked.implementations: (
            rf"{_WHO} (?:implements?|extends?|subclass(?:es)?|overrides?|(?:inherits?|derives?) from|conforms? to) X",
            rf"{_ASK}(?:implementations|implement[eo]rs|subclasses|subtypes|overrides) of X",
            rf"{_ASK}(?:classes|types) that (?:implement|extend|inherit from) X",
        ),
        _Asked.definition: (
            r"X",
            r"where(?: is|'s) X(?: defined| declared| implemented)?",
            rf"(?:{_ASK}(?:definition|implementation|source|code) (?:of|for)|find|show(?: me)?|what is) X",
            r"X definition",
        ),
    }.items()
    for pattern in patterns
]

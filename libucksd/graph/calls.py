"""The steps that running a definition may take next: its calls, with constructors and overrides in their place."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.events import listeners, save_receivers, sent_in
from libucksd.graph.graph import Graph
from libucksd.graph.handoffs import consumers
from libucksd.graph.outgoing import Site
from libucksd.graph.queues import queued_in
from libucksd.graph.source import Declaration
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, definition_range, symbols_named
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part
from libucksd.source.references.table import Bound
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.languages import BY_NAME
from libucksd.source.terms import split

_MOST_GUESSES, _MOST_NARROWED = 3, 10
_MOST_OVERRIDES = 40
_QUALIFIER = lazy_regex(r"\b\w++\.(?=[A-Z])")
_ENQUEUES = lazy_regex(r"\b([A-Z]\w*+)(?:::dispatch(?:Sync|If|Unless)?\(|\.perform_(?:later|async|now|in|at)\b)")
_ON_SUPER = lazy_regex(r"(?<![\w.])(?:super(?:\([^()]*+\))?\.|base\.|parent::)(\w++)")
_DECLARES_A_LOCAL = lazy_regex(r"\s++(?:const|let) ")
_CREATES = lazy_regex(r"\b([A-Z]\w*+)\.objects\.(?:get_or_|update_or_)?create\(")


class How(Enum):
    CALLED = auto()
    PASSED = auto()  # As a callback.
    REQUESTED = auto()  # Over HTTP.
    LIKELY_REQUESTED = auto()  # By a URL that lacks the start of the route's path.
    OVERRIDE = auto()  # Of the method that is called.
    SENT = auto()  # On a channel of the same name.
    HANDED = auto()  # A task or an event, to code that takes up those of its type.
    HEARD = auto()  # By a listener for an event of that name.
    QUEUED = auto()  # For a consumer whose decorator spells the same constant.
    HOOK = auto()  # A method that a library runs for the class.
    GUESSED = auto()  # By its name alone.


class Step(NamedTuple):
    line: int
    callee: Symbol
    how: How


class Calls:
    def __init__(self, index: Index, graph: Graph, requests: Callable[[File, range], Iterable[Step]]) -> None:
        self._index, self._graph, self._requests = index, graph, requests
        self._steps: dict[tuple[Symbol, frozenset[str] | None], list[Step]] = {}
        self._overrides: dict[Declaration, list[Symbol]] = {}
        self._namesakes: dict[tuple[str, str], list[Symbol]] = {}
        self._makers: dict[Symbol, list[Symbol]] = {}
        self._consumers: dict[Symbol, list[Symbol]] = {}

    def of(self, symbol: Symbol, names: frozenset[str] | None = None) -> Sequence[Step]:
        """In the order of its lines, each callee once. Definitions inside it are part of it.

        Given `names`, only those methods' overrides are looked for.
        """
        if (symbol, names) not in self._steps:
            file, lines = self._index.file(symbol.row), definition_range(self._index, symbol)
            steps = [step for site in self._graph.sites(file, lines) for step in self._steps_at(symbol, site, names)]
            steps += [*self._requests(file, lines), *self._enqueued(symbol, lines), *self._saved(symbol, lines)]
            steps += self._heard(symbol, lines)
            first: dict[Symbol, Step] = {}
            for step in sorted(steps, key=lambda step: (step.how.value, step.line)):
                if self._index.file(step.callee.row) is not file or step.callee.line not in lines:
                    first.setdefault(step.callee, step)
            self._steps[symbol, names] = sorted(first.values(), key=lambda step: step.line)
        return self._steps[symbol, names]

    def _steps_at(self, caller: Symbol, site: Site, names: frozenset[str] | None) -> Iterator[Step]:
        how = How.PASSED if site.is_passed else How.CALLED
        for declaration in site.callees:
            symbol = self._graph.symbol(declaration)
            if symbol and declaration.bound == Bound.TYPE:
                yield from (Step(site.line, own, how) for own in self._constructors(symbol, declaration))
                yield from self._handed(site.line, symbol)
            elif symbol:
                yield Step(site.line, symbol, how)
                is_wanted = (names is None or symbol.name in names) and not self._is_upward(caller, site)
                overrides = self._overriding(declaration, symbol) if is_wanted else ()
                yield from (Step(site.line, own, How.OVERRIDE) for own in overrides)
        if site.is_unresolved:
            yield from (Step(site.line, own, How.GUESSED) for own in self._guesses(caller, site))

    def _is_upward(self, caller: Symbol, site: Site) -> bool:
        """A call on `super` runs the parent's method, and never another heir's."""
        return site.name in _ON_SUPER.findall(self._index.excerpt(caller.row).lines[site.line - 1])

    def _guesses(self, caller: Symbol, site: Site) -> list[Symbol]:
        """The namesakes whose type the line or the caller's type is named for, or else all of them if they are few."""
        namesakes = self._functions(site.name, self._index.file(caller.row))
        few = namesakes if len(namesakes) <= _MOST_GUESSES else []
        if len(split(site.name)) < 2:
            few = [own for own in few if not self._is_local(own)]
        if len(namesakes) > _MOST_NARROWED or (len(split(site.name)) < 2 and not few):  # It may be a library's.
            return few
        line = self._index.excerpt(caller.row).lines[site.line - 1]
        methods = [own for own in namesakes if own.scope and own.scope != caller.scope]
        for text in (line.partition(site.name)[0], caller.scope):
            words = set(split(text))
            if named := [own for own in methods if words.issuperset(split(last_part(own.scope)))]:
                return named[:_MOST_GUESSES]
        return few

    def _is_local(self, symbol: Symbol) -> bool:
        """It is a variable of another function, and no method."""
        line = self._index.excerpt(symbol.row).lines[symbol.line - 1]
        return bool(symbol.scope and _DECLARES_A_LOCAL.match(line))

    def _handed(self, line: int, made: Symbol) -> list[Step]:
        if made not in self._consumers:
            self._consumers[made] = consumers(self._index, self._graph, made)
        return [Step(line, own, How.HANDED) for own in self._consumers[made]]

    def _heard(self, symbol: Symbol, lines: range) -> Iterator[Step]:
        for line, name in sent_in(self._index, symbol, lines):
            yield from (Step(line, own, How.HEARD) for own in listeners(self._index, self._graph, name))
        yield from (Step(line, own, How.QUEUED) for line, own in queued_in(self._index, self._graph, symbol, lines))

    def _enqueued(self, symbol: Symbol, lines: range) -> Iterator[Step]:
        """Laravel and Rails make a job in a static method of its class."""
        for line, types in self._types_named(_ENQUEUES, symbol, lines):
            if len(types) == 1:
                yield from self._handed(line, types[0])

    def _saved(self, symbol: Symbol, lines: range) -> Iterator[Step]:
        """Django's managers call the `save` of a model that they create, which sends its signals."""
        for line, types in self._types_named(_CREATES, symbol, lines):
            saves = [save for own in types for save in self._graph.inherited([own], "save")[:1]]
            yield from (Step(line, own, How.GUESSED if saves[1:] else How.CALLED) for own in saves[:_MOST_GUESSES])
            receivers = (own for model in types[:1] for own in save_receivers(self._index, self._graph, model))
            yield from (Step(line, own, How.HEARD) for own in receivers)

    def _types_named(
        self, pattern: re.Pattern[str], symbol: Symbol, lines: range
    ) -> Iterator[tuple[int, list[Symbol]]]:
        """For each name that the pattern finds outside comments: its line, and the types that have it."""
        text = self._index.excerpt(symbol.row).lines
        for line in lines:
            for name in pattern.findall(text[line - 1]):
                if not is_comment(text[line - 1]):
                    yield line, [own for own in symbols_named(self._index, name) if own.kind is Kind.TYPE]

    def _constructors(self, symbol: Symbol, declaration: Declaration) -> list[Symbol]:
        if symbol not in self._makers:
            names = [*declaration.source.language.constructors.split(), symbol.name]
            found = (own for name in names for own in self._graph.inherited([symbol], name))
            self._makers[symbol] = list(islice((own for own in found if own.kind is Kind.FUNCTION), 1))
        return self._makers[symbol]

    def _overriding(self, declaration: Declaration, symbol: Symbol) -> list[Symbol]:
        if declaration not in self._overrides:
            namesakes = set(self._functions(symbol.name, declaration.source.file)) - {symbol} if symbol.scope else set()
            is_few = 0 < len(namesakes) <= _MOST_OVERRIDES
            found = self._graph.overrides_among(declaration, namesakes) if is_few else []
            self._overrides[declaration] = found
            if not found and declaration.source.file.language == "go" and len(namesakes) <= _MOST_NARROWED:
                self._overrides[declaration] = self._with_its_signature(symbol, namesakes)
        return self._overrides[declaration]

    def _with_its_signature(self, method: Symbol, namesakes: Iterable[Symbol]) -> list[Symbol]:
        """A Go type does not name its interfaces, and may have some of their methods from types that it embeds."""

        def signature(symbol: Symbol) -> str:
            line = self._index.excerpt(symbol.row).lines[symbol.line - 1]
            return _QUALIFIER.sub("", line.rpartition(f"{symbol.name}(")[2]).strip()

        return sorted(own for own in namesakes if own.scope and signature(own) == f"{signature(method)} {{")

    def _functions(self, name: str, near: File) -> list[Symbol]:
        """The implementation's, in the languages that the file can call."""
        index, kin = self._index, BY_NAME[near.language].kin
        if (name, kin) not in self._namesakes:
            found = [own for own in symbols_named(index, name) if own.kind is Kind.FUNCTION]
            found = [own for own in found if index.role_of.item(own.row) == Role.SOURCE]
            self._namesakes[name, kin] = [own for own in found if BY_NAME[index.file(own.row).language].kin == kin]
        return self._namesakes[name, kin]

"""Turns the names that the queries marked into a table's bindings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from libucksd.base.patterns import lazy_regex
from libucksd.source.references.expressions import Expressions, items_of
from libucksd.source.references.marks import Marks
from libucksd.source.references.scopes import END, Opening, Scopes
from libucksd.source.references.table import (
    DEFAULT,
    EXPORT_SCOPE,
    FILE_SCOPE,
    WILDCARD,
    Binding,
    Bound,
    Enclosure,
    Form,
    Trait,
    Use,
)
from libucksd.source.syntax.languages import Language, Rule
from libucksd.source.syntax.matching import text_of

Facts = Mapping[str, Node]

# A name with several of these marks takes the first.
_BOUNDS = {
    "type_parameter": Bound.TYPE_PARAMETER,
    "import": Bound.IMPORT,
    "export": Bound.IMPORT,
    "receiver": Bound.RECEIVER,
    "function": Bound.FUNCTION,
    "interface": Bound.TYPE,
    "type": Bound.TYPE,
    "module": Bound.MODULE,
    "extension": Bound.EXTENSION,
    "field": Bound.FIELD,
    "parameter": Bound.PARAMETER,
    "variable": Bound.VARIABLE,
    "local": Bound.VARIABLE,
    "assigned": Bound.VARIABLE,
    "narrowed": Bound.VARIABLE,
}
_OPENS = {
    Bound.FUNCTION: Enclosure.FUNCTION,
    Bound.TYPE: Enclosure.TYPE,
    Bound.EXTENSION: Enclosure.TYPE,
    Bound.MODULE: Enclosure.MODULE,
}
_TRAITS = {
    "interface": Trait.INTERFACE,
    "getter": Trait.GETTER,
    "lexical": Trait.LEXICAL,
    "private": Trait.PRIVATE,
    "callable": Trait.CALLABLE,
    "macro": Trait.MACRO,
    "leaks": Trait.LEAKS,
    "dotted": Trait.DOTTED,
    "apart": Trait.APART,
}
_WRAPPINGS = {"each": Form.ELEMENT, "entered": Form.ENTERED, "unwrapped": Form.UNWRAPPED}
_NOT_BLOCKS = [enclosure for enclosure in Enclosure if enclosure is not Enclosure.BLOCK]
_VERSION = lazy_regex(r"[/.]v\d+(?=\W*$)|[-.]go(?=\W*$)")
_LAST_WORD = lazy_regex(r"\b(\w+)\W*$")
_MAX_RETURNS = 6


@dataclass(slots=True)
class _Draft:
    """A binding that is not complete until the whole file is read."""

    name: str
    bound: Bound
    scope: int = FILE_SCOPE
    inner: int = 0
    line: int = 0
    start: int = 0
    until: int = END
    declared: int = 0
    value: int = 0
    owner: int = 0
    traits: Trait = Trait.NONE


def mark_of(facts: Facts) -> str:
    if "import" not in facts and ("ignore" in facts or "namespace" in facts):
        return ""
    # What looks like a definition may set a variable that is declared elsewhere.
    if "assigned" in facts and facts.keys().isdisjoint(("function", "import", "local", "private", "global")):
        return "assigned"
    return next((mark for mark in _BOUNDS if mark in facts), "")


def openings_of(marks: Marks) -> Iterator[Opening]:
    opened, withins = set[int](), list[Node]()
    for facts in marks.named.values():
        mark = mark_of(facts)
        if mark and _BOUNDS[mark] in _OPENS:
            opened.add(facts[mark].id)
            yield Opening.of(facts[mark], _OPENS[_BOUNDS[mark]], facts.get("end"))
        elif "within" in facts:
            withins.append(facts["within"])
    yield from (Opening.of(node, Enclosure.BLOCK) for node in withins if node.id not in opened)
    bodies = {node.id for node in marks.nodes["body"]}
    yield from (Opening.of(node, Enclosure.FUNCTION) for node in marks.nodes["closure"] if node.id not in bodies)
    yield from (Opening.of(node, Enclosure.OBJECT) for node in marks.nodes["record"] if node.id not in bodies)
    yield from (Opening.of(node, Enclosure.BLOCK) for node in marks.nodes["block"] if node.id not in bodies)


class Bindings:
    def __init__(self, marks: Marks, scopes: Scopes, language: Language) -> None:
        self._marks, self._scopes, self._rules = marks, scopes, language.rules
        self._drafts = [_Draft("", Bound.VARIABLE, scope=-1)]
        self._places: dict[int, dict[int, int]] = {}
        self.of_scope: dict[int, int] = {}  # The binding that opens it.
        named = [(facts, mark) for facts in marks.named.values() if (mark := mark_of(facts))]
        defined: dict[int, int] = {}
        self.expressions = Expressions(marks.forms, defined, scopes, language)
        self._named = [(self._declare(facts, mark), facts, mark) for facts, mark in named]
        for mark, bound in (("closure", Bound.FUNCTION), ("record", Bound.OBJECT)):
            for node in marks.nodes[mark]:
                if (inner := scopes.of_node.get(node.id)) and inner not in self.of_scope:
                    self._add(_Draft("", bound, scopes.around(node), inner, node.start_point[0] + 1))
        # An expression may define something, as a class does that is exported or returned.
        defined |= {node: self.of_scope[inner] for node, inner in scopes.of_node.items() if inner in self.of_scope}

    def finish(self) -> list[Binding]:
        """Once the expressions of the file's calls are built."""
        for draft, facts, mark in self._named:
            self._describe(draft, facts, mark)
        self._add_unnamed()
        self._add_results_and_bases()
        for number, argument in self.expressions.passed.items():
            self._drafts[number].owner = self._drafts[number].owner or argument
        self._place_assignments()
        name = self.expressions.name
        return [
            Binding(
                name(d.name),
                d.bound,
                d.scope,
                d.inner,
                d.line,
                d.start,
                d.until,
                d.declared,
                d.value,
                d.owner,
                d.traits,
            )
            for d in self._drafts
        ]

    def _add(self, draft: _Draft) -> _Draft:
        if draft.inner:
            self.of_scope.setdefault(draft.inner, len(self._drafts))
        self._drafts.append(draft)
        return draft

    def _declare(self, facts: Facts, mark: str) -> _Draft:
        scopes, node, name, bound = self._scopes, facts[mark], facts["name"], _BOUNDS[mark]
        # Go names a package by the end of its path.
        last_word = _LAST_WORD.search(_VERSION.sub("", text_of(name))) if facts.get("from") == name else None
        text = last_word[1] if last_word else self.expressions.parts_of(name)[-1]
        draft = _Draft(text, bound, scopes.around(node), line=name.start_point[0] + 1)
        if bound in _OPENS:
            draft.inner = scopes.of_node.get(node.id, 0)
        elif bound is Bound.VARIABLE:
            draft.start, draft.until = node.end_byte, scopes.openings[draft.scope].end
        elif bound in (Bound.PARAMETER, Bound.TYPE_PARAMETER):
            draft.start = -END + name.start_byte  # So that they hold everywhere, and still keep their order.
        if "within" in facts:
            draft.scope, draft.start = scopes.of_node.get(facts["within"].id, draft.scope), 0
        elif "global" in facts:
            draft.scope, draft.start = FILE_SCOPE, 0
        elif mark == "export":
            draft.scope = EXPORT_SCOPE
        elif bound is Bound.FIELD:
            draft.scope = self._home_of_field(draft.scope, "owner" in facts)
        elif Rule.FUNCTION_SCOPED in self._rules or bound in (Bound.PARAMETER, Bound.RECEIVER) or "owner" in facts:
            draft.scope = scopes.nearest(draft.scope, *_NOT_BLOCKS)
        if mark == "variable" and scopes.openings[draft.scope].enclosure is Enclosure.TYPE:
            draft.bound = Bound.FIELD
        for capture, trait in _TRAITS.items():
            if capture in facts:
                draft.traits |= trait
        return self._add(draft)

    def _home_of_field(self, scope: int, has_owner: bool) -> int:
        home = self._scopes.nearest(scope, Enclosure.TYPE, Enclosure.OBJECT, Enclosure.MODULE)
        return scope if has_owner or home == FILE_SCOPE else home

    def _describe(self, draft: _Draft, facts: Facts, mark: str) -> None:
        expressions, name = self.expressions, facts["name"]
        if draft.bound is not Bound.FUNCTION and "body" not in facts:
            draft.declared = expressions.of(facts["declared"], Use.TYPE) if "declared" in facts else 0
            draft.value = self._value(facts)
        if draft.bound is Bound.RECEIVER:
            draft.value = expressions.located(Form.THIS_TYPE if "static" in facts else Form.THIS, name)
        if "owner" in facts:
            draft.owner = expressions.of(facts["owner"])
        elif draft.bound is Bound.EXTENSION:
            draft.owner = expressions.of(name, Use.TYPE) or expressions.chain(name, expressions.parts_of(name))
        elif draft.bound is not Bound.IMPORT:
            draft.owner = expressions.chain(name, expressions.parts_of(name)[:-1])
        if mark in ("assigned", "narrowed"):
            draft.traits |= Trait.REASSIGNMENT
        if mark == "field" and "parameter" in facts:
            own = self._scopes.nearest(self._scopes.around(facts["parameter"]), *_NOT_BLOCKS)
            if own != draft.scope:
                self._add(
                    _Draft(
                        draft.name, Bound.PARAMETER, own, 0, draft.line, name.start_byte - END, declared=draft.declared
                    )
                )

    def _value(self, facts: Facts) -> int:
        expressions = self.expressions
        value = expressions.of(facts["value"], Use.TYPE if "type" in facts else Use.MENTION) if "value" in facts else 0
        if "from" in facts:
            value = expressions.module(facts["from"])
        for capture, form in _WRAPPINGS.items():
            if capture in facts:
                value = expressions.add(form, expressions.of(facts[capture]))
        if "among" in facts:
            value = expressions.add(Form.PART, value, self._place(facts["name"], facts["among"]))
        if "key" in facts:
            value = expressions.chain(facts["key"], expressions.parts_of(facts["key"]), value)
        if "whole" in facts:
            value = expressions.located(Form.MEMBER, facts["name"], DEFAULT, value, Use.IMPORT)
        return value

    def _place(self, name: Node, among: Node) -> int:
        if among.id not in self._places:
            self._places[among.id] = {item.start_byte: at for at, item in enumerate(items_of(among))}
        places = self._places[among.id]
        return places.get(name.start_byte) or sum(start <= name.start_byte for start in places) - 1

    def _add_unnamed(self) -> None:
        scopes, unnamed = self._scopes, self._marks.unnamed
        for facts in unnamed["wildcard"]:
            scope = EXPORT_SCOPE if "export" in facts else scopes.around(facts["wildcard"])
            if Rule.FUNCTION_SCOPED in self._rules and scope != EXPORT_SCOPE:
                scope = scopes.nearest(scope, *_NOT_BLOCKS)
            line = facts["wildcard"].start_point[0] + 1
            self._add(_Draft(WILDCARD, Bound.IMPORT, scope, 0, line, value=self._value(facts)))
        for facts in unnamed["default"]:
            line = facts["default"].start_point[0] + 1
            self._add(_Draft(DEFAULT, Bound.IMPORT, EXPORT_SCOPE, 0, line, value=self._value(facts)))
        with_parameters = {draft.scope for draft in self._drafts if draft.bound is Bound.PARAMETER}
        for node in self._marks.nodes["implicit"]:
            if (inner := scopes.of_node.get(node.id)) and inner not in with_parameters:
                self._add(_Draft("it", Bound.PARAMETER, inner))

    def _add_results_and_bases(self) -> None:
        expressions, nodes, functions = self.expressions, self._marks.nodes, [Enclosure.FUNCTION]
        for draft, (first, *_) in self._by_definition(nodes["returns"], functions):
            draft.declared = expressions.of(first, Use.TYPE)
        for draft, (first, *_) in self._by_definition(nodes["extends"], functions):
            draft.owner = expressions.of(first, Use.TYPE)
        for draft, own in self._by_definition(nodes["returned"], functions):
            draft.value = expressions.add(
                Form.EITHER, expressions.listed([expressions.of(n) for n in own[:_MAX_RETURNS]])
            )
        for draft, own in self._by_definition(nodes["base"], [Enclosure.TYPE, Enclosure.OBJECT, Enclosure.MODULE]):
            draft.declared = expressions.listed([expressions.of(node, Use.INHERIT) for node in own])

    def _by_definition(self, nodes: Sequence[Node], enclosures: Sequence[Enclosure]) -> list[tuple[_Draft, list[Node]]]:
        found = defaultdict(list)
        for node in sorted(nodes, key=lambda node: node.start_byte):
            found[self._scopes.nearest(self._scopes.around(node), *enclosures)].append(node)
        return [(self._drafts[self.of_scope[scope]], own) for scope, own in found.items() if scope in self.of_scope]

    def _place_assignments(self) -> None:
        """An assignment goes beside the declaration of its variable. A member may be assigned to a variable too."""
        declared = {(d.scope, d.name) for d in self._drafts if Trait.REASSIGNMENT not in d.traits}
        for draft, _, mark in self._named:
            if mark == "assigned":
                homes = (scope for scope in self._scopes.outward(draft.scope) if (scope, draft.name) in declared)
                draft.scope = next(homes, FILE_SCOPE)
        owners = {self.expressions.rows[draft.owner].name for draft in self._drafts if draft.owner} - {0}
        for draft in self._drafts:
            if draft.bound is Bound.VARIABLE and self.expressions.names.get(draft.name) in owners:
                draft.traits |= Trait.HAS_MEMBERS

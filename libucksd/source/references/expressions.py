"""Turns the nodes that the queries marked into a table's expressions."""

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from libucksd.source.references.scopes import Scopes
from libucksd.source.references.table import FILE_SCOPE, LAST, OF_A_MACRO, Expression, Form, Use
from libucksd.source.syntax.definitions import name_parts_of
from libucksd.source.syntax.languages import Language, Rule
from libucksd.source.syntax.matching import Captures, text_of

_PLAIN = {"nothing": Form.NOTHING, "literal": Form.LITERAL}
_OF_A_TYPE = {"this": Form.THIS, "this_type": Form.THIS_TYPE, "super": Form.SUPER}
_LISTS = {"either": Form.EITHER, "tuple": Form.TUPLE}
FORMS = frozenset(
    {
        *_PLAIN,
        *_OF_A_TYPE,
        *_LISTS,
        "member",
        "call",
        "new",
        "cast",
        "apply",
        "list",
        "unwrap",
        "same",
        "path",
        "reference",
    }
)
_MAX_DEPTH = 60
_MAX_ITEMS = 12


class Expressions:
    def __init__(
        self, forms: Mapping[int, tuple[str, Captures]], defined: Mapping[int, int], scopes: Scopes, language: Language
    ) -> None:
        """Both are by a node's id: its form with that match's captures, and the binding of what it defines."""
        self.rows = [Expression(Form.UNKNOWN), Expression(Form.NOTHING), Expression(Form.LITERAL)]
        self.names = {"": 0}
        self.passed: dict[int, int] = {}  # The ARGUMENT of each closure's binding.
        self.prefixes: dict[int, Node] = {}  # What stands before the group that a name is in, as in `a::{b, c}`.
        self._forms, self._defined, self._scopes = forms, defined, scopes
        self._keeps_dollars = Rule.DOLLAR_IS_A_LETTER in language.rules
        self._built: dict[int, int] = {}
        self._depth = 0

    def of(self, node: Node, use: Use = Use.MENTION) -> int:
        if (number := self._built.get(node.id)) is None:
            if self._depth > _MAX_DEPTH:
                return 0
            self._depth += 1
            number = self._built[node.id] = self._build(node)
            self._depth -= 1
        if use is not Use.MENTION:
            self._mark(number, use)
        return number

    def add(self, form: Form, left: int = 0, right: int = 0) -> int:
        self.rows.append(Expression(form, 0, left, right))
        return len(self.rows) - 1

    def listed(self, items: Sequence[int]) -> int:
        rest = 0
        for item in reversed(items):
            rest = self.add(Form.PAIR, item, rest)
        return rest

    def located(self, form: Form, node: Node, name: str = "", left: int = 0, use: Use = Use.MENTION) -> int:
        position = node.start_byte
        scope, line = self._scopes.at(position), node.start_point[0] + 1
        self.rows.append(Expression(form, self.name(name), left, 0, scope, position, line, use))
        return len(self.rows) - 1

    def chain(self, node: Node, parts: Sequence[str], owner: int | None = None) -> int:
        """One token may spell several names, as in `A.B`."""
        for part in parts:
            owner = self.located(Form.NAME if owner is None else Form.MEMBER, node, part, owner or 0)
        return owner or 0

    def module(self, node: Node) -> int:
        return self.located(Form.MODULE, node, "".join(text_of(node).split()).strip("\"'`<>"), use=Use.IMPORT)

    def name(self, text: str) -> int:
        return self.names.setdefault(text, len(self.names))

    def parts_of(self, node: Node) -> list[str]:
        if self._keeps_dollars and (node.text or b"").startswith(b"$") and node.named_child_count <= 1:
            return [text_of(node)]
        return name_parts_of(node)

    def _mark(self, number: int, use: Use) -> None:
        """What a type is made of are types too."""
        waiting = [(number, use)]
        while waiting:
            number, use = waiting.pop()
            row = self.rows[number]
            if row.form in (Form.NAME, Form.MEMBER) and (row.use == Use.MENTION or use is Use.INHERIT):
                self.rows[number] = row._replace(use=use)
            elif row.form == Form.APPLY:
                waiting += [(row.left, use), *([] if use is Use.CALL else [(row.right, Use.TYPE)])]
            elif row.form in (Form.PAIR, Form.EITHER, Form.TUPLE, Form.LIST) and use is not Use.CALL:
                waiting += [(row.left, Use.TYPE), (row.right, Use.TYPE)]

    def _build(self, node: Node) -> int:
        if node.id in self._defined:
            return self.add(Form.DEFINED, self._defined[node.id])
        if node.id not in self._forms:
            # Brackets, pointers, annotations and the like stand for the one thing that is in them.
            inner = items_of(node) if 0 < node.named_child_count <= 2 else ()
            return self.of(inner[0]) if len(inner) == 1 else 0
        form, captures = self._forms[node.id]
        if form == "reference" and "outermost" in captures:
            number = self.located(Form.NAME, node, text_of(node))
            self.rows[number] = self.rows[number]._replace(scope=FILE_SCOPE)
            return number
        if form == "reference":
            prefix = self.prefixes.get(node.id)
            return self.chain(node, self.parts_of(node), prefix and self.of(prefix))
        if form == "member":
            name = captures["property"][0]
            use = Use.TYPE if "static" in captures else Use.MENTION
            owner = self.of(captures["of"][0], use) if "of" in captures else self.located(Form.THIS, node)
            if "label" in captures:
                return self.located(Form.MEMBER, name, self.parts_of(name)[-1], owner, Use.LABEL)
            return self.chain(name, self.parts_of(name), owner)
        if form in ("call", "new"):
            return self._call(Form.CALL if form == "call" else Form.INSTANCE, captures)
        if form in _PLAIN:
            return _PLAIN[form]
        if form in _OF_A_TYPE:
            return self.located(_OF_A_TYPE[form], node)
        return self._compound(form, node, captures)

    def _compound(self, form: str, node: Node, captures: Captures) -> int:
        if form == "path":
            return self.module(captures.get("from", [node])[0])
        if form == "cast":
            return self.add(Form.INSTANCE, self.of(captures["of"][0], Use.TYPE))
        if form == "same":
            return self.of(captures["of"][0])
        if form == "unwrap":
            return self.add(Form.UNWRAPPED, self.of(captures["of"][0]))
        if form == "apply":
            return self.add(Form.APPLY, self.of(captures["of"][0]), self.listed(self._items(captures)))
        items = [self.of(item) for item in (captures.get("item") or items_of(node))[:_MAX_ITEMS]]
        if form == "list":
            return self.add(Form.LIST, items[0] if items else 0)
        return items[0] if len(items) == 1 else self.add(_LISTS[form], self.listed(items))

    def _call(self, form: Form, captures: Captures) -> int:
        callee = self.of(captures["callee"][0], Use.CALL)
        if "macro" in captures and self.rows[callee].name:
            self.rows[callee] = self.rows[callee]._replace(right=OF_A_MACRO)
        arguments = self._items(captures)
        places = dict(enumerate(arguments))
        if "trailing" in captures:
            places[LAST] = self.of(captures["trailing"][0])
        # A grammar may take `f(a) { }` for a call of `f(a)`.
        is_whole = "trailing" in captures and not arguments and self.rows[callee].form == Form.CALL
        call = callee if is_whole else self.add(form, callee, self.listed(arguments))
        for place, argument in places.items():
            if self.rows[argument].form == Form.DEFINED:
                self.passed[self.rows[argument].left] = self.add(Form.ARGUMENT, call, place)
        return call

    def _items(self, captures: Captures) -> list[int]:
        nodes = items_of(captures["items"][0]) if "items" in captures else captures.get("item", ())
        return [self.of(node) for node in nodes[:_MAX_ITEMS]]


def items_of(node: Node) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra]

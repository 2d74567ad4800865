"""Sorts a file's matches by what they say. Where two patterns disagree, the earlier holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from libucksd.source.references.expressions import FORMS
from libucksd.source.syntax.matching import Captures

# These say something of their own node, or of the definition that it is in.
_ALONE = frozenset(
    {"block", "closure", "body", "record", "returns", "returned", "base", "unread", "importing", "implicit", "extends"}
)
_UNNAMED = frozenset({"wildcard", "default", "label", "mention", "setter", "group"})


@dataclass
class Marks:
    named: dict[int, dict[str, Node]] = field(default_factory=dict)  # By the name's id, all that is said of it.
    forms: dict[int, tuple[str, Captures]] = field(default_factory=dict)  # By the node's id.
    nodes: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))
    unnamed: dict[str, list[dict[str, Node]]] = field(default_factory=lambda: defaultdict(list))


def marks_of(matches: Sequence[Captures]) -> Marks:
    marks = Marks()
    for captures in matches:
        if "name" in captures:
            facts = marks.named.setdefault(captures["name"][0].id, {})
            for capture, nodes in captures.items():
                facts.setdefault(capture, nodes[0])
        for capture, nodes in captures.items():
            if capture in FORMS:
                marks.forms.setdefault(nodes[0].id, (capture, captures))
            elif capture in _ALONE:
                marks.nodes[capture] += nodes
            elif capture in _UNNAMED:
                marks.unnamed[capture].append({name: own[0] for name, own in captures.items()})
    return marks

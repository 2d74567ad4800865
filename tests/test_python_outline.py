"""Parsing only the outline of Python finds the definitions that parsing all of it does."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import libucksd.graph
from libucksd.source.syntax.definitions import find_definitions
from libucksd.source.syntax.grammars import parser_for
from libucksd.source.syntax.languages import BY_NAME

PYTHON = BY_NAME["python"]
STATEMENTS = [
    "size = measure(\n  1,\n2)",
    "(first, [second, *rest]), third = pairs",
    "(\n    left,\n    right,\n) = halves",
    "self.name = name",
    "self.low, self.high = bounds",
    "self.items: list[int] = []",
    "if ready(): self.done = True",
    "double = lambda x: (2 * x\n)",
    "type Pair[T] = tuple[T, T]",
    'text = """\ndef quoted(): pass\nclass Quoted: ...\n"""',
    "r'''(\n\\''''",
    "mark = '(' + \"#\"  # it's [open",
    "total = 1 + \\\n2",
    "table = {'a': [[[[[[[[1,\n2]]]]]]]]}",
    "call(a)[0].b = c",
    "pass\n\n# At the margin.",
    "def one_line(a=(1,\n2)): return a",
]
OPENERS = ["def outer(self):", "async def fetch(\n    self,\n) -> None:  # Why.", "class Box(Base):", "if ready:"]


@st.composite
def blocks(draw, depth=0):
    """Only a statement's first line is indented, as its later ones need not be."""
    lines = []
    for _ in range(draw(st.integers(1, 3))):
        if depth < 3 and draw(st.booleans()):
            lines += ["    " * depth + draw(st.sampled_from(OPENERS)), draw(blocks(depth + 1))]
        else:
            lines.append("    " * depth + draw(st.sampled_from(STATEMENTS)))
    return "\n".join(lines)


def assert_same_definitions(text):
    assert find_definitions(text, PYTHON) == find_definitions(text, replace(PYTHON, outline=None))


@settings(max_examples=300)
@given(blocks())
def test_awkward_code(text):
    assert_same_definitions(text)


def test_real_code_is_mostly_left_out_and_still_parses():
    for file in Path(libucksd.graph.__file__).parent.glob("*.py"):
        assert_same_definitions(file.read_text())
        outline = PYTHON.outline(file.read_bytes())
        assert len(outline) < 0.7 * file.stat().st_size
        assert not parser_for(PYTHON.grammar).parse(outline).root_node.has_error


@pytest.mark.parametrize("fault", ["call(1,", "text = 'open", "]", "<<<<<<< ours\na = 1\n=======\nb = 2\n>>>>>>> x"])
def test_a_fault_hides_nothing_after_it(fault):
    text = f"def before():\n    {fault}\n\n\ndef after():\n    return 1)\n\n\nLIMIT = 3\n"
    assert [own.name for own in find_definitions(text, PYTHON)][-2:] == ["after", "LIMIT"]

"""Which lines are chosen for a budget, and how a page writes and counts them."""

import ast
import inspect
from argparse import ArgumentParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucksd.buckets.registry import Registry
from libucksd.index.index import File, Index
from libucksd.reply.page import Page, Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.selection import select_lines, size_of, without_preamble
from libucksd.search.intents.findings import Lead
from libucksd.source.syntax.languages import language_of
from libucksd.source.syntax.parser import parse
from libucksd.source.syntax.statements import statements_in
from tests.support import is_true_quote

CODE = """\
class Cart:
    def total(self):
        aaa = fetch_apples()
        if aaa:
            bbb = fetch_banana(
                ripe=True,
            )

            ccc = fetch_cherry()
        else:
            ddd = fetch_damson()
        return aaa
"""
LINES = CODE.split("\n")[:-1]
INDEX = Index([File(path, f"{path}:python", parse(CODE.encode(), language_of(path))) for path in ("a.py", "b.py")])
METHOD, WHOLE = INDEX.row_at("a.py", 2), range(2, 13)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("a = f(\n  1,\n)\nb = 2", [1, 4]),
        ("a = {\n  'k': 1,\n}\nb = '''\ntext\n'''\nc = 1", [1, 4, 7]),
        ("a\n  .b()\n  .c();\nd = e +\n  f;\ng();", [1, 4, 6]),
        ("if (a) {\n  b();\n} else {\n  c();\n}\nd();", [1, 3, 6]),
        ("if (a)\n{\n  b();\n}\nd();", [1, 5]),
        ("each(x, function () {\n  b();\n});\nd();", [1, 4]),
        ("items.each do |x|\n  b x\nend\nd", [1, 4]),
        ("a = /[(]/.test(b); // it's (odd\nc();", [1, 2]),
        ("a = /\\(/;\nc();", [1, 2]),
        (".a {\n  top: 0;\n}\n.b {\n  top: 0;\n}", [1, 4]),
        ("/* one\ntwo */\nc();", [1, 3]),
        ("void f() {\n  a();\n#if X\n  b();\n#endif\nout:\n  c();\n}\nint d;", [1, 9]),
    ],
)
def test_where_statements_begin(text, starts):
    lines = text.split("\n")
    assert [statement.head.start for statement in statements_in(lines, range(1, len(lines) + 1))] == starts


@pytest.mark.parametrize(
    ("focus", "allowance", "lines"),
    [
        (9, 1000, list(WHOLE)),
        (9, 130, [2, 4, 9]),  # Under the heads of its blocks.
        (6, 175, [2, 4, 5, 6, 7]),  # A call is not split.
        (11, 130, [2, 10, 11, 12]),
        (9, 10, []),
    ],
)
def test_lines_chosen(focus, allowance, lines):
    assert select_lines(LINES, WHOLE, WHOLE, focus, allowance) == lines


REAL = inspect.getsource(ArgumentParser).split("\n")[:-1]
SIMPLE = [
    range(node.lineno, node.end_lineno + 1)
    for node in ast.walk(ast.parse("\n".join(REAL)))
    if isinstance(node, ast.stmt) and not hasattr(node, "body")
]


@given(st.integers(1, len(REAL)), st.integers(0, 3000))
def test_no_statement_of_real_code_is_split(focus, allowance):
    whole = range(1, len(REAL) + 1)
    chosen = set(select_lines(REAL, whole, whole, focus, allowance))
    assert size_of(REAL, chosen) <= allowance
    assert [lines for lines in SIMPLE if chosen & set(lines) and not chosen >= set(lines)] == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("# Copyright someone\n# All rights.\n\nimport os\nfrom a import (\n  b,\n)\n\n# Seconds.\nWAIT = 3", [9, 10]),
        ('package a\n\nimport (\n\t"os"\n)\n\nvar x = 1', [7]),
        ("const fs = require('fs');\nimport {\n  a,\n} from 'a';\nuse(a);\npackage = 1;", [5, 6]),
        ("/*\n * MIT License\n */\n#include <a.h>\n#define N 1", [5]),
    ],
)
def test_licences_and_imports_are_left_out(text, kept):
    lines = text.split("\n")
    assert without_preamble(lines, range(1, len(lines) + 1)) == kept


def test_every_omission_is_marked_and_a_blank_one_is_filled():
    page = Page(Registry(INDEX), [Quote(METHOD, [2, 4, 5, 6, 7, 9], "match", WHOLE, "Cart", 1)])
    marks = [line for line in page.text().split("\n") if "\t" not in line]
    assert marks == ["", "## a.py", "in Cart:", "… 3 omitted", "… 10-12 omitted", ""]
    assert [(passage.start_line, passage.end_line) for passage in page.passages()] == [(2, 2), (4, 9)]


@given(st.lists(st.tuples(st.integers(0, 3), st.sets(st.integers(1, 12)))), st.integers(0, 900), st.integers(0, 900))
def test_a_page_knows_its_size_and_keeps_to_its_limit(quotes, limit, smaller):
    builder = PageBuilder(Registry(INDEX))
    for row, numbers in quotes:
        builder.add(Quote(row, sorted(numbers), "match", WHOLE), limit)
    page = builder.build()
    assert len(page.text()) == builder.size <= limit
    assert len(Page(page.registry, page.quotes, [Lead(0, WHOLE, "total")]).shrunk(smaller).text()) <= smaller


@pytest.mark.parametrize(
    ("quoted", "actual", "is_true"),
    [
        ("a[0] = 1", "a[0] = 1", True),
        ("a[0] = [redacted];", "a[0] = 'x';", True),
        ("a[0] = [redacted];", "b[0] = 'x';", False),
        ("a = [redacted], b = 1", "a = 'x', b = 2", False),
        ("a[" + "x" * 100 + "…", "a[" + "x" * 200, True),
        ("a[" + "x" * 100 + "…", "b[" + "x" * 200, False),
        ("x" * 100 + " = [red…", "x" * 100 + " = 'secret'", True),
        ("short…", "short line", False),
    ],
)
def test_the_check_on_every_citation_can_fail(quoted, actual, is_true):
    assert is_true_quote(quoted, actual) == is_true

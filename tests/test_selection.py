"""Which lines of a chunk are chosen for a budget, and how a page counts them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucksd.buckets.registry import Registry
from libucksd.index.index import File, Index
from libucksd.reply.page import PageBuilder
from libucksd.reply.selection import select_lines
from libucksd.source.syntax.languages import language_of
from libucksd.source.syntax.parser import parse
from libucksd.source.terms import term
from tests.support import is_true_quote

CODE = """\
class Cart:
    def total(self):
        '''Adds it up.

        The first of two long remarks, which an answer can do without.
        The second of two long remarks, which an answer can do without.
        '''
        aaa = fetch_apples()
        bbb = fetch_banana()
        ccc = fetch_cherry()
        ddd = fetch_damson()
        eee = fetch_elders()
        return aaa + eee
"""
INDEX = Index([File(path, f"{path}:python", parse(CODE.encode(), language_of(path))) for path in ("a.py", "b.py")])
METHOD = INDEX.row_at("a.py", 2)


@pytest.mark.parametrize(
    ("word", "allowance", "focus", "lines"),
    [
        ("cherry", 1000, 0, list(range(1, 14))),  # Whole, under its class.
        ("cherry", 300, 0, [1, 2, 3, 7, 8, 9, 10, 11, 12, 13]),  # The docstring gives way first.
        ("cherry", 50, 0, [1, 2, 10]),
        ("damson", 50, 0, [1, 2, 11]),
        ("nothing", 50, 0, [1, 2]),
        ("cherry", 130, 12, [2, 11, 12, 13]),  # A line that was asked for outweighs the words.
        ("cherry", 0, 5, [2, 5]),
    ],
)
def test_lines_chosen(word, allowance, focus, lines):
    assert select_lines(INDEX.excerpt(METHOD), {term(word): 1.0}, allowance, focus) == lines


@given(st.lists(st.tuples(st.integers(0, 3), st.sets(st.integers(1, 13)))), st.integers(0, 900), st.integers(0, 900))
def test_a_page_knows_its_size_and_keeps_to_its_limit(quotes, limit, smaller):
    builder = PageBuilder(Registry(INDEX))
    for row, numbers in quotes:
        builder.add(row, numbers, limit, "match")
    page = builder.build(["b.py"])
    shrunk = page.shrunk(smaller)
    assert len(shrunk.text()) == shrunk.size <= smaller
    assert len(page.text()) == page.size <= limit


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

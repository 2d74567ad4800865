import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libucksd.source.chunk import Kind
from libucksd.source.syntax.chunker import WINDOW_CHARS
from libucksd.source.syntax.languages import BY_NAME, language_of
from libucksd.source.syntax.parser import parse
from tests.properties import check_chunks

# A file in each language, and the definitions in it.
SOURCES = {
    "a.py": ("class Cart:\n    @cached\n    def total(self):\n        pass\n\nasync def pay():\n    pass\n", "pay"),
    "a.js": ("class Cart {\n  total() {\n  }\n}\nexport const pay = async () => {\n};\n", "pay"),
    "a.ts": ("export class Cart {\n  total(): void {\n  }\n}\nexport function pay(): void {\n}\n", "pay"),
    "a.tsx": ("class Cart {\n  total() {\n    return <b/>;\n  }\n}\nconst pay = () => <i/>;\n", "pay"),
    "a.go": ("package a\ntype Cart struct {\n}\nfunc (c *Cart) total() {\n}\nfunc pay() {\n}\n", "pay"),
    "a.rs": ("impl<T> Cart<T> {\n    fn total(&self) {\n    }\n}\ncfg_rt! {\n    pub fn pay() {\n    }\n}\n", "pay"),
    "A.java": ("class Cart {\n  @Override\n  int total() {\n    return 1;\n  }\n}\n", None),
    "a.c": ("struct Cart {\n  int n;\n};\nstatic int *\npay(void) {\n  return 0;\n}\n", "pay"),
    "a.cpp": ("namespace s {\nclass Cart {\n};\nint Cart::total() {\n}\nvoid pay() {\n}\n}\n", "pay"),
    "a.cs": ("namespace S {\n class Cart {\n  int total() {\n   return 1;\n  }\n }\n}\n", None),
    "a.rb": ("class Cart\n  def total\n  end\nend\n\ndef pay\nend\n", "pay"),
    "a.php": ("<?php\nclass Cart {\n  function total() {\n  }\n}\nfunction pay() {\n}\n", "pay"),
    "a.kt": ("class Cart {\n  fun total(): Int {\n    return 1\n  }\n}\nfun pay() {\n}\n", "pay"),
    "a.swift": ("class Cart {\n  func total() {\n  }\n}\nfunc pay() {\n}\n", "pay"),
    "a.scala": ("class Cart {\n  def total(): Int = {\n    1\n  }\n}\ndef pay() = 1\n", "pay"),
    "a.sh": ("pay() {\n  echo\n}\n", "pay"),
    "a.lua": ("local Cart = {}\nfunction Cart:total()\nend\nlocal pay = function()\nend\n", "pay"),
    "a.ex": ('defmodule Cart do\n  @doc "x"\n  def total(n) when n > 1 do\n    n\n  end\nend\n', None),
}


def chunks_of(path, text):
    return parse(text.encode(), language_of(path)).chunks


@pytest.mark.parametrize("path", SOURCES)
def test_definitions_have_their_enclosing_names(path):
    text, function = SOURCES[path]
    found = {chunk.qualified_name for chunk in chunks_of(path, text) if chunk.kind is Kind.FUNCTION}
    assert found == {"Cart.total" if "total" in text else None, function} - {None}


def test_comments_and_decorators_go_with_the_definition_below():
    text = "x = 1\n\n# Why.\n@route(\n    '/a',\n)\n@cached\ndef view():\n    pass\n"
    assert [(c.start, c.end, c.line) for c in chunks_of("a.py", text)] == [(1, 1, 0), (3, 9, 8)]


def test_a_long_function_is_cut_into_windows_that_keep_its_name():
    chunks = chunks_of("a.py", "def long():\n" + "    value = compute(value)\n" * (WINDOW_CHARS // 10))
    assert len(chunks) == 3
    assert {(chunk.name, chunk.line) for chunk in chunks} == {("long", 1)}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "---\ntitle: x\n---\n# Guide\ntext\n```sh\n# no heading\n```\n## Install\ntext\n"),
        ("a.md", "Guide\n=====\ntext\n\nInstall\n-------\ntext\n"),
        ("a.rst", "=====\nGuide\n=====\ntext\n\nInstall\n~~~~~~~\ntext\n"),
        ("a.adoc", "= Guide\ntext\n\n== Install\ntext\n"),
    ],
)
def test_documents_are_cut_by_heading(path, text):
    assert [chunk.qualified_name for chunk in chunks_of(path, text) if chunk.name] == ["Guide", "Guide.Install"]


FRAGMENTS = sorted({line + "\n" for text, _ in SOURCES.values() for line in text.split("\n")})
FRAGMENTS += ["\r", "\r\n", "\f", "\u2028", "# A\n", "===\n", '"""\n', "(", "}", "password = 'x9!aB7#q'", "y" * 2500]


@settings(max_examples=400)
@given(
    st.binary() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map(lambda parts: "".join(parts).encode()),
    st.sampled_from(sorted(BY_NAME)),
)
def test_every_non_blank_line_is_in_exactly_one_chunk(data, language):
    check_chunks(data, BY_NAME[language])

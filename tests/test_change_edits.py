"""What a diff is said to do to definitions must be borne out by its lines."""

import pytest

from libucksd.changes.edits import Verb, diff_of
from libucksd.changes.versions import FileChange
from libucksd.index.index import File
from libucksd.source.syntax.languages import language_of
from libucksd.source.syntax.parser import parse

KOTLIN = """class Till(
  private val cookie: String,
  private val hasher: Hasher,
) {
  fun version(): Int {
    return 1
  }

  fun close() = hasher.close()
}
"""
SOURCES = {
    "a.kt": KOTLIN,
    "a.py": "class Till:\n    def pay(self, a):\n        return a\n\n    def tip(self):\n        return 2\n",
    "a.go": "package a\n\nfunc Pay(a int) interface{} {\n\treturn a\n}\n\nfunc Tip() int { return 2 }\n",
    "a.ts": "export const pay = (a: number) => {\n  return a\n}\n\nexport function tip() {\n  return 2\n}\n",
    "A.java": "class A {\n  int pay(int a) {\n    return a;\n  }\n\n  int tip() {\n    return 2;\n  }\n}\n",
}


def compared(path, old, new, fallback=""):
    texts = ((SOURCES[path], ""), (SOURCES[path].replace(old, new), fallback))
    language = language_of(path)
    sides = [File(path, f"{hash(text)}:{language.name}", parse(text.encode(), language, why)) for text, why in texts]
    return diff_of([FileChange(path, path, *sides)]).files[0]


def claims(file):
    verbs = {edit.name: edit.verb.value for edit in file.edits if edit.verb is not Verb.CHANGED}
    return verbs | {edit.name: "signature" for edit in file.edits if edit.is_signature}


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("a.kt", "private val cookie", '@Value($$"${a.b:C-D}") private val cookie', {}),
        ("a.kt", "Int {\n    return 1\n  }", "Int =\n    1", {}),
        ("a.kt", "version(): Int", "version(): Long", {"Till.version": "signature"}),
        ("a.kt", "  fun close() = hasher.close()\n", "", {"Till.close": "removed"}),
        ("a.py", "pay(self, a)", "pay(\n        self,\n        a,\n    )", {}),
        ("a.py", "pay(self, a)", "pay(self, a=1)", {"Till.pay": "signature"}),
        ("a.py", "def tip", "def give", {"Till.give": "renamed"}),
        ("a.go", "{ return 2 }", "{ return 3 }", {}),
        ("a.go", "interface{} {", "int {", {"Pay": "signature"}),
        ("a.ts", "=> {\n  return a\n}", "=> a", {}),
        ("a.ts", "(a: number)", "(a: string)", {"pay": "signature"}),
    ],
)
def test_a_claim_is_made_only_of_what_changed(path, old, new, expected):
    file = compared(path, old, new)
    assert claims(file) == expected
    assert not file.is_misread


@pytest.mark.parametrize("path", SOURCES)
@pytest.mark.parametrize("fault", ["}}", "((", '"""', "/*", "`", "{ ["])
def test_a_syntax_error_removes_nothing(path, fault):
    assert claims(compared(path, "return ", f"{fault} return ")) == {}


def test_a_side_that_was_not_parsed_is_not_compared():
    file = compared("a.py", "def tip", "def give", fallback="the parser crashed")
    assert claims(file) == {}
    assert file.is_misread

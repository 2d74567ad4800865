"""No question and no file costs more than its length warrants.

Each input repeats a few pieces of syntax, which is what makes a pattern backtrack. Four times the input may take
eight times the CPU, where a quadratic reader takes sixteen, so nothing here depends on the machine's speed.
"""

import time
from functools import partial

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from libucks_client.protocol import MAX_QUERY_CHARS
from libucksd.graph.spelling import in_plain_text
from libucksd.index.index import File, Index
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import BY_NAME, PARSED
from libucksd.source.syntax.parser import parse
from libucksd.thinking.fact_check import FactCheck
from tests.bench.common import cpu_seconds
from tests.support import SAMPLE, Repo

NOISE_SECONDS = 1
PIECES = [
    *"aA0_é \n\t\"'`“/.:;,-=(){}<>[]$@#%\\*|",
    *'ab3f Error: File line :12 --x :// """ \\" key token password secret: auth( name: value: kind:Secret'.split(),
    *("-----BEGIN PRIVATE KEY-----", "insert into t (password) values ", "mysql -", "sk-", "eyJhbGci.", "self.a", "# "),
]
pieces = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
pumps = st.tuples(pieces, pieces.filter(bool), pieces)


def pumped(pump, size):
    start, unit, end = pump
    return start + unit * ((size - len(start + end)) // len(unit)) + end


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("linear") / "repo", SAMPLE)


def assert_linear(read, pump, clock):
    seconds = []
    for size in (MAX_QUERY_CHARS // 4, MAX_QUERY_CHARS):
        before = clock()
        read(pump, size)
        seconds.append(clock() - before)
    assert seconds[1] < 8 * seconds[0] + NOISE_SECONDS


@settings(max_examples=40)
@given(pumps)
@example(("", "ab3f", ""))
@example(("`", " ", ""))
@example(("", "_", "-"))
@example(("/", "a/", ":12"))
def test_any_question(running, sample, pump):
    running.ask("invoice", sample)
    clock = partial(cpu_seconds, running.start().pid)
    assert_linear(lambda pump, size: running.ask(pumped(pump, size - 1) + "?", sample), pump, clock)


@settings(max_examples=20)
@given(
    pumps,
    st.sampled_from(sorted(BY_NAME.keys() - {language.name for language in PARSED})),
    st.booleans(),
)
def test_any_file(pump, language, in_lines):
    def read(pump, size):
        text = (pumped(pump, 1000) + "\n") * (size // 1000) if in_lines else pumped(pump, size)
        parsed = parse(text.encode(), BY_NAME[language])
        if parsed.skipped:
            redact(text, BY_NAME[language])
        else:
            list(in_plain_text(Index([file := File("a.html", ":text", parsed)]), file, "ab3f"))
        FactCheck(Index()).marked(text[: size // 10])

    assert_linear(read, pump, time.process_time)


@settings(max_examples=20)
@given(pumps)
@example(("", "\ndef a\\", ""))
@example(("", '\\"""', ""))
@example(("", "(a,", ""))
def test_any_text_that_is_respelled_for_a_grammar(pump):
    """A grammar's own recovery from errors may be slower, and is stopped by a time limit."""
    for rewrite in dict.fromkeys(
        filter(None, (own for row in PARSED for own in (row.prepare, row.expand, row.outline)))
    ):
        assert_linear(lambda pump, size, read=rewrite: read(pumped(pump, size // 2).encode()), pump, time.process_time)


def _numbered(line, count):
    return "".join(line.replace("N", str(number)) for number in range(count))


# Each has as many calls of `Bell.ring` as it is given.
DEEP = {
    "else_if.js": lambda n: (
        "class Bell { ring() {} }\nconst b = new Bell();\nif (a) {}\n" + _numbered("else if (aN) { b.ring(); }\n", n)
    ),
    "else_if.go": lambda n: (
        "package a\ntype Bell struct{}\nfunc (b Bell) ring() {}\nfunc f(b Bell) {\nif a {\n"
        + _numbered("} else if aN { b.ring()\n", n)
        + "}\n}\n"
    ),
    "Chain.java": lambda n: "class Bell { Bell ring() {} void f() { this\n" + ".ring()\n" * n + "; } }\n",
    "nested.ts": lambda n: (
        "class Bell { ring() {} }\nconst b = new Bell();\n" + "f(() => { b.ring();\n" * n + "})\n" * n
    ),
    "again.py": lambda n: "class Bell:\n    def ring(self): return self\nb = Bell()\n" + "b = b.ring()\n" * n,
    "elif.py": lambda n: (
        "class Bell:\n    def ring(self): pass\nif a: pass\n" + _numbered("elif aN: Bell().ring()\n", n)
    ),
}


@pytest.mark.parametrize("path", DEEP)
def test_deep_nesting_and_long_chains(running, make_repo, path):
    clock, seconds = partial(cpu_seconds, running.start().pid), []
    for count in (2000, 8000):
        repo, before = make_repo({path: DEEP[path](count)}, str(count)), clock()
        assert len(running.query("who calls Bell.ring", repo).matches) == count
        seconds.append(clock() - before)
    assert seconds[1] < 8 * seconds[0] + NOISE_SECONDS

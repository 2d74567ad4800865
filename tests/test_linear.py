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
from libucksd.index.index import Index
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import BY_NAME, CODE
from libucksd.source.syntax.parser import parse
from libucksd.source.syntax.references import ANY_NAME, NameLookup, find_references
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


@settings(max_examples=60)
@given(pumps)
@example(("", "ab3f", ""))
@example(("`", " ", ""))
@example(("", "_", "-"))
@example(("/", "a/", ":12"))
def test_any_question(running, sample, pump):
    running.ask("invoice", sample)
    clock = partial(cpu_seconds, running.start().pid)
    assert_linear(lambda pump, size: running.ask(pumped(pump, size - 1) + "?", sample), pump, clock)


@settings(max_examples=60)
@given(pumps, st.sampled_from(sorted(BY_NAME.keys() - {language.name for language in CODE})), st.booleans())
def test_any_file(pump, language, in_lines):
    def read(pump, size):
        text = (pumped(pump, 1000) + "\n") * (size // 1000) if in_lines else pumped(pump, size)
        parsed = parse(text.encode(), BY_NAME[language])
        if parsed.skipped:
            redact(text, BY_NAME[language])
        else:
            find_references([NameLookup(parsed.text, "text", ANY_NAME)])
        FactCheck(Index()).marked(text[: size // 10])

    assert_linear(read, pump, time.process_time)

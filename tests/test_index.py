"""The short cuts that keep a query's and an edit's cost from growing with the repo change no result."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucksd.buckets.registry import Assignments, Registry
from libucksd.config import Config, Settings
from libucksd.embeddings.vectors import Vectors, items_of
from libucksd.index.arrays import Growing, positions_of
from libucksd.index.index import File, Index
from libucksd.rpc.installation import Installation
from libucksd.search.candidates import candidates_of
from libucksd.search.corpus import Corpus, Snapshot
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import Caller, branch_of
from libucksd.source.syntax.languages import language_of
from libucksd.source.syntax.parser import parse
from libucksd.source.terms import split
from tests.support import topic

WORDS = "lantern wick invoice tax glacier trombone kettle saddle harbour pebble".split()
PATHS = [
    *(f"{folder}/{word}.py" for folder in ("src", "tests", "deps/brass") for word in WORDS),
    *("deps/brass/LICENSE", "src/lib.rs", "src/empty.py"),
]


def file_at(path, rng):
    text = topic(" ".join(rng.sample(WORDS, 3)), rng.randint(1, 12))
    if path.endswith(".rs"):
        body = "".join(f"    let {word} = {rng.random()};\n" for word in WORDS)
        text = f"fn light() {{\n{body}}}\n\n#[cfg(test)]\nmod tests {{\n    fn lit() {{\n{body}    }}\n}}\n"
    text, language = "" if "empty" in path else text, language_of(path)
    return File(path, f"{hash(text)}:{language.name}", parse(text.encode(), language))


def history(steps):
    """Each index, with the one before it and the paths that were removed from that."""
    rng, index = random.Random(1), Index()
    for _ in range(steps):
        added = [file_at(path, rng) for path in rng.sample(PATHS, 4)]
        removed = {*rng.sample(PATHS, 2), *(file.path for file in added)} & index.live.keys()
        before, index = index, index.changed(removed, added)
        yield before, removed, index


def by_path(index):
    """All that an index says of each file, apart from its numbers."""
    columns = (index.keys, index.tokens, index.role_of, index.alive, *index.traits)
    files = {path: [column[index.rows_of(path)].tolist() for column in columns] for path in index.live}
    names = {name: [index.files[number].path for number in own] for name, own in index.by_file_name.items()}
    terms = {path: index.terms_of(index.rows_of(path))[1].tolist() for path in index.live}
    return files, names, terms, index.size, index.total_words


def test_a_changed_index_equals_a_fresh_one_and_leaves_the_earlier_ones_as_they_were():
    seen = [(index, by_path(index)) for _, _, index in history(60)]
    assert {index.extends(seen[0][0]) for index, _ in seen} == {True, False}
    assert {Role.FOREIGN, Role.TEST} <= {role for index, _ in seen for role in index.role_of.tolist()}
    for index, described in seen:
        assert by_path(index) == described == by_path(Index([index.files[number] for number in index.live.values()]))


def test_buckets_and_vectors_stay_with_their_chunks():
    vectors = Vectors()
    for before, removed, index in history(40):
        buckets = (before.keys % 1000 + 1).astype(np.uint32) * before.alive
        carried = Registry(before, Assignments(before, buckets)).buckets_in(index, removed)
        expected = np.zeros(len(index.alive), int)
        for path in before.live.keys() - removed:
            expected[index.rows_of(path)] = buckets[before.rows_of(path)]
        assert carried.tolist() == expected.tolist()

        keys = items_of(index)[0][vectors.missing(index)].tolist()
        vectors = vectors.extended({key: np.float16([key % 1000]).tobytes() for key in keys}, index)
        rows = np.flatnonzero(index.alive)
        assert vectors.of(index, rows).ravel().round().tolist() == (index.keys[rows] % 1000).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "lantern wick",
        "tax\nsrc/kettle.py calls `saddle_pebble_0` on the glacier",
        "which tests check tax",
        "zzz",
        "the",
    ],
)
def test_the_candidates_are_the_files_with_the_best_chunks_of_all(text):
    rng = random.Random(2)
    files = [file_at(f"{copy}/{path}", rng) for copy in "abcd" for path in PATHS]
    index = Index(files).changed([], [file_at(file.path, rng) for file in files[:5]])
    corpus = Corpus.of([Snapshot(Path("/none"), Settings(Config()), Registry(index))], Caller(), None)
    candidates = candidates_of(Search(corpus, Question.parse(text), 2000), None)
    best = index.best(candidates.chosen_by.at(np.arange(len(index.alive))), len(index.alive))
    assert candidates.files[:40].tolist() == list(dict.fromkeys(index.file_of[best].tolist()))[:40]
    assert candidates.best_rows == best[:40].tolist()


def test_an_array_that_is_extended_twice_gives_two_arrays():
    start = Growing(np.zeros(0)).extended(np.array([1]))
    first, second = start.extended(np.array([2])), start.extended(np.array([3]))
    assert [own.values.tolist() for own in (start, first, second)] == [[1], [1, 2], [1, 3]]


def test_values_that_share_only_their_low_bits_are_not_found():
    at, which = positions_of(np.array([-7, 5]), np.array([5, 5 + 2**16, -7, 9, 5]))
    assert (at.tolist(), which.tolist()) == ([0, 2, 4], [1, 0, 1])


def test_a_client_that_stays_connected_finds_the_code_replaced(tmp_path):
    (tmp_path / "a.py").write_text("old")
    os.utime(tmp_path, (0, 0))
    installation = Installation(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    os.utime(tmp_path, (1, 1))
    assert not installation.is_replaced(b"shim")
    (tmp_path / "new").write_text("new")
    (tmp_path / "new").replace(tmp_path / "a.py")
    assert installation.is_replaced(b"shim")
    assert installation.is_replaced(b"shim")


@given(st.text(st.characters(max_codepoint=127)) | st.text("aAsS_1 "))
def test_plain_text_is_split_as_any_other_is(text):
    assert [*split(text), "é"] == split(f"{text} é")


def test_the_branch_is_named_as_git_names_it(repo, tmp_path):
    repo.git("switch", "-c", "fix/naïve.dates")
    assert branch_of(repo.path) == "fix/naïve.dates"
    repo.git("worktree", "add", "--detach", tmp_path / "second")
    assert branch_of(tmp_path / "second") == repo.git("rev-parse", "HEAD")[:7]
    assert branch_of(tmp_path) == ""

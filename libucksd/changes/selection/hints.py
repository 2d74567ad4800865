"""What ties a test to a file where no reference does. Each gives test files a strength from 0 to 1, and a reason."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from libucksd.changes.repository import Repository
from libucksd.changes.selection.suite import subject_words, test_files
from libucksd.changes.touched import Touched
from libucksd.graph.graph import Graph
from libucksd.index.index import Index
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME
from libucksd.source.terms import count_terms, split

RECENT_COMMITS = 1500
_SWEEPING = 30  # A commit of more files ties none of them together.
_MOST_TERMS, _MOST_IMPORTED = 400, 20
_CLEAR_MATCH = 5  # A sum of rarities that leaves little doubt.


class Hint(NamedTuple):
    strength: float
    reason: str


def by_name(index: Index, paths: Sequence[str]) -> dict[str, Hint]:
    """As `test_cart.py` goes with `cart.py`. Of namesakes, the one in a like folder counts most."""
    tests = {test: set(subject_words(test)) for test in test_files(index)}
    counts = Counter(word for words in tests.values() for word in words)

    def rarity(words: set[str]) -> float:
        return sum(math.log(2 + len(tests) / (counts[word] + 1)) for word in words)

    hints: dict[str, Hint] = {}
    for path in paths:
        words, folders = set(subject_words(path)), _folder_words(path)
        for test, own in tests.items():
            if own & words:
                others = _folder_words(test)
                likeness = (
                    rarity(own & (words | folders)) / rarity(own) * rarity(words & (own | others)) / rarity(words)
                )
                nearness = (len(folders & others) + 1) / (len(folders | others) + 1)
                hint = Hint(likeness**2 * (1 + nearness) / 2, f"named like {posixpath.basename(path)}")
                hints[test] = max(hint, hints.get(test, hint))
    return hints


def _folder_words(path: str) -> set[str]:
    return {word.removesuffix("s") for word in split(posixpath.dirname(path))} - {"test", "spec", "src", "main", "app"}


def by_import(index: Index, graph: Graph, paths: Sequence[str]) -> dict[str, Hint]:
    hints: dict[str, Hint] = {}
    files = [index.files[index.live[path]] for path in paths if path in index.live]
    for file in [own for own in files if BY_NAME[own.language].grammar][:_MOST_IMPORTED]:
        tests = {link.file.path for link in graph.importers(file)} & test_files(index)
        for test in tests:
            hint = Hint(1 / math.sqrt(len(tests)), f"imports {posixpath.basename(file.path)}")
            hints[test] = max(hint, hints.get(test, hint))
    return hints


def by_words(index: Index, touched: Touched) -> dict[str, Hint]:
    """A test spells the messages, keys and names that it checks."""
    suite = test_files(index)
    names = [symbol.qualified_name for symbol in touched.symbols]
    terms = np.array(list(count_terms("\n".join([*names, *(line for own in touched.lines.values() for line in own)]))))
    if not suite or not len(terms):
        return {}
    terms = terms[np.argsort(index.frequencies(terms), kind="stable")[:_MOST_TERMS]]
    which, rows, _ = index.find(terms)
    is_a_test = np.isin(index.file_of[rows], [index.live[path] for path in suite]) & (index.role_of[rows] == Role.TEST)
    which, files = np.unique(np.stack([which[is_a_test], index.file_of[rows[is_a_test]]]), axis=1)
    rarity = np.log((len(suite) + 1) / np.bincount(which)[which])
    sums = np.bincount(files, rarity**2, len(index.files)) / np.log(len(suite) + 1)
    # A long file has many words by chance.
    sums /= 0.5 + 0.5 * np.sqrt(index.file_words / np.mean(index.file_words[files])) if len(files) else 1
    best = max(float(sums.max()), _CLEAR_MATCH)
    return {index.files[own].path: Hint(sums[own] / best, "shares rare words with it") for own in set(files.tolist())}


def by_history(index: Index, repos: Mapping[str, Repository], paths: Sequence[str]) -> dict[str, Hint]:
    """The tests that recent commits changed along with these files. `repos` are by the prefix of their paths."""
    hints: dict[str, Hint] = {}
    for prefix, git in repos.items():
        commits = _commits_by_file(git.root, git.head) if git.exists and git.head else {}
        for path in paths:
            with_tests = [
                {prefix + own for own in files} & test_files(index)
                for files in commits.get(path.removeprefix(prefix), ())
            ]
            with_tests = [own for own in with_tests if own]
            for test, count in Counter(test for own in with_tests for test in own).items():
                hint = Hint(count / (len(with_tests) + 1), f"changed with {posixpath.basename(path)} before")
                hints[test] = max(hint, hints.get(test, hint))
    return hints


@lru_cache(maxsize=4)
def _commits_by_file(root: Path, head: str) -> Mapping[str, Sequence[Sequence[str]]]:
    commits = defaultdict(list)
    for files in Repository(root).files_of_commits(head, RECENT_COMMITS):
        for path in files if len(files) <= _SWEEPING else ():
            commits[path].append(files)
    return dict(commits)

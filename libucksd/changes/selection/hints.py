"""What ties a test to a file where no reference does. Each gives test files a strength from 0 to 1, and a reason."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.changes.reach import Visit
from libucksd.changes.repository import Repository
from libucksd.changes.selection.arrivals import Reached, Requests
from libucksd.changes.selection.components import ComponentSpecs
from libucksd.changes.selection.controls import is_only_in, labels_in_tests
from libucksd.changes.selection.suite import subject_words, test_files
from libucksd.changes.touched import Touched
from libucksd.graph.graph import Graph
from libucksd.index.index import Index
from libucksd.index.postings import Floats
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME, language_of
from libucksd.source.terms import count_terms, split

RECENT_COMMITS = 1500
_SWEEPING = 30  # A commit of more files ties none of them together.
_MOST_TERMS, _MOST_NAMES, _MOST_PLACES, _MOST_FILES = 400, 100, 400, 20
_OTHER_LANGUAGE = 0.3
_FEW_LABELS = 3
_CLEAR_MATCH = 5  # A sum of rarities that leaves little doubt.


class Hint(NamedTuple):
    strength: float
    reason: str


def by_name(index: Index, touched: Touched) -> dict[str, Hint]:
    """As `test_cart.py` goes with `cart.py` or with `Cart`. Of namesakes, the one in a like folder counts most."""
    namesakes: dict[frozenset[str], dict[str, set[str]]] = defaultdict(dict)
    for test in test_files(index):
        namesakes[frozenset(subject_words(test))][test] = _folder_words(test)
    counts = Counter(word for words, tests in namesakes.items() for _ in tests for word in words)

    def share(words: Set[str], others: Set[str]) -> float:
        rarities = {word: math.log(2 + len(test_files(index)) / (counts[word] + 1)) for word in words}
        return sum(rarities[word] for word in words & others) / sum(rarities.values())

    subjects = {(path, posixpath.basename(path)) for path in touched.lines}
    for symbol in touched.symbols[:_MOST_NAMES]:
        subjects.update((index.file(symbol.row).path, name) for name in symbol.qualified_name.split("."))
    hints: dict[str, Hint] = {}
    for path, name in subjects:
        words, folders = set(subject_words(path if path.endswith(name) else name)), _folder_words(path)
        rivals = _namesake_folders(index, path) if path.endswith(name) else []
        for its_words, tests in ((own, tests) for own, tests in namesakes.items() if own & words):
            nearness = {test: (len(folders & own) + 1) / (len(folders | own) + 1) for test, own in tests.items()}
            nearest = max(nearness.values())
            for test, own in tests.items():
                if any(len(rival & own) > len(folders & own) for rival in rivals):
                    continue
                likeness = share(its_words, words | folders) * share(words, its_words | own) * nearness[test] / nearest
                strength = likeness**2 * (1 + nearness[test]) / 2 * _kinship(path, test)
                _keep_best(hints, test, Hint(strength, f"named like {name}"))
    return hints


def _namesake_folders(index: Index, path: str) -> list[set[str]]:
    """The words of the folders whose files have its name. A test that is nearer to one of those is that file's."""
    numbers = index.by_file_name.get(posixpath.basename(path), ())
    paths = [index.files[own].path for own in numbers if index.roles[own] == Role.SOURCE]
    return [_folder_words(own) for own in paths[:_MOST_NAMES]]


def by_component(index: Index, visits: Sequence[Visit]) -> dict[str, Hint]:
    specs, hints = ComponentSpecs(index), dict[str, Hint]()
    for reasons in map(specs.of, visits):
        for test, reason in reasons.items():
            _keep_best(hints, test, Hint(len(reasons) ** -0.25, reason))
    return hints


def by_controls(index: Index, reached: Reached) -> dict[str, Hint]:
    """One text alone may be another page's, unless no other view has it or the test is seen to open this one."""
    hints, found = {}, labels_in_tests(index, reached.views)
    # Where a package has browser tests of its own, those elsewhere drive it for other ends, such as screenshots.
    inside = {test: own for test, own in found.items() if posixpath.commonpath([test, own[0].view])}
    for test, labels in (inside if inside.keys() & reached.by_test.keys() else found).items():
        if len(labels) > 1 or test in reached.by_test or is_only_in(index, labels[0].text, reached.views):
            texts = ", ".join(f'"{own.text}" at {own.line}' for own in labels[:_FEW_LABELS])
            views = ", ".join(dict.fromkeys(posixpath.basename(own.view) for own in labels[:_FEW_LABELS]))
            weight = sum(own.weight for own in labels)
            hints[test] = Hint(weight / (weight + 1), f"spells {texts}: text of {views}, whose controls may lead there")
    return hints


def _folder_words(path: str) -> set[str]:
    return {word.removesuffix("s") for word in split(posixpath.dirname(path))} - {"test", "spec", "src", "main", "app"}


def by_folder(index: Index, paths: Sequence[str]) -> dict[str, Hint]:
    """The tests in the innermost folder around a file that has any."""
    hints: dict[str, Hint] = {}
    for folder in {posixpath.dirname(path) for path in paths}:
        while folder.strip("/") and not (tests := [own for own in test_files(index) if own.startswith(f"{folder}/")]):
            folder = posixpath.dirname(folder)
        for test in tests if folder.strip("/") else ():
            _keep_best(hints, test, Hint(1 / math.sqrt(len(tests)), f"is also under {folder}/"))
    return hints


def _kinship(path: str, test: str) -> float:
    """A front end's tests are seldom those of the back end, though they use the same words."""
    own, other = language_of(path), language_of(test)
    return _OTHER_LANGUAGE if own.is_code and own.kin != other.kin else 1


def _keep_best(hints: dict[str, Hint], test: str, hint: Hint) -> None:
    hints[test] = max(hint, hints.get(test, hint))


def by_route(index: Index, touched: Touched, requests: Requests) -> dict[str, Hint]:
    """For the lines that are in no definition."""
    found = {own for place in touched.places[:_MOST_PLACES] for own in requests(*place)}
    routes = {own.link.file.path: own.route for own in sorted(found, key=lambda own: own.route)}
    tests = routes.keys() & test_files(index)
    return {test: Hint(len(tests) ** -0.25, f"requests {routes[test]}") for test in tests}


def by_import(index: Index, graph: Graph, paths: Sequence[str]) -> dict[str, Hint]:
    hints: dict[str, Hint] = {}
    files = [index.files[index.live[path]] for path in paths if path in index.live]
    for file in [own for own in files if BY_NAME[own.language].grammar][:_MOST_FILES]:
        tests = {link.file.path for link in graph.importers(file)} & test_files(index)
        for test in tests:
            hint = Hint(1 / math.sqrt(len(tests)), f"imports {posixpath.basename(file.path)}")
            _keep_best(hints, test, hint)
    return hints


def by_words(index: Index, touched: Touched) -> dict[str, Hint]:
    """A test spells the messages, keys and names that it checks."""
    is_a_test = np.isin(index.file_of, [index.live[path] for path in test_files(index)]) & (index.role_of == Role.TEST)
    hints: dict[str, Hint] = {}
    for path, lines in list(touched.lines.items())[:_MOST_FILES]:
        names = [symbol.qualified_name for symbol in touched.symbols if index.file(symbol.row).path == path]
        strengths = _word_strengths(index, is_a_test, "\n".join([*names, *lines]))
        for number in np.flatnonzero(strengths).tolist():
            hint = Hint(
                float(strengths[number]) * _kinship(path, index.files[number].path),
                f"shares rare words with {posixpath.basename(path)}",
            )
            _keep_best(hints, index.files[number].path, hint)
    return hints


def _word_strengths(index: Index, is_a_test: NDArray[np.bool], text: str) -> Floats:
    """For each file of the index."""
    terms = np.array(list(count_terms(text)), np.uint32)
    terms = terms[np.argsort(index.frequencies(terms), kind="stable")[:_MOST_TERMS]]
    which, rows, _ = index.find(terms)
    if not is_a_test[rows].any():
        return np.zeros(len(index.files), np.float32)
    which, files = np.unique(np.stack([which, index.file_of[rows]])[:, is_a_test[rows]], axis=1)
    count = len(test_files(index)) + 1
    rarity = np.log(count / np.bincount(which)[which])
    sums = np.bincount(files, rarity**2, len(index.files)) / np.log(count)
    # A long file has many words by chance.
    sums /= 0.5 + 0.5 * np.sqrt(index.file_words / np.mean(index.file_words[files]))
    return np.asarray(sums / max(sums.max(), _CLEAR_MATCH), np.float32)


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
            shares: dict[str, float] = defaultdict(float)
            for tests in with_tests:
                for test in tests:
                    shares[test] += 1 / math.sqrt(len(tests))
            for test, share in shares.items():
                hint = Hint(share / (len(with_tests) + 1), f"changed with {posixpath.basename(path)} before")
                _keep_best(hints, test, hint)
    return hints


@lru_cache(maxsize=4)
def _commits_by_file(root: Path, head: str) -> Mapping[str, Sequence[Sequence[str]]]:
    commits = defaultdict(list)
    for files in Repository(root).files_of_commits(head, RECENT_COMMITS):
        for path in files if len(files) <= _SWEEPING else ():
            commits[path].append(files)
    return dict(commits)

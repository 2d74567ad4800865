"""Questions about what has changed, and about the tests to run for it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from libucksd.changes.edits import diff_of
from libucksd.changes.extent import Extent
from libucksd.changes.patches import Patch, State, change_of
from libucksd.changes.repository import CannotCompareError
from libucksd.changes.scopes import Comparison, UnknownRevisionError, compare, is_under, scope_named
from libucksd.changes.versions import MOST_FILES, OVER_THE_LIMIT, FileChange, Versions
from libucksd.search.globs import paths_matching
from libucksd.search.intents.changes import tests_to_run
from libucksd.search.intents.changes.report import Changes, report
from libucksd.search.intents.changes.wordings import Asked, Want, asked_in
from libucksd.search.intents.definitions import first_symbol
from libucksd.search.intents.findings import UNANSWERED, Findings
from libucksd.search.intents.history import history
from libucksd.search.paths import paths_like
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.files.roots import relative_path

_SHARE_BESIDE_TESTS, _SHARE_BELOW_TESTS = 0.75, 0.45
_SHARE_BESIDE_BODIES, _HIT_CHARS = 0.65, 120


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    asked = asked_in(subjects[0])
    assert asked
    if asked.want is Want.TESTS and asked.subjects and asked.scope.extent is Extent.LATEST:
        return tests_to_run.for_subjects(search, asked.subjects)
    if asked.subjects and not any(_is_known(search, versions, asked) for versions in _versions(search)):
        return _history(search, asked)
    return Findings(later=lambda: _answer(search, asked))


def _history(search: Search, asked: Asked) -> Findings | None:
    """What changed in one definition is its history."""
    named = first_symbol(search, asked.subjects)
    if not named or not named.symbols or asked.scope.extent is not Extent.LATEST:
        return None
    return history.resolve(replace(search, question=Question.parse(f"history of {named.name}")), [named.name])


def _answer(search: Search, asked: Asked) -> Findings:
    try:
        changes = _pasted(search, asked.patches) if asked.patches else _from_git(search, asked)
    except CannotCompareError as error:
        is_a_word = asked.is_tentative and isinstance(error, UnknownRevisionError)
        return UNANSWERED if is_a_word else Findings(f"Cannot answer: {error}")
    if asked.want is Want.CHANGES:
        return report(search, changes)
    tests = tests_to_run.for_changes(search, changes)
    if not changes.diff.files or (asked.want is Want.TESTS and changes.is_pasted):
        return tests
    is_for_tests = asked.want is Want.TESTS
    share = _SHARE_BELOW_TESTS if is_for_tests else _SHARE_BESIDE_TESTS
    told = report(replace(search, max_tokens=int(search.max_tokens * share)), changes, is_for_tests=is_for_tests)
    if is_for_tests:
        title = "Changed" + told.remark.removeprefix(changes.title)
        return _with_bodies(search, tests._replace(preface=[*tests.preface, "", title, *told.preface], hits=told.hits))
    title = "Tests" + tests.remark.removeprefix(changes.title)
    return _with_bodies(search, told._replace(preface=[*told.preface, "", title, *tests.preface], spans=tests.spans))


def _with_bodies(search: Search, findings: Findings) -> Findings:
    """The bodies of tests are an extra, so they give way where the rest needs the room."""
    size = len(findings.remark) + sum(len(line) + 1 for line in findings.preface) + _HIT_CHARS * len(findings.hits)
    has_room = size <= search.max_tokens * CHARS_PER_TOKEN * _SHARE_BESIDE_BODIES
    return findings if has_room else findings._replace(spans=())


def _is_known(search: Search, versions: Versions, asked: Asked) -> bool:
    """Whether its subject is a path of this repo, or else a revision."""
    if any(_paths(search, versions, written) for written in asked.subjects):
        return True
    return asked.scope.extent is Extent.LATEST and versions.git.exists and bool(versions.git.commit(asked.subjects[0]))


def _versions(search: Search) -> Iterator[Versions]:
    for prefix, snapshot in search.corpus.repos:
        config = snapshot.settings.config.index
        yield Versions(snapshot.root, prefix, snapshot.registry.index, config, search.corpus.tables.parsers)


def _from_git(search: Search, asked: Asked) -> Changes:
    """Of several repos, one that cannot answer does not keep the others from it."""
    titles, commits, changes, errors = list[str](), list[str](), list[FileChange](), list[CannotCompareError]()
    uncommitted = list[FileChange]()
    for versions in _versions(search):
        if asked.subjects and not _is_known(search, versions, asked):
            continue
        try:
            comparison = _compared(search, versions, asked)
        except CannotCompareError as error:
            errors.append(error)
            titles.append(f"{versions.prefix}{error}")
            continue
        titles.append(versions.prefix + comparison.title)
        commits += [versions.prefix + line for line in comparison.commits]
        uncommitted += _narrowed(search, versions, comparison._replace(deltas=comparison.left_out))
        changes += _narrowed(search, versions, comparison)
    if errors and len(errors) == len(titles):
        raise errors[0]
    return Changes("; ".join(titles), diff_of(changes), commits, uncommitted=diff_of(uncommitted))


def _compared(search: Search, versions: Versions, asked: Asked) -> Comparison:
    git, scope = versions.git, asked.scope
    paths = [path for written in asked.subjects for path in _paths(search, versions, written)]
    if asked.subjects and not paths:
        scope = scope_named(git, asked.subjects[0])
    comparison = compare(
        git, scope, paths or _paths(search, versions, search.corpus.narrowed_to), prefers_commits=asked.is_about_commits
    )
    if not paths:
        return comparison
    deltas = [own for own in comparison.deltas if is_under(own.path, paths) or is_under(own.old_path, paths)]
    return comparison._replace(title=f"{comparison.title}, in {' '.join(asked.subjects)}", deltas=deltas)


def _paths(search: Search, versions: Versions, written: str) -> list[str]:
    """What it names in one repo."""
    if not written:
        return []
    path = relative_path(versions.git.root, written, search.corpus.caller)
    if not path.startswith("..") and os.path.lexists(versions.git.root / path):
        return [path]
    if "/" in path and versions.git.exists and versions.git.is_committed(path):
        return [path]
    alike = [own for own in paths_like(search.corpus, written) if own.startswith(versions.prefix)]
    return [own.removeprefix(versions.prefix) for own in alike]


def _narrowed(search: Search, versions: Versions, comparison: Comparison) -> Iterator[FileChange]:
    """The corpus knows only the files that are indexed now, so its path is matched again against the others."""
    deltas, index = comparison.deltas, search.index
    if written := search.corpus.narrowed_to:
        paths = {own.path for own in deltas}
        wanted = {*paths_matching(written, paths), *(own for own in paths if is_under(own, [written]))}
        wanted |= {own for own in paths if search.corpus.within[index.live.get(versions.prefix + own, slice(0))].any()}
        deltas = [own for own in deltas if own.path in wanted]
    for change in versions.changes(deltas):
        yield change._replace(mark=comparison.marks.get(change.path.removeprefix(versions.prefix), ""))


def _pasted(search: Search, patches: Sequence[Patch]) -> Changes:
    repos = list(_versions(search))
    found: dict[str, tuple[FileChange, State]] = {}
    for patch in patches[:MOST_FILES]:
        tries = [change_of(patch, versions) for versions in repos]
        change, state = next((own for own in tries if own[1] is not State.FOREIGN), tries[0])
        found.setdefault(change.path, (change, state))
    states: list[State] = [state for _, state in found.values() if state is not State.FOREIGN]
    state = max(states, key=states.count, default=State.FOREIGN)
    changes = [
        change if own in (state, State.FOREIGN) else FileChange(change.old_path, change.new_path, unread=own.value)
        for change, own in found.values()
    ]
    changes += [FileChange(own.old_path, own.new_path, unread=OVER_THE_LIMIT) for own in patches[MOST_FILES:]]
    is_in_part = 0 < states.count(state) < len(found)
    return Changes(
        f"The diff ({state.value}{', as far as it matches' if is_in_part else ''})",
        diff_of(changes),
        is_applied=state is not State.UNAPPLIED,
        is_pasted=True,
    )

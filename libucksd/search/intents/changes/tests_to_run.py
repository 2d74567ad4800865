"""The reply to "which tests should I run": test files, the strongest tie first, each with the reason."""

from collections.abc import Sequence

from libucks_client.protocol import DEFAULT_TOKENS
from libucks_client.words import counted
from libucksd.changes.reach import Walk
from libucksd.changes.repository import Repository
from libucksd.changes.selection.choice import Choice, ranked_tests, worth_running
from libucksd.changes.selection.closest import closest_tests
from libucksd.changes.selection.suite import test_files
from libucksd.changes.touched import Placer, Touched, touched_by, touched_files, touched_symbols
from libucksd.index.symbols import Symbol
from libucksd.search.intents.changes.report import Changes
from libucksd.search.intents.changes.test_bodies import test_bodies
from libucksd.search.intents.changes.test_command import build_constraint, cited, suite_commands
from libucksd.search.intents.changes.test_requests import requests_of
from libucksd.search.intents.definitions import first_symbol
from libucksd.search.intents.findings import Findings, Hit, Match
from libucksd.search.intents.listing import line_numbers, symbols_meant
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.files.roots import relative_path

_MOST_FILES, _MOST_OF_THE_SUITE = 20, 0.25  # With the default budget.
_FEW_FILES, _FEW_TESTS, _FEW_QUOTED = 5, 4, 3
_MOST_SUBJECT_FILES = 150
_NAMES_CHARS = 240
_SHARE_FOR_BODIES = 0.22


def for_changes(search: Search, changes: Changes) -> Findings:
    files = changes.diff.files
    if not files:
        return Findings(f"{changes.title}: no changes, so no tests to run. Ask for those of a file or a symbol")
    touched = touched_by(changes.diff, Placer(search.index, is_applied=changes.is_applied))
    unread = sum(bool(file.change.unread) for file in files)
    title = f"{changes.title}, {counted(len(files), 'file')}{f' of which {unread:,} not read' if unread else ''}"
    return _listed(search, title, touched, for_bodies=search.max_tokens * CHARS_PER_TOKEN * _SHARE_FOR_BODIES)


def for_subjects(search: Search, subjects: Sequence[str]) -> Findings | None:
    """None unless each is a file, a folder or a symbol."""
    paths, symbols = list[str](), list[Symbol]()
    for written in subjects:
        if found := paths_like(search.corpus, written):
            paths += found
        elif (named := first_symbol(search, [written])) and named.symbols:
            symbols += symbols_meant(search, named)
        elif found := _files_under(search, written):
            paths += found
        else:
            return None
    if len(paths) > _MOST_SUBJECT_FILES:
        return Findings(f"Cannot answer: that is {len(paths):,} files. Ask about up to {_MOST_SUBJECT_FILES}")
    of_files, of_symbols = touched_files(search.index, paths), touched_symbols(search.index, symbols)
    touched = Touched({**of_symbols.lines, **of_files.lines}, [*of_symbols.symbols, *of_files.symbols])
    return _listed(search, ", ".join(subjects), touched)


def covering(search: Search, title: str, symbols: Sequence[Symbol]) -> Findings:
    """Only those that reach it or are named for it, with a line from each of the first to show how."""
    return _listed(search, title, touched_symbols(search.index, symbols), is_about_cover=True)


def _files_under(search: Search, written: str) -> list[str]:
    corpus = search.corpus
    folders = tuple(f"{prefix}{relative_path(own.root, written, corpus.caller)}/" for prefix, own in corpus.repos)
    return sorted(path for path in search.index.live if path.startswith(folders))


def _listed(
    search: Search, title: str, touched: Touched, *, is_about_cover: bool = False, for_bodies: float = 0
) -> Findings:
    walk, suite = Walk(search.index, search.graph), test_files(search.index)
    if not suite:
        return Findings(f"{title}: no test files were found in the repo", matches=[])
    repos = {prefix: Repository(own.root) for prefix, own in search.corpus.repos}
    ranked = ranked_tests(walk, touched, repos, requests_of(search))
    if is_about_cover:
        ranked = [choice for choice in ranked if choice.arrivals or choice.is_namesake]
    most = min(_MOST_FILES, len(suite) * _MOST_OF_THE_SUITE) * search.max_tokens / DEFAULT_TOKENS
    chosen = worth_running(ranked, max(int(most), _FEW_FILES))
    remark = f"{title}: run {len(chosen):,} of {counted(len(suite), 'test file')}, nearest first"
    if not chosen:
        remark = f"{title}: no tie was found to any of {counted(len(suite), 'test file')}"
    paths = {choice.path for choice in chosen}
    if others := sum(bool(choice.arrivals) and choice.path not in paths for choice in ranked):
        remark += f"; {others:,} more may reach it"
    if walk.unfollowed:
        remark += f"; {counted(len(walk.unfollowed), 'definition')} on the way not followed"
    if not is_about_cover and (commands := suite_commands(search, [choice.path for choice in chosen])):
        remark += f" | a test command here: {', or for other files '.join(cited(search, own) for own in commands)}"
    links = [choice.arrivals[0].link for choice in chosen if choice.arrivals][: _FEW_QUOTED if is_about_cover else 0]
    hits = [Hit(search.index.row_at(link.file.path, link.line), link.line, "test") for link in links]
    changed = [*touched.altered, *touched.heads]
    lines = [_line(search, choice, changed if at < _FEW_QUOTED else ()) for at, choice in enumerate(chosen)]
    spans = test_bodies(search.index, chosen, for_bodies) if for_bodies else []
    return Findings(remark, spans, hits, preface=lines, matches=_matches(search, chosen))


def _line(search: Search, choice: Choice, changed: Sequence[str]) -> str:
    tests = choice.tests(search.index)
    names = f": {', '.join(tests)}" if 0 < len(tests) <= _FEW_TESTS and len("".join(tests)) <= _NAMES_CHARS else ""
    reasons = [choice.reason]
    if choice.mention:
        spells = choice.hints["mention"].reason
        reasons = [own for own in reasons if own != spells]
        reasons.append(f"{spells} at {line_numbers(choice.mention.lines, _FEW_QUOTED)}")
    elif not names and any(own.how() == choice.reason for own in choice.arrivals):
        lines = sorted({own.link.line for own in choice.arrivals if own.how() == choice.reason})
        reasons.append(f"at {line_numbers(lines, _FEW_QUOTED)}")
    if names and (others := [own for own in choice.tests_of_its_type(search.index) if own not in tests]):
        more = f" and {len(others) - _FEW_TESTS:,} more" if others[_FEW_TESTS:] else ""
        reasons.append(f"only its type is seen in {', '.join(others[:_FEW_TESTS])}{more}")
    if not names and changed and (closest := _closest(search, choice, changed)):
        reasons.append(f"closest in wording: {', '.join(closest)}")
    if routes := _other_routes(choice):
        reasons.append(f"also requests {', '.join(routes[:_FEW_QUOTED])}{', …' if routes[_FEW_QUOTED:] else ''}")
    if constraint := build_constraint(search.index.files[search.index.live[choice.path]]):
        reasons.append(constraint)
    return f"{choice.path}{names} ({'; '.join(reasons)})"


def _closest(search: Search, choice: Choice, changed: Sequence[str]) -> list[str]:
    """In a file that is about the changed code, any test may reach it."""
    if choice.hints.keys() & {"edited", "controls"}:
        return []
    if choice.is_namesake or "route" in choice.hints:
        return closest_tests(search.index, choice.path, changed, None)
    return closest_tests(search.index, choice.path, changed, {own.link.line for own in choice.arrivals})


def _other_routes(choice: Choice) -> list[str]:
    """One for each changed definition that its reason does not account for."""
    sure = [own for own in choice.arrivals if own.link.is_sure and own.node.is_sure]
    told = [own for own in sure if own.how() == choice.reason]
    origins, routes = {own.node.origin for own in told}, {own.route for own in told}
    nearest = {own.node.origin: own.route for own in reversed(sure) if own.route and own.node.origin not in origins}
    return sorted(set(nearest.values()) - routes)


def _matches(search: Search, chosen: Sequence[Choice]) -> list[Match]:
    """A file that no line ties to the change is matched at its start."""
    matches = []
    for choice in chosen:
        lines = {own.link.line: own.link.is_sure and not own.node.depth for own in reversed(choice.arrivals)}
        file = search.index.files[search.index.live[choice.path]]
        matches += [Match(file, line, is_sure) for line, is_sure in sorted(lines.items()) or [(1, False)]]
    return matches

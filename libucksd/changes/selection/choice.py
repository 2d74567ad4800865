"""Chooses the tests to run: weighs what ties each test file to a change, and keeps the strongest."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from libucksd.changes.reach import Walk
from libucksd.changes.repository import Repository
from libucksd.changes.selection.arrivals import Arrival, Requests, arrivals
from libucksd.changes.selection.hints import (
    Hint,
    by_component,
    by_controls,
    by_folder,
    by_history,
    by_import,
    by_name,
    by_route,
    by_words,
)
from libucksd.changes.selection.mentions import Mention, mentions
from libucksd.changes.selection.suite import is_end_to_end, test_at, test_files
from libucksd.changes.touched import Touched
from libucksd.index.index import Index
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

WEIGHTS = {
    "edited": 10.0,
    "reach": 1.0,
    "route": 1.0,
    "component": 1.0,
    "controls": 1.0,
    "name": 1.0,
    "mention": 0.8,
    "history": 1.3,
    "words": 0.6,
    "import": 0.3,
    "folder": 0.8,
}
_LEAST_SCORE, _LEAST_SHARE = 0.15, 0.18  # The second is of the best file's score.
_LEAST_SHARE_OF_A_GUESS = 0.4  # Where the best file has a real tie.
_NEAR_WEIGHT, _FEW_NEAR = 0.1, 4
_LIKE_NAME = 0.4
_FEW_COMPONENTS = 0.5  # The strength of each of 16.
_ENOUGH_TIES = 10  # A list with so many needs no guesses.
_GUESSES = ("history", "words", "folder", "import")
_GUESSES_BESIDE_A_TIE = 2
_ENOUGH_REACHED = 2  # Beside so many files that surely reach the change, a folder or shared words are no reason.
_FEW_ALIKE = 4
_RARE_STRING = 0.5  # The strength of one that 4 test files spell.
_FEW_GUESSES, _SHARE_OF_GUESSES = 4, 0.2  # The second is of the longest list that is allowed.
_NOT_TESTED = (Role.DOCS, Role.HISTORY, Role.FOREIGN, Role.STYLE, Role.MANIFEST)


class Choice(NamedTuple):
    path: str
    score: float
    hints: Mapping[str, Hint]
    arrivals: Sequence[Arrival]
    mention: Mention | None = None

    @property
    def reason(self) -> str:
        """A sure reference is the better reason, even where a hint is stronger."""
        if self._tie in _GUESSES and self.type_use:
            return self.type_use.how()
        if self._tie in _GUESSES and (real := [kind for kind in ("reach", "mention") if kind in self.hints]):
            return self.hints[real[0]].reason
        return self.hints[self._tie].reason

    @property
    def _tie(self) -> str:
        if "edited" in self.hints:
            return "edited"
        if "component" in self.hints and not (self.is_reached and not self.arrivals[0].node.depth):
            return "component"
        if self.is_reached:
            return "reach"
        if "controls" in self.hints:
            return "controls"
        return max(self.hints, key=lambda kind: WEIGHTS[kind] * self.hints[kind].strength)

    @property
    def is_mostly_by_words(self) -> bool:
        return self._tie == "words" and not self.mention

    @property
    def is_by_chance(self) -> bool:
        return self._tie in ("words", "folder") and not self.mention

    @property
    def is_namesake(self) -> bool:
        return "name" in self.hints and self.hints["name"].strength >= _LIKE_NAME

    @property
    def is_a_guess(self) -> bool:
        """No line leads from it to the change, and it is not named for it."""
        ties = {"edited", "reach", "route", "component", "controls", "mention"}
        return not (self.hints.keys() & ties or self.is_namesake)

    @property
    def is_a_bystander(self) -> bool:
        """At most, it opens the page whose controls lead to the change."""
        is_passive = all((own.route and own.needs_a_user) or not own.link.is_sure for own in self.arrivals)
        return is_passive and not (self.hints.keys() & {"controls", "mention", "component"} or self.is_namesake)

    @property
    def is_loose(self) -> bool:
        """Its best tie is a guess, or a string that several other tests spell too."""
        if self._tie not in (*_GUESSES, "mention", "name") or self.is_namesake or self.type_use or self.is_near:
            return False
        return not self.mention or (self.mention.text.startswith('"') and self.mention.strength < _RARE_STRING)

    @property
    def type_use(self) -> Arrival | None:
        """A line that surely names the type of a changed member."""
        sure = (own for own in self.arrivals if own.link.is_sure and not own.route)
        return next((own for own in sure if own.node.symbol.qualified_name == own.node.origin.scope), None)

    @property
    def renders_a_user(self) -> bool:
        """Its component is one of few that use the changed code."""
        return "component" in self.hints and self.hints["component"].strength >= _FEW_COMPONENTS

    @property
    def is_near(self) -> bool:
        """It surely calls what leads to the change. To name a table that holds a function is not to run it."""
        calls = (own for own in self.arrivals if own.node.symbol.kind is Kind.FUNCTION)
        return any(own.node.is_sure and own.link.is_sure and own.weight >= _NEAR_WEIGHT for own in calls)

    @property
    def is_reached(self) -> bool:
        return bool(self.arrivals) and self.arrivals[0].node.is_sure

    def tests_of_its_type(self, index: Index) -> list[str]:
        """Those that name the type of a changed member, which may call that member unseen."""
        lines = {own.link.line for own in self.arrivals if own.node.symbol.qualified_name == own.node.origin.scope}
        return [name for name in dict.fromkeys(test_at(index, self.path, line) for line in sorted(lines)) if name]

    def tests(self, index: Index) -> list[str]:
        """Those that are nearest to each changed definition, or none if the whole file may be."""
        # In a file that is about the changed code, the tests that are seen to reach it may be only some.
        is_direct = self.is_reached and self.arrivals[0].link.is_sure and not self.arrivals[0].node.depth
        is_only_way = self.is_reached and self.arrivals[0].link.is_sure and not self.is_namesake
        if self.hints.keys() & {"edited", "component"} or not (is_direct or is_only_way):
            return []
        nearest = {own.node.origin: own.node.depth for own in reversed(self.arrivals)}
        lines = {own.link.line for own in self.arrivals if own.node.depth <= nearest[own.node.origin]}
        names = [test_at(index, self.path, line) for line in sorted(lines)]
        return list(dict.fromkeys(names)) if all(names) else []


def ranked_tests(walk: Walk, touched: Touched, repos: Mapping[str, Repository], requests: Requests) -> list[Choice]:
    """Every test file with any tie to what was touched, the strongest first."""
    index, suite = walk.index, test_files(walk.index)
    if not suite:
        return []
    roles = {path: index.roles[index.live[path]] if path in index.live else Role.SOURCE for path in touched.lines}
    edited = [path for path in touched.lines if path in suite]
    paths = [
        path for path, role in roles.items() if role not in _NOT_TESTED and (role != Role.TEST or path not in suite)
    ]
    symbols = [symbol for symbol in touched.symbols if index.file(symbol.row).path in paths]
    touched = touched._replace(lines={path: touched.lines[path] for path in paths}, symbols=symbols)
    ways = arrivals(walk, touched, requests)
    reached = ways.by_test
    users = {path for path, own in reached.items() if any(one.link.is_sure and not one.node.depth for one in own)}
    spelled = mentions(index, touched, users)
    hints = {
        "edited": dict.fromkeys(edited, Hint(1, "changed itself")),
        "reach": {path: Hint(_strength(own), _clearest(own).how()) for path, own in reached.items()},
        "route": by_route(index, touched, requests),
        "component": by_component(index, ways.touched),
        "controls": by_controls(index, ways),
        "name": by_name(index, touched),
        "mention": {path: Hint(own.strength, f"spells {own.text}") for path, own in spelled.items()},
        "folder": by_folder(index, paths),
        "history": by_history(index, repos, paths),
        "words": by_words(index, touched),
        "import": by_import(index, walk.graph, paths),
    }
    choices = []
    for path in {path for own in hints.values() for path in own}:
        its = {kind: own[path] for kind, own in hints.items() if path in own}
        score = sum(WEIGHTS[kind] * hint.strength for kind, hint in its.items())
        choices.append(Choice(path, score, its, reached.get(path, ()), spelled.get(path)))
    return sorted(choices, key=lambda choice: (-choice.score, is_end_to_end(choice.path), choice.path))


def worth_running(choices: Sequence[Choice], most: int) -> list[Choice]:
    """Edited tests do not count against `most`, and the specs of components may exceed it by half."""
    edited = [choice for choice in choices if "edited" in choice.hints]
    others = [choice for choice in choices if "edited" not in choice.hints]
    if not others:
        return edited
    best = others[0]

    def is_strong(choice: Choice) -> bool:
        share = _LEAST_SHARE_OF_A_GUESS if choice.is_a_guess and not best.is_a_guess else _LEAST_SHARE
        return choice.score >= max(_LEAST_SCORE, share * best.score)

    # A test that surely runs the changed code may fail, however much stronger the tie of another is.
    near = [choice.path for choice in others if choice.is_near and not is_strong(choice)][:_FEW_NEAR]
    if len(of_type := [choice.path for choice in others if choice.type_use]) <= _FEW_NEAR:
        near += of_type
    kept = [choice for choice in others if is_strong(choice) or choice.path in near or choice.renders_a_user]
    tied = [choice for choice in kept if not (choice.is_a_guess or choice.is_mostly_by_words)]
    if len(tied) >= max(_ENOUGH_TIES, most // 2):
        kept = tied
    if sum(choice.is_reached for choice in kept) >= _ENOUGH_REACHED:
        kept = [choice for choice in kept if not (choice.is_loose and choice.is_by_chance)]
    if not all(choice.is_a_guess for choice in kept):
        kept = [choice for choice in kept if not (choice.is_a_guess and choice.is_mostly_by_words)]
    if any("controls" in choice.hints for choice in kept):
        kept = [choice for choice in kept if not choice.is_a_bystander]
    guesses = _FEW_GUESSES if all(choice.is_loose for choice in kept) else _GUESSES_BESIDE_A_TIE
    allowed = max(guesses, int(most * _SHARE_OF_GUESSES * guesses / _FEW_GUESSES))
    padding = [choice.path for choice in kept if choice.is_loose][allowed:]
    padding += _repeats(kept, max(_FEW_ALIKE, most // _FEW_ALIKE))
    kept = [choice for choice in kept if choice.path not in padding]
    return edited + kept[:most] + [choice for choice in kept[most:] if choice.renders_a_user][: most // 2]


def _repeats(choices: Sequence[Choice], most: int) -> list[str]:
    """Beside a test that uses the change itself, a few stand for all that come to it the same long way."""
    if not any(choice.is_reached and not choice.arrivals[0].node.depth for choice in choices):
        return []
    by_way = defaultdict(list)
    for choice in choices:
        if choice.is_reached and choice.arrivals[0].node.depth and not (choice.is_namesake or choice.mention):
            by_way[choice.reason].append(choice.path)
    return [path for paths in by_way.values() for path in paths[most:]]


def _clearest(found: Sequence[Arrival]) -> Arrival:
    """Far from the change, a line that only may mean a name explains little."""
    if found[0].node.is_sure:
        return found[0]
    return next((own for own in found if own.link.is_sure), found[0])


def _strength(found: Sequence[Arrival]) -> float:
    """Each changed definition counts by its best way there."""
    best = {own.node.origin: own.weight for own in reversed(found)}
    return math.sqrt(1 - math.prod(1 - weight for weight in best.values()))

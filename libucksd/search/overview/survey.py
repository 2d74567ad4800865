"""Writes an overview's sections for one area. They are kept for as long as its index stands."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from libucks_client.words import counted
from libucksd.buckets.labels import shortened
from libucksd.graph.tables import Tables
from libucksd.index.index import Index
from libucksd.routes.table import routes_of
from libucksd.search.overview import stack
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Origin, Purpose
from libucksd.search.overview.commands import commands_of, is_for_other_code, main_commands
from libucksd.search.overview.entries import entries_of, may_serve_routes, routes_line
from libucksd.search.overview.manifests import Manifest, manifests_of
from libucksd.search.overview.parts import LEAST_SHARE, Part, other_files, part_lines, parts_of, shared_start
from libucksd.search.overview.readme import introduction

_MOST_KEPT = 32
_PART_CHARS = 90  # About what a line takes.
_LEAST_PARTS, _MOST_PARTS = 3, 40
_MOST_SMALLER_CHARS = 260
_ROOMY = 2000  # With fewer characters, each section is as short as it can be.
_MOST_ASKED_COMMANDS = 5
_NO_COMMAND = " no command was recognised in manifests, task files, CI, the README or the contributing guide"


class Topic(Enum):
    ALL = auto()
    STACK = auto()
    ENTRIES = auto()
    PARTS = auto()


Topics = frozenset[Topic | Purpose]


class Survey(NamedTuple):
    lines: Sequence[str]
    quotes: Sequence[tuple[str, range]] = ()  # The README's introduction, or what the tasks do.
    lacks_an_answer: bool = False


_KEPT: WeakKeyDictionary[Index, dict[object, Survey]] = WeakKeyDictionary()


def survey(area: Area, tables: Tables, topics: Topics, room: int) -> Survey:
    """`room` is the most characters that it should take."""
    kept, key = _KEPT.setdefault(area.index, {}), (area.within.tobytes(), area.unread, topics, room)
    if (found := kept.get(key)) is None:
        writer = _Writer(area, tables, room)
        found = writer.everything() if Topic.ALL in topics else writer.only(topics)
        if writer.is_final and len(kept) < _MOST_KEPT:
            kept[key] = found
    return found


class _Writer:
    def __init__(self, area: Area, tables: Tables, room: int) -> None:
        self._area, self._tables, self._room = area, tables, room
        self.is_final = True  # Otherwise a file could not be parsed, and is tried again.

    @cached_property
    def _manifests(self) -> list[Manifest]:
        return manifests_of(self._area)

    def everything(self) -> Survey:
        area, is_roomy = self._area, self._room >= _ROOMY
        top = [own for own in self._manifests if own.folder == area.folder]
        intro = introduction(area)
        intro_text = " ".join(area.lines(intro[0])[intro[1].start - 1 : intro[1][-1]]) if intro else ""
        about = next((own for own in top if own.description and own.description[:40] not in intro_text), None)
        lines = [f"{shortened(about.description, 200)} ({about.path})"] if about else []
        lines += self._stack(3 if is_roomy else 1, 7 if is_roomy else 4)
        lines += self._entries(6 if is_roomy else 2)
        if area.is_whole or top:  # A mere folder is built with the rest.
            lines += self._commands(2 if is_roomy else 1)
        others = other_files(area)
        ending = [f"Also: {'; '.join(others)}"] if others and is_roomy else []
        used = sum(len(line) + 1 for line in (*lines, *ending)) + min(len(intro_text), 400)
        return Survey([*lines, *self._parts(self._room - used), *ending], [intro] if intro else [])

    def only(self, topics: Topics) -> Survey:
        lines, quotes = list[str](), list[tuple[str, range]]()
        if Topic.STACK in topics:
            lines += [*self._stack(5, 10), *(f"  {line}" for line in stack.services(self._area))] or ["Stack: no code"]
        if Topic.ENTRIES in topics:
            lines += self._entries(15, is_asked=True) or [
                "Entry points: none found in manifests, as `main`, or by a file's name"
            ]
        purposes = [purpose for purpose in Purpose if purpose in topics]
        commands = commands_of(self._area, self._manifests) if purposes else []
        chosen: list[Command] = []
        for purpose in purposes:
            own, more = _asked_commands(commands, purpose, max(_MOST_ASKED_COMMANDS - len(purposes) + 1, 2))
            lines += [f"To {purpose}:" + ("" if own else _NO_COMMAND), *(f"  {command.cited()}" for command in own)]
            lines += [f"  Other tasks: {shortened(', '.join(more), 200)}"] if more else []
            quotes += [(command.path, command.body) for command in own[:2] if command.body]
            chosen += own
        if chosen and Purpose.INSTALL not in topics:
            installs = [own for own in commands if own.purpose is Purpose.INSTALL and own.origin < Origin.RELEASE]
            lines += [f"To install: {own.cited()}" for own in installs if not is_for_other_code(own, chosen[0])][:1]
        if Topic.PARTS in topics:
            others = other_files(self._area)
            lines += [*self._parts(self._room * 2 // 3), *([f"Also: {'; '.join(others)}"] if others else [])]
        return Survey(lines, quotes, bool(purposes) and not chosen)

    def _stack(self, most_lines: int, most_names: int) -> list[str]:
        languages = stack.languages(self._area)
        dependencies = stack.dependency_lines(self._area, self._manifests, most_lines, most_names)
        return (
            [f"Stack: {languages}".strip(), *(f"  {line}" for line in dependencies)]
            if languages or dependencies
            else []
        )

    def _entries(self, most: int, *, is_asked: bool = False) -> list[str]:
        entries = entries_of(self._area, self._manifests)
        routes = ""
        if is_asked or may_serve_routes(entries, self._manifests):
            table = routes_of(self._area.index, self._tables)
            routes, self.is_final = routes_line(self._area, table), not table.unread
        entries = [entry for entry in entries if not (routes and entry.role == "routes")]
        title = f"Entry points, {most} of {len(entries)} found:" if len(entries) > most else "Entry points:"
        lines = [f"  {line}" for line in (*entries[:most], routes) if line]
        return [title, *lines] if lines else []

    def _commands(self, most: int) -> list[str]:
        commands, lines = commands_of(self._area, self._manifests), []
        for purpose in Purpose:
            own = main_commands(commands, purpose, most)
            own = [one for one in own if one is own[0] or _adds_to(one, own[0])]
            lines += [f"  {purpose}: {'; '.join(command.cited() for command in own)}"] if own else []
        return ["Commands:", *lines] if lines else []

    def _parts(self, room: int) -> list[str]:
        most = min(max((room - _MOST_SMALLER_CHARS) // _PART_CHARS, _LEAST_PARTS), _MOST_PARTS)
        parts = parts_of(self._area, self._manifests)
        if not parts:
            return []
        main = [part for part in parts[:most] if part.share >= LEAST_SHARE] or parts[:most]
        start = shared_start(main)
        title = f"Parts{f' of {start}' if start else ''}, largest first (files), with central definitions:"
        lines, room = list[str](), room - len(title)
        for whole in part_lines(self._area, self._manifests, main):
            line = f"  {whole.removeprefix(start) if not whole.startswith(f'{start}*') else whole}"
            room -= len(line) + 1
            if room < len(_smaller(parts[len(lines) + 1 :], start)) and len(lines) >= _LEAST_PARTS:
                break
            lines.append(line)
        return [title, *lines, *filter(None, [_smaller(parts[len(lines) :], start)])]


def _smaller(parts: Sequence[Part], start: str) -> str:
    names: list[str] = []
    for part in parts:
        name = part.place.removeprefix(start)
        if part.share < LEAST_SHARE / 4 or len(", ".join([*names, name])) > _MOST_SMALLER_CHARS - 30:
            break
        names.append(name)
    if not names:
        return f"  And {counted(len(parts), 'smaller part')}" if parts else ""
    more = f" and {len(parts) - len(names)} more" if len(parts) > len(names) else ""
    return f"  Smaller: {', '.join(names)}{more}"


def _asked_commands(commands: Sequence[Command], purpose: Purpose, most: int) -> tuple[list[Command], list[str]]:
    """The main ones, then others that are written out, and apart from them the remaining tasks."""
    own = [command for command in commands if command.purpose is purpose]
    written = [command for command in own if command.origin < Origin.OTHER_TASK]
    if not own:
        return [], []
    first, *others = main_commands(commands, purpose, most - 1)
    # Beside what the project itself prescribes, what its tool implies adds nothing.
    last = Origin.README if first.origin is Origin.TASK else Origin.IMPLIED
    others = [one for one in others if one.origin <= last or _adds_to(one, first)]
    chosen = list(dict.fromkeys([first, *others, *written[:3]]))[:most]
    return chosen, [command.whole for command in own if command.body and command not in chosen]


def _adds_to(command: Command, first: Command) -> bool:
    """Whether it is the main command for other code, and not a workspace's again for one of its members."""
    is_main = command.origin not in (Origin.OTHER_TASK, Origin.RELEASE) or command.folder != first.folder
    return is_main and command.text != first.text and is_for_other_code(command, first)

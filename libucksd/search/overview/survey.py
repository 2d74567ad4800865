"""Writes an overview's sections for one area. They are kept for as long as its index stands."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from libucksd.buckets.labels import shortened
from libucksd.graph.tables import Tables
from libucksd.index.index import Index
from libucksd.routes.table import routes_if_cheap
from libucksd.search.overview import stack
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Origin, Purpose
from libucksd.search.overview.commands import all_commands, commands_of, install_for, main_commands
from libucksd.search.overview.entries import entries_of, routes_line
from libucksd.search.overview.folders import MOST_SMALLER_CHARS, smaller_line, top_folders_line
from libucksd.search.overview.manifests import Manifest, manifests_of
from libucksd.search.overview.packages import packages_line
from libucksd.search.overview.parts import LEAST_SHARE, other_files, part_lines, parts_of, shared_start
from libucksd.search.overview.prerequisites import prerequisite_lines
from libucksd.search.overview.purpose import purpose_lines
from libucksd.search.overview.readme import introduction
from libucksd.search.overview.recipes import recipe_of
from libucksd.search.overview.stores import stores_line
from libucksd.search.overview.topic import Topic, Topics

_MOST_KEPT = 32
_PART_CHARS = 90  # About what a line takes.
_LEAST_PARTS, _MOST_PARTS = 3, 40
_ROOMY = 2000  # With fewer characters, each section is as short as it can be.
_MOST_ASKED_COMMANDS = 5
_NO_ENTRY = "Entry points: none found in manifests, as `main`, or by a file's name"
_NO_COMMAND = " no command was recognised in manifests, task files, CI, the README or the contributing guide"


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
        lines = purpose_lines(area, top, intro, with_features=is_roomy)
        lines += self._stack(5 if is_roomy else 1, 6 if is_roomy else 4)
        lines += packages_line(area, self._manifests) if is_roomy else []
        lines += self._entries(6 if is_roomy else 2, self._routes_pointer())
        if area.is_whole or top:  # A mere folder is built with the rest.
            lines += self._commands()
        ending = self._others() if is_roomy else []
        used = sum(len(line) + 1 for line in (*lines, *ending)) + min(len(intro_text), 400)
        return Survey([*lines, *self._parts(self._room - used), *ending], [intro] if intro else [])

    def only(self, topics: Topics) -> Survey:
        lines = list[str]()
        if Topic.STACK in topics:
            lines += [*self._stack(5, 10), *(f"  {line}" for line in stack.services(self._area))]
        if topics & {Topic.ENTRIES, Topic.START}:
            routes = self._counted_routes() if Topic.ENTRIES in topics else self._routes_pointer()
            lines += self._entries(15, routes) or [_NO_ENTRY]
        if Topic.PARTS in topics:
            lines += [*packages_line(self._area, self._manifests), *self._parts(self._room * 2 // 3), *self._others()]
        purposes = [purpose for purpose in Purpose if purpose in topics]
        if not purposes:
            return Survey(lines)
        how_to = self._how_to(purposes)
        return how_to._replace(lines=[*lines, *how_to.lines])

    def _how_to(self, purposes: Sequence[Purpose]) -> Survey:
        commands = commands_of(self._area, self._manifests)
        lines, quotes, chosen = list[str](), list[tuple[str, range]](), list[Command]()
        # Whoever builds and tests a change has to pass the linters too.
        is_thorough = Purpose.TEST in purposes and len(purposes) > 1 and main_commands(commands, Purpose.LINT, 1)
        for purpose in dict.fromkeys([*purposes, *([Purpose.LINT] if is_thorough else [])]):
            own, tasks = all_commands(commands, purpose, max(_MOST_ASKED_COMMANDS - len(purposes) + 1, 2))
            lines += [f"To {purpose}:" + ("" if own else _NO_COMMAND), *(f"  {command.cited()}" for command in own)]
            quotes += [quote for command in own[:3] for quote in recipe_of(self._area, command)]
            others = [task.whole for task in tasks if (task.path, task.body) not in quotes]
            if others and len(purposes) == 1:
                lines.append(f"  Other tasks: {shortened(', '.join(others), 120)}")
            chosen += own
        installs = dict.fromkeys(filter(None, (install_for(commands, command) for command in chosen)))
        if installs and Purpose.INSTALL not in purposes:
            lines.append(f"To install: {'; '.join(install.cited() for install in list(installs)[:2])}")
        if chosen and list(purposes) != [Purpose.LINT]:
            lines += prerequisite_lines(self._area, self._manifests, chosen)
        return Survey(lines, list(dict.fromkeys(quotes)), lacks_an_answer=not chosen)

    def _stack(self, most_lines: int, most_names: int) -> list[str]:
        dependencies = stack.dependency_lines(self._area, self._manifests, most_lines, most_names)
        stores = stores_line(self._area, self._manifests)
        lines = filter(None, [stack.modules_line(self._area, self._manifests), *dependencies, stores])
        return [f"Stack: {stack.languages(self._area) or 'no code'}", *(f"  {line}" for line in lines)]

    def _others(self) -> list[str]:
        others = other_files(self._area)
        return [f"Also: {'; '.join(others)}"] if others else []

    def _entries(self, most: int, routes: str) -> list[str]:
        entries = entries_of(self._area, self._manifests)
        title = f"Entry points, {most} of {len(entries)} found:" if len(entries) > most else "Entry points:"
        lines = [f"  {line}" for line in (*entries[:most], routes) if line]
        return [title, *lines] if lines else []

    def _routes_pointer(self) -> str:
        """Finding the routes takes a parser and seconds, so a question that is not about them only points to them."""
        return 'For HTTP routes, ask "list the routes"' if stack.serves_http(self._manifests) else ""

    def _counted_routes(self) -> str:
        table = routes_if_cheap(self._area.index, self._tables)
        self.is_final = not (table.unread or table.is_cut_short)
        return routes_line(self._area, table) or ("" if self.is_final else self._routes_pointer())

    def _commands(self) -> list[str]:
        """Without their sources, which a question about them brings."""
        commands, named = commands_of(self._area, self._manifests), []
        for purpose in (Purpose.BUILD, Purpose.RUN, Purpose.TEST):
            own = main_commands(commands, purpose, 1 if purpose is Purpose.BUILD else 2)
            typed = [f"`{one.whole}`" + (" (implied)" if one.origin is Origin.IMPLIED else "") for one in own]
            named += [f"{purpose} {', '.join(typed)}"] if own else []
        return [f"Commands: {'; '.join(named)}"] if named else []

    def _parts(self, room: int) -> list[str]:
        most = min(max((room - MOST_SMALLER_CHARS) // _PART_CHARS, _LEAST_PARTS), _MOST_PARTS)
        parts = parts_of(self._area, self._manifests)
        if not parts:
            return []
        main = [part for part in parts[:most] if part.share >= LEAST_SHARE] or parts[:most]
        start = shared_start(main)
        title = f"Parts{f' of {start}' if start else ''}, largest first (files), with central definitions:"
        lines, room = list[str](), room - len(title) - len("".join(top_folders_line(self._area, self._manifests, main)))
        for whole in part_lines(self._area, self._manifests, main):
            line = f"  {whole.removeprefix(start) if not whole.startswith(f'{start}*') else whole}"
            room -= len(line) + 1
            if room < len(smaller_line(parts[len(lines) + 1 :], start)) and len(lines) >= _LEAST_PARTS:
                break
            lines.append(line)
        smaller = smaller_line(parts[len(lines) :], start)
        return [
            title,
            *lines,
            *filter(None, [smaller]),
            *top_folders_line(self._area, self._manifests, parts[: len(lines)]),
        ]

"""Finds the routes of an index: in each family of languages by itself, so that an edit leaves the others alone."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from libucksd.base.cache import SizedCache
from libucksd.graph.tables import Tables
from libucksd.index.index import Index
from libucksd.routes import pages, protobuf, rails
from libucksd.routes.basis import Basis
from libucksd.routes.candidates import KINS, Candidates, files_with
from libucksd.routes.evaluation.composing import Composer
from libucksd.routes.evaluation.evaluator import Evaluator
from libucksd.routes.evaluation.names import Names
from libucksd.routes.route import Route
from libucksd.routes.syntax.trees import Trees
from libucksd.source.files.roles import Role


class Found(NamedTuple):
    routes: Sequence[Route]
    frameworks: Sequence[str] = ()  # Those that are in use, with routes or without.
    unread: int = 0
    is_cut_short: bool = False
    mounts: Collection[tuple[str, int]] = ()
    is_final: bool = True  # Every file could be parsed, so the same would be found again.


_EARLIER = SizedCache[str, tuple[Basis, Found]](16 * len(KINS))


def find(index: Index, tables: Tables, roles: Collection[Role]) -> list[Found]:
    if not index.files:
        return []
    found = [_in_family(index, tables, roles, kin) for kin in KINS]
    return [*found, _in_rails(index, tables, roles), Found(list(_declared(index, roles)))]


def _in_family(index: Index, tables: Tables, roles: Collection[Role], kin: str) -> Found:
    """An index that came from another by edits has the same first file."""
    key = f"{id(index.files[0])} {kin} {roles}"
    if (earlier := _EARLIER.get(key)) and (moved := earlier[0].moved_to(index)):
        return _EARLIER.put(key, (moved, earlier[1]))[1]
    trees, names = Trees(tables.parsers), Names(index, tables)
    candidates = Candidates(index, trees, roles, kin)
    names.sources.of(list(candidates.files))
    evaluator = Evaluator(candidates, names)
    evaluator.run()
    found = Found(
        [own for own in Composer(evaluator).routes() if candidates.is_wanted(own.file, own.line)],
        [own.name for own in candidates.frameworks],
        candidates.unread + len(trees.unread),
        evaluator.is_cut_short,
        evaluator.mounts.sites,
        not trees.unread and names.sources.are_all_read,
    )
    if found.is_final:
        _EARLIER.put(key, (Basis.of(candidates, names.sources, found.routes), found))
    return found


def _in_rails(index: Index, tables: Tables, roles: Collection[Role]) -> Found:
    trees, names = Trees(tables.parsers), Names(index, tables)
    walk = rails.Rails(names, trees)
    files = [own for own in files_with(index, "draw") if rails.is_routes_file(own)]
    routes = [route for own in files if index.roles[index.live[own.path]] in roles for route in walk.routes_in(own)]
    is_final = not trees.unread and names.sources.are_all_read
    return Found(routes, unread=len(trees.unread), is_cut_short=walk.is_cut_short, is_final=is_final)


def _declared(index: Index, roles: Collection[Role]) -> Iterator[Route]:
    """Those that need no parser."""
    for file in files_with(index, protobuf.OPTION):
        if file.path.endswith(".proto") and index.roles[index.live[file.path]] in roles:
            yield from protobuf.routes_in(index, file)
    for manifest, layouts in pages.applications(index):
        if (index.roles[index.live[manifest.path]] == Role.MANIFEST) == (Role.SOURCE in roles):
            yield from pages.routes_of(index, manifest, layouts)

"""A project's main parts: its largest folders or files, each with its central definitions."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.buckets.central import Centrality, Definition, summary_of
from libucksd.buckets.labels import shortened
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.index.symbols import find_symbols
from libucksd.search.overview.area import Area, by_paths, folder_around
from libucksd.search.overview.manifests import Manifest
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import documentation_in

LEAST_SHARE = 0.01  # Of the code, for a part to have a line of its own.
# With more of the code than this, a folder gives way to what it holds.
_SHARE_WITH_ROOM = 0.3  # If parts are few, or it holds packages or only a few things.
_FEW = 5
_MANY_TOKENS = 15_000
_SHARE_AT_THE_TOP, _SHARE_BELOW = 0.35, 0.5
_SHARE_OF_A_UNIT = 0.7  # A package, plain files, or a crowd of small folders, which people know as one thing.
_SHARE_WITH_FOLDERS, _LARGE_SHARE = 0.04, 0.2
_NAMES_FOR_ALL, _MOST_NAMES = 30, 16  # Of the folders inside parts, shared out by size.
_LEAST_COVERED = 0.4
_LONG_FOLDER = 24
_LEAST_WORTH = 0.06  # Of a definition, beside its part's best.
_SUMMARY_CHARS = 70
_MOST_WEIGHED = 400  # Of a part's files, the largest, in which its central definitions are looked for.
_NAMELESS = lazy_regex(r"\d{6}|^(?:methods|computed|watch|use[A-Z]\w*+)\.")  # Migrations, and pieces of components.
# Of the file itself, and not of what the package does.
_BOILERPLATE = lazy_regex(r"(?i)this file is part of|copyright|licen[sc]ed? under|spdx-|namespace|\bavailable\b")
_PACKAGE_IS = lazy_regex(r"^Package \w++ (?:is )?")
_PACKAGE_DOCS = ("__init__.py", "doc.go", "lib.rs", "mod.rs", "package-info.java")
_OTHER_ROLES = {
    Role.TEST: "tests",
    Role.TEMPLATE: "templates",
    Role.SQL: "SQL and migrations",
}


class Part(NamedTuple):
    place: str  # A file, a folder with its slash, or `folder/*` for the files directly in one.
    paths: Sequence[str]
    share: float


def parts_of(area: Area, manifests: Sequence[Manifest]) -> list[Part]:
    """The largest first, from as near the top as tells something."""
    code = _with_content(area)
    packages = {own.folder for own in manifests} - {area.folder}
    parts = _opened(area, _part(area, code)) if code else []
    at_the_top, closed = {part.place for part in parts}, set[str]()
    while waiting := [part for part in parts if part.place not in closed and _may_open(part)]:
        largest = max(waiting, key=lambda part: part.share)
        inner = _opened(area, largest)
        if largest.share > _share_to_open(
            area, largest, inner, parts, packages, is_at_the_top=largest.place in at_the_top
        ):
            parts = [*(part for part in parts if part is not largest), *inner]
        else:
            closed.add(largest.place)
    return sorted(parts, key=lambda part: (-part.share, part.place))


@by_paths
def _with_content(area: Area) -> Sequence[str]:
    return [path for path in area.code if area.file(path).parsed.chunks]


def _may_open(part: Part) -> bool:
    return len(part.paths) > 1 and part.share > _SHARE_WITH_FOLDERS


def _share_to_open(
    area: Area, part: Part, inner: Sequence[Part], parts: Sequence[Part], packages: set[str], *, is_at_the_top: bool
) -> float:
    folder, is_files = part.place.rstrip("/"), all(len(own.paths) == 1 for own in inner)
    if folder in map(posixpath.dirname, packages - {""}) and folder not in packages and len(inner) <= 2 * _FEW:
        return _SHARE_WITH_FOLDERS  # Such as `packages/`, each of which has a purpose of its own.
    if sum(own.share >= LEAST_SHARE for own in parts) < _FEW and _tokens(area, part) > _MANY_TOKENS:
        return _SHARE_BELOW if is_files else _SHARE_WITH_ROOM
    if folder in packages:  # One of a few, such as a back end, is known by its layers.
        return _SHARE_WITH_ROOM if len(packages) <= _FEW and not is_files else _SHARE_OF_A_UNIT
    if folder in map(posixpath.dirname, packages):
        return _SHARE_WITH_ROOM
    if is_files or max(own.share for own in inner) < part.share / 5:
        return _SHARE_OF_A_UNIT
    if len(inner) <= _FEW:
        return _SHARE_WITH_ROOM
    return _SHARE_AT_THE_TOP if is_at_the_top else _SHARE_BELOW


def _part(area: Area, paths: Sequence[str], *, is_loose: bool = False) -> Part:
    place = paths[0] if len(paths) == 1 else posixpath.join(folder_around(paths) or ".", "*" if is_loose else "")
    return Part(place, paths, area.share(paths))


def _tokens(area: Area, part: Part) -> int:
    return int(area.file_tokens[area.numbers(part.paths)].sum())


def _opened(area: Area, part: Part) -> list[Part]:
    """Its folders and the files beside them, or else each of its files."""
    groups = _by_folder(area, tuple(part.paths))
    if len(groups) == 1:
        return [_part(area, [path]) for path in part.paths]
    return [_part(area, paths, is_loose=not folder) for folder, paths in groups.items()]


@by_paths
def _by_folder(_area: Area, paths: tuple[str, ...]) -> Mapping[str, Sequence[str]]:
    start, groups = len(posixpath.join(folder_around(paths), "")), defaultdict(list)
    for path in paths:
        folder, slash, _ = path[start:].partition("/")
        groups[folder if slash else ""].append(path)
    return groups


def shared_start(parts: Sequence[Part]) -> str:
    """A long folder that holds them all, as a Java package does, which is said only once."""
    start = posixpath.join(common_folder(part.place for part in parts), "")
    return start if len(start) > _LONG_FOLDER and len(parts) > 1 else ""


def part_lines(area: Area, manifests: Sequence[Manifest], parts: Sequence[Part]) -> Iterator[str]:
    centrality = Centrality(area.index)
    inner = [own for own in manifests if own.description and own.folder != area.folder]
    described = {f"{own.folder}/{below}": own.description for own in inner for below in ("", "src/", "lib/")}
    for part in parts:
        most = 4 if part.share > _SHARE_BELOW else 3 if part.share > _LARGE_SHARE else 2
        central, contents = _central(area, centrality, part)[:most], _contents(area, part)
        names = [_askable(area, own) for own in central]
        if not names and ":" not in contents:  # Its folders say more than its largest files would.
            names = _largest_files(area, part, most)
        if len(central) == 1 and (said := summary_of(area.index, central[0].row)):
            names = [f'{names[0]} "{shortened(said, _SUMMARY_CHARS)}"']
        summary = shortened((described.get(part.place) or _own_summary(area, part)).rstrip("."), _SUMMARY_CHARS)
        line = part.place + contents + (f' "{summary}"' if summary else "")
        yield f"{line}: {', '.join(names)}" if names else line


def _contents(area: Area, part: Part) -> str:
    """The number of its files, and its main folders and files: more of them, the larger it is."""
    if len(part.paths) == 1:
        return ""
    most = min(int(_FEW + _NAMES_FOR_ALL * part.share), _MOST_NAMES)
    inner = _layers(area, part, most) if part.share > _SHARE_WITH_FOLDERS else []
    names = [own.place.removeprefix(part.place.rstrip("*")) for own in inner]
    covered = sum(own.share for own in inner[:most]) / (part.share or 1)
    if len(names) < 2 or (covered < _LEAST_COVERED and len(names) <= most):  # Most of it is in many plain files.
        return f" ({len(part.paths)})"
    more = " …" if len(names) > most or covered < 1 - _LEAST_COVERED / 2 else ""
    return f" ({len(part.paths)}: {' '.join(names[:most])}{more})"


def _layers(area: Area, part: Part, most: int) -> list[Part]:
    """A folder such as `src/` or `data/`, which is large and mostly holds others, gives way to those."""
    waiting, layers = _opened(area, part), list[Part]()
    while waiting:
        own = waiting.pop()
        if own.place.endswith("*"):
            layers += [one for one in _opened(area, own) if one.share > max(part.share / _MOST_NAMES, LEAST_SHARE)]
            continue
        inner = _opened(area, own) if own.place.endswith("/") and own.share > part.share / _FEW else []
        folders = [one for one in inner if one.place.endswith("/")]
        is_a_wrapper = len(folders) <= most / 2 or own.share > _SHARE_OF_A_UNIT * part.share
        if is_a_wrapper and sum(one.share for one in folders) > _SHARE_OF_A_UNIT * own.share:
            waiting += inner
        elif own.place.endswith("/") or part.place.endswith("*") or own.share > part.share / _FEW:
            layers.append(own)
    return sorted(layers, key=lambda own: (-own.share, own.place))


def _central(area: Area, centrality: Centrality, part: Part) -> list[Definition]:
    """A component is its file, so a part that is mostly components has none."""
    index, plain = area.index, [path for path in part.paths if path not in area.components]
    if area.share(plain) <= part.share / 2:
        return []
    numbers = area.numbers(plain)
    largest = np.argsort(-area.file_tokens[numbers], kind="stable")[:_MOST_WEIGHED]
    rows = index.rows_in(numbers[np.sort(largest)])
    best = centrality.best(rows[index.role_of[rows] == area.code_role])
    best = [own for own in best if not _NAMELESS.search(own.name)]
    distinct = {own.name: own for own in reversed(best)}
    best = [own for own in best if distinct[own.name] is own and own.worth >= _LEAST_WORTH * best[0].worth]
    return sorted(best, key=lambda own: own.name.isalpha() and own.name.islower())  # `app` or `join` says little.


def _askable(area: Area, definition: Definition) -> str:
    """With its file, if the name alone might bring another definition."""
    index, file = area.index, area.index.file(definition.row)
    symbols = find_symbols(index, definition.name)
    kind = int(index.kinds[definition.row])
    rivals = (own for own in symbols if own.kind == kind and index.role_of[own.row] == Role.SOURCE)
    if all(index.file(own.row) is file for own in chain(symbols[:1], rivals)):
        return definition.name
    return f"{area.short_path(file.path)}:{definition.name}"


def _largest_files(area: Area, part: Part, most: int) -> list[str]:
    named = [path for path in part.paths if not _NAMELESS.search(posixpath.basename(path))]
    largest = sorted(named, key=lambda path: -area.share([path]))[:most]
    return [area.short_path(path) for path in largest] if len(part.paths) > 1 else []


def _own_summary(area: Area, part: Part) -> str:
    """What a file or a package says of itself."""
    paths = part.paths if len(part.paths) == 1 else [part.place.rstrip("*") + name for name in _PACKAGE_DOCS]
    for path in (own for own in paths if own in area.paths and area.file(own).parsed.chunks):
        row = int(area.index.rows_of(path)[0])
        opens_with_docs = documentation_in(area.lines(path)[area.index.chunk(row).start - 1]) is not None
        if opens_with_docs and area.index.kinds[row] == Kind.MODULE:
            summary = summary_of(area.index, row)
            return "" if _BOILERPLATE.search(summary) else _PACKAGE_IS.sub("", summary)
    return ""


@by_paths
def other_files(area: Area) -> Sequence[str]:
    """Where most of the tests, templates and migrations are."""
    found = []
    for role, title in _OTHER_ROLES.items():
        if role is not area.code_role and (paths := area.with_role(role)) and (place := _where(area, paths)):
            found.append(f"{title} {place}")
    return found


def _where(area: Area, paths: Sequence[str]) -> str:
    """Nothing, unless a few places hold most of them."""
    if len(paths) == 1:
        return paths[0]
    homes = Counter(path.rpartition("/")[0] for path in paths)
    if sum(count for home, count in homes.items() if home in area.code_folders) > len(paths) / 2:
        return f"beside the code ({len(paths):,})"
    folders = Counter[str]()
    for home, count in homes.items():
        folders[_own_folder(area, home)] += count
    if len(folders) > _FEW and "/**/" in (pattern := _pattern_of(paths)):
        return f"in {pattern} ({len(paths):,})"
    main = [f"{folder or '.'}/ ({count:,})" for folder, count in folders.most_common(2) if count >= len(paths) / 6]
    return f"in {', '.join(main)}" if main else ""


def _own_folder(area: Area, home: str) -> str:
    """The highest that holds it and next to no code."""
    folders = accumulate(home.split("/"), "{}/{}".format)
    return next((folder for folder in folders if not _holds_code(area, folder)), home)


@by_paths
def _holds_code(area: Area, folder: str) -> bool:
    return len(area.code_in(folder)) >= min(_FEW, len(area.code))


def _pattern_of(paths: Sequence[str]) -> str:
    """Their folder, and the name of those below it that hold nearly all, such as `app/**/tests/`."""
    folder = posixpath.join(folder_around(paths), "")
    below = Counter(name for path in paths for name in dict.fromkeys(path[len(folder) :].split("/")[:-1]))
    shared = [name for name, count in below.items() if count >= 0.9 * len(paths)]
    return f"{folder}**/{shared[-1]}/" if shared else folder or "./"

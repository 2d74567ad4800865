"""Where a project's code starts: what its manifests declare, `main` functions, and the files that frameworks load."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.graph.modules.layout import files_ending
from libucksd.index.symbols import Symbol, definition_range, symbols_in, symbols_named
from libucksd.routes.table import RouteTable
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.manifests import Manifest
from libucksd.source.chunk import Kind

_BUILT = lazy_regex(r"^(?:dist|build|lib|out)/(?:(?:esm?|cjs)/)?")
_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs")
# By their paths from the folder of a manifest.
_BY_CONVENTION = {
    "command line": r"manage\.py|artisan|bin/(?:rails|console)|(?:src/)?\w+/__main__\.py|__main__\.py",
    "web server": r"(?:[a-z]\w*/){0,2}[aw]sgi\.py|public/index\.php|config\.ru",
    "start": r"(?:src/|app/|server/|backend/|resources/js/)?(?:main|server|app|Program)\.(?:py|[jt]sx?|cs)"
    r"|lib/main\.dart|src/index\.[jt]sx|lib/\w+/application\.ex|plugin/[\w-]+\.(?:lua|vim)"
    r"|(?:apps|services)/[\w-]+/(?:src/)?(?:main|server)\.[jt]sx?",
    "root layout": r"(?:src/)?(?:app/layout|pages/_app|routes/\+layout|app/root)\.\w+",
    "routes": r"\w+/urls\.py|routes/(?:web|api)\.php|config/routes\.rb|lib/\w+/router\.ex",
    "package": r"(?:src/)?\w+/__init__\.py|lib/\w+\.(?:rb|ex|dart)|include/\w+\.h(?:pp)?|lua/[\w-]+/init\.lua",
}
_OF_AN_APPLICATION = ("web server", "root layout")
_CONVENTION = lazy_regex("|".join(f"({pattern})" for pattern in _BY_CONVENTION.values()))
_HELPERS = lazy_regex(r"(?:^|/)(?:(?:scripts?|tools?|extras?|contrib|hack)/|build\.rs$|setup\.py$|seed\.\w+$)|^bin/")
_DEMO = lazy_regex(r"/examples/|(?:Example|Benchmark|Demo)\.\w+$")
_IS_RUN = lazy_regex(r"\A#!|\nif __name__ == ")
_STARTS = lazy_regex(r"(?:CMD|ENTRYPOINT) .*[^\\]|(?:web|worker): .+")
_MAX_START_CHARS = 120
_LONG_PATH = 40
_SCRIPT_SHARE = 0.1


class Entry(NamedTuple):
    path: str
    role: str
    lines: range = range(0)

    def __str__(self) -> str:
        place = f"{self.path}:{self.lines.start}-{self.lines[-1]}" if self.lines else self.path
        return f"{place} {self.role}"


def entries_of(area: Area, manifests: Sequence[Manifest]) -> list[Entry]:
    """The surest first, and one for each file."""
    mains = sorted(_mains(area), key=lambda entry: (entry.path.count("/"), -area.share([entry.path]), entry.path))
    found = [entry for manifest in manifests for entry in _programs(area, manifest)]
    in_shell = [entry for entry in mains if area.file(entry.path).language == "bash"]  # Mostly a deployment's chores.
    found += [entry for entry in mains if not _is_a_helper(area, entry.path) and entry not in in_shell]
    conventional = list(_conventional(area, manifests))
    found += [entry for entry in conventional if entry.role != "package"]
    is_an_application = any(entry.role in _OF_AN_APPLICATION for entry in conventional)
    if not is_an_application:
        found += [entry for manifest in manifests for entry in _exports(area, manifest)]
        found += [entry for entry in conventional if entry.role == "package"]
    unique: dict[str, Entry] = {}
    for entry in [own for own in found if not area.is_aside(own.path) and "/fuzz/" not in own.path] or _scripts(
        area, mains
    ):
        first = unique.setdefault(entry.path, entry)
        if entry.lines and not first.lines:  # The `main` of a declared program.
            unique[entry.path] = entry._replace(role=f"{entry.role}, {first.role}")
    # What stands at the top of a workspace comes before the tools of its packages.
    order = {manifest.folder: at for at, manifest in reversed(list(enumerate(manifests)))}
    owners = {path: next((order[own] for own in area.at_or_above(path) if own in order), 0) for path in unique}
    return [*sorted(unique.values(), key=lambda entry: owners[entry.path]), *_containers(area)]


def routes_line(area: Area, table: RouteTable) -> str:
    """How many there are, and where most are registered."""
    files = Counter(route.file.path for route in table.routes if route.file.path in area.paths)
    if not files:
        return ""
    main = [path for path, count in files.most_common(3) if count >= files.total() / 10]
    main = [path if len(path) <= _LONG_PATH else area.short_path(path) for path in main]
    elsewhere = f" and {counted(len(files) - len(main), 'other file')}" if len(files) > len(main) else ""
    places = ", ".join(main) + elsewhere if main else f"{len(files)} files under {common_folder(files) or '.'}/"
    count = ("At least " if table.unread or table.is_cut_short else "") + counted(files.total(), "HTTP route")
    return f'{count} found in {places}: ask "list the routes"'


def _is_a_helper(area: Area, path: str) -> bool:
    return area.is_aside(path) or _HELPERS.search(path, len(area.folder)) is not None


def _programs(area: Area, manifest: Manifest) -> Iterator[Entry]:
    for name, target in manifest.programs.items():
        module, _, function = target.partition(":")
        role = f"command `{name}`"
        if not function:
            yield from (Entry(path, role) for path in _source_of(area, manifest, target))
            continue
        endings = (module.replace(".", "/") + ending for ending in (".py", "/__init__.py"))
        files = [file for ending in endings for file in files_ending(area.index, area.file(manifest.path), ending)]
        if files and files[0].path in area.paths:
            symbols = [own for own in symbols_in(area.index, files[0].path) if own.qualified_name == function]
            lines = definition_range(area.index, symbols[0]) if symbols else range(0)
            yield Entry(files[0].path, f"{function}, {role}", lines)


def _exports(area: Area, manifest: Manifest) -> Iterator[Entry]:
    for path in _source_of(area, manifest, manifest.exports) if manifest.exports else ():
        yield Entry(path, f"package {manifest.name}".strip())


def _source_of(area: Area, manifest: Manifest, target: str) -> list[str]:
    """A manifest may name what is built. The repo has what that is built from."""
    target = posixpath.normpath(target)
    stem = _BUILT.sub("", posixpath.splitext(target)[0])
    tried = [target, *(f"{home}{stem}{suffix}" for home in ("src/", "") for suffix in _SCRIPT_SUFFIXES)]
    return [path for path in (posixpath.join(manifest.folder, own) for own in tried) if area.is_code(path)][:1]


def _mains(area: Area) -> Iterator[Entry]:
    index = area.index
    for symbol in (*symbols_named(index, "main"), *symbols_named(index, "Main")):
        file = index.file(symbol.row)
        is_own = area.is_code(file.path) and index.role_of[symbol.row] == area.code_role
        inner = file.path.removeprefix(f"{area.folder}/")
        if is_own and symbol.kind is Kind.FUNCTION and _starts_a_program(symbol, file.language, inner):
            yield Entry(file.path, symbol.qualified_name, definition_range(index, symbol))


def _starts_a_program(main: Symbol, language: str, path: str) -> bool:
    if _DEMO.search(path) or (main.name == "Main") != (language == "csharp"):
        return False
    if language == "python" and path.count("/") > 1:  # Deep in a package, it is mostly that module's own demo.
        return False
    if language == "rust" and not (path.endswith("main.rs") or "/bin/" in path):
        return False
    return not main.scope or language in ("java", "csharp", "kotlin", "scala")


def _conventional(area: Area, manifests: Sequence[Manifest]) -> Iterator[Entry]:
    folders = frozenset((area.folder, *(own.folder for own in manifests)))
    by_role: dict[str, list[Entry]] = {role: [] for role in _BY_CONVENTION}
    # In a package that others import, `server.ts` is a module like any other.
    imported = {name for own in manifests if own.folder != area.folder for name in own.dependencies}
    libraries = {f"{own.folder}/" for own in manifests if own.name in imported}
    for path, start, role in _named_by_convention(area, folders):
        if role == "start" and start in libraries:
            continue
        if area.file(path).parsed.chunks and not (role == "package" and _is_a_helper(area, path)):
            by_role[role].append(Entry(path, role))
    return (entry for entries in by_role.values() for entry in entries)


@by_paths
def _named_by_convention(area: Area, folders: frozenset[str]) -> Sequence[tuple[str, str, str]]:
    """Each path, the innermost of the folders that holds it, and its role."""
    starts: dict[str, str] = {}
    for folder in sorted(folders, key=len):
        starts |= dict.fromkeys(area.code_in(folder), posixpath.join(folder, ""))
    matches = ((path, _CONVENTION.fullmatch(path, len(starts[path]))) for path in area.code)
    roles = list(_BY_CONVENTION)
    return [(path, starts[path], roles[found.lastindex - 1]) for path, found in matches if found and found.lastindex]


def _scripts(area: Area, mains: Sequence[Entry]) -> list[Entry]:
    """For a project that is no more than these."""
    at_the_top = [path for path in area.code if posixpath.dirname(path) == area.folder]
    large = [entry for entry in mains if area.share([entry.path]) > _SCRIPT_SHARE]
    return large or [Entry(path, "script") for path in at_the_top if _IS_RUN.search("\n".join(area.lines(path)))]


def _containers(area: Area) -> Iterator[Entry]:
    for name in ("Dockerfile", "docker/Dockerfile", "Procfile"):
        path = posixpath.join(area.folder, name)
        lines = area.lines(path) if path in area.paths else ()
        starts = [
            (n, line) for n, line in enumerate(lines, 1) if len(line) <= _MAX_START_CHARS and _STARTS.fullmatch(line)
        ]
        yield from (Entry(f"{path}:{number}", line) for number, line in starts[-2:])

"""The databases and caches that a project's own settings and dependencies name."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.manifests import Manifest
from libucksd.search.overview.stack import serves_http
from libucksd.source.files.roles import Role

_TITLES = {
    "postgres": "PostgreSQL",
    "postgis": "PostgreSQL",
    "mysql": "MySQL",
    "mariadb": "MariaDB",
    "sqlite": "SQLite",
    "h2": "H2",
    "sqlserver": "SQL Server",
    "mongo": "MongoDB",
    "redis": "Redis",
    "valkey": "Valkey",
    "memcached": "Memcached",
    "clickhouse": "ClickHouse",
    "elasticsearch": "Elasticsearch",
    "rabbitmq": "RabbitMQ",
}
_NAMES = "|".join(_TITLES)
# A kind of file, and what comes before a store's name in it.
_SOURCES = (
    (r"schema\.prisma", r'\s*+provider\s*+= "'),
    (r"settings(?:/\w+)?\.py", r"""[^#]{0,80}["']django\w*+\.(?:contrib\.gis\.)?db\.backends\."""),
    (r"config/database\.yml", r"\s*+adapter: "),
    (r"application[\w-]*\.(?:properties|ya?ml)", r"[^#]{0,80}jdbc:"),
    (r"config/database\.php", r"\s*+'default' => env\('DB_CONNECTION', '"),
)
# The path of each of those, and of a compose file, has one of these.
_IN_PATHS = lazy_regex("schema|settings|database|application|compose")
_SETTINGS = [(lazy_regex(rf"(?:^|/){path}$"), lazy_regex(rf"{before}({_NAMES})")) for path, before in _SOURCES]
_DRIVERS = {
    "postgres": r"psycopg[\w-]*|asyncpg|pg|postgres(?:ql)?|postgrex|npgsql|.*/(?:pq|pgx|postgres)(?:/v\d+)?",
    "mysql": r"mysql(?:2|client|-connector[\w-]*)?|pymysql|.*/mysql",
    "sqlite": r"(?:better-)?sqlite3|sqlite-jdbc|aiosqlite|rusqlite|.*/(?:go-sqlite3|sqlite)",
    "h2": "h2",
    "mongo": r"mongodb|mongoose|pymongo|.*/mongo-driver(?:/v\d+)?",
    "redis": r"(?:io|django-)?redis|predis/predis|.*/go-redis(?:/redis)?(?:/v\d+)?",
    "clickhouse": r"@clickhouse/client|clickhouse-driver",
}
_COMPOSE_FILE = lazy_regex(r"(?:docker-)?compose[\w.-]*\.ya?ml")
# A compose file elsewhere is as likely to serve a tool or an extra.
_COMPOSE_FOLDER = lazy_regex(r"\.?docker|deploy(?:ment)?|dev|\.devcontainer")
# The store itself, and not `mongo-express` or `postgres-exporter`.
_IMAGE = lazy_regex(rf"""\s++image: ["']?(?:[\w.-]++/)*+({_NAMES})(?:ql|db|-server|-stack)?(?![\w/-])""")
_FOR_TESTS = lazy_regex(r"(?<![a-z])(?:ci|tests?|testing|e2e)(?![a-z])")
_SAMPLES = lazy_regex(r"(?:^|/)(?:samples|examples|demos|snippets)/(?:[^/]++/){0,2}src/")
_MOST_FILES, _MOST_STORES = 3, 4
_LEAST_SHARE = 0.1  # Of the code, for a package's drivers to count.


def stores_line(area: Area, manifests: Sequence[Manifest]) -> str:
    """Each with the surest place that names it."""
    paths = _may_name_one(area)
    places: dict[str, str] = {}
    for store, place in (*_in_settings(area, paths), *_in_compose_files(area, paths), *_drivers(area, manifests)):
        places.setdefault(_TITLES[store], place)
    by_place: dict[str, list[str]] = {}
    for store, place in list(places.items())[:_MOST_STORES]:
        by_place.setdefault(place, []).append(store)
    named = "; ".join(f"{', '.join(stores)} ({place})" for place, stores in by_place.items())
    return f"Data stores include: {named}" if named else ""


@by_paths
def _may_name_one(area: Area) -> Sequence[str]:
    paths = area.with_role(*set(Role) - {Role.TEST, Role.EXAMPLE, Role.FOREIGN})
    paths = list(filter(_IN_PATHS.search, paths))
    paths = [path for path in paths if not _SAMPLES.search(path, len(area.folder))]
    return [path for path in paths if not _FOR_TESTS.search(posixpath.basename(path))]


def _in_settings(area: Area, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name, setting in _SETTINGS:
        yield from _named_in(area, [path for path in filter(name.search, paths) if not area.is_aside(path)], setting)


def _in_compose_files(area: Area, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    def is_the_projects(path: str) -> bool:
        folder = posixpath.dirname(path.removeprefix(f"{area.folder}/"))
        return not folder or _COMPOSE_FOLDER.fullmatch(folder) is not None

    files = [path for path in paths if _COMPOSE_FILE.fullmatch(posixpath.basename(path)) and is_the_projects(path)]
    return _named_in(area, files, _IMAGE)


def _named_in(area: Area, paths: Sequence[str], setting: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(paths, key=len)[:_MOST_FILES]:
        yield from ((found[1], path) for found in map(setting.match, area.lines(path)) if found)


def _drivers(area: Area, manifests: Sequence[Manifest]) -> Iterator[tuple[str, str]]:
    """A library may depend on a driver only for its types or its formats."""
    is_an_application = serves_http(manifests) or area.named("Dockerfile")
    for manifest in manifests if is_an_application else ():
        if manifest.folder == area.folder or area.share(area.code_in(manifest.folder)) >= _LEAST_SHARE:
            for store, pattern in _DRIVERS.items():
                if any(re.fullmatch(pattern, name.lower()) for name in manifest.dependencies):
                    yield store, f"driver in {manifest.path}"

"""The databases and caches that a project's own settings name."""

import re

from libucksd.search.overview.area import Area
from libucksd.source.files.roles import Role

_TITLES = {
    "postgres": "PostgreSQL",
    "postgis": "PostgreSQL",
    "mysql": "MySQL",
    "mariadb": "MariaDB",
    "sqlite": "SQLite",
    "sqlserver": "SQL Server",
    "mongo": "MongoDB",
    "redis": "Redis",
    "valkey": "Valkey",
    "memcached": "Memcached",
    "clickhouse": "ClickHouse",
    "elasticsearch": "Elasticsearch",
    "rabbitmq": "RabbitMQ",
}
# A kind of file, and what comes before a store's name in it.
_SOURCES = (
    (r"schema\.prisma", r'\s*+provider\s*+= "'),
    (r"settings(?:/\w+)?\.py", r"""[^#]{0,80}["']django\.db\.backends\."""),
    (r"config/database\.yml", r"\s*+adapter: "),
    (r"application[\w-]*\.(?:properties|ya?ml)", r"[^#]{0,80}jdbc:"),
    (r"(?:docker-)?compose[\w.-]*\.ya?ml", r"""\s++image: ["']?(?:[\w.-]++/)*+"""),
)
_PATTERNS = [
    (re.compile(rf"(?:^|/){path}$"), re.compile(rf"{before}({'|'.join(_TITLES)})")) for path, before in _SOURCES
]
_MOST_FILES, _MOST_STORES = 3, 4


def stores_line(area: Area) -> str:
    """Each with the first file that names it."""
    own_paths = [
        path
        for path, number in area.paths.items()
        if area.index.roles[number] not in (Role.TEST, Role.EXAMPLE, Role.FOREIGN) and not area.is_aside(path)
    ]
    places: dict[str, str] = {}
    for name, setting in _PATTERNS:
        for path in sorted(filter(name.search, own_paths), key=len)[:_MOST_FILES]:
            for found in filter(None, map(setting.match, area.lines(path))):
                places.setdefault(_TITLES[found[1]], path)
    by_path: dict[str, list[str]] = {}
    for store, path in list(places.items())[:_MOST_STORES]:
        by_path.setdefault(path, []).append(store)
    named = "; ".join(f"{', '.join(stores)} ({path})" for path, stores in by_path.items())
    return f"Data stores: {named}" if named else ""

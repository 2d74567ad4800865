"""The languages, the runtimes, and the dependencies that the code leans on most."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.index.symbols import rows_that_may_hold
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.manifests import Manifest
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_LEAST_SHARE, _MODULE_SHARE = 0.02, 0.15
_PACKAGE_SHARE = 0.04
_MOST_MODULES = 6
_MOST_WEIGHED = 150  # Of one manifest's dependencies.
_TITLES = {
    "javascript": "JavaScript",
    "typescript": "TypeScript",
    "tsx": "TypeScript",
    "csharp": "C#",
    "cpp": "C++",
    "objc": "Objective-C",
    "php": "PHP",
    "bash": "Shell",
}
# Frameworks, database drivers and build tools shape a project however few of its files import them.
_SERVER = lazy_regex(
    r"(?i)django|flask|fastapi|next|nuxt|@sveltejs/kit|express|fastify|@nestjs/core|rails|sinatra|laravel/framework"
    r"|symfony/framework-bundle|phoenix|axum|actix-web|spring-boot-starter-web\w*|.*/(?:gin|echo|chi|fiber)(?:/v\d+)?"
)
# These serve HTTP too, but say less about a project.
_ROUTER = lazy_regex(
    r"(?i)starlette|quart|sanic|bottle|koa|hono|rocket|slim/slim|ktor-server[\w-]*"
    r"|.*/(?:gorilla/mux|flamego|macaron(?:\.v1)?|httprouter|huma|grpc-gateway)(?:/v\d+)?"
)
_OTHER_FRAMEWORK = lazy_regex(r"react|react-native|vue|svelte|@angular/core|astro|electron|tokio")
_FOUNDATION = lazy_regex(
    r"(?i)celery|sqlalchemy|sqlmodel|psycopg.*|pg|postgresql|mysql.*|redis|mongo(?:db|ose)|sqlite3|prisma|typeorm"
    r"|drizzle-orm|ecto_sql|diesel|sqlx|tailwindcss|vite|webpack|gulp|esbuild|turbo|jest|vitest|mocha|cypress"
    r"|@playwright/test|phpunit/phpunit|.*/(?:pq|pgx|go-sqlite3|gorm|sqlx)(?:/v\d+)?|gorm\.io/driver/\w+"
    r"|djangorestframework|huey|rq|dramatiq|sidekiq|bull(?:mq)?|ioredis|@prisma/client|nx|lit|htmx\.org|@hotwired/turbo"
    r"|@angular/material|@mui/material|bootstrap|mobx|redux|@reduxjs/toolkit|pinia|vuex|graphql"
    r"|socket\.io|flask.socketio|channels|knex|sequelize|doctrine/orm|twig/twig|entgo\.io/ent|xorm\.io/xorm|jooq"
    r"|vuetify|alpinejs|livewire/livewire|@trpc/server|google\.golang\.org/grpc|connectrpc\.com/connect"
)
# These build the application, so they are installed for development only, and yet it is written for them.
_BUILDS_THE_APP = lazy_regex(r"nuxt|next|@sveltejs/kit|svelte|astro|electron")
_ACCESSORY = lazy_regex(r"@types/|.*\b(?:plugin|preset|loader|polyfills?)\b|tslib$")
# Other manifests are told apart by their suffixes.
_KINDS = {
    "pom.xml": "gradle",
    "composer.json": "composer",
    "Cargo.toml": "cargo",
    "setup.py": "toml",
    "requirements.txt": "toml",
}
_COMPOSE_FILES = ("docker-compose.yml", "docker-compose.yaml", "compose.yml", "compose.yaml")
IMAGE = lazy_regex(r"""\s+image: ["']?([\w./:-]+)["']?\s*$""")


def languages(area: Area) -> str:
    """Their shares of the code, by size."""
    main = _main_languages(area, area.code, _LEAST_SHARE)
    shares = ", ".join(name if len(main) == 1 else f"{name} {share:.0%}" for name, share in main)
    return f"{shares} ({counted(len(area.code), f'{area.code_role.name.lower()} file')})" if main else ""


def modules_line(area: Area, manifests: Sequence[Manifest]) -> str:
    """The folders that have a manifest and code of their own, each with what it is written in."""
    modules = list(dict.fromkeys(own.folder for own in manifests if not area.is_aside(own.path)))
    owners = {path: folder for folder in sorted(modules, key=len) for path in area.code_in(folder)}
    code: dict[str, list[str]] = {folder: [] for folder in modules}
    for path, folder in owners.items():
        code[folder].append(path)
    folders = sorted((own for own in code if code[own] and own != area.folder), key=lambda own: -area.share(code[own]))
    written = {
        own: "+".join(name for name, _ in _main_languages(area, code[own], _MODULE_SHARE))
        for own in folders[:_MOST_MODULES]
    }
    if len({written[own].partition("+")[0] for own in folders[:_MOST_MODULES]}) < 2:  # The stack says as much.
        return ""
    more = f" and {len(folders) - _MOST_MODULES} more" if folders[_MOST_MODULES:] else ""
    return f"Modules: {', '.join(f'{own}/ {written[own]}' for own in folders[:_MOST_MODULES])}{more}"


def _main_languages(area: Area, paths: Sequence[str], least: float) -> list[tuple[str, float]]:
    groups = _by_language(area, tuple(paths))
    sizes = Counter({name: int(area.file_tokens[area.numbers(own)].sum()) for name, own in groups.items()})
    total = max(sizes.total(), 1)
    return [(name, size / total) for name, size in sizes.most_common(5) if size / total >= least]


@by_paths
def _by_language(area: Area, paths: tuple[str, ...]) -> Mapping[str, Sequence[str]]:
    groups = defaultdict[str, list[str]](list)
    has_cpp = any(path.endswith((".cc", ".cpp", ".cxx", ".hpp")) for path in paths)
    for path in paths:
        language = area.file(path).language
        if language in ("component", "code"):
            language = posixpath.splitext(path)[1][1:] or "other"
        elif language == "cpp" and path.endswith(".h") and not has_cpp:
            language = "c"
        groups[_TITLES.get(language, language.capitalize())].append(path)
    return groups


def dependency_lines(area: Area, manifests: Sequence[Manifest], most_lines: int, most_names: int) -> list[str]:
    """One for each manifest of a new kind, framework or large package. The repo's own packages are no dependencies."""
    said, kinds, lines = {manifest.name for manifest in manifests}, set[str](), list[str]()
    for manifest in [own for own in manifests if not area.is_aside(own.path)]:
        builders = {name: version for name, version in manifest.tools.items() if _BUILDS_THE_APP.fullmatch(name)}
        needs = {name: version for name, version in {**builders, **manifest.dependencies}.items() if name not in said}
        tools = [name for name in manifest.tools if _is_a_tool(name, needs) and name not in said and name not in needs]
        tools.sort(key=lambda name: -_standing(name))
        runtime = [manifest.runtime] if manifest.runtime and manifest.runtime not in said else []
        kind = _KINDS.get(posixpath.basename(manifest.path), posixpath.basename(manifest.path).rpartition(".")[2])
        is_new = kind not in kinds or any(map(_is_a_framework, needs))
        is_new = is_new or (len(needs) > 1 and area.share(area.code_in(manifest.folder)) > _PACKAGE_SHARE)
        if len(lines) < most_lines and is_new and (needs or tools or runtime):
            names = _distinct(_by_weight(area, manifest, needs))
            well_known = sum(_standing(name) > 0 for name in names)
            del names[min(max(most_names, well_known + 1), 2 * most_names) :]
            shown = [_written(name, needs[name] if _is_a_framework(name) else "") for name in names]
            more = f" and {len(needs) - len(names)} more" if len(needs) > len(names) else ""
            parts = [", ".join(runtime + shown) + more, f"dev: {', '.join(tools[:4])}" if tools else ""]
            lines.append(f"{manifest.path}: {'; '.join(filter(None, parts))}")
            said |= {*names, *runtime, *tools}
            kinds |= {kind} if needs else set()
    return lines


def services(area: Area) -> list[str]:
    for path in (posixpath.join(area.folder, name) for name in _COMPOSE_FILES):
        images = [match[1] for line in area.lines(path) if (match := IMAGE.match(line))] if path in area.paths else []
        if images:
            return [f"{path}: {', '.join(list(dict.fromkeys(images))[:6])}"]
    return []


def serves_http(manifests: Sequence[Manifest]) -> bool:
    names = (name for manifest in manifests for name in manifest.dependencies)
    return any(_SERVER.fullmatch(name) or _ROUTER.fullmatch(name) for name in names)


def _is_a_framework(name: str) -> bool:
    return bool(_SERVER.fullmatch(name) or _OTHER_FRAMEWORK.fullmatch(name))


def _is_a_tool(name: str, needs: Mapping[str, str]) -> bool:
    """Beside the framework that is needed to run, another only serves some tool. A server's pages are built ahead."""
    rivals = filter(_OTHER_FRAMEWORK.fullmatch if _OTHER_FRAMEWORK.fullmatch(name) else _is_a_framework, needs)
    return _standing(name) == 1 or (_is_a_framework(name) and not any(rivals))


def _distinct(names: Sequence[str]) -> list[str]:
    """Without plugins, and without further packages of a family, as `react-dom` is beside `react`."""
    kept: dict[str, str] = {}
    for name in names:
        family = name.partition("/")[0] if name.startswith("@") else name if "/" in name else name.partition("-")[0]
        is_kin = family in kept and (name.startswith("@") or kept[family] == family)
        if _standing(name) or not (is_kin or _ACCESSORY.match(name)):
            kept[name if family in kept else family] = name
    return list(kept.values())


def _standing(name: str) -> int:
    """The higher come first."""
    return 2 if _is_a_framework(name) else 1 if _FOUNDATION.fullmatch(name) else 0


def _written(name: str, version: str) -> str:
    return f"{name.removeprefix('github.com/')} {version}".strip()[:60]


def _by_weight(area: Area, manifest: Manifest, needs: Mapping[str, str]) -> list[str]:
    """After frameworks, by how many files name each outside their definitions, where imports are."""
    index, inside = area.index, np.zeros(len(area.within), bool)
    inside[area.numbers(area.code_in(manifest.folder))] = True
    may_import = inside[index.file_of] & (index.kinds == Kind.MODULE) & (index.role_of != Role.FOREIGN)

    def importers(name: str) -> int:
        rows = rows_that_may_hold(index, " ".join(re.split(r"[\W_]+", name.removeprefix("github.com/"))))
        return len(np.unique(index.file_of[rows[may_import[rows]]]))

    names = sorted(needs, key=lambda name: -_standing(name))[:_MOST_WEIGHED]
    return sorted(names, key=lambda name: (-_standing(name), -importers(name)))

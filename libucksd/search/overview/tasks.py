"""The commands that a folder defines: its scripts and targets, and those that its build tool always has."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Origin, Purpose, task_purpose
from libucksd.search.overview.manifests import decoded, text_at, value_at

_MOST_BODY_LINES = 4
_TARGET = lazy_regex(r"([A-Za-z][\w-]*+) *+::?+(?!=)")
_RECIPE = lazy_regex(r"@?([A-Za-z][\w-]*+)[^:]*+:(?!=)")
# For each file of targets, its runner and the line that opens one.
_TARGET_FILES = {
    "Makefile": ("make", _TARGET),
    "GNUmakefile": ("make", _TARGET),
    "makefile": ("make", _TARGET),
    "justfile": ("just", _RECIPE),
    "Justfile": ("just", _RECIPE),
    "Taskfile.yml": ("task", lazy_regex(r"  ([A-Za-z][\w:-]*):\s*$")),
    "Taskfile.yaml": ("task", lazy_regex(r"  ([A-Za-z][\w:-]*):\s*$")),
    "Rakefile": ("rake", lazy_regex(r"""(?:task[ (]|\S*(?:Test|Rake)Task\.new\()[:"']?([\w:]*\w)""")),
}
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_JSON_KEY = lazy_regex(r'"([\w:.-]++)"\s*+:')
_SCRIPT_FOLDERS = ("", "scripts", "script", "bin")
_BUILD, _TEST, _INSTALL = Purpose.BUILD, Purpose.TEST, Purpose.INSTALL
# A file, what it must hold, and the commands that then work.
_IMPLIED = (
    ("Cargo.toml", "", {_BUILD: "cargo build", _TEST: "cargo test"}),
    ("go.mod", "", {_BUILD: "go build ./...", _TEST: "go test ./..."}),
    ("pom.xml", "", {_BUILD: "mvn package", _TEST: "mvn test"}),
    ("build.gradle", "", {_BUILD: "gradle build", _TEST: "gradle test"}),
    ("build.gradle.kts", "", {_BUILD: "gradle build", _TEST: "gradle test"}),
    ("mix.exs", "", {_INSTALL: "mix deps.get", _BUILD: "mix compile", _TEST: "mix test"}),
    ("Package.swift", "", {_BUILD: "swift build", _TEST: "swift test"}),
    ("CMakeLists.txt", "project", {_BUILD: "cmake -B build && cmake --build build"}),
    ("CMakeLists.txt", "enable_testing", {_TEST: "ctest --test-dir build"}),
    ("uv.lock", "", {_INSTALL: "uv sync"}),
    ("poetry.lock", "", {_INSTALL: "poetry install"}),
    ("requirements.txt", "", {_INSTALL: "pip install -r requirements.txt"}),
    ("composer.json", "", {_INSTALL: "composer install"}),
    ("Gemfile", "", {_INSTALL: "bundle install"}),
    ("pyproject.toml", "[tool.pytest", {_TEST: "pytest"}),
    ("setup.cfg", "[tool:pytest", {_TEST: "pytest"}),
    ("pytest.ini", "", {_TEST: "pytest"}),
    ("pyproject.toml", "[tool.tox", {_TEST: "tox"}),
    ("tox.ini", "[tox]", {_TEST: "tox"}),
    ("pyproject.toml", "[tool.ruff", {Purpose.LINT: "ruff check"}),
    ("manage.py", "django", {_TEST: "python manage.py test", Purpose.RUN: "python manage.py runserver"}),
)
WRAPPERS = {"mvn": "mvnw", "gradle": "gradlew"}


def tasks_in(area: Area, folder: str) -> Iterator[Command]:
    for name, (runner, opening) in _TARGET_FILES.items():
        if area.has(folder, name):
            yield from _targets(area, posixpath.join(folder, name), runner, opening)
    if area.has(folder, "package.json"):
        path = posixpath.join(folder, "package.json")
        manager = _package_manager(area, folder)
        yield from _scripts(area, path, "scripts", f"{manager} run")
        yield Command(_INSTALL, f"{manager} install", Origin.IMPLIED, path, folder=folder)
    for name, key, runner in (("composer.json", "scripts", "composer run"), ("deno.json", "tasks", "deno task")):
        if area.has(folder, name):
            yield from _scripts(area, posixpath.join(folder, name), key, runner)
    yield from _script_files(area, folder)
    yield from _implied(area, folder)


def _targets(area: Area, path: str, runner: str, opening: re.Pattern[str]) -> Iterator[Command]:
    lines = area.lines(path)
    names = {own[1] for line in lines if (own := opening.match(line))}
    for number, line in enumerate(lines, 1):
        if (target := opening.match(line)) and (found := task_purpose(target[1])):
            purpose, origin = found
            if runner == "make" and target[1] == "check" and "test" not in names:  # By GNU's convention.
                purpose = Purpose.TEST
            elif target[1] == "check" and "lint" not in names:
                origin = Origin.TASK
            body = range(number, number + 1 + _indented_below(lines, number))
            yield Command(purpose, f"{runner} {target[1]}", origin, path, number, posixpath.dirname(path), body)


def _indented_below(lines: Sequence[str], number: int) -> int:
    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    following = lines[number : number + _MOST_BODY_LINES]
    return len(list(takewhile(lambda line: line.strip() and indent(line) > indent(lines[number - 1]), following)))


def _scripts(area: Area, path: str, key: str, runner: str) -> Iterator[Command]:
    lines = area.lines(path)
    scripts = value_at(decoded(path, "\n".join(lines)), key)
    waiting, is_inside = dict(scripts) if isinstance(scripts, dict) else {}, False
    for number, line in enumerate(lines, 1):
        for name in _JSON_KEY.findall(line):
            script = waiting.pop(name, None) if is_inside else None
            is_inside = is_inside or name == key
            # `npm init` writes a test script that only fails.
            if script and "no test specified" not in str(script) and (found := task_purpose(name)):
                body = range(number, number + 1)
                yield Command(found[0], f"{runner} {name}", found[1], path, number, posixpath.dirname(path), body)


def _package_manager(area: Area, folder: str) -> str:
    for own in area.at_or_above(folder):
        path = posixpath.join(own, "package.json")
        data = decoded(path, "\n".join(area.lines(path))) if area.has(own, "package.json") else {}
        declared = text_at(data, "packageManager").partition("@")[0]
        if declared in ("npm", *_LOCKS.values()):
            return declared
        if manager := next((manager for lock, manager in _LOCKS.items() if area.exists(own, lock)), None):
            return manager
    return "npm"


def _script_files(area: Area, folder: str) -> Iterator[Command]:
    for inner in _SCRIPT_FOLDERS:
        for stem in ("test", "build", "lint", "check", "dev", "setup", "bootstrap"):
            for name in (posixpath.join(inner, stem), posixpath.join(inner, f"{stem}.sh")):
                path, found = posixpath.join(folder, name), task_purpose(stem)
                if found and area.has(folder, name) and "".join(area.lines(path)[:1]).startswith("#!"):
                    yield Command(found[0], f"./{name}", found[1], path, folder=folder)


def _implied(area: Area, folder: str) -> Iterator[Command]:
    for name, needed, commands in _IMPLIED:
        path = posixpath.join(folder, name)
        lines = area.lines(path) if area.has(folder, name) else ()
        line = next((number for number, text in enumerate(lines, 1) if needed in text), 0) if needed else 0
        if line or (not needed and area.exists(folder, name)):
            for purpose, text in commands.items():
                tool, _, rest = text.partition(" ")
                typed = f"./{WRAPPERS[tool]} {rest}" if tool in WRAPPERS and area.has(folder, WRAPPERS[tool]) else text
                yield Command(purpose, typed, Origin.IMPLIED, path, line, folder)

"""A command that a project's developers run, and what it is for."""

import re
import shlex
from enum import IntEnum, StrEnum
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex


class Purpose(StrEnum):
    INSTALL = "install"
    BUILD = "build"
    RUN = "run"
    TEST = "test"
    LINT = "lint"


class Origin(IntEnum):
    """The more telling first."""

    TASK = 0  # One that is named just for its purpose, such as `make test`.
    GUIDE = 1
    CI = 2
    README = 3
    OTHER_TASK = 4
    IMPLIED = 5  # Nobody wrote it down: it is what the manifest's tool always offers.
    RELEASE = 6  # A workflow that publishes, or does something else than check a change.


class Command(NamedTuple):
    purpose: Purpose
    text: str
    origin: Origin
    path: str
    line: int = 0
    folder: str = ""  # Where it is run.
    body: range = range(0)  # The lines that say what a task does.

    @property
    def whole(self) -> str:
        """As it is typed at the repo's root."""
        return f"cd {shlex.quote(self.folder)} && {self.text}" if self.folder else self.text

    def cited(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        if self.origin is Origin.IMPLIED:
            return f"`{self.whole}` (implied by {place})"
        return f"`{self.whole}`" if self.text == f"./{place}" else f"`{self.whole}` ({place})"


_TASK_NAMES = {
    Purpose.TEST: "tests?|specs?|e2e|unit|unit-?tests?|pytest|phpunit|testall",
    Purpose.LINT: "lint|check|format|fmt|type-?check|style|typing",
    Purpose.BUILD: "build|compile|all|dist",
    Purpose.RUN: "dev|start|run|serve|server|watch",
    Purpose.INSTALL: "setup|bootstrap|deps",
}


def task_purpose(name: str) -> tuple[Purpose, Origin] | None:
    for purpose, names in _TASK_NAMES.items():
        if re.fullmatch(names, name):
            return purpose, Origin.TASK if re.fullmatch("tests?|lint|build|dev|run|setup", name) else Origin.OTHER_TASK
    # `run-tests` runs them, and `build:test` does not.
    runs_tests = re.search(r"[:_-]tests?$", name) and not re.match(r"(?:build|compile|lint|format|setup)[:_-]", name)
    for purpose, names in _TASK_NAMES.items():
        if re.match(rf"(?:{names})[:_-]", name) or (purpose is Purpose.TEST and runs_tests):
            return purpose, Origin.OTHER_TASK
    return None


_SETTINGS = lazy_regex(
    r"(?:[A-Z_]++=\S*+ )*+(?:(?:uv|poetry|pipenv|pdm|hatch) run(?: --[\w-]++)*+ |bundle exec |npx )?+"
)
_PYTHON = r"(?:python[\d.]* )?"
_JVM = r"(?:\./)?(?:mvnw?|gradlew?|sbt)\b"
_TOOLS = {
    Purpose.INSTALL: r"(?:npm (?:ci|install|i)|(?:pnpm|yarn|bun|composer|bundle|poetry|pipenv|pdm) (?:install|i)|yarn"
    r"|uv sync|go mod download|mix deps\.get|dotnet restore)(?: --\S+)*$"
    r"|(?:python[\d.]* -m |uv )?pip3? install (?:-\S+ )*(?:-r \S|-e |['\"]?\.)",
    Purpose.LINT: r"(?:ruff|flake8|mypy|pyright|eslint|rubocop|golangci-lint|pre-commit run|biome|go vet|mix format"
    r"|cargo (?:\+\S+ )?(?:clippy|fmt)|luacheck|swiftlint|(?:\./)?vendor/bin/(?:phpstan|phpcs|pint|psalm))\b",
    Purpose.TEST: r"(?:pytest|tox|nox|jest|vitest|mocha|rspec|ctest|busted|playwright test|(?:\./)?(?:vendor/bin/)?"
    r"(?:phpunit|pest)|python[\d.]* -m (?:pytest|unittest)|coverage run|cargo (?:\+\S+ )?(?:test|nextest run)"
    r"|(?:go|mix|dotnet|swift|dart|flutter|deno|bazel|meson|zig build|php artisan|(?:bin/)?rails) test|make check"
    rf"|{_PYTHON}(?:\./)?manage\.py test|{_PYTHON}(?:\./)?(?:bin|scripts?)/test)(?![\w-])"
    rf"|{_JVM}.* (?:test|verify|check)\b",
    Purpose.RUN: r"(?:(?:go|cargo|dotnet|flutter) run|docker[ -]compose (?:-f \S+ )?(?:up|watch)|php artisan serve"
    rf"|mix phx\.server|(?:bin/)?rails s(?:erver)?|{_PYTHON}(?:\./)?manage\.py runserver|uvicorn|fastapi dev)\b"
    rf"|{_JVM}.* (?:spring-boot:run|bootRun|run)\b",
    Purpose.BUILD: r"(?:(?:go|cargo|dotnet|swift|zig|bazel|flutter|uv|poetry) build|cmake .*&&|mix compile|meson setup"
    rf"|python[\d.]* -m build)\b|make(?: -j\S*)?$|{_JVM}.* (?:build|package|install|assemble|compile)\b",
}
_PATTERNS = {purpose: lazy_regex(pattern) for purpose, pattern in _TOOLS.items()}
_RUNS_A_TASK = lazy_regex(
    r"(?:(?:npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)?|make|mage|just|task|rake|deno task) ([\w:-]+)"
    r"|(?:(?:ba)?sh )?(?:\./)?(?:[\w-]+/)?(?:scripts?|bin)/([\w-]+)(?:\.sh)?(?!\S)"
)
_TOX_ENVIRONMENT = lazy_regex(r"[tn]ox\b.* -[es] ?([\w-]+)")
MAX_COMMAND_CHARS = 140


def purpose_of(command: str) -> Purpose | None:
    """Of a line for a shell, if it runs a build tool that is known here or one of the project's tasks."""
    if len(command) > MAX_COMMAND_CHARS or "`" in command or re.search(r" --?(?:version|help)\b", command):
        return None
    settings = _SETTINGS.match(command)
    rest = command[settings.end() if settings else 0 :]
    if environment := _TOX_ENVIRONMENT.match(rest):
        found = task_purpose(environment[1])
        return found[0] if found else Purpose.TEST if environment[1].startswith("py") else None
    if purpose := next((purpose for purpose, pattern in _PATTERNS.items() if pattern.match(rest)), None):
        return purpose
    task = _RUNS_A_TASK.match(rest)
    found = task_purpose(task[1] or task[2]) if task else None
    return found[0] if found else None

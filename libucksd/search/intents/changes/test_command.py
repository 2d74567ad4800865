"""How a project runs a test file: the command for its suite, and what that must be given."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.changes.selection.suite import is_end_to_end
from libucksd.index.index import File
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Purpose
from libucksd.search.overview.commands import commands_of
from libucksd.search.overview.manifests import manifests_of
from libucksd.search.overview.recipes import recipe_of
from libucksd.search.search import Search

# By a test file's suffix. A task such as `make test` may be for any of a repo's languages, so it is never offered.
_RUNNERS = {
    r"py": r"pytest|unittest|manage\.py|tox|nox",
    r"go": r"go test|mage",
    r"[cm]?[jt]sx?": r"npm|npx|pnpm|yarn|bun|jest|vitest|mocha",
    r"java|kt|groovy": r"gradlew?|mvnw?",
    r"php": r"phpunit|pest|artisan|composer",
    r"rb": r"rspec|rails|rake",
    r"rs": r"cargo",
    r"cs": r"dotnet",
    r"exs": r"mix",
}
_TASK_CHARS = 260
_PREPARES = lazy_regex(r"\b(?:build|compile|lint|setup|seed|db|migrate|docker|start|dev|serve)[:_-]tests?$")
_BROWSER_RUNNER = lazy_regex(r"""from ["']@playwright/test["']|\bcy\.visit\(""")
_GO_BUILD = lazy_regex(r"(?m)^//go:build (.{1,80})$")


def suite_commands(search: Search, paths: Sequence[str]) -> list[Command]:
    """The first file's, and the next other one."""
    if not paths or len(search.corpus.repos) != 1:
        return []
    index = search.corpus.repos[0][1].registry.index
    area = Area(index, index.live_files)
    commands = [own for own in commands_of(area, manifests_of(area)) if own.purpose is Purpose.TEST]
    runs = {own: f"{own.text} {_body(area, own)}" for own in commands if not _PREPARES.search(own.text)}
    by_command = defaultdict[Command, list[str]](list)
    for path in paths:
        source = search.index.files[search.index.live[path]].parsed.source().decode()
        in_a_browser = is_end_to_end(path) or bool(_BROWSER_RUNNER.search(source))
        if command := _command_for(path, runs, in_a_browser=in_a_browser):
            by_command[command].append(path)
    return [_narrowed(*own) for own in by_command.items()][:2]


def _narrowed(command: Command, paths: Sequence[str]) -> Command:
    """Go takes packages where other runners take the files as they are listed."""
    if not _takes_packages(command):
        return command
    folders = dict.fromkeys(posixpath.relpath(posixpath.dirname(own) or ".", command.folder or ".") for own in paths)
    packages = shlex.join(own if own == "." else f"./{own}" for own in folders)
    return command._replace(text=command.text.removesuffix("./...") + packages)


def cited(search: Search, command: Command) -> str:
    """With what a short task runs, which shows how to give it single files."""
    index = search.corpus.repos[0][1].registry.index
    body = _body(Area(index, index.live_files), command)
    return f"{command.cited()}, which is {body.rstrip(',')}" if 0 < len(body) <= _TASK_CHARS else command.cited()


def _body(area: Area, command: Command) -> str:
    return " ".join(area.lines(path)[at - 1].strip() for path, lines in recipe_of(area, command) for at in lines)


def _command_for(path: str, runs: Mapping[Command, str], *, in_a_browser: bool) -> Command | None:
    """Of those for its language, the best in the innermost folder around it. Browser tests have their own."""
    suffix = posixpath.splitext(path)[1].removeprefix(".")
    runners = next((own for suffixes, own in _RUNNERS.items() if re.fullmatch(suffixes, suffix)), None)
    fitting = [
        own
        for own in runs
        if runners
        and path.startswith(posixpath.join(own.folder, ""))
        and re.search(rf"\b(?:{runners})\b", own.text)
        and (in_a_browser or not is_end_to_end(own.text))
    ]

    def rank(command: Command) -> tuple[bool, int, bool]:
        return is_end_to_end(runs[command]) == in_a_browser, len(command.folder), _takes_packages(command)

    return max(fitting, key=rank, default=None)


def _takes_packages(command: Command) -> bool:
    return command.text.startswith("go test") and command.text.endswith(" ./...")


def build_constraint(file: File) -> str:
    """`go test` passes over such a file in silence unless it is given the tags."""
    found = _GO_BUILD.search(file.parsed.source().decode()) if file.language == "go" else None
    return f"runs only with build tags `{found[1].strip()}`" if found else ""

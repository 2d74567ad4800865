"""How a project runs a test file: the command for its suite, and what that must be given."""

import posixpath
import re
from collections.abc import Sequence

from libucksd.index.index import File
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Purpose
from libucksd.search.overview.commands import commands_of
from libucksd.search.overview.manifests import manifests_of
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
_END_TO_END = re.compile(r"e2e|playwright|cypress")
_GO_BUILD = re.compile(r"(?m)^//go:build (.{1,80})$")


def suite_commands(search: Search, paths: Sequence[str]) -> list[Command]:
    """The first file's, and the next other one."""
    if not paths or len(search.corpus.repos) != 1:
        return []
    index = search.corpus.repos[0][1].registry.index
    area = Area(index, index.live_files)
    commands = [own for own in commands_of(area, manifests_of(area)) if own.purpose is Purpose.TEST]
    return list(dict.fromkeys(filter(None, (_command_for(path, commands) for path in paths))))[:2]


def _command_for(path: str, commands: Sequence[Command]) -> Command | None:
    """Of those for its language, the best in the innermost folder around it. Browser tests have their own."""
    suffix = posixpath.splitext(path)[1].removeprefix(".")
    runners = next((own for suffixes, own in _RUNNERS.items() if re.fullmatch(suffixes, suffix)), None)
    fitting = [
        own
        for own in commands
        if runners
        and path.startswith(posixpath.join(own.folder, ""))
        and re.search(rf"\b(?:{runners})\b", own.text)
        and (_END_TO_END.search(path) or not _END_TO_END.search(own.text))
    ]
    return max(fitting, key=lambda own: (bool(_END_TO_END.search(own.text)), len(own.folder)), default=None)


def build_constraint(file: File) -> str:
    """`go test` passes over such a file in silence unless it is given the tags."""
    found = _GO_BUILD.search(file.parsed.source().decode()) if file.language == "go" else None
    return f"runs only with build tags `{found[1].strip()}`" if found else ""

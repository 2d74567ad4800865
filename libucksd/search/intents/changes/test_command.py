"""The command that a project runs a test file's suite with."""

import posixpath
import re

from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Purpose
from libucksd.search.overview.commands import commands_of
from libucksd.search.overview.manifests import manifests_of
from libucksd.search.search import Search

# By a test file's suffix. A task such as `make test` may be for any of a repo's languages, so it is never offered.
_RUNNERS = {
    r"py": r"pytest|unittest|manage\.py|tox|nox",
    r"go": r"go test",
    r"[cm]?[jt]sx?": r"npm|npx|pnpm|yarn|bun|jest|vitest|mocha",
    r"java|kt|groovy": r"gradlew?|mvnw?",
    r"php": r"phpunit|pest|artisan|composer",
    r"rb": r"rspec|rails|rake",
    r"rs": r"cargo",
    r"cs": r"dotnet",
    r"exs": r"mix",
}


def suite_command(search: Search, path: str) -> Command | None:
    """Of those for its language, the best in the innermost folder around it."""
    suffix = posixpath.splitext(path)[1].removeprefix(".")
    runners = next((own for suffixes, own in _RUNNERS.items() if re.fullmatch(suffixes, suffix)), None)
    if not runners or len(search.corpus.repos) != 1:
        return None
    index = search.corpus.repos[0][1].registry.index
    area = Area(index, index.live_files)
    commands = [
        own
        for own in commands_of(area, manifests_of(area))
        if own.purpose is Purpose.TEST
        and path.startswith(posixpath.join(own.folder, ""))
        and re.search(rf"\b(?:{runners})\b", own.text)
    ]
    return max(commands, key=lambda own: len(own.folder), default=None)

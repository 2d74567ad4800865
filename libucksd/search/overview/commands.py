"""How to install, build, run, test and lint: the most telling of the commands that a project has."""

import posixpath
from collections.abc import Sequence

from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Origin, Purpose
from libucksd.search.overview.manifests import Manifest
from libucksd.search.overview.tasks import WRAPPERS, tasks_in
from libucksd.search.overview.written import written_in

_NODE_TOOLS = ("npm", "npx", "pnpm", "yarn", "bun", "jest", "vitest", "mocha", "eslint")
_MOST_PACKAGES = 4
_MOST_OPTIONS, _MOST_PLAIN_CHARS = 2, 56
_LEAST_SHARE = 0.1  # Of the code, for a package's own commands to count.


def commands_of(area: Area, manifests: Sequence[Manifest]) -> list[Command]:
    """The best first. A part of a repo has its own, or for lack of them those of the folders above it."""
    inner = [folder for folder in dict.fromkeys(own.folder for own in manifests) if folder != area.folder]
    packages = [folder for folder in inner[:_MOST_PACKAGES] if area.share(area.code_in(folder)) >= _LEAST_SHARE]
    above = list(area.at_or_above(area.folder))
    folders = [area.folder, *packages, *above[1:]]
    found = [command for folder in folders for command in tasks_in(area, folder)]
    found += [command for folder in dict.fromkeys([area.folder, *packages, ""]) for command in written_in(area, folder)]
    found = [command for command in found if command.folder in folders]
    # A workspace's tool builds its members too.
    at_the_top = {_tool(command) for command in found if command.folder == area.folder}
    found = [
        own
        for own in found
        if not (own.origin is Origin.IMPLIED and own.folder in packages and _tool(own) in at_the_top)
    ]
    served = {command.purpose for command in found if command.folder not in above[1:]}
    found = [command for command in found if command.folder not in above[1:] or command.purpose not in served]
    found.sort(key=lambda own: (folders.index(own.folder), *_rank(own)))
    unique: dict[tuple[str, str], Command] = {}
    for command in found:
        unique.setdefault((command.folder, command.text.replace(" run ", " ").removeprefix("./")), command)
    return list(unique.values())


def main_commands(commands: Sequence[Command], purpose: Purpose, most: int) -> list[Command]:
    """The best, and then the best for other code."""
    best = _best_of_each_tool(commands, purpose)
    return [own for own in best if own is best[0] or _adds_to(own, best[0])][:most]


def all_commands(commands: Sequence[Command], purpose: Purpose, most: int) -> tuple[list[Command], list[Command]]:
    """The main ones with other ways that are written out, and apart from them the remaining tasks."""
    best = _best_of_each_tool(commands, purpose)[: most - 1]
    if not best:
        return [], []
    # Beside what the project itself prescribes, what its tool implies adds nothing.
    last = Origin.README if best[0].origin is Origin.TASK else Origin.IMPLIED
    main = [own for own in best if own is best[0] or own.origin <= last or _adds_to(own, best[0])]
    every = [command for command in commands if command.purpose is purpose]
    written = [command for command in every if command.origin <= Origin.README]
    chosen = list(dict.fromkeys([*main, *written[:3]]))[:most]
    return chosen, [command for command in every if command.body and command not in chosen]


def install_for(commands: Sequence[Command], command: Command) -> Command | None:
    installs = (own for own in commands if own.purpose is Purpose.INSTALL and own.origin < Origin.RELEASE)
    return next((own for own in installs if not _is_for_other_code(own, command)), None)


def _best_of_each_tool(commands: Sequence[Command], purpose: Purpose) -> list[Command]:
    """Another package's command says more than another way to run the first."""
    best: dict[tuple[str, str], Command] = {}
    for command in (own for own in commands if own.purpose is purpose):
        best.setdefault((command.folder, _tool(command)), command)
    found = list(best.values())
    return [*found[:1], *sorted(found[1:], key=lambda own: not _is_for_other_code(own, found[0]))]


def _adds_to(command: Command, first: Command) -> bool:
    """Whether it is the main command for other code, and not a workspace's again for one of its members."""
    is_main = command.origin not in (Origin.OTHER_TASK, Origin.RELEASE) or command.folder != first.folder
    if _is_special(command) and _tool(command) == _tool(first):
        return False
    return is_main and command.text != first.text and _is_for_other_code(command, first)


def _is_for_other_code(command: Command, other: Command) -> bool:
    """A front end has a folder of its own, or else Node's tools beside the back end's."""
    return command.folder != other.folder or (_tool(command) in _NODE_TOOLS) != (_tool(other) in _NODE_TOOLS)


def _tool(command: Command) -> str:
    words = [word for word in command.text.split() if "=" not in word]
    name = posixpath.basename(words[0])
    return next((tool for tool, wrapper in WRAPPERS.items() if name == wrapper), name)


def _rank(command: Command) -> tuple[Origin, int]:
    return (max(command.origin, Origin.IMPLIED), 1) if _is_special(command) else (command.origin, 0)


def _is_special(command: Command) -> bool:
    """With many options, it is for one case, and says less than what its tool implies."""
    return command.text.count(" -") > _MOST_OPTIONS or len(command.text) > _MOST_PLAIN_CHARS

"""What decides which files count: the folders in which one may appear, and git's index, config and ignore rules."""

import fnmatch
import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from libucks_client.git import GitFailedError, git_complaint, git_output, start_git
from libucksd.source.files.reading import is_too_recent
from libucksd.source.files.scan import CLUTTER, Selection, git_options

_IN_THE_GIT_FOLDER = ("index", "config", "config.worktree", "info/exclude", "info/sparse-checkout")
_MOST_ARGUMENTS = 500


class Survey:
    """`watch` is given each folder, with a slash at its end, before the folder is read. So no new one can be missed.

    `listed` are folders that are known to have files that count, and `separate` are the repos that are no part of it.
    """

    def __init__(
        self, selection: Selection, listed: Collection[str], separate: Collection[str], watch: Callable[[str], None]
    ) -> None:
        self._selection, self._listed, self._separate, self._watch = selection, listed, separate, watch
        self._began = time.time_ns()
        self._root = _identity(selection.root)
        self._rules: dict[str, object] = {}
        self._is_in_doubt = False
        self.folders: set[str] = set()
        self._walk("")

    def holds(self) -> bool:
        if self._is_in_doubt or _identity(self._selection.root) != self._root:
            return False
        return all(_stamp(_status(path)) == stamp for path, stamp in self._rules.items())

    def _walk(self, top: str) -> None:
        """One repo, or the folder that is none."""
        folder = self._selection.root / top
        for path in _rule_files(folder, git_options(self._selection, folder)):
            status = _status(path)
            self._rules[path] = _stamp(status)
            if status and (is_too_recent(status, self._began) or status.st_ctime_ns > self._began):
                self._is_in_doubt = True
        waiting = [top]
        while waiting:
            unknown: list[str] = []
            for own in waiting:
                for inner in self._read(own, top):
                    (waiting if inner in self._listed else unknown).append(inner)
            waiting = self._not_ignored(top, unknown)

    def _read(self, folder: str, top: str) -> list[str]:
        """Its subfolders, unless it is another repo."""
        self._watch(folder)
        self.folders.add(folder)
        with os.scandir(self._selection.root / folder) as listing:
            entries = list(listing)
        if folder != top and any(entry.name == ".git" for entry in entries):
            if folder[:-1] not in self._separate:
                self._walk(folder)
            return []
        names = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        return [f"{folder}{name}/" for name in names if name not in (".git", ".libucks")]

    def _not_ignored(self, top: str, folders: Sequence[str]) -> list[str]:
        """git does not call a folder ignored if it tracks a file there."""
        repo, ignored = self._selection.root / top, set[str]()
        for start in range(0, len(folders), _MOST_ARGUMENTS):
            batch = folders[start : start + _MOST_ARGUMENTS]
            names = [f"./{folder.removeprefix(top)}" for folder in batch]
            verdicts = _are_ignored(repo, git_options(self._selection, repo), names)
            ignored.update(folder for folder, is_ignored in zip(batch, verdicts, strict=True) if is_ignored)
        if not (repo / ".git").exists():
            ignored.update(own for own in folders if any(fnmatch.fnmatchcase(f"/{own}", f"*/{c}") for c in CLUTTER))
        return [own for own in folders if (own not in ignored or self._is_included(own)) and not self._is_excluded(own)]

    @cached_property
    def _is_included(self) -> Callable[[str], bool]:
        return _matcher(self._selection.include)

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        has_exceptions = any(pattern.startswith("!") for pattern in self._selection.exclude)
        return _matcher(() if has_exceptions else self._selection.exclude)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec  # Slow to import and seldom needed.

    return GitIgnoreSpec.from_lines(patterns).match_file


def _are_ignored(repo: Path, options: Sequence[str], folders: Sequence[str]) -> list[bool]:
    """git prints a line for each: the rule that decides, if any, and its name. Without the slash, `a/*` spares `a`."""
    names = [folder.removesuffix("/") for folder in folders]
    with start_git(repo, *options, "check-ignore", "--verbose", "--non-matching", "--", *names) as git:
        output, errors = git.communicate()
    lines = output.split(b"\n")[:-1]
    if git.returncode > 1 or len(lines) != len(folders):
        raise GitFailedError(git_complaint(errors))
    return [not line.startswith(b"::\t") and b":!" not in line for line in lines]


def _rule_files(folder: Path, options: Sequence[str]) -> Iterator[str]:
    """Whether or not they exist yet. The `.gitignore` files are not among them, since they are watched."""
    arguments = [word for name in _IN_THE_GIT_FOLDER for word in ("--git-path", name)]
    paths = git_output(folder, *options, "rev-parse", *arguments).split("\n")
    if len(paths) != len(_IN_THE_GIT_FOLDER):
        raise GitFailedError("its git folder has a line break in its name")
    home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    paths += ["~/.gitconfig", f"{home}/git/config", f"{home}/git/ignore", "/etc/gitconfig"]
    paths += filter(None, map(os.environ.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
    fields = git_output(folder, *options, "config", "--list", "--show-origin", "-z").split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        (key, _, value), file = setting.partition("\n"), origin.removeprefix("file:")
        paths.append(file)
        if key == "core.excludesfile":
            paths.append(value)
        elif key.startswith("include") and key.endswith(".path"):
            paths.append(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
    return iter({os.path.join(folder, os.path.expanduser(path)) for path in paths if path})


def _status(path: str | Path) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _stamp(status: os.stat_result | None) -> object:
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _identity(folder: Path) -> object:
    """Moving a folder above the root gives no event."""
    status = _status(folder)
    return status and (status.st_dev, status.st_ino)

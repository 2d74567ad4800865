"""Asks git about revisions and about which files differ. Nothing that the repo's config names is run."""

import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.git import git_complaint, start_git

_SECONDS = 20
_FEW_PATHS = 100  # git matches each file against each, so more are slower than none.
_SUBMODULE, _LINK = "160000", "120000"
_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")


class CannotCompareError(LibucksError):
    """Its message is the whole reply."""


class Delta(NamedTuple):
    """A file that differs. A side that lacks it has no path, and the working tree has no id."""

    old_path: str
    new_path: str
    old_id: str = ""
    new_id: str = ""
    oddity: str = ""  # Why it has no lines to compare.

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


class Status(NamedTuple):
    staged: list[str]
    unstaged: list[str]
    untracked: list[str]
    conflicted: list[str]

    @property
    def paths(self) -> set[str]:
        return {*self.staged, *self.unstaged, *self.untracked, *self.conflicted}


class Repository:
    """It lasts for one question. Only `commit` takes a revision as the user wrote it: the rest take ids."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._results: dict[tuple[str, ...], tuple[int, str, bytes]] = {}

    @property
    def exists(self) -> bool:
        return (self.root / ".git").exists()

    @property
    def has_submodules(self) -> bool:
        """Each has a config of its own, so git is kept from reading their files."""
        return (self.root / ".gitmodules").exists()

    def commit(self, written: str) -> str | None:
        if written.startswith("-") or not written.isprintable():
            return None
        return self._attempt("rev-parse", "--quiet", "--verify", f"{written}^{{commit}}")

    @cached_property
    def head(self) -> str | None:
        return self.commit("HEAD")

    @cached_property
    def empty_tree(self) -> str:
        return self._output("hash-object", "-t", "tree", "--no-filters", "--stdin")

    @cached_property
    def is_shallow(self) -> bool:
        return self._attempt("rev-parse", "--is-shallow-repository") == "true"

    def parents(self, commit: str) -> list[str]:
        """As the commit records them, so a shallow clone may lack them."""
        header = self._output("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def message(self, commit: str) -> str:
        return self._output("cat-file", "commit", commit).partition("\n\n")[2]

    def ancestors(self, commit: str, count: int, *, before: str = "", paths: tuple[str, ...] = ()) -> list[str]:
        """Along first parents, itself first. With `paths`, those that changed one of them."""
        options = [f"--max-count={count}", *([f"--before={before}"] if before else [])]
        return self._output("--literal-pathspecs", "rev-list", "--first-parent", *options, commit, "--", *paths).split()

    def count(self, old: str, new: str) -> int:
        return int(self._output("rev-list", "--count", f"{old}..{new}", "--"))

    def merge_base(self, one: str, other: str) -> str | None:
        return self._attempt("merge-base", one, other)

    def default_branches(self) -> list[str]:
        """The default branch's name here and on the remotes, as far as they exist."""
        listed = self._output(
            "for-each-ref", "--format=%(refname:lstrip=2) %(symref:lstrip=3)", "refs/heads", "refs/remotes"
        )
        refs = dict(line.split(" ") for line in listed.split("\n") if line)
        for name in filter(None, (refs.get("origin/HEAD"), *_DEFAULT_BRANCHES)):
            if found := [own for own in (name, f"origin/{name}", f"upstream/{name}") if own in refs]:
                return found
        return []

    def last_tag(self, commit: str) -> str | None:
        return self._attempt("describe", "--tags", "--abbrev=0", commit)

    @cached_property
    def status(self) -> Status:
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
        status = Status([], [], [], [])
        for entry in filter(None, self._output(*self._on_disk, "status", *options).split("\0")):
            code, path = entry[:2], entry[3:]
            if code == "??":
                # What ends in a slash is another repository.
                if not path.endswith("/") and "/.libucks/" not in f"/{path}":
                    status.untracked.append(path)
            elif "U" in code or code in ("AA", "DD"):
                status.conflicted.append(path)
            else:
                if code[0] != " ":
                    status.staged.append(path)
                if code[1] != " ":
                    status.unstaged.append(path)
        return status

    def between(self, old: str, new: str) -> list[Delta]:
        return self._deltas("diff-tree", "-r", old, new)

    def staged(self, old: str) -> list[Delta]:
        return self._deltas("diff-index", "--cached", old)

    def unstaged(self) -> list[Delta]:
        return self._on_disk_deltas("diff-files", "--ours", set())

    def to_working_tree(self, old: str) -> list[Delta]:
        committed = self.between(old, self.head) if self.head and old != self.head else []
        paths = {path for own in committed for path in (own.old_path, own.new_path) if path}
        return self._on_disk_deltas("diff-index", old, paths)

    def untracked(self) -> list[Delta]:
        return [Delta("", path) for path in self.status.untracked]

    def blob(self, blob_id: str, most: int) -> bytes | None:
        """Up to `most` bytes of it. A partial clone may lack it."""
        with start_git(self.root, "cat-file", "blob", blob_id) as git:
            assert git.stdout
            data = git.stdout.read(most)
            if len(data) == most:
                git.kill()
                return data
            return None if git.wait() else data

    def is_committed(self, path: str) -> bool:
        return bool(self.head) and self._attempt("cat-file", "-e", f"{self.head}:{path}") is not None

    def is_ignored(self, path: str) -> bool:
        return self._attempt(*self._on_disk, "check-ignore", "--no-index", "--", f"./{path}") is not None

    def files_of_commits(self, newest: str, count: int) -> list[list[str]]:
        options = (
            "--no-show-signature",
            "--no-merges",
            "--min-parents=1",
            "--no-renames",
            "--name-only",
            "-z",
            "--format=%x01",
        )
        log = self._attempt("log", *options, f"--max-count={count}", newest, "--") or ""
        return [[path for path in entry.lstrip("\0\n").split("\0") if path] for entry in log.split("\1")]

    def _on_disk_deltas(self, command: str, argument: str, committed: set[str]) -> list[Delta]:
        """The status has looked at every file, so git is spared a second look at those that cannot differ."""
        paths = sorted(committed.union(self.status.staged, self.status.unstaged, self.status.conflicted))
        if not paths:
            return []
        return self._really_changed(self._deltas(command, argument, paths=paths if len(paths) <= _FEW_PATHS else ()))

    def _really_changed(self, deltas: list[Delta]) -> list[Delta]:
        """git lists a file that was only touched too, and gives it no id. Its status has read the content."""
        suspects = {own.path for own in deltas if own.old_path == own.new_path and not own.new_id} - self.status.paths
        if suspects:
            indexed = (entry.partition("\t") for entry in self._output("ls-files", "--stage", "-z").split("\0"))
            same = {(path, facts.split()[1]) for facts, _, path in indexed if path in suspects}
            deltas = [own for own in deltas if (own.path, own.old_id) not in same]
        return [own._replace(new_id="") for own in deltas]

    def _deltas(self, command: str, *arguments: str, paths: Sequence[str] = ()) -> list[Delta]:
        options = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l500", "--ignore-submodules=dirty")
        output = self._output(*self._on_disk, "--literal-pathspecs", command, *options, *arguments, "--", *paths)
        fields = iter(output.split("\0")[:-1])
        deltas: dict[str, Delta] = {}
        for facts in fields:
            old_mode, new_mode, old_id, new_id, status = facts.lstrip(":").split()
            old_path = next(fields)
            new_path = next(fields) if status[0] in "RC" else old_path
            modes = (old_mode, new_mode)
            oddity = "submodule" if _SUBMODULE in modes else "symbolic link" if _LINK in modes else ""
            if status != "U":
                deltas[new_path] = Delta(
                    old_path if old_id.strip("0") else "",
                    new_path if status != "D" else "",
                    old_id if old_id.strip("0") else "",
                    new_id if new_id.strip("0") else "",
                    oddity,
                )
        return list(deltas.values())

    @cached_property
    def _on_disk(self) -> list[str]:
        """The options for a command that reads files, which git would pass through the filters in the config."""
        keys = self._attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        options = [f"--work-tree={self.root}"]
        for driver in {key.rpartition(".")[0] for key in keys.split("\0") if key}:
            if "=" in driver:  # No option can name it.
                raise CannotCompareError("the repo's git config has a filter that cannot be turned off")
            for setting in ("clean=", "process=", "required=false"):
                options += ["-c", f"{driver}.{setting}"]
        return options

    def _output(self, *arguments: str) -> str:
        code, output, errors = self._run(arguments)
        if code:
            raise CannotCompareError(f"git failed: {git_complaint(errors)}")
        return output

    def _attempt(self, *arguments: str) -> str | None:
        code, output, _ = self._run(arguments)
        return None if code else output

    def _run(self, arguments: tuple[str, ...]) -> tuple[int, str, bytes]:
        if arguments not in self._results:
            self._results[arguments] = self._run_anew(arguments)
        return self._results[arguments]

    def _run_anew(self, arguments: tuple[str, ...]) -> tuple[int, str, bytes]:
        with start_git(self.root, *arguments) as git:
            try:
                output, errors = git.communicate(timeout=_SECONDS)
            except subprocess.TimeoutExpired:
                git.kill()
                raise CannotCompareError(f"git took over {_SECONDS} s; ask about fewer commits") from None
        return git.returncode, os.fsdecode(output).removesuffix("\n"), errors

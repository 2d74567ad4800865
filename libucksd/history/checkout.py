"""Reads one repo's commits with git: within a deadline, and whatever the repo's config says."""

import os
import threading
import time
from collections import OrderedDict
from pathlib import Path
from typing import NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.git import git_complaint, start_git

DEADLINE_S = 8.0  # For all that one question asks of git.
_MAX_OUTPUT, _MAX_CACHED = 16 << 20, 32 << 20  # Bytes.
# A repo's config could otherwise name a command to run, a file to read, or another form of output.
_SETTINGS = (
    "core.quotePath=false diff.noprefix=false diff.mnemonicPrefix=false diff.srcPrefix=a/ diff.dstPrefix=b/ "
    "diff.suppressBlankEmpty=false diff.interHunkContext=0 diff.algorithm=myers diff.orderFile=/dev/null "
    "diff.submodule=short log.follow=false log.showRoot=true log.showSignature=false "
    "mailmap.file=/dev/null mailmap.blob=HEAD:.mailmap"
).split()
DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color")
LOG = ("log", *DIFF_OPTIONS, "--no-notes", "--no-decorate", "--encoding=UTF-8")


class NoHistoryError(LibucksError):
    """Its message says what is lacking, for the reply's opening line."""


class Output(NamedTuple):
    data: bytes
    problem: str = ""  # Why it is only a beginning.

    @property
    def text(self) -> str:
        return os.fsdecode(self.data)


class _Cache:
    """Drops what was used longest ago."""

    def __init__(self) -> None:
        self._outputs, self._size, self._lock = OrderedDict[object, bytes](), 0, threading.Lock()

    def get(self, key: object) -> bytes | None:
        with self._lock:
            if key in self._outputs:
                self._outputs.move_to_end(key)
            return self._outputs.get(key)

    def put(self, key: object, data: bytes) -> None:
        with self._lock:
            if key not in self._outputs:
                self._outputs[key] = data
                self._size += self._cost(data)
            while self._size > _MAX_CACHED:
                self._size -= self._cost(self._outputs.popitem(last=False)[1])

    @staticmethod
    def _cost(data: bytes) -> int:
        return len(data) + 4096  # So that empty outputs are bounded too.


_CACHE = _Cache()


class Checkout(NamedTuple):
    top: Path
    seconds: float
    end: float  # On the monotonic clock.
    head: str = ""
    shallow: frozenset[str] = frozenset()  # The commits whose parents a shallow clone lacks.

    @classmethod
    def around(cls, root: Path, path: str, seconds: float = DEADLINE_S) -> "Checkout":
        """The repo that holds a path, which may be a submodule. A link may lead to one outside `root`."""
        folders = [root / folder for folder in (Path(path), *Path(path).parents)]
        inside = (folder for folder in folders if os.path.realpath(folder) == str(folder) or folder == root)
        top = next((folder for folder in inside if os.path.exists(folder / ".git")), None)
        if top is None:
            raise NoHistoryError("No history: this folder is not a git repository")
        checkout = cls(top, seconds, time.monotonic() + seconds)
        output = checkout.run("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD")
        if output.problem:
            raise NoHistoryError(f"No history: {output.problem if not output.data else 'the repo has no commits yet'}")
        shallow_file, _, head = output.text.removesuffix("\n").rpartition("\n")
        shallow = (top / shallow_file).read_text(errors="replace").split() if (top / shallow_file).is_file() else ()
        return checkout._replace(head=head, shallow=frozenset(shallow))

    def anew(self, seconds: float) -> "Checkout":
        return self._replace(seconds=seconds, end=time.monotonic() + seconds)

    def lateness(self) -> str:
        return f"git was stopped after {self.seconds:g} s" if time.monotonic() >= self.end else ""

    def path_of(self, root: Path, path: str) -> str:
        """A path under `root`, as this repo has it."""
        return os.path.relpath(root / path, self.top)

    def cached(self, *args: str) -> Output:
        """For a command that names its commits by id, whose output therefore lasts. A failure is tried again."""
        key = (self.top, hash(self.shallow), args)
        if (data := _CACHE.get(key)) is not None:
            return Output(data)
        output = self.run(*args)
        if not output.problem:
            _CACHE.put(key, output.data)
        return output

    def blob(self, commit: str, path: str) -> Output:
        return self.cached("cat-file", "blob", f"{commit}:{path}")

    def run(self, *args: str) -> Output:
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        variables = {"GIT_LITERAL_PATHSPECS": "1", "GIT_CEILING_DIRECTORIES": str(self.top.parent), "GIT_FLUSH": "1"}
        options = ("--no-pager", f"--work-tree={self.top}", *settings)
        with start_git(self.top, *options, *args, variables=variables) as git:
            assert git.stdout
            timer = threading.Timer(self.end - time.monotonic(), git.kill)
            timer.start()
            data = git.stdout.read(_MAX_OUTPUT)
            if len(data) == _MAX_OUTPUT:
                git.kill()
            _, errors = git.communicate()
            timer.cancel()
        if len(data) == _MAX_OUTPUT:
            return Output(data, f"git was stopped after {_MAX_OUTPUT >> 20} MB of output")
        if git.returncode < 0 and self.lateness():
            return Output(data, self.lateness())
        if git.returncode and (b"promisor" in errors or b"lazy fetch" in errors):
            return Output(data, "this partial clone lacks old versions, and libucks does not fetch")
        return Output(data, f"git failed: {git_complaint(errors)[:200]}" if git.returncode else "")

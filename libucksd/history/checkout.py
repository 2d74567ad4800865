"""Reads one repo's commits with git: within a deadline, and whatever the repo's config says."""

import os
import pickle
import selectors
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from subprocess import Popen
from typing import NamedTuple, TypeVar

from libucks_client.errors import LibucksError
from libucks_client.git import git_complaint, start_git
from libucksd.base.cache import SizedCache
from libucksd.history.commit_graph import CommitGraph

T = TypeVar("T")

DEADLINE_S = 8.0  # For all that one question asks of git.
_MAX_OUTPUT, _PIPE_BYTES = 16 << 20, 64 << 10  # Bytes.
# A repo's config could otherwise name a command to run, a file to read, or another form of output.
_SETTINGS = (
    "core.quotePath=false diff.noprefix=false diff.mnemonicPrefix=false diff.srcPrefix=a/ diff.dstPrefix=b/ "
    "diff.suppressBlankEmpty=false diff.interHunkContext=0 diff.algorithm=myers diff.orderFile=/dev/null "
    "diff.submodule=short log.follow=false log.showRoot=true log.showSignature=false "
    "log.diffMerges=separate mailmap.file=/dev/null mailmap.blob=HEAD:.mailmap"
).split()
_SETTING_OPTIONS = [part for setting in _SETTINGS for part in ("-c", setting)]
_VARIABLES = {"GIT_LITERAL_PATHSPECS": "1", "GIT_DIFF_OPTS": ""}
DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color")
LOG = ("log", *DIFF_OPTIONS, "--no-notes", "--no-decorate", "--encoding=UTF-8")


class NoHistoryError(LibucksError):
    """Its message says what is lacking, for the reply's opening line."""


class GitStoppedError(Exception):
    """Its message is the problem of an output that is of no use in part."""


class Output(NamedTuple):
    data: bytes
    problem: str = ""  # Why it is only a beginning.

    @property
    def text(self) -> str:
        return os.fsdecode(self.data)


ENTRY_BYTES = 600  # For a cache's key and the objects around its value.
# The ids of commits and blobs are in every key, so nothing in history's caches goes stale.
_OUTPUTS = SizedCache[Hashable, bytes](12 << 20, ENTRY_BYTES)
_RESULTS = SizedCache[Hashable, bytes](4 << 20, ENTRY_BYTES)


class Checkout(NamedTuple):
    top: Path
    seconds: float
    end: float  # On the monotonic clock.
    failures: list[str]  # The problems of this question so far.
    head: str = ""
    shallow: frozenset[str] = frozenset()  # The commits whose parents a shallow clone lacks.
    graph: Mapping[str, str] = {}  # The variables by which git finds our commit graph.

    @classmethod
    def around(cls, root: Path, path: str, seconds: float = DEADLINE_S) -> "Checkout":
        """The repo that holds a path, which may be a submodule. A link may lead to one outside `root`."""
        folders = [root / folder for folder in (Path(path), *Path(path).parents)]
        inside = (folder for folder in folders if os.path.realpath(folder) == str(folder) or folder == root)
        top = next((folder for folder in inside if os.path.exists(folder / ".git")), None)
        if top is None:
            raise NoHistoryError("No history: this folder is not a git repository")
        checkout = cls(top, seconds, time.monotonic() + seconds, [])
        output = checkout.run("rev-parse", "--git-common-dir", "--verify", "--quiet", "HEAD")
        if output.problem:
            raise NoHistoryError(f"No history: {output.problem if not output.data else 'the repo has no commits yet'}")
        common, _, head = output.text.removesuffix("\n").rpartition("\n")
        shallow_file, graph = top / common / "shallow", CommitGraph(top, top / common / "objects")
        shallow = shallow_file.read_text(errors="replace").split() if shallow_file.is_file() else ()
        if not shallow:  # git uses no graph there.
            graph.renew_later(head)
        return checkout._replace(head=head, shallow=frozenset(shallow), graph=graph.variables())

    @property
    def identity(self) -> Hashable:
        """With the ids of commits, it is the key to what git says of them."""
        return str(self.top), hash(self.shallow)

    def anew(self, seconds: float) -> "Checkout":
        return self._replace(seconds=seconds, end=time.monotonic() + seconds)

    def lateness(self) -> str:
        return f"git was stopped after {self.seconds:g} s" if time.monotonic() >= self.end else ""

    def path_of(self, root: Path, path: str) -> str:
        """A path under `root`, as this repo has it."""
        return os.path.relpath(root / path, self.top)

    def cached(self, *args: str) -> Output:
        """For a command that names its commits by id, whose output therefore lasts. A failure is tried again."""
        key = (self.identity, args)
        if (data := _OUTPUTS.get(key)) is not None:
            return Output(data)
        output = self.run(*args)
        if not output.problem:
            _OUTPUTS.put(key, output.data, len(output.data))
        return output

    def kept(self, key: Hashable, work: Callable[[], T]) -> T:
        """For a small result of large outputs, which follows from the key alone. After a failure it is not kept."""
        if (packed := _RESULTS.get((self.identity, key))) is not None:
            result: T = pickle.loads(packed)
            return result
        failures, result = len(self.failures), work()
        if len(self.failures) == failures:
            packed = pickle.dumps(result)
            _RESULTS.put((self.identity, key), packed, len(packed))
        return result

    def blob(self, commit: str, path: str) -> Output:
        return self.cached("cat-file", "blob", f"{commit}:{path}")

    def run(self, *args: str, is_streamed: bool = True) -> Output:
        """A streamed output comes a commit at a time, so that a deadline loses none. That wakes this thread more."""
        output = self._run(args, is_streamed)
        if output.problem:
            self.failures.append(output.problem)
        return output

    def _run(self, args: tuple[str, ...], is_streamed: bool) -> Output:
        variables = {**_VARIABLES, **self.graph, "GIT_CEILING_DIRECTORIES": str(self.top.parent)}
        variables["GIT_FLUSH"] = str(int(is_streamed))
        options = ("--no-pager", f"--work-tree={self.top}", *_SETTING_OPTIONS)
        with start_git(self.top, *options, *args, variables=variables) as git:
            data, errors, is_stopped = _read(git, self.end)
        if max(len(data), len(errors)) >= _MAX_OUTPUT:
            return Output(data, f"git was stopped after {_MAX_OUTPUT >> 20} MB of output")
        if is_stopped:
            return Output(data, self.lateness())
        if git.returncode and (b"promisor" in errors or b"lazy fetch" in errors):
            return Output(data, "this partial clone lacks old versions, and libucks does not fetch")
        return Output(data, f"git failed: {git_complaint(errors)[:200]}" if git.returncode else "")


def _read(git: Popen[bytes], end: float) -> tuple[bytes, bytes, bool]:
    """Its output, its errors, and whether it was stopped for being late or printing too much."""
    assert git.stdout and git.stderr
    data, errors = bytearray(), bytearray()
    with selectors.PollSelector() as pipes:
        pipes.register(git.stdout, selectors.EVENT_READ, data)
        pipes.register(git.stderr, selectors.EVENT_READ, errors)
        while pipes.get_map():
            if (seconds := end - time.monotonic()) <= 0 or max(len(data), len(errors)) >= _MAX_OUTPUT:
                git.kill()
                return bytes(data), bytes(errors), True
            for pipe, _ in pipes.select(seconds):
                if part := os.read(pipe.fd, _PIPE_BYTES):
                    pipe.data.extend(part)
                else:
                    pipes.unregister(pipe.fd)
    return bytes(data), bytes(errors), False

"""The Python client. One instance may serve many threads."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import TypeVar, Unpack

import msgspec

from libucks_client import calls, protocol
from libucks_client.connection import Connection, DaemonGoneError, OnProgress, encode
from libucks_client.environment import relevant
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.lifecycle import ELSEWHERE, daemon_pid, is_here, is_listening, last_words, stop_daemon
from libucks_client.paths import Home, preset_repo
from libucks_client.protocol import (
    Answer,
    DaemonStatus,
    Located,
    Note,
    NoteStatus,
    RepoSummary,
    Status,
)

T = TypeVar("T")
RepoPath = str | os.PathLike[str] | None

# A working daemon speaks several times a second.
_SILENCE_SECONDS = 8
_ATTEMPTS = 4


class Client:
    """Starts the daemon when a call needs it. Every failure is a `LibucksError`.

    `on_progress` hears of long work, and may raise to cancel the call. `deadline_s` limits each call.
    `by_agent` keeps a caller to git repos and to folders that the user has named. `host_roots` are the folders that
    an agent's host has open, for calls made outside git. `from_shell` says that no one has stripped the environment.
    """

    def __init__(
        self,
        home: RepoPath = None,
        *,
        on_progress: OnProgress | None = None,
        deadline_s: float | None = None,
        by_agent: bool = False,
        host_roots: Sequence[str] = (),
        from_shell: bool = False,
    ) -> None:
        self.home = Home(home)
        self._on_progress = on_progress
        self._deadline_s = deadline_s
        self._by_agent = by_agent
        self._from_shell = from_shell
        self._host_roots = [os.fsencode(root) for root in host_roots]

    def query(
        self,
        question: str,
        repo: RepoPath | Sequence[str | os.PathLike[str]] = None,
        *,
        also: Sequence[str] = (),
        patience_s: float | None = None,
        prose_patience_s: float | None = None,
        **options: Unpack[calls.QueryOptions],
    ) -> Answer:
        """Past `patience_s`, answer from the files that are current. Past `prose_patience_s`, answer without prose."""
        if unknown := options.keys() - calls.QueryOptions.__annotations__.keys():
            raise TypeError(f"query() got an unexpected keyword argument {min(unknown)!r}")
        if path := options.get("path"):
            options["path"] = as_unicode(path)
        named = [repo] if isinstance(repo, str | os.PathLike | None) else repo
        first, *more = named or [None]
        others = [_absolute(other) for other in more if other]
        question, *later = map(as_unicode, [question, also] if isinstance(also, str) else [question, *also])
        target = self._target(first)
        return self._call(calls.Query(target, question, options, others, patience_s, prose_patience_s, later))

    def remember(self, text: str, on: str, repo: RepoPath = None) -> NoteStatus:
        """`on` is a symbol, a path, `path:symbol`, `path:line`, or "." for the whole repo."""
        return self._call(calls.AddNote(self._target(repo), as_unicode(text), as_unicode(on)))

    def notes(self, repo: RepoPath = None) -> list[NoteStatus]:
        return self._call(calls.ListNotes(self._target(repo)))

    def replace_note(
        self, note_id: str, text: str | None = None, repo: RepoPath = None, *, on: str | None = None
    ) -> calls.Replaced:
        """Give a note another text, another place or both. It keeps its id."""
        text, on = text and as_unicode(text), on and as_unicode(on)
        return self._call(calls.ReplaceNote(self._target(repo), as_unicode(note_id), text, on))

    def remove_note(self, note_id: str, repo: RepoPath = None) -> NoteStatus:
        """Returns the note as it was."""
        return self._call(calls.RemoveNote(self._target(repo), as_unicode(note_id)))

    def export_notes(self, repo: RepoPath = None) -> list[Note]:
        return self._call(calls.ExportNotes(self._target(repo)))

    def import_notes(self, notes: Sequence[Note], repo: RepoPath = None) -> int:
        """How many were new."""
        return sum(self._call(calls.ImportNotes(self._target(repo), batch)) for batch in _batches(notes))

    def unclaimed_notes(self, repo: RepoPath = None) -> list[protocol.UnclaimedNotes]:
        return self._call(calls.ListUnclaimedNotes(self._target(repo)))

    def adopt_notes(self, name: str, repo: RepoPath = None) -> int:
        """`name` is that of unclaimed notes, or their repo's former path. Returns how many were new."""
        return self._call(calls.AdoptNotes(self._target(repo), as_unicode(name)))

    def map(self, repo: RepoPath = None, *, detailed: bool = False) -> protocol.Map:
        return self._call(calls.GetMap(self._target(repo), detailed))

    def bucket(self, name: str, repo: RepoPath = None) -> protocol.MappedBucket:
        """`name` is an id, the start of one, or part of a label."""
        return self._call(calls.GetBucket(self._target(repo), as_unicode(name)))

    def why(self, path: str, repo: RepoPath = None) -> protocol.Verdict:
        return self._call(calls.Why(self._target(repo), as_unicode(path)))

    def config(self, repo: RepoPath = None) -> list[protocol.Setting]:
        return self._call(calls.GetConfig(self._target(repo)))

    def examine(self, repo: RepoPath = None) -> list[protocol.Check]:
        """The checks of `libucks doctor` that only the daemon can make."""
        return self._call(calls.Examine(self._target(repo)))

    def status(self, repo: RepoPath = None) -> Status:
        return self._call(calls.GetStatus(self._target(repo)))

    def locate(self, repo: RepoPath = None) -> Located:
        return self._call(calls.Locate(self._target(repo)))

    def clone(self, url: str) -> str:
        """Clone or update a repo under the daemon's home, and return its folder."""
        return os.fsdecode(self._call(calls.Clone(url, relevant(os.environb))))

    def trust(self, repo: RepoPath, table: str) -> None:
        self._call(calls.Trust(self._target(repo), table))

    def init(
        self, repo: RepoPath = None, *, wait: bool = False, watch: bool | None = None, summary_tokens: int | None = None
    ) -> Status:
        return self._call(calls.Init(self._target(repo), wait, watch, summary_tokens))

    def train(
        self,
        repo: RepoPath = None,
        *,
        adapter: bool = True,
        receiver: bool = True,
        teacher: bool = True,
        epochs: int = protocol.DEFAULT_EPOCHS,
    ) -> protocol.Trained:
        return self._call(calls.Train(self._target(repo), adapter, receiver, teacher, epochs))

    def train_cartridges(
        self, repo: RepoPath = None, *, epochs: int = protocol.DEFAULT_EPOCHS, buckets: int | None = None
    ) -> protocol.TrainedCartridges:
        return self._call(calls.TrainCartridges(self._target(repo), epochs, buckets))

    def warm(self, repo: RepoPath = None, *, path: str | None = None) -> protocol.Warmed:
        return self._call(calls.Warm(self._target(repo), path and as_unicode(path)))

    def compare_arms(
        self,
        repo: RepoPath,
        arms: list[str],
        questions: int,
        *,
        retrieval: bool = False,
        asked: Sequence[tuple[str, list[str]]] = (),
    ) -> list[protocol.ArmScore]:
        return self._call(calls.CompareArms(self._target(repo), arms, questions, retrieval, list(asked)[:questions]))

    def use(self, repo: RepoPath) -> str:
        return self._call(calls.Use(self._target(repo)))

    def forget(self, repo: str | os.PathLike[str]) -> str:
        return self._call(calls.Forget(_absolute(repo)))

    def repos(self) -> list[RepoSummary]:
        return self._call(calls.ListRepos())

    def hint(self, repo: RepoPath = None) -> None:
        """Tell a running daemon that files have changed. Starts none."""
        if is_listening(self.home):
            self._call(calls.Hint(self._target(repo)))

    def start(self) -> DaemonStatus:
        return self._call(calls.GetDaemonStatus())

    def stop(self) -> bool:
        return stop_daemon(self.home)

    def daemon_status(self) -> DaemonStatus:
        """Starts nothing."""
        if daemon_pid(self.home) is not None:
            try:
                message = encode(calls.GetDaemonStatus(), None)
                reply = Connection.to(self.home, start=False).exchange(message, 3, None)
                if reply.error is None:
                    return msgspec.msgpack.decode(reply.result, type=DaemonStatus)
                state = "running another version"
            except (DaemonGoneError, LibucksError):
                state = "not responding"
            if pid := daemon_pid(self.home):
                return DaemonStatus(pid, state) if is_here(self.home, pid) else DaemonStatus(None, ELSEWHERE)
        return DaemonStatus(None, "stopped")

    def _target(self, repo: RepoPath) -> protocol.Target:
        repo = repo or preset_repo()
        try:
            cwd = os.getcwdb()
        except FileNotFoundError:
            cwd = b"/"
        path = _absolute(repo) if repo else None
        environment = relevant(os.environb, is_whole=self._from_shell)
        return protocol.Target(path, cwd, self._by_agent, self._host_roots, environment)

    def _call(self, call: calls.Call[T]) -> T:
        message = encode(call, self._deadline_s)
        # Every call may be repeated, so a daemon that dies or is upgraded costs only time.
        for _ in range(_ATTEMPTS):
            try:
                reply = Connection.to(self.home).exchange(message, _SILENCE_SECONDS, self._on_progress)
            except DaemonGoneError:
                continue
            if reply.outdated:
                self._stop_if_outdated()
            elif reply.error is not None:
                raise LibucksError(reply.error)
            else:
                return msgspec.msgpack.decode(reply.result, type=call.result_type())
        raise LibucksError(f"the daemon keeps stopping: {last_words(self.home)}")

    def _stop_if_outdated(self) -> None:
        """Another client may have replaced the daemon already, and the new one must be left running."""
        if pid := daemon_pid(self.home):
            with contextlib.suppress(DaemonGoneError):
                probe = encode(calls.GetDaemonStatus(), None)
                if Connection.to(self.home, start=False).exchange(probe, _SILENCE_SECONDS, None).outdated:
                    stop_daemon(self.home, only=pid)


def _batches(notes: Sequence[Note]) -> Iterator[list[Note]]:
    """As many as fit one request, since each has the whole file written again."""
    batch, size = list[Note](), 0
    for note in notes:
        if batch and size > 0.8 * protocol.MAX_MESSAGE_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(note)
        size += len(msgspec.msgpack.encode(note))
    if batch:
        yield batch


def _absolute(path: str | os.PathLike[str]) -> bytes:
    path = os.path.expanduser(path)
    try:
        return os.fsencode(path if os.path.isabs(path) else os.path.join(os.getcwd(), path))
    except FileNotFoundError:
        raise LibucksError("the current folder no longer exists; give an absolute path") from None

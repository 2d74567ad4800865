"""Keeps a copy of a remote repo. It uses git itself, which knows the user's credentials and proxies."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.git import git_complaint, start_git
from libucks_client.protocol import Progress
from libucksd.base.patterns import lazy_regex

_PROGRESS = lazy_regex(rb"([A-Z][a-z ]+): +\d+% \((\d+)/(\d+)\)")
_CREDENTIALS = lazy_regex(r"(?<=://)[^/]*@")
_GIVE_UP_IF_STALLED = ("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60", "-c", "protocol.ext.allow=never")


def clone(url: str, cache: Path, report: Callable[[Progress], None]) -> Path:
    """Clone `url` under `cache`, or bring an earlier clone up to date. `report` may raise to cancel."""
    public = _CREDENTIALS.sub("", url).rstrip("/").removesuffix(".git")
    name = re.sub(r"[^\w.-]", "_", re.split(r"[/:]", public)[-1]).strip(".")[:80] or "repo"
    folder = cache / f"{zlib.crc32(public.encode()):08x}" / name
    if folder.exists():
        _run(folder, public, report, "pull", "--progress", "--ff-only")
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        _run(cache, public, report, "clone", "--progress", "--", url, str(partial))
        if not folder.exists():
            partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return folder


def _run(folder: Path, shown: str, report: Callable[[Progress], None], *args: str) -> None:
    with start_git(folder, *_GIVE_UP_IF_STALLED, "-c", "merge.stat=false", *args, online=True) as git:
        assert git.stderr is not None
        said = b""
        try:
            while block := os.read(git.stderr.fileno(), 4096):
                said = said[-4096:] + block
                for label, done, total in _PROGRESS.findall(block)[-1:]:
                    report(Progress(label.decode(), int(done), int(total)))
        except BaseException:
            git.terminate()
            raise
    if git.returncode:
        raise LibucksError(f"cannot fetch {shown}: {_CREDENTIALS.sub('', git_complaint(said))}")

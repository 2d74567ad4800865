"""What a second worktree and an idle daemon cost for the first repo, and how cost grows with all of them joined."""

import shutil
import time
from statistics import median

from tests.bench.common import arguments, copy_of, cpu_seconds, family, pss_mb, scratch, timed
from tests.bench.speed import QUESTIONS
from tests.support import Repo, function


def worktree(source):
    with scratch() as (libucks, folder):
        repo = copy_of(source, folder)
        repo.git("worktree", "add", folder / "second")
        figures = []
        for path in (repo, folder / "second"):
            seconds = timed(libucks.cli, "query", QUESTIONS[0], "--repo", path)
            libucks.repos()  # Folds the write-ahead log into the store.
            figures.append((seconds, libucks.stored_bytes()))
        (first, size), (second, grown) = figures
        print(
            f"first worktree {first:.2f} s, {size / 1e6:.1f} MB; second {second:.2f} s ({second / first:.0%}),", end=" "
        )
        print(f"store +{grown / size - 1:.1%}")
        pid = libucks.start().pid
        time.sleep(11)
        before = cpu_seconds(pid)
        time.sleep(30)
        print(f"idle for 30 s: {cpu_seconds(pid) - before:.2f} CPU seconds", flush=True)


def joined(sources):
    with scratch() as (libucks, folder):
        repo = Repo.create(folder / "all", {})
        for source in sources:
            shutil.copytree(
                source, repo / source.name, symlinks=True, ignore=shutil.ignore_patterns(".git", ".libucks")
            )
        repo.commit()
        first = timed(libucks.cli, "query", QUESTIONS[0], "--repo", repo)
        memory = pss_mb(family(libucks.start().pid))
        query = median(timed(libucks.query, question, repo) for question in QUESTIONS)
        repo.write({"new.py": function("polish_lantern")})
        edit, status = timed(libucks.query, "lantern", repo), libucks.status(repo)
        lines = sum((repo / path).read_bytes().count(b"\n") for path in indexed(repo, status))
        libucks.stop()
        restart = timed(libucks.query, QUESTIONS[0], repo)
        print(f"{status.files} files, {lines} lines, {status.tokens} tokens: first answer {first:.1f} s, {memory} MB,")
        print(f"  query {query * 1000:.0f} ms, new file {edit * 1000:.0f} ms, restart {restart:.2f} s", flush=True)


def indexed(repo, status):
    return set(repo.git("ls-files", "-z").split("\0")[:-1]) - {note.path for note in status.skipped}


if __name__ == "__main__":
    args = arguments(__doc__, "repos+")
    worktree(args.repos[0])
    joined(args.repos[:1])
    joined(args.repos)

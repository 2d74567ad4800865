"""What a second worktree and an idle daemon cost for the first repo, and how cost grows with all of them joined.

With --keep FOLDER, the trees and their stores stay there, and a later run starts from them.
"""

import contextlib
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio

from tests.bench.common import arguments, copy_of, cpu_seconds, family, pss_mb, scratch, timed
from tests.bench.kinds import KINDS
from tests.bench.speed import QUESTIONS
from tests.support import Libucks, Repo, function

KEYWORDS = ["retry failed request timeout", "parse date time zone", "sort list remove duplicates"]
REPORT = """Wrong result after the cache is cleared
When I load a configuration file that has an empty section and then clear the cache, the next call returns the old
value and no error is raised. I expected the parser to read the file again, or at least to print a warning. It happens
only if two objects compare equal but have different types, and it worked in the last version. Steps: create the object,
set a default, evaluate the expression, change the option, and format the output for printing."""
WORDS = ("lantern", "trombone", "glacier", "kettle", "saddle")
EXACT_KINDS = ("a symbol", "callers", "an absent literal", "what changed", "history", "the overview")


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
        settle(pid)
        time.sleep(11)
        before = cpu_seconds(pid)
        time.sleep(30)
        print(f"idle for 30 s: {cpu_seconds(pid) - before:.2f} CPU seconds", flush=True)


def tree_of(sources, path):
    """One repo with each source's last commit in a folder of its own."""
    if path.exists():
        return Repo(path)
    repo = Repo.create(path, {})
    for source in sources:
        archive = subprocess.run(["git", "-C", source, "archive", "HEAD"], check=True, capture_output=True).stdout
        (repo / source.name).mkdir()
        subprocess.run(["tar", "-x", "-C", repo / source.name], input=archive, check=True)
    repo.git("config", "gc.auto", "0")
    repo.commit()
    return repo


def settle(pid):
    """Until the background work that follows indexing is done."""
    before = -1.0
    while (now := cpu_seconds(pid)) - before > 0.05:
        before = now
        time.sleep(2)


async def over_mcp(libucks, repo):
    """Median seconds."""
    async with libucks.mcp() as client:

        async def ask(question, expected=""):
            started = time.perf_counter()
            result = await client.call_tool("libucks_query", {"query": question, "repo": str(repo.path)})
            assert not result.is_error, result
            assert expected in result.content[0].text, result
            return time.perf_counter() - started

        async def after_writing(file, word):
            with file.open("a") as out:
                out.write("\n\n" + function(f"polish_{word}", f"return 'shiny_{word}'"))
            return await ask(f"polish_{word}", f"shiny_{word}")

        figures = {}
        for name, texts in (("question", QUESTIONS), ("keywords", KEYWORDS), ("report", [REPORT])):
            figures[name] = median([await ask(f"{text} {again}") for again in range(5) for text in texts])
        figures["question by CLI"] = median(timed(libucks.cli, "query", text, "--repo", repo) for text in QUESTIONS)
        modules = [repo / path for path in repo.git("ls-files", "-z", "*.py").split("\0")[:-1]]
        nearest = sorted(modules, key=lambda path: abs(path.lstat().st_size - 40_000))
        file = nearest[0]
        new, content = repo / "polishing.py", file.read_bytes()
        try:
            figures["edit"] = median([await after_writing(file, word) for word in WORDS])
            figures["new file"] = await after_writing(new, "pebble")
            names = re.findall(r"(?m)^(?:def|class) (\w+)", "".join(map(Path.read_text, nearest[:10])))
            for kind in EXACT_KINDS:
                questions = [KINDS[kind].format(name=name, short=name) for name in names[:10]]
                figures[kind] = median([await ask(question) for question in questions[::2]])
                by_cli = (timed(libucks.cli, "query", question, "--repo", repo) for question in questions[1::2])
                figures[f"{kind} by CLI"] = median(by_cli)
        finally:
            file.write_bytes(content)
            new.unlink(missing_ok=True)
        return figures


def search_with_rg(repo, word):
    subprocess.run(["rg", "--line-number", f"polish_{word}", "."], cwd=repo, capture_output=True)


def joined(sources, folder):
    repo = tree_of(sources, folder / "tree")
    with Libucks(folder / "home") as libucks:
        is_kept = libucks.home.store.exists()
        first, pid = timed(libucks.query, QUESTIONS[0], repo), libucks.start().pid
        print(f"{'restart' if is_kept else 'first answer'} {first:.1f} s, {cpu_seconds(pid):.1f} CPU seconds,", end=" ")
        print(f"{pss_mb(family(pid))} MB; second answer {timed(libucks.query, QUESTIONS[1], repo):.2f} s")
        status = libucks.status(repo)
        print(f"  {status.files:,} files, {status.chunks:,} chunks, {status.tokens:,} tokens", flush=True)
        settle(pid)
        libucks.query(QUESTIONS[0], repo)
        figures = anyio.run(over_mcp, libucks, repo)
        figures["rg"] = median(timed(search_with_rg, repo, word) for word in WORDS)
        libucks.stop()
        if not is_kept:
            figures["restart"] = timed(libucks.query, QUESTIONS[0], repo)
        print("  " + ", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in figures.items()), flush=True)


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", keep="", no_worktree=False)
    if not args.no_worktree:
        worktree(args.repos[0])
    with contextlib.nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as work:
        for count in sorted({1, len(args.repos)}):
            joined(args.repos[:count], Path(work, f"{count}-repos").absolute())

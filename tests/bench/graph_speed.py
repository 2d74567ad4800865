"""How long "who calls" takes through the CLI, beside codegraph's `callers`, for functions that are drawn at random."""

import random
from statistics import median

from tests.bench.callers import run
from tests.bench.common import InProcess, arguments, copy_of, scratch, timed
from tests.bench.exact import functions


def report(title, seconds):
    print(f"{title:44} median {median(seconds):.3f} s, slowest {max(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    args = arguments(__doc__, "codegraph", "repo")
    with scratch() as (libucks, folder):
        repo = copy_of(args.repo, folder).path
        names = [own.qualified_name for own in functions(InProcess(folder).registry(repo).index, random.Random(1))]
        print(f"codegraph init {timed(run, args.codegraph, 'init', repo):.1f} s")
        print(f"libucks's first answer {timed(libucks.query, 'where does it start', repo):.1f} s")
        print(f"libucks init --wait {timed(libucks.init, repo, wait=True):.1f} s")
        report("codegraph", [timed(run, args.codegraph, "callers", name, "--path", repo) for name in names])
        for title in ("libucks, making the tests' tables", "libucks, after an edit", "libucks, asked again"):
            if "edit" in title:
                (repo / "edit.txt").write_text("An edit makes it forget what it has resolved.\n")
            report(title, [timed(libucks.cli, "query", f"who calls {name}", "--repo", repo) for name in names])

"""Whether indexing is linear: what the repos cost when they are joined in one tree, against the sum of each alone.

Both are indexed at the same time, so that a machine whose speed changes treats them alike. --keep is as for `scale`.
"""

import contextlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.bench.common import arguments, cpu_seconds, family, pss_mb, scratch
from tests.bench.scale import tree_of
from tests.bench.speed import QUESTIONS
from tests.support import Repo, function


def cost_of(path):
    """The files, CPU seconds and MB of a new daemon's first answer."""
    with scratch() as (libucks, _):
        libucks.query(QUESTIONS[0], path)
        pid = libucks.start().pid
        seconds, size = cpu_seconds(pid), pss_mb(family(pid))
        cost = np.array([libucks.status(path).files, seconds, size])
    print(f"  {path.name}: {described(cost)}", flush=True)
    return cost


def described(cost):
    return "{:,.0f} files, {:,.0f} CPU seconds, {:,.0f} MB".format(*cost)


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", keep="")
    with (
        contextlib.nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as work,
        tempfile.TemporaryDirectory() as small,
        ThreadPoolExecutor(1) as pool,
    ):
        tree = tree_of(args.repos, Path(work, f"{len(args.repos)}-repos", "tree").absolute())
        # Enough files to start every parser, so that this is what any daemon costs.
        empty = Repo.create(Path(small, "nearly-empty"), {f"m{n}.py": function(f"f{n}") for n in range(300)})
        start = cost_of(empty.path) * [0, 1, 1]
        joined = pool.submit(cost_of, tree.path)
        alone = sum(cost_of(repo) - start for repo in args.repos) + start
        print(f"each alone, with one daemon's start: {described(alone)}\njoined: {described(joined.result())}")
        print("joined, as a share of alone: CPU {:.2f}, memory {:.2f}".format(*(joined.result() / alone)[1:]))

"""16 clients ask about the first four repos while their files change and the fifth is indexed.

Of each ten questions, about eight are in words, one is about callers and one about history.
"""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.bench.common import InProcess, arguments, copy_of, family, pss_mb, scratch
from tests.bench.exact import functions
from tests.bench.speed import QUESTIONS
from tests.support import function

MIX = {"words": 8, "who calls": 1, "history of": 1}


def ask(libucks, repo, names, seed, end, pause):
    """Each question's kind, seconds, and when it ended."""
    chance, timings = random.Random(seed), []
    while time.monotonic() < end:
        (kind,), name = chance.choices(list(MIX), MIX.values()), chance.choice(names)
        question = f"{chance.choice(QUESTIONS)} {chance.randrange(999)}" if kind == "words" else f"{kind} {name}"
        started = time.perf_counter()
        answer = libucks.query(question, repo)
        timings.append((kind, time.perf_counter() - started, time.monotonic()))
        assert answer.passages if kind == "words" else name.rpartition(".")[2] in answer.text, answer.text
        time.sleep(chance.uniform(0, 2 * pause))
    return timings


def names_in(repo, folder):
    index = InProcess(folder).registry(repo.path).index
    return [own.qualified_name for seed in range(10) for own in functions(index, random.Random(seed))]


def edit(libucks, repos, end):
    chance = random.Random(0)
    files = [(repo, file) for repo in repos for file in sorted(repo.path.rglob("*.py")) if file.stat().st_size]
    for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        repo, file = chance.choice(files)
        with file.open("a") as out:
            out.write("\n" + function(f"soak_edit_{number}"))
        assert f"def soak_edit_{number}(" in libucks.ask(f"soak_edit_{number}", repo).text
        time.sleep(0.5)
    return number


def index(libucks, repo, end):
    for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):  # noqa: B007
        libucks.query("start", repo)
        libucks.forget(repo)  # So that it is parsed from nothing again.
    return number


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", minutes=10.0, pause=0.5)
    with scratch("") as (libucks, folder), ThreadPoolExecutor(18) as pool:
        *repos, fifth = (copy_of(source, folder) for source in args.repos)
        asked = [(repo, names_in(repo, folder)) for repo in repos]
        for repo in repos:
            libucks.init(repo, wait=True)  # What is done once would look like a slow leak.
        pid, end = libucks.start().pid, time.monotonic() + 60 * args.minutes
        clients = [pool.submit(ask, libucks, *asked[n % len(asked)], n, end, args.pause) for n in range(16)]
        edits, indexings = pool.submit(edit, libucks, repos, end), pool.submit(index, libucks, fifth, end)
        peaks = []
        while time.monotonic() < end - 3:
            peaks.append(max(time.sleep(3 * args.minutes / 10) or pss_mb(family(pid)) for _ in range(20)))
            print("MB by process:", [pss_mb([process]) for process in family(pid)], flush=True)
        timings = [timing for client in clients for timing in client.result()]
        print(f"{len(timings)} queries, {edits.result()} edits, {indexings.result()} indexings, no errors")
        for kind in ("all", *MIX):
            ms = [1000 * seconds for own, seconds, _ in timings if kind in ("all", own)]
            print(f"{kind}: p50, p99, max (ms):", np.percentile(ms, [50, 99, 100]).round())
        in_order = [1000 * seconds for _, seconds, _ in sorted(timings, key=lambda timing: timing[2])]
        tenths = [np.percentile(own, [50, 99]).round().tolist() for own in np.array_split(in_order, 10)]
        print("p50 and p99 of each tenth of the queries:", tenths)
        print("peak MB in each tenth of the run:", peaks, flush=True)
        assert libucks.start().pid == pid

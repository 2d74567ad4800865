"""16 clients ask about the first four repos while their files change and the fifth is indexed. Then all rest."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.bench.common import arguments, copy_of, family, pss_mb, scratch
from tests.bench.speed import QUESTIONS
from tests.support import function


def ask(libucks, repo, seed, end, pause):
    chance, seconds = random.Random(seed), []
    while time.monotonic() < end:
        started = time.perf_counter()
        assert libucks.query(f"{chance.choice(QUESTIONS)} {chance.randrange(999)}", repo).passages
        seconds.append(time.perf_counter() - started)
        time.sleep(chance.uniform(0, 2 * pause))
    return seconds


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
        libucks.init(repos[0], wait=True)  # The model's one-time export would look like a slow leak.
        for repo in repos:
            libucks.query("start", repo)
        pid, end = libucks.start().pid, time.monotonic() + 60 * args.minutes
        clients = [pool.submit(ask, libucks, repos[n % len(repos)], n, end, args.pause) for n in range(16)]
        edits, indexings = pool.submit(edit, libucks, repos, end), pool.submit(index, libucks, fifth, end)
        peaks = []
        while time.monotonic() < end - 3:
            peaks.append(max(time.sleep(3 * args.minutes / 10) or pss_mb(family(pid)) for _ in range(20)))
            print("MB by process:", [pss_mb([process]) for process in family(pid)], flush=True)
        ms = 1000 * np.concatenate([client.result() for client in clients])
        print(f"{len(ms)} queries, {edits.result()} edits, {indexings.result()} indexings, no errors")
        print("p50, p99, max (ms):", np.percentile(ms, [50, 99, 100]).round())
        print("peak MB in each tenth of the run:", peaks, flush=True)
        assert libucks.start().pid == pid

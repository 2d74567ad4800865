"""Kills the daemon at random moments of indexing, mitosis and merging, and checks what it left."""

import contextlib
import os
import random
import signal
import sqlite3
import time

from tests.bench.common import arguments, scratch, timed
from tests.support import NO_EMBEDDINGS, Repo, function, topic

THRESHOLD = 1500
TOPICS = ["garden flower seed soil", "engine piston valve fuel", "violin bow melody chord", "river boat oar bank"]


def change(repo, number, chance):
    """Grow some files past the threshold, shrink others to scraps, and now and then add many."""
    for file in chance.sample(range(60), chance.choice([4, 8, 40])):
        text = topic(f"{chance.choice(TOPICS)} round{number}", chance.choice([1, 2, 30, 120]))
        repo.write({f"m{file}.py": text})
    (repo / f"m{chance.randrange(60)}.py").unlink(missing_ok=True)
    repo.write({"marker.py": function("read_marker", f"return {number}")})


def stored(libucks):
    with contextlib.closing(sqlite3.connect(libucks.home.store)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return db.execute("SELECT key FROM files WHERE path = ?", (b"marker.py",)).fetchall()


if __name__ == "__main__":
    args = arguments(__doc__, kills=200, seed=1)
    chance = random.Random(args.seed)
    config = NO_EMBEDDINGS + f"[routing]\ninit_bucket_size = 1000\nmitosis_threshold = {THRESHOLD}\n"
    with scratch(config) as (libucks, folder), scratch(config) as (fresh, _):
        repo = Repo.create(folder / "repo", {"marker.py": ""})
        change(repo, -1, chance)
        libucks.init(repo)
        interrupted, seconds = 0, 0.2
        for number in range(args.kills):
            if number % 20 == 0:  # Learn how long a change takes, so that the kills spread over all of it.
                change(repo, -number - 2, chance)
                seconds = (seconds + min(timed(libucks.query, "marker", repo), 0.4)) / 2
            pid, before = libucks.start().pid, stored(libucks)
            change(repo, number, chance)
            libucks.hint(repo)
            time.sleep(chance.uniform(0, seconds))
            os.kill(pid, signal.SIGKILL)
            interrupted += stored(libucks) == before
            assert f"return {number}\n" in libucks.ask("read marker", repo).text
            status = libucks.status(repo)
            assert (status.chunks, status.warnings) == (fresh.status(repo).chunks, [])
            assert status.largest_buckets[0].tokens <= THRESHOLD
        libucks.init(repo)
        assert len(set(repo.chunks())) == len(repo.chunks()) == status.chunks
        print(f"{args.kills} kills, {interrupted} before the change was committed: store sound, next query right")

"""How well each repo's first buckets hold together, and how many of the graph's sure calls stay inside one."""

import posixpath
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from libucksd.buckets.aspect_mapper import AspectMapper
from libucksd.config import Routing
from libucksd.graph.graph import Graph
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME
from tests.bench.common import InProcess, arguments

FUNCTIONS = 300  # Whose calls are resolved, in each repo.
FAR = 3  # Levels between a file and the folder that holds its whole bucket.


def calls_of(index, tables):
    rows = np.flatnonzero((index.kinds == Kind.FUNCTION) & (index.role_of == Role.SOURCE)).tolist()
    rows.sort(key=lambda row: (index.file(row).path, row))
    graph = Graph(index, tables)
    for row in rows[:: len(rows) // FUNCTIONS + 1]:
        chunk = index.chunk(row)
        yield from ((row, own.row) for own in graph.callees(index.file(row), range(chunk.start, chunk.end + 1)).symbols)


def count(index, tables):
    AspectMapper.preload()
    started = time.process_time()
    buckets = list(AspectMapper(index, Routing().init_bucket_size).cluster(index.live))
    counts = Counter(seconds=time.process_time() - started, buckets=len(buckets))
    bucket_of, astray, far = np.zeros(len(index.alive), int), set(), set()
    for number, rows in enumerate(buckets):
        bucket_of[rows] = number
        numbers = np.unique(index.file_of[rows])
        paths = [index.files[own].path for own in numbers]
        main = posixpath.dirname(index.files[np.bincount(index.file_of[rows], index.tokens[rows]).argmax()].path)
        astray |= {path for path in paths if main and not path.startswith(f"{main}/")}
        depth = len(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))
        distant = {path for path in paths if path.count("/") - depth >= FAR or (not depth and "/" in path)}
        languages = {BY_NAME[index.files[own].language].kin for own in numbers if is_code(index.files[own])}
        far |= distant
        counts["mixed"] += bool(distant) or len(set(index.roles[numbers])) > 1 or len(languages) > 1
    counts.update(files=len(np.unique(index.file_of)), astray=len(astray), far=len(far))
    for caller, callee in calls_of(index, tables):
        counts.update(calls=1, inside=int(bucket_of[caller] == bucket_of[callee]))
    return counts


def is_code(file):
    return BY_NAME[file.language].is_code


def show(name, counts):
    shares = (("astray", "files"), ("far", "files"), ("mixed", "buckets"), ("inside", "calls"))
    figures = "  ".join(f"{part} {counts[part] / max(counts[whole], 1):5.1%}" for part, whole in shares)
    print(f"{name:20} files {counts['files']:<6} buckets {counts['buckets']:<5} {figures}  {counts['seconds']:.2f} s")


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", store="")
    with tempfile.TemporaryDirectory() as folder:
        indexer, total = InProcess(Path(args.store or folder)), Counter()
        for repo in args.repos:
            counts = count(indexer.registry(repo).index, indexer.tables)
            indexer.tables.save()
            show(repo.name, counts)
            total += counts
        show("all", total)

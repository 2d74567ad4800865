"""What `map --html` costs, and how well its links agree with the graph's answer to "who uses it"."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from libucksd.buckets import map_links
from libucksd.graph.graph import Graph
from libucksd.index.symbols import symbols_in
from libucksd.source.files.roles import Role
from tests.bench.common import InProcess, arguments, cpu_seconds, scratch


def cost(root):
    """The CPU time of the daemon and its workers, with the repo indexed. The first map also makes tables and labels."""
    with scratch() as (libucks, folder):
        libucks.query("main", root)
        pid, seconds = libucks.daemon_status().pid, []
        for _ in range(2):
            before = cpu_seconds(pid)
            libucks.cli("map", "--repo", root, "--html", folder / "map.html")
            seconds.append(cpu_seconds(pid) - before)
        size = (folder / "map.html").stat().st_size
    print(f"{root.name:20} first {seconds[0]:.1f} s  again {seconds[1]:.1f} s  {size / 1e6:.1f} MB", flush=True)


def agreement(root, sample):
    """Over a sample of the source's definitions, in pairs of a definition and another file that uses it."""
    with tempfile.TemporaryDirectory() as folder:
        indexer = InProcess(Path(folder))
        index = indexer.registry(root).index
        files = map_links.files_within(index, map_links.MOST_TOKENS)
        uses = map_links.uses_of(index, indexer.tables, files, lambda progress: None)
        sources = [file.path for file in files if index.roles[index.live[file.path]] == Role.SOURCE]
        symbols = [symbol for path in sources for symbol in symbols_in(index, path)]
        graph, counts = Graph(index, indexer.tables), Counter()
        for symbol in random.Random(0).sample(symbols, min(sample, len(symbols))):
            for target in graph.targets([symbol]):
                file = index.file(symbol.row)
                parts = {
                    map_links.Referred(own.source.file, own.binding.line, symbol.name) for own in target.declarations
                }
                parts |= {map_links.Referred(file, symbol.line, symbol.name)}
                mapped = {path for path, own in uses.items() if parts & own.keys()}
                sure = {link.file.path for link in graph.users(target) if link.is_sure and link.file is not file}
                sure &= uses.keys()
                counts.update(both=len(mapped & sure), only_map=len(mapped - sure), only_graph=len(sure - mapped))
    print(f"{root.name:20} {dict(counts)}", flush=True)


if __name__ == "__main__":
    given = arguments(__doc__, "repos+", sample=0)
    for repo in given.repos:
        if given.sample:
            agreement(repo, given.sample)
        else:
            cost(repo)

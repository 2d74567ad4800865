"""Checks the history of sampled functions against git, and compares its size and time.

python -m tests.bench.history REPO... [--count 20]
"""

import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import median

from libucksd.index.symbols import definition_range, find_symbols, symbols_in
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from tests.bench.common import InProcess, arguments, scratch, timed
from tests.support import Repo

LISTED = re.compile(r"(?m)^([0-9a-f]{8,}) \d{4}-.* \[(.*)\]$")


def sample(index, count):
    """Functions with a name that nothing else has, so that `git log -S` can tell when it appeared."""
    paths = sorted(path for path, number in index.live.items() if index.roles[number] == Role.SOURCE)
    symbols = [own for path in paths for own in symbols_in(index, path) if own.kind is Kind.FUNCTION]
    random.Random(1).shuffle(symbols)
    fit = (own for own in symbols if len(own.name) >= 12 and looks_like_code(own.name))
    unique = (own for own in fit if len(find_symbols(index, own.name)) == 1)
    return [own for own, _ in zip(unique, range(count), strict=False)]


def has_name(repo, commit, name):
    return bool(repo.git("grep", "-lwF", "-e", name, commit, check=False))


def letters(text):
    return re.sub(r"\W", "", text)


@cache
def added_text(repo, commit):
    return letters("".join(re.findall(r"(?m)^\+.*", repo.git("show", commit, check=False))))


def check(repo, text, name, path, lines):
    """Whether blame or the diff bears out each line, and whether the name first appears where the reply says."""
    counts = Counter()
    blamed = repo.git("blame", "-wsl", "--root", f"-L{lines[0]},{lines[-1]}", "HEAD", "--", path).split("\n")
    owners = {number: line[:8] for number, line in zip(lines, blamed, strict=False)}
    code = (repo / path).read_text(errors="replace").split("\n")
    for commit, facts in LISTED.findall(text):
        for part in "".join(re.findall(r"lines? ([\d,-]+)$", facts)).split(","):
            ends = [int(end) for end in re.findall(r"\d+", part)]
            for number in range(ends[0], ends[-1] + 1) if ends else ():
                if owners[number] == commit[:8]:
                    counts["as blame"] += 1
                else:
                    is_added = letters(code[number - 1]) in added_text(repo, commit)
                    counts["in its diff" if is_added else "otherwise"] += 1
    begun = [commit for commit, facts in LISTED.findall(text) if "introduced it" in facts or "first has" in facts]
    is_right = any(has_name(repo, commit, name) and not has_name(repo, f"{commit}^", name) for commit in begun)
    counts["origin right" if is_right else "origin not confirmed"] += 1
    if not is_right or counts["otherwise"] > 2:
        print(f"  {name}: {dict(counts)}")
    return counts


def main():
    args = arguments(__doc__, "repos+", count=20)
    for root in args.repos:
        with tempfile.TemporaryDirectory() as folder:
            index = InProcess(Path(folder)).registry(root).index
        repo, counts, figures = Repo(root), Counter(), defaultdict(list)
        with scratch() as (libucks, _):
            libucks.query("warm up", root)
            for symbol in sample(index, args.count):
                path, lines = index.file(symbol.row).path, definition_range(index, symbol)
                question, started = f"history of {symbol.name}", time.perf_counter()
                text = libucks.query(question, root).text
                figures["first ms"].append(1000 * (time.perf_counter() - started))
                figures["again ms"].append(1000 * timed(libucks.query, question, root))
                figures["search ms"].append(1000 * timed(libucks.query, f"how does {symbol.name} work", root))
                started = time.perf_counter()
                log = repo.git("log", f"-L{lines[0]},{lines[-1]}:{path}", check=False)
                figures["log -L ms"].append(1000 * (time.perf_counter() - started))
                figures["tokens"].append(len(text) / CHARS_PER_TOKEN)
                figures["log -L tokens"].append(len(log) / CHARS_PER_TOKEN)
                counts += check(repo, libucks.query(question, root, max_tokens=8000).text, symbol.name, path, lines)
        medians = ", ".join(f"{name} {median(values):.0f}" for name, values in figures.items())
        print(f"{root.name}: {medians}; {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()

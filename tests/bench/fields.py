"""Every place for a field, beside ripgrep: the lines that each finds, and the size of what each prints."""

import random
import re
import statistics
import subprocess
from collections import Counter

from libucksd.source.terms import split
from tests.bench.common import arguments, scratch

FIELD = re.compile(r"\.([a-z]{2,}(?:_[a-z]{2,}|[A-Z][a-z]+){1,2})\b(?!\()")


def ripgrep(root, *args):
    command = ["rg", "--hidden", "--glob=!.git", *args, "."]
    return subprocess.run(command, cwd=root, capture_output=True).stdout.decode(errors="replace")


def fields_of(root, count):
    """At random, from the names of several words that are read after a dot at least five times."""
    code = ripgrep(root, "--no-filename", "--max-columns=200", *(f"-t{own}" for own in ("py", "go", "ts", "js")), r"\.")
    names = sorted(name for name, uses in Counter(FIELD.findall(code)).items() if uses >= 5)
    return random.Random(0).sample(names, min(count, len(names)))


def compare(libucks, root, count):
    libucks.query("README", root)  # It waits for the index.
    skipped = {own.path for own in libucks.status(root).skipped}
    sizes, lines = [], Counter()
    for name in fields_of(root, count):
        answer = libucks.query(f"everywhere {name} appears", root)
        ours = {(match.path, match.line) for match in answer.matches}
        printed = ripgrep(root, "-in", "[-_. ]?".join(split(name))).split("\n")[:-1]
        theirs = {(path[2:], int(line)) for path, line, _ in (own.split(":", 2) for own in printed)}
        missed = {place for place in theirs - ours if place[0] not in skipped}
        lines.update(theirs=len(theirs), skipped=len(theirs - ours - missed), missed=len(missed))
        # A minified file would give ripgrep's output any size.
        sizes.append((len(answer.text), sum(min(len(own) - 1, 400) for own in printed)))
        if missed:
            print(f"  {name}: missed {sorted(missed)[:3]}")
    ours, theirs = map(sum, zip(*sizes, strict=True))
    print(
        f"{root.name}: {len(sizes)} fields, {lines['theirs']:,} lines; {lines['skipped']} in skipped files, "
        f"{lines['missed']} missed; {ours:,} characters for ripgrep's {theirs:,} ({ours / theirs:.0%}), "
        f"median {statistics.median(own / other for own, other in sizes):.0%}"
    )


if __name__ == "__main__":
    given = arguments(__doc__, "repos+", fields=30)
    with scratch() as (libucks, _):
        for root in given.repos:
            compare(libucks, root, given.fields)

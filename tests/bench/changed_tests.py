"""Whether "which tests should I run" names the tests that real commits changed.

Of each repo it takes the newest commits that are no merges, change at most 20 files, and change both code and a test
file that was there before. It applies all but the tests' part to the parent, and asks with the default budget.
"""

import re
import statistics
from typing import NamedTuple

from tests.bench.common import arguments, copy_of, scratch

MOST_FILES = 20
# These go by names alone, and owe nothing to how libucks tells a test.
CODE = r"\.(?:py|go|[cm]?[jt]sx?|php|rb|java|kt|rs|cs|vue)$"
TEST = re.compile(rf"(?:(?:^|/)test_[^/]*|[._](?:test|spec)|[a-z]Tests?){CODE}")
OF_THE_TESTS = re.compile(
    r"(?:^|/)(?:tests?|specs?|__\w+__|testdata|fixtures|e2e|cypress|\w+test)/|conftest\.py$|\.snap$"
)


class Result(NamedTuple):
    changed: int
    named: int
    listed: int
    suite: int
    tokens: float


def commits(repo, skipped, count):
    """Each with the status of its other files by path, and the test files that it changed."""
    log = repo.git("log", "--no-merges", "--no-renames", "--name-status", "--format=%x01%H", "-5000")
    found = []
    for entry in log.split("\1")[1:]:
        commit, *lines = filter(None, entry.split("\n"))
        files = {path: status for status, path in (line.split("\t") for line in lines)}
        tests = [path for path, status in files.items() if status == "M" and TEST.search(path)]
        others = {
            path: status for path, status in files.items() if not (TEST.search(path) or OF_THE_TESTS.search(path))
        }
        if tests and len(files) <= MOST_FILES and any(re.search(CODE, path) for path in others):
            found.append((commit, others, tests))
    return found[skipped : skipped + count]


def apply_to_parent(repo, commit, files):
    repo.git("checkout", "--force", "--detach", f"{commit}^")
    repo.git("clean", "-fd")
    repo.git("--literal-pathspecs", "restore", f"--source={commit}", "--worktree", "--", *files)


def measure(libucks, repo, commit, files, tests, verbose):
    apply_to_parent(repo, commit, files)
    text = libucks.query("which tests should I run", repo).text
    listed = [re.split(r": | \(", line)[0] for line in text.partition("\n\n")[0].splitlines()[1:]]
    missed = set(tests) - set(listed)
    if missed and verbose:
        print(f"{commit[:10]} changed {' '.join(files)}\nmissed {' '.join(missed)}\n{text}", flush=True)
    suite = sum(bool(TEST.search(path)) for path in repo.git("ls-files").splitlines())
    return Result(len(tests), len(tests) - len(missed), len(listed), suite, len(text) / 4)


def print_row(name, results):
    changed, named = sum(own.changed for own in results), sum(own.named for own in results)
    whole = sum(own.named == own.changed for own in results)
    listed, suite, tokens = (statistics.mean(own[at] for own in results) for at in (2, 3, 4))
    print(
        f"{name:18} test files named {named}/{changed} ({named / changed:.0%})  commits with all {whole}/{len(results)}"
        f" ({whole / len(results):.0%})  list {listed:.1f} of {suite:.0f} files  tokens {tokens:.0f}",
        flush=True,
    )


def main():
    options = arguments(__doc__, "repos+", commits=20, skip=0, verbose=False)
    everything = []
    with scratch() as (libucks, folder):
        for source in options.repos:
            repo = copy_of(source, folder)
            chosen = commits(repo, options.skip, options.commits)
            results = [measure(libucks, repo, *own, options.verbose) for own in chosen]
            print_row(source.name, results)
            everything += results
    print_row("all", everything)


if __name__ == "__main__":
    main()

"""The history of a file or a folder, under each name that it has had.

`git log --follow` takes no folder, and is three times slower than a walk for each name, since it prunes no branch.
"""

import posixpath
from collections import Counter
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from libucksd.history.blame import Blame, blame_past_reformats
from libucksd.history.checkout import LOG, Checkout
from libucksd.history.edits import edits_with
from libucksd.history.patches import Line
from libucksd.history.story import Entry, Story, lacks, origin, with_lines
from libucksd.history.uncommitted import committed_form

_MAX_RENAMES = 8


class _Walk(NamedTuple):
    entries: list[Entry]
    authors: Counter[str]
    problem: str


def path_history(checkout: Checkout, path: str, *, with_blame: bool = True) -> Story:
    """The path need not exist any more."""
    committed = committed_form(checkout, path) if with_blame and (checkout.top / path).is_file() else None
    lines = [Line(*line) for line in enumerate(committed.lines, 1)] if committed else []
    old_path = committed.path if committed else path
    with ThreadPoolExecutor(1) as pool:
        blaming = pool.submit(blame_past_reformats, checkout, old_path, lines) if lines else None
        walk = _walk(checkout, old_path)
        blamed = blaming.result() if blaming else Blame({}, ())
    entries = [
        entry._replace(is_cosmetic=True) if entry.commit in blamed.reformats else entry for entry in walk.entries
    ]
    entries = with_lines(entries, blamed.owners, committed.same if committed else {})
    remarks = lacks(checkout, entries, walk.problem, blamed.problem)
    if not entries and not remarks and (checkout.top / path).exists():
        remarks.append("it is not committed yet")
    if old_path != path:
        remarks.append(f"its rename from {old_path} is not committed yet")
    uncommitted = list(committed.replaced) if committed and lines else []
    authors = {} if blamed.owners else walk.authors
    return Story(checkout, entries, remarks, uncommitted, commits_by_author=authors, path=old_path if lines else "")


def searched_history(checkout: Checkout, path: str, words: Set[int]) -> Story:
    """Of a file. A commit has a step if one of its edits has any of the words."""
    with ThreadPoolExecutor(1) as pool:
        searching = pool.submit(edits_with, checkout, path, words)
        story, edits = path_history(checkout, path), searching.result()
    entries = [entry._replace(step=edits.steps.get(entry.commit)) for entry in story.entries]
    remarks = [f"Incomplete: {edits.problem}"] if edits.problem else []
    return story._replace(entries=entries, remarks=[*story.remarks, *remarks])


def _walk(checkout: Checkout, path: str) -> _Walk:
    entries, authors, start = list[Entry](), Counter[str](), checkout.head
    is_folder, first_path = (checkout.top / path).is_dir(), path
    for _ in range(_MAX_RENAMES):
        # What happened to a folder's files would be most of the output.
        options = ("--format=%x00%H %aN", "--no-merges", "--no-renames", "-s" if is_folder else "--name-status")
        output = checkout.cached(*LOG, *options, start, *(() if path == "." else ("--", path)))
        records = output.data.decode(errors="replace").split("\0")[1:]
        earlier = ""
        for at, record in enumerate(records):
            heading, is_whole, changes = record.partition("\n")
            if not is_whole:
                break
            commit, _space, author = heading.partition(" ")
            authors[author] += 1
            status = changes.lstrip()[:1] if changes.count("\t") == 1 else ""
            is_oldest = at == len(records) - 1 and not output.problem
            earlier = _earlier_path(checkout, commit, path) if (status == "A" or is_oldest) and path != "." else ""
            if earlier:
                entries.append(Entry(commit, f"renamed it from {earlier}"))
                break
            if is_oldest:
                entries.append(origin(checkout, commit, "created it" + (f" as {path}" if path != first_path else "")))
            else:
                entries.append(Entry(commit, "deleted or renamed it" if status == "D" else ""))
        if not earlier:
            return _Walk(entries, authors, output.problem or checkout.lateness())
        start, path = f"{entries[-1].commit}^", earlier
    return _Walk(entries, authors, f"it was followed through only {_MAX_RENAMES} renames")


def _earlier_path(checkout: Checkout, commit: str, path: str) -> str:
    """Where most of what this commit put at the path came from."""
    options = ("--format=", "--no-walk", "--name-status", "-z")
    # A partial clone may lack the contents that show a file to be like another, but an equal one has the same id.
    output = checkout.cached(*LOG, *options, "-M", "--diff-filter=R", commit, "--")
    if output.problem:
        output = checkout.cached(*LOG, *options, "-M100%", "--diff-filter=R", commit, "--")
    sources = Counter[str]()
    fields = output.text.split("\0")
    for old, new in zip(fields[1::3], fields[2::3], strict=False):
        if new == path:
            return old
        if new.startswith(f"{path}/") and old.endswith(inner := new.removeprefix(path)):
            sources[posixpath.normpath(old.removesuffix(inner))] += 1
    if not sources:
        return ""
    # Files that were taken out of a folder which is still there do not share its past.
    source = sources.most_common(1)[0][0]
    return "" if checkout.cached("ls-tree", commit, "--", source).data else source

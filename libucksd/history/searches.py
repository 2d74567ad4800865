"""Searches all commits: for text that is no longer in the code, and for words in their messages."""

from collections.abc import Iterable, Sequence, Set

from libucksd.history.checkout import LOG, Checkout
from libucksd.history.commits import read_commits
from libucksd.history.focus import MESSAGE_CHARS, stems
from libucksd.history.patches import ID_FORMAT, patches_in
from libucksd.history.story import Entry, Story, lacks

SEARCH_S = 4.0  # Every version of every file is read, which no long history allows. The newest come first.
_FEW_PATHS, _MOST_MESSAGES = 2, 200


def text_history(checkout: Checkout, text: str, path: str) -> Story:
    """The commits that changed how often a file under `path` has the text."""
    output = checkout.anew(SEARCH_S).cached(*LOG, ID_FORMAT, "-M", "-U0", f"-S{text}", checkout.head, "--", path)
    deeds: dict[str, dict[str, list[str]]] = {}
    for patch in patches_in(output):
        added = sum(line.text.count(text) for block in patch.blocks for line in block.new)
        removed = sum(line.text.count(text) for block in patch.blocks for line in block.old)
        deed, place = ("added it to", patch.path) if added > removed else ("removed it from", patch.old_path)
        deeds.setdefault(patch.commit, {}).setdefault(deed, []).append(place)
    entries = [Entry(commit, ", ".join(f"{deed} {_some(own[deed])}" for deed in own)) for commit, own in deeds.items()]
    if entries and not output.problem:
        entries[-1] = entries[-1]._replace(is_origin=True)
    problem = output.problem and f"{output.problem}, so older commits were not searched"
    return Story(checkout, entries, lacks(checkout, entries, problem), counted="that added or removed it")


def commits_that_mention(checkout: Checkout, words: Sequence[str], path: str) -> Story:
    """Each of `words` is letters, or several such joined by `|`."""
    options = ("--format=%H", "--no-merges", "--extended-regexp", "--regexp-ignore-case", "--all-match")
    patterns = [f"--grep={word}" for word in words]
    output = checkout.cached(*LOG, *options, *patterns, checkout.head, "--", *(() if path == "." else (path,)))
    entries = [Entry(commit) for commit in output.text.split("\n")[:-1]]
    return Story(checkout, entries, lacks(checkout, entries, output.problem))


def words_in_messages(checkout: Checkout, words: Set[int], path: str) -> dict[str, Set[int]]:
    """For each of a file's latest commits, those of `words` that its message has."""
    options = ("--format=%H", "--no-merges", f"--max-count={_MOST_MESSAGES}")
    ids = checkout.cached(*LOG, *options, checkout.head, "--", path).text.split("\n")[:-1]
    return words_said(checkout, words, ids)


def words_said(checkout: Checkout, words: Set[int], ids: Iterable[str]) -> dict[str, Set[int]]:
    return {key: words & stems(own.message[:MESSAGE_CHARS]) for key, own in read_commits(checkout, ids).items()}


def _some(paths: Sequence[str]) -> str:
    more = len(paths) - _FEW_PATHS
    return " and ".join(paths[:_FEW_PATHS]) + (f" and {more:,} more" if more > 0 else "")

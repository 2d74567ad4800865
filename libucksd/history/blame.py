"""Which commit is responsible for each of HEAD's lines."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from libucks_client.git import unquoted
from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import LOG, Checkout
from libucksd.history.formatting import declared_reformats, is_reformatted
from libucksd.history.likeness import key_of
from libucksd.history.line_walk import LineWalk
from libucksd.history.patches import ID_FORMAT, Line, patches_in
from libucksd.history.step import Step
from libucksd.history.tracing import Trace

_ENTRY = lazy_regex(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(?:.*\n)*?filename (.*)\n")
_MOST_CHECKED = 12
# In letters that must be the same. With git's defaults, a new line that is like an old one goes to that one's commit.
_MOVES = ("-M200", "-C200")


class Blame(NamedTuple):
    owners: Mapping[int, str]  # By line. It is empty for a line of only brackets or spaces.
    paths: Collection[str]  # The names that the file had in those commits.
    problem: str = ""
    reformats: Collection[str] = ()  # The commits that were looked through.


def blame(checkout: Checkout, path: str, lines: Sequence[Line], *more: str) -> Blame:
    options = ["--incremental", "-w", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8"]
    options += [f"-L{lines[0].number},{lines[-1].number}", *more]
    output = checkout.cached("blame", *options, checkout.head, "--", path)
    owners, paths = dict[int, str](), set[str]()
    for commit, first, count, old_path in _ENTRY.findall(output.text):
        owners |= dict.fromkeys(range(int(first), int(first) + int(count)), commit)
        paths.add(unquoted(old_path))
    return Blame(_without_blanks(owners, lines), paths, output.problem)


def blame_by_walk(walk: LineWalk) -> Blame:
    return Blame(_without_blanks(walk.owners(), walk.lines), (), walk.problem)


def _without_blanks(owners: dict[int, str], lines: Sequence[Line]) -> dict[int, str]:
    empty = {line.number for line in lines if not key_of(line.text)}
    return owners | dict.fromkeys(empty, "") if owners and len(empty) < len(lines) else owners


def blame_past_reformats(checkout: Checkout, path: str, lines: Sequence[Line]) -> Blame:
    """For code that is too long to trace. Only the commits with the most lines are looked at."""
    first = blame(checkout, path, lines, *_MOVES)
    largest = [commit for commit, _ in Counter(filter(None, first.owners.values())).most_common(_MOST_CHECKED)]
    if first.problem or not largest:
        return first
    changed: dict[str, bool] = {}
    output = checkout.cached(*LOG, ID_FORMAT, "--no-walk", "-M", "-U3", *largest, "--", *sorted(first.paths))
    for patch in patches_in(output):
        before = [line for block in patch.blocks for line in block.old]
        after = [line for block in patch.blocks for line in block.new]
        changed[patch.commit] = changed.get(patch.commit) or not is_reformatted(path, before, after)
    reformats = {commit for commit in changed if not changed[commit]}
    reformats |= declared_reformats(checkout) & set(first.owners.values())
    ignored = [f"--ignore-rev={commit}" for commit in sorted(reformats)]
    second = blame(checkout, path, lines, *_MOVES, *ignored) if reformats else first
    return first if second.problem else second._replace(reformats=reformats)


def past_cosmetic_steps(owners: Mapping[int, str], lines: Sequence[Line], trace: Trace) -> dict[int, str]:
    """Gives each line that a commit only reformatted or moved to the commit that wrote it."""
    steps, is_whole = trace.steps, not trace.problem
    # Blame may also name a commit that the trace went around, on a branch that took the lines out and put them back.
    passed = dict.fromkeys(set(owners.values()) - {step.commit for step in steps}, 0) if is_whole else {}
    passed |= {step.commit: at for at, step in enumerate(steps) if step.is_cosmetic or step.is_moved}
    if not passed.keys() & owners.values():
        return dict(owners)
    written = [_Written(step) for step in steps]
    filled = [(line.number, key) for line in lines if (key := key_of(line.text))]
    keys, result = ["", *(key for _, key in filled), ""], dict(owners)
    for at, (number, key) in enumerate(filled):
        if (commit := owners.get(number)) in passed:
            older = (own for own in written[passed[commit] :] if own.has(keys[at], key, keys[at + 2]))
            result[number] = next((own.commit for own in older), commit)
    return result


class _Written:
    """The text that one step wrote, however it has been broken into lines since."""

    def __init__(self, step: Step) -> None:
        keys, old = [key_of(line.text) for line in step.after], Counter(key_of(line.text) for line in step.before)
        added = Counter[str]() if step.is_cosmetic else Counter(keys) - old
        self.commit, self._text = step.commit, "".join(keys)
        self._spans = [
            (end - len(key), end) for key, end in zip(keys, accumulate(map(len, keys)), strict=True) if key in added
        ]

    def has(self, above: str, key: str, below: str) -> bool:
        """A line's neighbours tell it from its copies."""
        for left, right in ((above, below), (above, ""), ("", below), ("", "")) if self._spans else ():
            if (found := self._text.find(left + key + right)) >= 0:
                start = found + len(left)
                return any(first < start + len(key) and start < end for first, end in self._spans)
        return False

"""What differs between two blobs, as much as it takes to go back from the newer to the older."""

from array import array
from collections.abc import Hashable, Iterator, Sequence
from os import fsdecode
from typing import NamedTuple

from libucksd.base.cache import SizedCache
from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import DIFF_OPTIONS, ENTRY_BYTES, LOG, Checkout, GitStoppedError
from libucksd.history.patches import line_text
from libucksd.history.versions import Version

_OPTIONS = ("-U0", "--text", "--full-index", "--indent-heuristic")
_BLOBS = lazy_regex(rb"\nindex ([0-9a-f]++)\.\.([0-9a-f]++)")
# A hunk's numbers, and the lines that it removed.
_HUNK = lazy_regex(rb"\n@@ -\d++(?:,(\d++))? \+(\d++)(?:,(\d++))? .*+((?:\n-.*+)*+)")
# Versions for one run of git. Young code needs few, and each run unpacks the file anew.
_FIRST_BATCH, _LARGEST_BATCH = 32, 256


class Hunk(NamedTuple):
    start: int  # Among the new lines. If it wrote none, the line after the gap.
    stop: int
    old_count: int


class Diff(NamedTuple):
    numbers: Sequence[int] = ()  # Those of each hunk in turn.
    removed: bytes = b""

    @classmethod
    def of(cls, patch: bytes) -> "Diff":
        numbers, removed = array("i"), []
        for old_count, start, new_count, lines in _HUNK.findall(patch):
            first = int(start) + (new_count == b"0")
            numbers.extend((first, first + int(new_count or 1), int(old_count or 1)))
            removed.append(lines)
        return cls(numbers, b"".join(removed))

    def hunks(self) -> Iterator[tuple[int, int, int]]:
        """The fields of `Hunk`. Most are only passed over."""
        numbers = iter(self.numbers)
        return zip(numbers, numbers, numbers, strict=True)

    def removed_lines(self, skipped: int, count: int) -> list[str]:
        lines = self.removed.split(b"\n-", skipped + count + 1)[skipped + 1 : skipped + count + 1]
        return [line_text(fsdecode(line)) for line in lines]


_DIFFS = SizedCache[Hashable, Diff](28 << 20, ENTRY_BYTES)


def known_diff(checkout: Checkout, old: str, new: str) -> Diff | None:
    return Diff() if old == new else _DIFFS.get((checkout.identity, old, new))


def read_diff(checkout: Checkout, old: str, new: str) -> Diff:
    if diff := known_diff(checkout, old, new):
        return diff
    output = checkout.run("diff", *DIFF_OPTIONS, *_OPTIONS, old, new, "--")
    if output.problem:
        raise GitStoppedError(output.problem)
    return _kept(checkout, old, new, output.data)


def read_ahead(checkout: Checkout, path: str, versions: Sequence[Version], at: int) -> None:
    """Keeps the diffs of one version and of those that follow it, as far as git gets."""
    batch = versions[at : at + min(max(at, _FIRST_BATCH), _LARGEST_BATCH)]
    commits = [
        own.commit for own in batch if any(old and not known_diff(checkout, old, own.blob) for _, old in own.parents)
    ]
    if not commits:  # Another question has just read them.
        return
    options = ("--format=", "--no-walk=unsorted", "-m", "--no-renames", "--diff-filter=M", *_OPTIONS)
    output = checkout.run(*LOG, *options, *commits, "--", path, is_streamed=False)
    patches = (b"\n" + output.data).split(b"\ndiff --git ")[1:]
    for patch in patches[:-1] if output.problem else patches:
        if blobs := _BLOBS.search(patch):
            _kept(checkout, blobs[1].decode(), blobs[2].decode(), patch)


def _kept(checkout: Checkout, old: str, new: str, patch: bytes) -> Diff:
    diff = Diff.of(patch)
    return _DIFFS.put((checkout.identity, old, new), diff, 4 * len(diff.numbers) + len(diff.removed))

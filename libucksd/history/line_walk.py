"""Walks some lines back through their file's versions, for what `git log -L` and `git blame -w` would tell.

Those two would each diff every version again for each question. Here a diff is made once, for all lines of the file.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from libucksd.history.checkout import Checkout, GitStoppedError
from libucksd.history.diffs import Diff, known_diff, read_ahead, read_diff
from libucksd.history.patches import Block, Line, Patch
from libucksd.history.stretches import Stretch, Undone, earlier, joined, undo
from libucksd.history.versions import Source, Version, source_in, versions_of


class LineWalk:
    def __init__(self, checkout: Checkout, start: str, path: str, lines: Sequence[Line]) -> None:
        """`lines` are consecutive, and as the commit `start` has them."""
        self.problem = ""  # Why it ended early.
        self._checkout, self.lines = checkout, lines
        self._owners: dict[int, str] = {}
        # By path: the stretches that wait for their versions, by blob, and the commits from which to look for those.
        self._waiting = defaultdict[str, dict[str, list[Stretch]]](dict)
        self._starts = defaultdict[str, set[str]](set)
        stretch = Stretch(lines[0].number, [line.text for line in lines], [(line.number,) for line in lines])
        self._pass_on(Source(start, path, ""), [stretch], "")
        self.patches = self._patches()  # The newest first. A merge has none.

    def owners(self) -> dict[int, str]:
        """The commit that wrote each line. It uses up as many of the patches as that takes."""
        while len(self._owners) < len(self.lines) and next(self.patches, None):
            pass
        return self._owners

    def _patches(self) -> Iterator[Patch]:
        try:
            while self._starts:
                path = next(iter(self._starts))
                yield from self._under(path, sorted(self._starts.pop(path)))
        except GitStoppedError as error:
            self.problem = str(error)

    def _under(self, path: str, starts: Sequence[str]) -> Iterator[Patch]:
        """For as long as the file had this name."""
        versions, waiting = versions_of(self._checkout, starts, path), self._waiting[path]
        if "" in waiting and (newest := next((own.blob for own in versions if own.blob), "")):
            waiting[newest] = waiting.pop("")
        for at, version in enumerate(versions):
            if not version.blob:
                self._bypass(version.commit, path, versions[at:])
            elif version.blob in waiting:
                yield from self._undo(path, versions, at, joined(waiting.pop(version.blob)))
            if not waiting:
                return
        raise GitStoppedError(f"git does not list every version of {path}")

    def _bypass(self, merge: str, path: str, older: Sequence[Version]) -> None:
        """A branch may take a file out and put it back. Lines that it left as they were did not begin there."""
        source, waiting = source_in(self._checkout, f"{merge}^", merge, path), self._waiting[path]
        if not source or source.became not in waiting:
            return
        if source.path != path or any(own.blob == source.blob for own in older):
            stretches, diff = joined(waiting[source.became]), read_diff(self._checkout, source.blob, source.became)
            undone = [undo(own, diff) for own in stretches]
            if not any(own.blocks for own in undone):
                del waiting[source.became]
                self._pass_on(source, list(map(earlier, stretches, undone)), path)

    def _undo(self, path: str, versions: Sequence[Version], at: int, stretches: list[Stretch]) -> Iterator[Patch]:
        version, changes = versions[at], list[tuple[Source, list[Undone]]]()
        if late := self._checkout.lateness():
            raise GitStoppedError(late)
        for parent, blob in version.parents:
            source = Source(parent, path, blob) if blob else source_in(self._checkout, parent, version.commit, path)
            if source:
                diff = self._diff(source, path, versions, at)
                undone = [undo(own, diff) for own in stretches]
                if not any(own.blocks for own in undone):  # The other parents of a merge have no part in these lines.
                    self._pass_on(source, list(map(earlier, stretches, undone)), path)
                    return
                changes.append((source, undone))
        for source, undone in changes:
            before = list(map(earlier, stretches, undone))
            self._pass_on(source, before, path)
            stretches = _without_heirs_of(before, stretches)
        self._owners |= {number: version.commit for own in stretches for heirs in own.heirs for number in heirs}
        if not changes:
            blocks = [Block(True, [], own.lines(own.start, own.stop)) for own in stretches]
            if len(version.parents) <= 1:
                yield Patch(version.commit, "", path, blocks)
        elif len(version.parents) == 1:
            source, undone = changes[0]
            yield Patch(version.commit, source.path, path, [block for own in undone for block in own.blocks])

    def _diff(self, source: Source, path: str, versions: Sequence[Version], at: int) -> Diff:
        blobs = source.blob, versions[at].blob
        if diff := known_diff(self._checkout, *blobs):
            return diff
        if source.path == path:
            read_ahead(self._checkout, path, versions, at)
        return read_diff(self._checkout, *blobs)

    def _pass_on(self, source: Source, stretches: Sequence[Stretch], later_path: str) -> None:
        if left := [own for own in stretches if own.texts]:
            self._waiting[source.path].setdefault(source.blob, []).extend(left)
            if source.path != later_path:
                self._starts[source.path].add(source.commit)


def _without_heirs_of(before: Sequence[Stretch], stretches: Sequence[Stretch]) -> list[Stretch]:
    """A line that one parent accounts for is neither the next one's nor the commit's own."""
    passed = {heirs for own in before for heirs in own.heirs}
    return [own._replace(heirs=[() if heirs in passed else heirs for heirs in own.heirs]) for own in stretches]

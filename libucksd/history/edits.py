"""Searches the edits that a file has had for a question's words, which may be in lines that are long gone."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from operator import itemgetter
from typing import NamedTuple

from libucksd.history.checkout import LOG, Checkout
from libucksd.history.focus import stems
from libucksd.history.patches import ID_FORMAT, Block, Patch, patches_in
from libucksd.history.step import Step

_SECONDS, _MOST_COMMITS = 4.0, 500
_LEAST_SHARE = 0.6  # Of the best edit's weight.
_NEAR = 3  # Changes with fewer lines than this between them are one edit.


class Edits(NamedTuple):
    steps: dict[str, Step]  # By commit: its edit with most of the words.
    problem: str = ""


def edits_with(checkout: Checkout, path: str, words: Set[int]) -> Edits:
    options = (ID_FORMAT, "--follow", "-M", f"-U{_NEAR}", f"--max-count={_MOST_COMMITS}")
    output = checkout.anew(_SECONDS).cached(*LOG, *options, checkout.head, "--", path)
    found = [
        (_as_step(patch, blocks), shared)
        for patch in patches_in(output)
        for blocks in _edits(patch)
        if patch.path and (shared := words & _changed_words(blocks))
    ]
    # A word that many edits have says little about any.
    counts = Counter(word for _, shared in found for word in shared)
    weighed = sorted(
        ((sum(counts[word] ** -0.5 for word in shared), step) for step, shared in found), key=itemgetter(0)
    )
    steps = {step.commit: step for weight, step in weighed if weight >= _LEAST_SHARE * weighed[-1][0]}
    is_cut = output.data.count(b"\n\0") + 1 >= _MOST_COMMITS
    return Edits(steps, output.problem or (f"only the last {_MOST_COMMITS} edits were searched" if is_cut else ""))


def _as_step(patch: Patch, blocks: Sequence[Block]) -> Step:
    before = [line for block in blocks for line in block.old]
    return Step(patch.commit, patch.old_path, patch.path, before, [line for block in blocks for line in block.new])


def _edits(patch: Patch) -> Iterator[list[Block]]:
    """The changed blocks that lie together."""
    together = list[Block]()
    for block in patch.blocks:
        if block.is_changed:
            together.append(block)
        elif together and len(block.new) >= _NEAR:
            yield together
            together = []
    if together:
        yield together


def _changed_words(blocks: Sequence[Block]) -> set[int]:
    """Those that it brought in or took out."""
    old = stems("\n".join(line.text for block in blocks for line in block.old))
    return old ^ stems("\n".join(line.text for block in blocks for line in block.new))

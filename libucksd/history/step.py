"""What one commit did to the code that is being followed."""

from array import array
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from libucks_client.words import has_word
from libucksd.history.patches import Line


class Step(NamedTuple):
    """The code before and after one commit. `before` is empty if the commit introduced it."""

    commit: str
    old_path: str
    path: str
    before: Sequence[Line]
    after: Sequence[Line]
    is_moved: bool = False
    is_cosmetic: bool = False  # It only reformatted or moved the code.

    @property
    def key(self) -> Hashable:
        """For what is worked out from it. The commit and the lines' numbers settle their texts."""
        numbers = (array("i", [line.number for line in lines]).tobytes() for lines in (self.before, self.after))
        return self.commit, self.old_path, self.path, *numbers


def has_name(lines: Sequence[Line], name: str) -> bool:
    return bool(name) and any(name in line.text and has_word(line.text, name) for line in lines)

"""What a question asks for exactly, which goes before anything that merely matches it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.index.index import Index
from libucksd.search.ranking import Ranking
from libucksd.source.syntax.references import Reference, Search


class Hit(NamedTuple):
    row: int
    line: int  # The one that matters, or 0.
    why: str


class Rest(Enum):
    """What the ranking may add."""

    NOTHING = auto()
    A_LITTLE = auto()
    ALL = auto()


class Lead(NamedTuple):
    remark: str = ""
    bodies: Sequence[Hit] = ()
    lines: Sequence[Hit] = ()
    rest: Rest = Rest.ALL
    overview: bool = False
    partial: bool = False  # There may be more lines than these.


@dataclass(frozen=True)
class Inquiry:
    """What a lead is worked out from."""

    index: Index
    ranking: Ranking
    within: NDArray[np.bool]  # The files that may be quoted.
    most: int  # No reply has room for more lines.
    references: Callable[[list[Search]], list[list[Reference]]]
    why_absent: Callable[[str], str | None]  # Why a file that exists is not indexed.
    own_path: Callable[[str], str | None]  # The file that a path names exactly.

    def allows(self, row: int) -> bool:
        return bool(self.within[self.index.file_of[row]])

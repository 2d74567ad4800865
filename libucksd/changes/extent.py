"""Which changes a question means."""

from enum import Enum, auto
from typing import NamedTuple


class Extent(Enum):
    LATEST = auto()  # What is uncommitted, or else the branch, or else the last commit.
    STAGED = auto()
    UNSTAGED = auto()
    UNTRACKED = auto()
    BRANCH = auto()  # `new` since it left `old`. They default to the working tree and the default branch.
    COMMIT = auto()  # `new`.
    RANGE = auto()  # `new` defaults to the working tree.
    LAST_COMMITS = auto()
    SINCE_DATE = auto()  # `old`, as git reads dates.
    SINCE_TAG = auto()


class Scope(NamedTuple):
    extent: Extent
    old: str = ""
    new: str = ""
    commits: int = 0

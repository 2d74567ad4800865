"""A commit's id, date, author and message."""

from collections.abc import Iterable
from typing import NamedTuple

from libucksd.history.checkout import LOG, Checkout, NoHistoryError

_FIELDS = ("%H", "%h", "%at", "%as", "%aN", "%B")
_OPTIONS = ("--no-walk", "--abbrev=8", "-z", f"--format={'%x00'.join(_FIELDS)}")
_AT_ONCE = 1000  # Ids on one command line.
_GRACE_S = 2


class Commit(NamedTuple):
    short_id: str
    time: int
    date: str
    author: str
    message: str  # Not yet redacted.


def read_commits(checkout: Checkout, ids: Iterable[str]) -> dict[str, Commit]:
    """It has time of its own, so that what was found before the deadline can still be told."""
    checkout, commits = checkout.anew(_GRACE_S), {}
    unique = list(dict.fromkeys(ids))
    for start in range(0, len(unique), _AT_ONCE):
        some = unique[start : start + _AT_ONCE]
        output = checkout.run(*LOG, *_OPTIONS, *some, "--", is_streamed=False)
        if output.problem:
            raise NoHistoryError(f"No history: {output.problem}")
        fields = output.data.decode(errors="replace").split("\0")[:-1]
        for at in range(0, len(fields), len(_FIELDS)):
            full_id, short_id, time, date, author, message = fields[at : at + len(_FIELDS)]
            commits[full_id] = Commit(short_id, int(time or 0), date, author, message)
    return commits

"""What a question with an exact answer finds."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from libucksd.index.index import File, Index
from libucksd.index.symbols import line_range, own_lines, parts_of

LEADS = "Leads"
_MAX_LEAD_LINES = 150  # Of a longer definition, a lead gives the part that matters.


class Span(NamedTuple):
    """A passage."""

    row: int
    focus: int  # The line that matters most.
    why: str
    lines: range = range(0)  # All that is wanted. If there are none, it is the code around the focus.
    is_literal: bool = False  # The lines were asked for by number.
    most_chars: int = 0  # Beyond these, the statements farthest from the focus are not wanted.


class Hit(NamedTuple):
    """One line, to be quoted under the name of its definition."""

    row: int
    line: int
    why: str
    column: int = 0  # A long line is not cut before this.
    section: str = ""  # The title of the part of the reply that it goes in.
    bare_chars: int = 0  # If given, the line is cut to this length and its definition is not named.


class Match(NamedTuple):
    """A line that is given or counted as an answer."""

    file: File
    line: int
    is_sure: bool


class Lead(NamedTuple):
    """A place that is named but not quoted."""

    row: int
    lines: range
    name: str
    title: str = LEADS  # Of the list that it is in...
    depth: int | None = None  # ...unless it is in its file's outline.


class Backfill(Enum):
    """What the ranker may add."""

    NONE = auto()
    LEADS = auto()
    FULL = auto()


class Findings(NamedTuple):
    remark: str = ""  # For the reply's opening line.
    spans: Sequence[Span] = ()
    hits: Sequence[Hit] = ()
    leads: Sequence[Lead] = ()
    backfill: Backfill = Backfill.NONE
    is_partial: bool = False  # There may be more hits than these.
    preface: Sequence[str] = ()  # Lines that are not code, above the passages. The last give way first.
    matches: Sequence[Match] | None = None
    is_overview: bool = False  # It describes the whole repo, so the notes on the whole repo go with it.
    # What gives the findings in full. It waits for another program, so other questions need not wait for it.
    later: Callable[[], "Findings"] | None = None


UNANSWERED = Findings(backfill=Backfill.FULL)


def lead_to(index: Index, row: int, title: str = LEADS) -> Lead:
    lines = own_lines(index, parts_of(index, row))
    name = ".".join(index.chunk(row).qualified_name.split(".")[-2:])
    return Lead(row, lines if len(lines) <= _MAX_LEAD_LINES else line_range(index, [row]), name[:80], title)

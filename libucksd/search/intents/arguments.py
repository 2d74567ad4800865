"""The arguments of calls that go on over several lines. A line that ends at the bracket says nothing of them."""

from collections.abc import Sequence

from libucksd.index.index import Index
from libucksd.search.intents.findings import Hit
from libucksd.source.syntax.statements import statements_in

_MOST_LINES, _MOST_IN_ALL = 6, 60


def argument_hits(index: Index, calls: Sequence[Hit]) -> list[Hit]:
    """None if they are many, since a list with only some would be misread."""
    found = []
    for call in calls:
        lines = index.excerpt(call.row).lines
        if lines[call.line - 1].rstrip().endswith("("):
            following = range(call.line, min(call.line + _MOST_LINES + 2, len(lines) + 1))
            numbers = statements_in(lines, following)[0].head[1 : _MOST_LINES + 1]
            found += [call._replace(line=n, why="context") for n in numbers if lines[n - 1].strip(" \t)]};,")]
    return found if len(found) <= _MOST_IN_ALL else []

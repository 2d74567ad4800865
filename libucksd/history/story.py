"""What was found of a subject's history, before any of it is chosen or worded."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from libucksd.history.checkout import Checkout
from libucksd.history.step import Step

SHALLOW = "this is a shallow clone, so older commits are missing: `git fetch --unshallow` brings them"
OLDEST_HERE = "the oldest in this clone, so it may not have written these lines"


class Entry(NamedTuple):
    commit: str
    deed: str = ""  # What it did, if that was more than a change. Such a commit is listed before others.
    lines: Sequence[int] = ()  # Those of today that it is responsible for.
    is_origin: bool = False
    is_cosmetic: bool = False
    step: Step | None = None


class Story(NamedTuple):
    checkout: Checkout
    entries: Sequence[Entry] = ()  # The newest first.
    remarks: Sequence[str] = ()
    uncommitted: Sequence[int] = ()
    counted: str = ""  # Which commits the entries are, if they are not all that changed the subject.
    commits_by_author: Mapping[str, int] = {}  # For a subject that has no lines.
    path: str = ""  # Of its file, as HEAD has it.


def origin(checkout: Checkout, commit: str, deed: str) -> Entry:
    """All the code of a shallow clone seems to begin in its oldest commit."""
    return Entry(commit, OLDEST_HERE if commit in checkout.shallow else deed, is_origin=True)


def lacks(checkout: Checkout, entries: Sequence[Entry], *problems: str) -> list[str]:
    """The remarks on what may be missing."""
    remarks = [f"Incomplete: {problem}" for problem in dict.fromkeys(problems) if problem]
    has_origin = any(entry.is_origin and entry.commit not in checkout.shallow for entry in entries)
    is_cut = any(entry.commit in checkout.shallow for entry in entries)
    return [*remarks, SHALLOW] if is_cut or (checkout.shallow and not has_origin) else remarks


def with_lines(entries: Sequence[Entry], owners: Mapping[int, str], numbers: Mapping[int, int]) -> list[Entry]:
    """`numbers` gives HEAD's number for each of today's lines. An owner that has no entry yet gets one."""
    lines: dict[str, list[int]] = {entry.commit: [] for entry in entries}
    above, between = None, list[int]()
    for today, number in numbers.items():
        owner = owners.get(number)
        if owner == "":
            between.append(today)
            continue
        if owner:
            # Blank lines and brackets go with the lines around them, so that ranges are few.
            lines.setdefault(owner, []).extend([*between, today] if owner == above else [today])
        above, between = owner, []
    known = {entry.commit: entry for entry in entries}
    return [known.get(commit, Entry(commit))._replace(lines=own) for commit, own in lines.items()]

"""The history of some lines of a file."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from libucksd.history.blame import Blame, blame, blame_by_walk, blame_past_reformats, past_cosmetic_steps
from libucksd.history.checkout import Checkout
from libucksd.history.commits import read_commits
from libucksd.history.line_walk import LineWalk
from libucksd.history.patches import Line
from libucksd.history.paths import path_history
from libucksd.history.step import Step, has_name
from libucksd.history.story import Entry, Story, lacks, origin, with_lines
from libucksd.history.tracing import Trace, trace
from libucksd.history.uncommitted import committed_form

MAX_TRACED_LINES = 300  # Each commit that touches them has them all compared.
_HEAD_LINES = 40  # Of longer code, these are traced to find where it began.
_BLAME_SHARE = 0.25  # Of the time that the trace had.


def line_history(checkout: Checkout, path: str, numbers: range, name: str = "", declaration: int = 0) -> Story:
    """`numbers` and `declaration` are lines of the file on disk."""
    committed = committed_form(checkout, path)
    if not committed:
        return Story(checkout, remarks=["the file is not committed yet"])
    if not committed.lines:
        return _of_the_file(checkout, path, "git does not store this file as lines")
    today = {number: committed.same[number] for number in numbers if number in committed.same}
    uncommitted = [number for number in numbers if number not in today]
    lines = committed.lines_for(numbers)
    # A diff pairs a new definition with whatever stood in its place.
    if not lines or (name and not has_name(lines, name) and len(uncommitted) > len(today) and len(numbers) > 1):
        return Story(checkout, uncommitted=list(numbers))
    is_long = len(lines) > MAX_TRACED_LINES
    if is_long:
        head = committed.lines_for(range(declaration, declaration + _HEAD_LINES))
        traced, blamed = _head_traced(checkout, committed.path, lines, head, name)
    else:
        walk = LineWalk(checkout, checkout.head, committed.path, lines)
        traced, blamed = trace(checkout, walk, name), blame_by_walk(walk)
        if checkout.lateness() and not blamed.owners:  # Blame needs no list of all versions, so it may still get there.
            blamed = blame(checkout.anew(_BLAME_SHARE * checkout.seconds), committed.path, lines)._replace(problem="")
    steps, problem = traced
    if not steps and not blamed.owners and "partial clone" in problem + blamed.problem:
        return _of_the_file(checkout, committed.path, problem or blamed.problem)
    entries = _entries(checkout, steps, name)
    if is_long:
        entries = _of_long_code(checkout, entries, blamed)
    owners = blamed.owners if is_long else past_cosmetic_steps(blamed.owners, lines, traced)
    entries = with_lines(entries, owners, today)
    remarks = lacks(checkout, entries, problem, blamed.problem)
    if committed.path != path:
        remarks.append(f"its file's rename from {committed.path} is not committed yet")
    counted = "that began it, moved it or wrote today's lines" if is_long else ""
    return Story(checkout, entries, remarks, uncommitted, counted, path=committed.path)


def last_to_touch(checkout: Checkout, path: str, numbers: range) -> set[str]:
    """The commits that blame names, which is quicker than a trace."""
    committed = committed_form(checkout, path)
    lines = committed.lines_for(numbers) if committed and committed.lines else []
    return set(filter(None, blame(checkout, committed.path, lines).owners.values())) if committed and lines else set()


def _head_traced(
    checkout: Checkout, path: str, lines: Sequence[Line], head: Sequence[Line], name: str
) -> tuple[Trace, Blame]:
    with ThreadPoolExecutor(1) as pool:
        blaming = pool.submit(blame_past_reformats, checkout, path, lines)
        traced = trace(checkout, LineWalk(checkout, checkout.head, path, head), name) if head else Trace([])
        return traced, blaming.result()


def _of_the_file(checkout: Checkout, path: str, reason: str) -> Story:
    story = path_history(checkout, path, with_blame=False)
    return story._replace(remarks=[reason, *story.remarks], counted="of the whole file")


def _of_long_code(checkout: Checkout, of_its_head: Sequence[Entry], blamed: Blame) -> list[Entry]:
    """The rest of it may have been changed by a commit that only moved its head, and may be older than its head."""
    commits = read_commits(checkout, [*filter(None, blamed.owners.values()), *(own.commit for own in of_its_head)])
    oldest = min(commits, key=lambda own: commits[own].time, default="")
    deeds = {}
    for entry in of_its_head:
        is_late = entry.is_origin and commits[entry.commit].time > commits[oldest].time
        if is_late:
            deeds[oldest] = origin(checkout, oldest, "wrote its oldest line")
        deed = "declared it here, with older code" if is_late else entry.deed
        if deed:
            deeds[entry.commit] = Entry(entry.commit, deed, is_origin=entry.is_origin)
    ids = sorted({*deeds, *filter(None, blamed.owners.values())}, key=lambda own: (-commits[own].time, own))
    folded = [Entry(commit, is_cosmetic=True) for commit in sorted(blamed.reformats) if commit not in ids]
    return [deeds.get(own, Entry(own, is_cosmetic=own in blamed.reformats)) for own in ids] + folded


def _entries(checkout: Checkout, steps: Sequence[Step], name: str) -> list[Entry]:
    entries = []
    for step in steps:
        if step.before:
            entries.append(Entry(step.commit, _deed(step, name), is_cosmetic=step.is_cosmetic, step=step))
        else:
            place = f" in {step.path}" if step.path != steps[0].path else ""
            entries.append(origin(checkout, step.commit, f"introduced it{place}")._replace(step=step))
    return entries


def _deed(step: Step, name: str) -> str:
    deeds = []
    if step.is_moved or step.old_path != step.path:
        source = step.old_path if step.old_path != step.path else f"what was line {step.before[0].number} of this file"
        deeds.append(f"moved it from {source}")
    if has_name(step.after, name) and not has_name(step.before, name):
        deeds.append(f"first has `{name}`")
    return ", ".join(deeds)

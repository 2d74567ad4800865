"""Chooses the commits that a question needs, and words them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.history.checkout import Checkout
from libucksd.history.commits import Commit, read_commits
from libucksd.history.likeness import key_of
from libucksd.history.messages import is_chore, shortened, telling_part
from libucksd.history.step import Step
from libucksd.history.story import Entry, Story
from libucksd.source.names import looks_like_code
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import TEXT, language_of
from libucksd.source.terms import IDENTIFIER

_FEW_AUTHORS, _FEW_FOLDED, _FEW_RANGES = 4, 3, 5
_WEIGHED = 3  # Commits whose messages are read, for each that is listed.
_FEW_LINES = 6  # Of code this short, what a line was before is worth showing.
_OLD_LINE_CHARS, _NAME_CHARS, _MAX_OLD_BYTES = 160, 40, 1 << 20


class Aspect(Enum):
    """What the question wants to know."""

    STORY = auto()
    AUTHORS = auto()
    ORIGIN = auto()
    LATEST = auto()


class Allowance(NamedTuple):
    commits: int
    reason_chars: int  # For each.
    chars: int  # For all of the report.


def report(story: Story, aspect: Aspect, name: str, allowance: Allowance) -> list[str]:
    """Lines of text, with the newest commit first. What does not fit is counted."""
    # A commit that only changed the layout still stands for lines whose author was not found.
    folded = [entry for entry in story.entries if entry.is_cosmetic and not entry.lines]
    wanted = _by_worth([entry for entry in story.entries if not entry.is_cosmetic or entry.lines], aspect)
    owners = [entry for entry in wanted if entry.lines and aspect is Aspect.AUTHORS]
    weighed = wanted[: _WEIGHED * allowance.commits]
    commits = read_commits(story.checkout, (entry.commit for entry in (*weighed, *_named(folded), *owners)))
    if aspect is Aspect.STORY:
        # The origin and the last change are always told. Chores give way to the rest.
        wanted[2 : len(weighed)] = sorted(weighed[2:], key=lambda entry: is_chore(commits[entry.commit].message))
    opening = [f"Not committed yet: {_lines(story.uncommitted)}"] if story.uncommitted else []
    opening += _authors(story, owners, commits) if aspect is Aspect.AUTHORS else []
    worded = {
        entry.commit: list(_worded(story.checkout, entry, commits[entry.commit], name, allowance.reason_chars))
        for entry in wanted[: allowance.commits]
    }
    order = {entry.commit: at for at, entry in enumerate(story.entries)}
    lines: list[str] = []
    for count in range(len(worded), -1, -1):
        listed = sorted(list(worded)[:count], key=lambda commit: (-commits[commit].time, order[commit]))
        lines = [*opening, *(line for commit in listed for line in worded[commit])]
        lines += [*_folded(folded, commits), *_unlisted(wanted[count:], story)]
        if count <= 1 or sum(len(line) + 1 for line in lines) <= allowance.chars:
            break
    return lines


def _by_worth(entries: Sequence[Entry], aspect: Aspect) -> list[Entry]:
    origins = [entry for entry in entries if entry.is_origin]
    marked = [entry for entry in entries if entry.deed]
    largest = sorted((entry for entry in entries if entry.lines), key=lambda entry: -len(entry.lines))
    order = {
        Aspect.STORY: (*origins, *entries[:1], *largest[:3], *marked[:2], *entries[:3], *largest, *entries),
        Aspect.AUTHORS: (*origins, *largest, *entries),
        Aspect.ORIGIN: (*origins, *reversed(marked), *(entries[:1] if origins else ()), *reversed(entries)),
        Aspect.LATEST: entries,
    }
    return list({entry.commit: entry for entry in order[aspect]}.values())


def _worded(checkout: Checkout, entry: Entry, commit: Commit, name: str, reason_chars: int) -> Iterator[str]:
    subject, reason = telling_part(commit.message, {name, *_names_written(entry.step)}, reason_chars)
    deed = entry.deed or ("only reformatted" if entry.is_cosmetic else "")
    facts = "; ".join(filter(None, (deed, _lines(entry.lines) if entry.lines else "")))
    yield f"{commit.short_id} {commit.date} {_name(commit.author)}: {subject}" + (f" [{facts}]" if facts else "")
    if reason:
        yield f"  {reason}"
    if entry.step and len(entry.step.after) <= (_FEW_LINES if entry.lines else 1):
        yield from (f"  was: {line}" for line in _old_lines(checkout, entry.step))


def _names_written(step: Step | None) -> set[str]:
    if not step:
        return set()
    changed = {line.text for line in step.after} ^ {line.text for line in step.before}
    return {word for text in changed for word in IDENTIFIER.findall(text) if looks_like_code(word)}


def _old_lines(checkout: Checkout, step: Step) -> list[str]:
    """The few lines that a commit replaced. Only its whole file shows whether a line is a secret."""
    kept = {key_of(line.text) for line in step.after}
    numbers = [line.number for line in step.before if key_of(line.text) not in {*kept, ""}]
    language = language_of(step.old_path)
    if not 0 < len(numbers) <= 2 or (step.old_path != step.path and not language.grammar):
        return []
    old = checkout.blob(f"{step.commit}^", step.old_path)
    if old.problem or len(old.data) > _MAX_OLD_BYTES:
        return []
    text = old.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    lines = redact(text, language_of(step.old_path, old.data)).split("\n")
    return [shortened(lines[number - 1], _OLD_LINE_CHARS) for number in numbers if number <= len(lines)]


def _authors(story: Story, owners: Sequence[Entry], commits: Mapping[str, Commit]) -> list[str]:
    counts = Counter(story.commits_by_author)
    for entry in owners:
        counts[commits[entry.commit].author] += len(entry.lines)
    shown = [f"{_name(author)} {count:,}" for author, count in counts.most_common(_FEW_AUTHORS)]
    if others := len(counts) - len(shown):
        shown.append(counted(others, "other"))
    return [f"{'Lines' if owners else 'Commits'} by author: {', '.join(shown)}"] if shown else []


def _named(folded: Sequence[Entry]) -> list[Entry]:
    return sorted(folded, key=lambda entry: not entry.deed)[:_FEW_FOLDED]


def _folded(folded: Sequence[Entry], commits: Mapping[str, Commit]) -> list[str]:
    shown = [commits[own.commit].short_id + (f" ({own.deed})" if own.deed else "") for own in _named(folded)]
    if more := len(folded) - len(shown):
        shown.append(f"{more:,} more")
    return [f"Only reformatted or moved it: {', '.join(shown)}"] if shown else []


def _unlisted(entries: Sequence[Entry], story: Story) -> list[str]:
    if not entries:
        return []
    lines = sorted(number for entry in entries for number in entry.lines)
    share = f", with {_lines(lines) if lines else 'no line that is still there'}"
    has_lines = any(entry.lines for entry in story.entries) and (lines or not story.remarks)
    return [f"Not listed: {counted(len(entries), 'commit')}{share if has_lines else ''}; raise max_tokens for more"]


def _lines(numbers: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    if len(runs) > _FEW_RANGES:
        return f"{len(numbers):,} lines within {numbers[0]}-{numbers[-1]}"
    ranges = ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{'lines' if numbers[1:] else 'line'} {ranges}"


def _name(author: str) -> str:
    return shortened(redact(author, TEXT), _NAME_CHARS)

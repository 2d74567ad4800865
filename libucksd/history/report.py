"""Chooses the commits that a question needs, and words them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.history.aspect import Aspect
from libucksd.history.changelog import added_entries, telling_entry
from libucksd.history.checkout import Checkout
from libucksd.history.commits import Commit, read_commits
from libucksd.history.evidence import evidence
from libucksd.history.focus import NO_FOCUS, Focus, stems
from libucksd.history.messages import is_a_fix, is_about_layout, is_bare, is_chore, shortened, telling_part
from libucksd.history.old_lines import lines_at, redacted_lines, removed_by, written_by
from libucksd.history.patches import Line
from libucksd.history.step import Step
from libucksd.history.story import Entry, Story
from libucksd.source.names import looks_like_code
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import TEXT
from libucksd.source.terms import IDENTIFIER

_FEW_AUTHORS, _FEW_FOLDED, _FEW_RANGES = 4, 3, 5
_WEIGHED = 3  # Commits whose messages are read, for each that is listed.
_FEW_COMMITS = 3
_MOST_FOCUSED = 60  # Commits whose messages are searched for the words of a question.
_FEW_LINES = 6  # Of code this short, what a line was before is worth showing.
_FEW_OLD_LINES, _NAME_CHARS = 2, 40
_HUNK_LINES = 4
_SMALL_CHANGE = 10  # Lines added.
_CONDITION = lazy_regex(r"\s*+(?:if|unless|guard)\b(?! err != nil)")


class Allowance(NamedTuple):
    commits: int
    reason_chars: int  # For each, if they are many. Few get more.
    chars: int  # For all of the report.
    is_brief: bool = False  # A commit none of whose lines are left is only counted.


class Report(NamedTuple):
    lines: list[str]
    listed: Sequence[Entry] = ()  # The most telling first.
    is_focused: bool = False  # The words of the question chose them.
    key: Sequence[Entry] = ()  # Those whose patches were read.


def report(story: Story, aspect: Aspect, name: str, allowance: Allowance, focus: Focus = NO_FOCUS) -> Report:
    """Lines of text, with the newest commit first. What does not fit is counted."""
    # A commit that only changed the layout still stands for lines whose author was not found.
    folded = [entry for entry in story.entries if entry.is_cosmetic and not entry.lines]
    wanted = _by_worth([entry for entry in story.entries if not entry.is_cosmetic or entry.lines], aspect)
    owners = [entry for entry in wanted if entry.lines and aspect is Aspect.AUTHORS]
    weighed = wanted[: _WEIGHED * allowance.commits]
    if focus.words:
        weighed = sorted(wanted, key=lambda entry: -focus.score(entry))[:_MOST_FOCUSED]
    read = (*weighed, *wanted[: _WEIGHED * allowance.commits], *_named(folded), *owners)
    commits = read_commits(story.checkout, (entry.commit for entry in read))
    focused = focus.best_commits(weighed, commits) if focus.words else []
    chosen = wanted[: _WEIGHED * allowance.commits]
    layout = [own for own in chosen if _is_layout(own, commits)] if aspect is Aspect.STORY and not focused else []
    if focused:
        chosen = focused[: max(allowance.commits // 4, 2)]
    elif aspect is Aspect.STORY:
        chosen = _telling([entry for entry in chosen if entry not in layout], commits, allowance)
    chosen = chosen[: allowance.commits]
    opening = [f"Not committed yet: {_lines(story.uncommitted)}"] if story.uncommitted else []
    opening += _authors(story, owners, commits) if aspect is Aspect.AUTHORS else []
    worded = _all_worded(story.checkout, chosen, commits, name, allowance, focus)
    key = _key_commits(chosen, commits, aspect, is_focused=bool(focused))
    for entry in key:
        worded[entry.commit] += _from_its_patch(story, entry, name, focus)
    order = {entry.commit: at for at, entry in enumerate(story.entries)}
    for count in range(len(chosen), -1, -1):
        listed = sorted(list(worded)[:count], key=lambda commit: (-commits[commit].time, order[commit]))
        told = {*listed, *(entry.commit for entry in layout)}
        rest = [entry for entry in wanted if entry.commit not in told]
        lines = [*opening, *(line for commit in listed for line in worded[commit])]
        if count == len(chosen) and aspect in (Aspect.STORY, Aspect.ORIGIN):
            brief = [own for own in _worth_a_line(rest, is_focused=bool(focused)) if own.commit in commits]
            brief.sort(key=lambda own: -commits[own.commit].time)
            lines += [f"Also: {_headline(entry, commits[entry.commit])}" for entry in brief]
            rest = [entry for entry in rest if entry not in brief]
        lines += _folded(folded, commits)
        if not focused:
            lines += [*_layout(layout, commits), *_unlisted(rest, story)]
        elif rest:
            lines.append(_passed_over(rest, focused))
        if aspect in (Aspect.STORY, Aspect.ORIGIN):
            read_on = {entry.commit for entry in key} if len(listed) > _FEW_COMMITS else listed
            lines += _bare([commits[commit] for commit in listed if commit in read_on])
        if count <= 1 or sum(len(line) + 1 for line in lines) <= allowance.chars:
            break
    return Report(lines, chosen[:count], bool(focused), [entry for entry in key if entry in chosen[:count]])


def _passed_over(rest: Sequence[Entry], focused: Sequence[Entry]) -> str:
    """Not every message was read, so nothing is said of what the others lack."""
    close = len({entry.commit for entry in rest} & {entry.commit for entry in focused})
    matching = f", at least {close} with some of your words" if close else ""
    return f"Not listed: {counted(len(rest), 'other commit')}{matching}"


def _worth_a_line(rest: Sequence[Entry], *, is_focused: bool) -> list[Entry]:
    """Whoever is given a count of a few goes and lists them. Of many, the first is the one that is wanted."""
    if len(rest) <= _FEW_COMMITS and (is_focused or all(entry.lines for entry in rest)):
        return list(rest)
    return [entry for entry in rest if entry.is_origin][:1]


def _key_commits(
    chosen: Sequence[Entry], commits: Mapping[str, Commit], aspect: Aspect, *, is_focused: bool
) -> list[Entry]:
    """The one or two that the asker would go and read. In a story, the last change and the one with most lines."""
    if aspect is Aspect.AUTHORS:
        return []
    if is_focused or aspect is not Aspect.STORY:
        return list(chosen[:1])
    standing = [entry for entry in chosen if entry.lines and not is_chore(commits[entry.commit].message)] or chosen
    newest = sorted(standing, key=lambda entry: -commits[entry.commit].time)[:1]
    largest = sorted(standing, key=lambda entry: -len(entry.lines))[:1]
    return list({entry.commit: entry for entry in (*newest, *largest)}.values())


def _from_its_patch(story: Story, entry: Entry, name: str, focus: Focus) -> list[str]:
    """What it wrote is quoted from today's code, if it is still there."""
    checkout, step = story.checkout, entry.step
    if not step:
        unread = Step(entry.commit, story.path, story.path, [], [])
        return evidence(checkout, unread, "", focus.words | stems(name or story.path)) if story.path else []
    old = [] if _shows_old_lines(entry) else removed_by(step)
    new = [] if entry.lines or not step.before else written_by(step)
    was = redacted_lines(checkout, step.commit, step.old_path, _few(old, focus))
    wrote = lines_at(checkout, step.commit, step.path, _few(new, focus))
    hunk = [*_labelled("was", was, len(old)), *_labelled("wrote", wrote, len(new))]
    return [*hunk, *evidence(checkout, step, name, focus.words | stems(name))]


def _few(lines: Sequence[Line], focus: Focus) -> Sequence[Line]:
    """Of many, only those with the question's words."""
    if len(lines) <= _HUNK_LINES:
        return lines
    shared = {line: len(focus.words & stems(line.text)) for line in lines}
    return sorted(sorted(filter(shared.__getitem__, lines), key=lambda line: -shared[line])[:_HUNK_LINES])


def _labelled(label: str, texts: Sequence[str], count: int) -> list[str]:
    lines = [f"  {label}: {text}" for text in texts]
    if lines and count > len(lines):
        lines[0] = f"  {label}, among {count:,} lines: {texts[0]}"
    return lines


def _shows_old_lines(entry: Entry) -> bool:
    """Whether the code and its change are so short that they go with any commit."""
    if not entry.step or len(entry.step.after) > (_FEW_LINES if entry.lines else 1):
        return False
    return len(removed_by(entry.step)) <= _FEW_OLD_LINES


def _bare(listed: Sequence[Commit]) -> list[str]:
    """Whoever asks for a reason would otherwise go and read these messages."""
    bare = [own.short_id for own in listed if is_bare(own.message)]
    return [f"No message beyond the subject: {', '.join(bare)}"] if bare else []


def _is_layout(entry: Entry, commits: Mapping[str, Commit]) -> bool:
    return not entry.deed and is_about_layout(commits[entry.commit].message)


def _telling(entries: Sequence[Entry], commits: Mapping[str, Commit], allowance: Allowance) -> list[Entry]:
    """The origin and the last change are always told. A few checks and fixes come next, and chores last."""
    fixes = {own.commit for own in entries if is_a_fix(commits[own.commit].message)}
    mending = [own for own in entries[2:] if _adds_a_check(own.step) or (own.commit in fixes and own.lines)]
    mending.sort(key=lambda own: (own.commit not in fixes, not _adds_a_check(own.step)))
    del mending[allowance.commits // 3 :]
    rest = [entry for entry in entries[2:] if entry not in mending]
    rest.sort(key=lambda entry: is_chore(commits[entry.commit].message))
    if allowance.is_brief and len(entries) > _FEW_COMMITS and any(entry.lines for entry in entries):
        rest = [entry for entry in rest if entry.lines or entry.deed or _is_short(entry.step)]
    return [*entries[:2], *mending, *rest]


def _adds_a_check(step: Step | None) -> bool:
    """Whether it is a small change that leaves more conditions than it found."""
    if not step or not step.before or len(step.after) - len(step.before) > _SMALL_CHANGE:
        return False
    before, after = (sum(bool(_CONDITION.match(own.text)) for own in lines) for lines in (step.before, step.after))
    return after > before


def _is_short(step: Step | None) -> bool:
    """The earlier values of a line or two are of interest, though nothing is left of them."""
    return step is not None and len(step.after) <= _FEW_OLD_LINES


def _all_worded(
    checkout: Checkout,
    entries: Sequence[Entry],
    commits: Mapping[str, Commit],
    name: str,
    allowance: Allowance,
    focus: Focus,
) -> dict[str, list[str]]:
    """The messages that have something to say share the room of a few."""
    messages = [commits[entry.commit].message for entry in entries]
    reasons = sum(bool(telling_part(own, {name}, allowance.reason_chars, focus.topic).reason) for own in messages)
    share = min(_FEW_COMMITS * allowance.reason_chars // max(reasons, 1), allowance.chars // 3)
    chars = max(allowance.reason_chars, share)
    logged = added_entries(checkout, [entry.commit for entry in entries])
    return {
        entry.commit: list(
            _worded(checkout, entry, commits[entry.commit], logged.get(entry.commit, ()), name, chars, focus)
        )
        for entry in entries
    }


def _by_worth(entries: Sequence[Entry], aspect: Aspect) -> list[Entry]:
    origins = [entry for entry in entries if entry.is_origin]
    marked = [entry for entry in entries if entry.deed]
    largest = sorted((entry for entry in entries if entry.lines), key=lambda entry: -len(entry.lines))
    checks = [entry for entry in entries if _adds_a_check(entry.step)]
    order = {
        Aspect.STORY: (*origins, *entries[:1], *largest[:3], *marked[:2], *entries[:3], *largest, *checks, *entries),
        Aspect.AUTHORS: (*origins, *largest, *entries),
        Aspect.ORIGIN: (*origins, *reversed(marked), *(entries[:1] if origins else ()), *reversed(entries)),
        Aspect.LATEST: entries,
    }
    return list({entry.commit: entry for entry in order[aspect]}.values())


def _worded(
    checkout: Checkout, entry: Entry, commit: Commit, logged: Sequence[str], name: str, reason_chars: int, focus: Focus
) -> Iterator[str]:
    subject, reason = telling_part(commit.message, {name, *_names_written(entry.step)}, reason_chars, focus.topic)
    yield _headline(entry, commit)
    if reason:
        yield f"  {reason}"
    if logged_entry := telling_entry(logged, f"{subject} {reason}", name):
        yield f"  changelog: {logged_entry}"
    if (step := entry.step) and _shows_old_lines(entry):
        yield from (f"  was: {line}" for line in redacted_lines(checkout, step.commit, step.old_path, removed_by(step)))


def _headline(entry: Entry, commit: Commit) -> str:
    subject = telling_part(commit.message, (), _NAME_CHARS).subject
    deed = entry.deed or ("only reformatted" if entry.is_cosmetic else "")
    facts = "; ".join(filter(None, (deed, _lines(entry.lines) if entry.lines else "")))
    return f"{commit.short_id} {commit.date} {_name(commit.author)}: {subject}" + (f" [{facts}]" if facts else "")


def _names_written(step: Step | None) -> set[str]:
    if not step:
        return set()
    changed = {line.text for line in step.after} ^ {line.text for line in step.before}
    return {word for text in changed for word in IDENTIFIER.findall(text) if looks_like_code(word)}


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


def _layout(entries: Sequence[Entry], commits: Mapping[str, Commit]) -> list[str]:
    shown = [commits[own.commit].short_id + (f" [{_lines(own.lines)}]" if own.lines else "") for own in entries]
    return [f"Formatting or lint, by their subjects: {', '.join(shown)}"] if shown else []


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

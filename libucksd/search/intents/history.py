"""Questions about how code came to be as it is: the commits that shaped it, above the code itself."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from libucks_client.protocol import DEFAULT_TOKENS
from libucks_client.words import counted
from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.lines import line_history
from libucksd.history.paths import path_history
from libucksd.history.report import Allowance, Aspect, report
from libucksd.history.searches import commits_that_mention, text_history
from libucksd.history.story import Story
from libucksd.search.intents.findings import Findings, Hit, Span
from libucksd.search.intents.history_subjects import Form, Subject, described_subject, named_subject, narrowed_path
from libucksd.search.intents.history_wordings import Asked, asked_in
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.terms import is_searchable

_COMMITS = {Aspect.STORY: 8, Aspect.AUTHORS: 3, Aspect.ORIGIN: 2, Aspect.LATEST: 2}  # At the default budget.
_FEW_COMMITS, _REASON_CHARS, _REPORT_SHARE = 2, 280, 0.7
_OPENING_CHARS = 150
_QUOTED_LINES, _FEW_LINES, _FEW_NOTES = 25, 4, 3
# What someone who uses the program would ask of their own data: "why was my order deleted".
# Or the rest of a sentence that reports a fault: "history of orders is not shown".
_NO_DESCRIPTION = re.compile(
    r"(?i)\b(?:an?|my|their|his|her|each|every|after|before|when|while|if|but|is|are|was|were|does|do|has|have|not"
    r"|no|should|can|cannot|shows|fails|crashes|returns|missing|broken|wrong|empty)\b|'[st]\b|[,:;] "
)
_REMOVAL = "remov|delet|drop"
_FILLERS = frozenset(("support", "feature", "code", "logic", "handling", "functionality"))


def recognize(text: str) -> list[str]:
    asked = asked_in(text)
    return [asked.subject] if asked else []


def resolve(search: Search, _subjects: Sequence[str]) -> Findings | None:
    asked = asked_in(search.question.text)
    if not asked or not search.corpus.within.any() or "\0" in asked.subject:
        return None
    subject = named_subject(search, asked.subject, is_gone=asked.is_about_removal) or _described(search, asked)
    if not subject:
        return None
    if subject.form is Form.UNKNOWN and not subject.description:
        return Findings(subject.remark)
    aspect = Aspect.LATEST if asked.is_about_removal and not subject.lines else asked.aspect
    return Findings(later=partial(_findings, search, subject, asked._replace(aspect=aspect)))


def _described(search: Search, asked: Asked) -> Subject | None:
    words = asked.subject
    if not asked.may_be_described or (_NO_DESCRIPTION.search(words) and not asked.is_plainly_history):
        return None
    if not asked.is_about_removal and (subject := described_subject(search, words)):
        return subject
    remark = (
        "Only messages were searched: name the code to search its old versions"
        if asked.is_about_removal
        else "No match: no code answers to these words"
    )
    return Subject(Form.UNKNOWN, "", narrowed_path(search), remark=remark, description=words)


def _findings(search: Search, subject: Subject, asked: Asked) -> Findings:
    aspect = asked.aspect
    prefix, snapshot = next(repo for repo in search.corpus.repos if subject.path.startswith(repo[0]))
    relative = subject.path.removeprefix(prefix)
    try:
        checkout = Checkout.around(snapshot.root, relative)
        path = checkout.path_of(snapshot.root, relative)
        with ThreadPoolExecutor(1) as pool:
            mentions = pool.submit(_mentions, search, checkout, path, subject, asked)
            remarks, preface = _told(search, checkout, path, subject, aspect)
            preface += [line for line in mentions.result() if line not in preface or not line.startswith(" ")]
        if prefix and (subject.form in (Form.GONE, Form.UNKNOWN) or relative == "."):
            remarks.append(f"only the commits of {prefix}were read")
        if checkout.top != snapshot.root:
            remarks.append(f"the commits are those of {checkout.top.relative_to(snapshot.root)}/")
    except NoHistoryError as error:
        remarks, preface = [str(error)], []
    findings = _quoted(search, subject, aspect)
    return findings._replace(remark=" | ".join(filter(None, [*remarks, subject.remark])), preface=preface)


def _told(
    search: Search, checkout: Checkout, path: str, subject: Subject, aspect: Aspect
) -> tuple[list[str], list[str]]:
    """The remarks for the opening line, and the lines about the commits."""
    if subject.form is Form.UNKNOWN:
        return [], []
    if subject.form is Form.LINES:
        story = line_history(checkout, path, subject.lines, subject.name, subject.declaration)
    elif subject.form is Form.PATH:
        story = path_history(checkout, path)
    else:
        story = text_history(checkout, subject.name, path)
    lines = report(story, aspect, subject.name, _allowance(search, _COMMITS[aspect]))
    return [f"History of {subject.title}: {_count(story)}", *story.remarks], lines


def _mentions(search: Search, checkout: Checkout, path: str, subject: Subject, asked: Asked) -> list[str]:
    """A feature's commits often say what it is, where its code does not."""
    words = [own for own in re.findall(r"\w+", subject.description.lower()) if is_searchable(own)]
    words = [own for own in words if own not in _FILLERS] or words
    if not words:
        return []
    words += [_REMOVAL] if asked.is_about_removal else []
    story = commits_that_mention(checkout, words, "." if subject.lines else path)
    if not story.entries and subject.form is not Form.UNKNOWN:
        return []
    order = Aspect.ORIGIN if asked.aspect in (Aspect.ORIGIN, Aspect.AUTHORS) else Aspect.LATEST
    heading = " | ".join([f"Messages with {' and '.join(words)}: {_count(story)}", *story.remarks])
    return [heading, *report(story, order, words[0], _allowance(search, _FEW_COMMITS))]


def _count(story: Story) -> str:
    count = counted(len(story.entries), "commit") if story.entries else "no commit found"
    return f"{count} {story.counted}".rstrip()


def _allowance(search: Search, commits: int) -> Allowance:
    scale = max(search.max_tokens / DEFAULT_TOKENS, 1)
    chars = int(_REPORT_SHARE * CHARS_PER_TOKEN * search.max_tokens) - len(search.corpus.title) - _OPENING_CHARS
    reason_chars = min(int(_REASON_CHARS * scale * (1.5 if commits <= _FEW_COMMITS else 1)), chars // 4)
    return Allowance(int(commits * scale**2), reason_chars, chars)


def _quoted(search: Search, subject: Subject, aspect: Aspect) -> Findings:
    """Short code is whole, and of longer code its declaration. A note needs a line of its code to stand beside."""
    index, path, lines = search.index, subject.path, subject.lines
    if subject.form in (Form.GONE, Form.UNKNOWN):
        return Findings()
    rows = index.rows_of(path).tolist() if path in index.live else []
    if subject.form is Form.LINES:
        rows = list(range(index.row_at(path, lines.start), index.row_at(path, lines[-1]) + 1))
        row = index.row_at(path, subject.declaration)
        if len(lines) <= (_QUOTED_LINES if aspect is Aspect.STORY else _FEW_LINES):
            return Findings(spans=[Span(row, lines.start, "history", lines, is_literal=True)], leads=subject.others)
        rows = [row, *rows]
    elif not rows:
        folder = "" if path == "." else f"{path}/"
        rows = next((index.rows_of(own).tolist()[:1] for own in index.live if own.startswith(folder)), [])
    hits = [Hit(rows[0], subject.declaration, "history")] if subject.lines else []
    noted: dict[str, Hit] = {}
    for placed, row in search.corpus.notes.beside(rows):
        # Not those on the folders around it.
        if placed.subject and path.endswith(placed.place.path.rstrip("/")):
            chunk = index.chunk(row)
            line = placed.subject.line if chunk.start <= placed.subject.line <= chunk.end else chunk.start
            noted.setdefault(placed.note.id, Hit(row, line, "note"))
    return Findings(hits=[*hits, *list(noted.values())[:_FEW_NOTES]], leads=subject.others)

"""Questions about how code came to be as it is: the commits that shaped it, above the code itself."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from libucks_client.protocol import DEFAULT_TOKENS
from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.history.aspect import Aspect
from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.focus import NO_FOCUS, OF_THE_ASKING, Focus, stems
from libucksd.history.lines import MAX_TRACED_LINES, line_history
from libucksd.history.paths import path_history, searched_history
from libucksd.history.report import Allowance, Report, report
from libucksd.history.searches import commits_that_mention, text_history
from libucksd.history.story import Story
from libucksd.history.worker import in_worker
from libucksd.index.index import lines_of
from libucksd.search.intents.findings import Findings
from libucksd.search.intents.history.comments import comment_start
from libucksd.search.intents.history.quotes import quoted
from libucksd.search.intents.history.reasons import with_commit
from libucksd.search.intents.history.spellings import spelled_part, spelled_subject
from libucksd.search.intents.history.subjects import (
    Form,
    Subject,
    described_subject,
    mentioned_subjects,
    named_subject,
    narrowed_path,
)
from libucksd.search.intents.history.wordings import Asked, asked_in
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.terms import is_searchable, split

_COMMITS = {Aspect.STORY: 8, Aspect.AUTHORS: 3, Aspect.ORIGIN: 2, Aspect.LATEST: 2}  # At the default budget.
_FEW_COMMITS, _REASON_CHARS, _REPORT_SHARE = 2, 280, 0.7
_OPENING_CHARS, _MANY_WORDS = 150, 3
# What someone who uses the program would ask of their own data: "why was my order deleted".
# Or the rest of a sentence that reports a fault: "history of orders is not shown".
_NO_DESCRIPTION = lazy_regex(
    r"(?i)\b(?:an?|my|their|his|her|each|every|after|before|when|while|if|but|is|are|was|were|does|do|has|have|not"
    r"|no|should|can|cannot|shows|fails|crashes|returns|missing|broken|wrong|empty)\b|'[st]\b|[,:;] "
)
_REMOVAL = "remov|delet|drop"
_FILLERS = frozenset(("support", "feature", "code", "logic", "handling", "functionality"))


def resolve(search: Search, _subjects: Sequence[str]) -> Findings | None:
    asked = asked_in(search.question.text)
    if not asked or not search.corpus.within.any() or "\0" in asked.subject:
        return None
    if asked.may_be_a_fault:
        return with_commit(search, asked.subject, may_be_a_fault=True)
    named = None if asked.is_a_sentence else named_subject(search, asked.subject, is_gone=asked.is_about_removal)
    if named and not asked.is_about_removal and not asked.lost:
        named = spelled_part(search, asked.subject, named) or named
    subject = named or _mentioned(search, asked) or _described(search, asked)
    is_a_plain_why = asked.is_a_sentence and not asked.is_plainly_history
    if not subject or (is_a_plain_why and _is_in_passing(search, subject, asked)):
        return with_commit(search, asked.subject) if is_a_plain_why else None
    if subject.form is Form.UNKNOWN and not subject.description:
        return Findings(subject.remark)
    aspect = Aspect.LATEST if asked.is_about_removal and not subject.lines else asked.aspect
    return Findings(later=partial(_findings, search, subject, asked._replace(aspect=aspect)))


def _mentioned(search: Search, asked: Asked) -> Subject | None:
    if _NO_DESCRIPTION.search(asked.subject) and not (asked.is_plainly_history or asked.is_a_sentence):
        return None
    subjects = mentioned_subjects(search, asked.subject)
    if not any(own.lines for own in subjects) and not asked.is_about_removal:
        spelled = spelled_subject(search, asked.subject)
        # A plain "why" stays with the ranker unless one line has the code. A file that is named outweighs it.
        is_clear = spelled and (asked.is_plainly_history or not asked.is_a_sentence or not spelled.others)
        if spelled and is_clear and all(own.path == spelled.path for own in subjects):
            return spelled
    # A plain "why" about several things, or about a name that several have, is left to the ranker.
    if subjects and not asked.is_plainly_history and (subjects[1:] or subjects[0].others or not subjects[0].lines):
        return None
    return subjects[0] if subjects else None


def _is_in_passing(search: Search, subject: Subject, asked: Asked) -> bool:
    """As when a question names a field, and is about code that uses it."""
    if (
        len(subject.lines) != 1
        or search.index.kinds[search.index.row_at(subject.path, subject.declaration)] > Kind.TYPE
    ):
        return False
    focus = _focus(search, subject, asked)
    unmatched = focus.words.difference(*focus.lines.values())
    return len(focus.words) >= _MANY_WORDS and len(unmatched) > len(focus.words) / 2


def _focus(search: Search, subject: Subject, asked: Asked) -> Focus:
    """The words of the question that did not serve to name the code."""
    is_described = subject.description and not asked.is_a_sentence and not asked.lost
    if is_described or subject.path not in search.index.live or asked.aspect in (Aspect.AUTHORS, Aspect.LATEST):
        return NO_FOCUS
    is_only_a_name = " " not in asked.subject or len(subject.lines) == 1 or bool(subject.lines and not subject.name)
    if is_only_a_name and not (asked.is_a_sentence or asked.lost):
        return NO_FOCUS
    lines = lines_of(search.index.files[search.index.live[subject.path]].parsed.text)
    words = stems(asked.lost or asked.subject) - stems(f"{subject.title} {subject.name}") - OF_THE_ASKING
    focus = Focus.of(words, {number: lines[number - 1] for number in subject.lines or range(1, len(lines) + 1)})
    return focus._replace(is_lost=bool(asked.lost))


def _topic(search: Search, subject: Subject, asked: Asked) -> frozenset[int]:
    """The words of the question, and of the comment above a single line."""
    texts = [asked.subject, asked.lost]
    if len(subject.lines) == 1:
        lines = search.index.excerpt(search.index.row_at(subject.path, subject.declaration)).lines
        texts += lines[comment_start(lines, subject.declaration) - 1 : subject.declaration - 1]
    return frozenset(stems("\n".join(texts)) - OF_THE_ASKING)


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
    aspect, focus = asked.aspect, _focus(search, subject, asked)._replace(topic=_topic(search, subject, asked))
    prefix, snapshot = next(repo for repo in search.corpus.repos if subject.path.startswith(repo[0]))
    relative = subject.path.removeprefix(prefix)
    try:
        checkout = in_worker(Checkout.around, snapshot.root, relative)
        path = checkout.path_of(snapshot.root, relative)
        with ThreadPoolExecutor(1) as pool:
            mentions = pool.submit(_mentions, search, checkout, path, subject, asked) if subject.description else None
            remarks, told = _told(search, checkout, path, subject, aspect, focus)
            mentioning = mentions.result() if mentions else []
        preface = told.lines + [line for line in mentioning if line not in told.lines or not line.startswith(" ")]
        remarks += _unmatched(asked, told, focus)
        if prefix and (subject.form in (Form.GONE, Form.UNKNOWN) or relative == "."):
            remarks.append(f"only the commits of {prefix}were read")
        if checkout.top != snapshot.root:
            remarks.append(f"the commits are those of {checkout.top.relative_to(snapshot.root)}/")
    except NoHistoryError as error:
        remarks, preface, told = [str(error)], [], Report([])
    findings = quoted(search, subject, asked, told, focus)
    return findings._replace(remark=" | ".join(filter(None, [*remarks, subject.remark])), preface=preface)


def _told(
    search: Search, checkout: Checkout, path: str, subject: Subject, aspect: Aspect, focus: Focus
) -> tuple[list[str], Report]:
    """The remarks for the opening line, and the lines about the commits."""
    if subject.form is Form.UNKNOWN:
        return [], Report([])
    allowance = _allowance(search, _COMMITS[aspect])
    # Only traced code has its old lines at hand. What was lost may also have stood just outside a definition.
    is_traced = 0 < len(subject.lines) <= MAX_TRACED_LINES
    if focus.words and not is_traced and (searched := _of_its_file(checkout, path, subject, aspect, allowance, focus)):
        return searched
    if subject.form is Form.LINES:
        story = in_worker(line_history, checkout, path, subject.lines, subject.name, subject.declaration)
    elif subject.form is Form.PATH:
        story = in_worker(path_history, checkout, path)
    else:
        story = in_worker(text_history, checkout, subject.name, path)
    told = in_worker(report, story, aspect, subject.name, allowance, focus)
    remarks = [f"History of {subject.title}: {_count(story)}", *story.remarks]
    if focus.is_lost and focus.words and not told.is_focused:
        if is_traced and (searched := _of_its_file(checkout, path, subject, aspect, allowance, focus)):
            return searched
        remarks.append("no edit that was read has your words: the code may have spelled it otherwise")
    return remarks, told


def _of_its_file(
    checkout: Checkout, path: str, subject: Subject, aspect: Aspect, allowance: Allowance, focus: Focus
) -> tuple[list[str], Report] | None:
    """Nothing, unless some edit of the file has the question's words."""
    story = in_worker(searched_history, checkout, path, focus.words)
    if not any(entry.step for entry in story.entries):
        return None
    told = in_worker(report, story, aspect, "", allowance, focus)
    return [f"History of {subject.path}: {_count(story)}", *story.remarks], told


def _unmatched(asked: Asked, told: Report, focus: Focus) -> list[str]:
    """A commit that has only some of the words must not pass for a yes."""
    step = told.key[0].step if told.is_focused and told.key else None
    edited = stems("\n".join(line.text for line in (*step.before, *step.after))) if step else set()
    lacking = [word for word in dict.fromkeys(split(asked.lost)) if stems(word) & focus.words - edited]
    return [f"the best commit's edit does not spell: {' '.join(lacking)}"] if told.is_focused and lacking else []


def _mentions(search: Search, checkout: Checkout, path: str, subject: Subject, asked: Asked) -> list[str]:
    """A feature's commits often say what it is, where its code does not."""
    words = [own for own in re.findall(r"\w+", subject.description.lower()) if is_searchable(own)]
    words = [own for own in words if own not in _FILLERS] or words
    if not words:
        return []
    words += [_REMOVAL] if asked.is_about_removal else []
    story = in_worker(commits_that_mention, checkout, words, "." if subject.lines else path)
    if not story.entries and subject.form is not Form.UNKNOWN:
        return []
    order = Aspect.ORIGIN if asked.aspect in (Aspect.ORIGIN, Aspect.AUTHORS) else Aspect.LATEST
    heading = " | ".join([f"Messages with {' and '.join(words)}: {_count(story)}", *story.remarks])
    return [heading, *in_worker(report, story, order, words[0], _allowance(search, _FEW_COMMITS)).lines]


def _count(story: Story) -> str:
    count = counted(len(story.entries), "commit") if story.entries else "no commit found"
    return f"{count} {story.counted}".rstrip()


def _allowance(search: Search, commits: int) -> Allowance:
    scale = max(search.max_tokens / DEFAULT_TOKENS, 1)
    chars = int(_REPORT_SHARE * CHARS_PER_TOKEN * search.max_tokens) - len(search.corpus.title) - _OPENING_CHARS
    return Allowance(int(commits * scale**2), min(int(_REASON_CHARS * scale), chars // 4), chars, is_brief=scale == 1)

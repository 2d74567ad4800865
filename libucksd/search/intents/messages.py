"""An error message or a line of a log, and nothing else: the code that prints it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.search.form import is_keywords
from libucksd.search.intents.findings import Backfill, Findings, Span
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment

# What a runtime or a logger puts before the message.
_PREFIX = lazy_regex(r"(?s).{0,80}?(?:(?:Error|Exception|Warning) ?:|(?i:\b(?:error|panic|fatal|warning)\]? ?:))")
_IS_A_QUESTION = lazy_regex(r"(?i)\s*(?:how|what|why|where|which|when|who)\b")
_OPENING_QUOTE = lazy_regex(r"""(?<!["'])["'`](?!["']{2})""")
_CANDIDATES = 12
_MIN_WORDS, _MAX_WORDS = 3, 60
_SHARE, _SURE_WORDS = 0.7, 7  # Of a message's words, or this many of a long one's, must be in the code.
_PRINTS = (Role.SOURCE, Role.TEMPLATE, Role.SQL)


def recognize(text: str) -> list[str]:
    if "\n" in text.strip() or len(text) > 20 * _MAX_WORDS or _IS_A_QUESTION.match(text):
        return []
    prefix = _PREFIX.match(text)
    message = text[prefix.end() :].strip() if prefix else text
    # Without a prefix, a few words are more likely a topic.
    return [message] if _MIN_WORDS + (0 if prefix else 1) <= len(_words(message)) <= _MAX_WORDS else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    """A message has parts that vary, so look for the code with the longest runs of its words."""
    index, words = search.index, _words(subjects[0])
    allowed = search.corpus.within[index.file_of] & np.isin(index.role_of, _PRINTS)
    rows = index.best(search.scores.text * allowed, _CANDIDATES).tolist()
    # Search words stand near each other in any table of paths or names, so only one unbroken run counts for them.
    may_have_gaps = not is_keywords(search.question)
    runs = [(*_shared_run(index, row, words, may_have_gaps=may_have_gaps), row) for row in rows]
    best = max((size for size, _, _ in runs), default=0)
    if best < min(max(_SHARE * len(words), min(len(words), _MIN_WORDS + 1)), _SURE_WORDS):
        # What follows a colon is often another error, which this one wraps.
        own = re.split(r"[:(]", subjects[0])[0]
        return resolve(search, [own]) if ": " in subjects[0] and len(_words(own)) > _MIN_WORDS else None
    spans = [Span(row, line, "message") for size, line, row in runs if size == best]
    return Findings("The message's words are in the first passage", spans[:2], backfill=Backfill.LEADS)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _shared_run(index: Index, row: int, words: list[str], *, may_have_gaps: bool) -> tuple[int, int]:
    """How many of the words stand in order in a chunk's string literals, and the line of the longest run."""
    excerpt = index.excerpt(row)
    own = [
        (word, number)
        for number, line in enumerate(excerpt.body, excerpt.chunk.start)
        if (opening := _OPENING_QUOTE.search(line)) and " " in line[opening.end() :] and not is_comment(line)
        for word in _words(line[opening.end() :])
    ]
    runs = SequenceMatcher(None, [word for word, _ in own], words, False).get_matching_blocks()
    longest = max(runs, key=lambda run: run.size)
    near = [run.size for run in runs if run.size and abs(run.a - longest.a) < len(words) + 8]
    return (sum(near) if may_have_gaps else longest.size, own[longest.a][1]) if longest.size > 1 else (0, 0)

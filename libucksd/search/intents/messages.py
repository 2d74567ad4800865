"""An error message or a line of a log: the code that prints it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from libucksd.index.index import Index
from libucksd.search.intents.findings import Backfill, Findings, Hit, Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment

_SOUNDS_LIKE_AN_ERROR = re.compile(r"(?:Error|Exception|Warning) ?:|(?i:\b(?:error|panic|fatal|warning) ?[:\[])")
IS_A_QUESTION = re.compile(r"(?i)\s*(?:how|what|why|where|which|when|who)\b")
_OPENING_QUOTE = re.compile(r"""(?<!["'])["'`](?!["']{2})""")
_CANDIDATES = 30
_MIN_WORDS, _MAX_WORDS = 3, 80


def recognize(text: str) -> list[str]:
    if IS_A_QUESTION.match(text) and not _SOUNDS_LIKE_AN_ERROR.search(text):
        return []
    return [text] if len(_message_words(text)) >= _MIN_WORDS else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    """A message has parts that vary, so look for the code with the longest runs of its words."""
    index, ranking, (text,) = search.index, search.ranking, subjects
    words = _message_words(text)
    rows = index.best(ranking.signals["text"] * ranking.priors, _CANDIDATES).tolist()
    runs = [(*_shared_run(index, row, words), row) for row in rows if index.kinds[row] != Kind.SECTION]
    enough = _MIN_WORDS if _SOUNDS_LIKE_AN_ERROR.search(text) else min(max(4, 0.7 * len(words)), 7)
    rated = [
        (size * (1 if index.role_of[row] == Role.SOURCE else 0.6), Hit(row, line, "message"))
        for size, line, row in runs
        if size >= enough
    ]
    if not rated:
        return None
    best = max(size for size, _ in rated)
    hits = [hit for size, hit in rated if size == best]
    return Findings("The message's words are in the first passage", hits[:2], hits, Backfill.SHORT)


def _message_words(text: str) -> list[str]:
    last_line = text.strip().rpartition("\n")[2]
    return _words(last_line if "Traceback" in text else text)[:_MAX_WORDS]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _shared_run(index: Index, row: int, words: list[str]) -> tuple[int, int]:
    """How many of the words stand in order in a chunk's string literals, and the line of the longest run."""
    excerpt = index.excerpt(row)
    own = [
        (word, number)
        for number, line in enumerate(excerpt.body, excerpt.chunk.start)
        if (opening := _OPENING_QUOTE.search(line)) and not is_comment(line)
        for word in _words(line[opening.end() :])
    ]
    runs = SequenceMatcher(None, [word for word, _ in own], words, False).get_matching_blocks()
    longest = max(runs, key=lambda run: run.size)
    near = [run.size for run in runs if run.size and abs(run.a - longest.a) < len(words) + 8]
    return (sum(near), own[longest.a][1]) if longest.size > 1 else (0, 0)

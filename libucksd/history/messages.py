"""The subject of a commit's message, and the part of the rest that gives a reason."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.history.focus import stems
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import MARKDOWN
from libucksd.source.terms import IDENTIFIER

_MAX_CHARS, _SUBJECT_CHARS = 10_000, 120
_FEW_BULLETS, _FEW_STEPS, _SHORT_CHARS = 8, 3, 60
_PULL_REQUEST = lazy_regex(r"\(#\d++\)$")
_HIDDEN = lazy_regex(r"(?sm)<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)|```.*?(?:```|\Z)|^Conflicts:\n.*")
_BOILERPLATE = lazy_regex(
    r"(?i)(?:[a-z]++-)++(?:by|id|to|on|with|from|session):|(?:cc|committer|reviewers?|author|link|test plan):"
    r"|[-*] \[[ x]\]|#++(?: |$)|\*\*[^*]++\*\*:?$|[\W_]++$|\(cherry picked from|(?:n/?a|none|no entry)\.?$"
    r"|\W*+generated (?:with|by) \[|\[(?:skip ci|ci skip)\]$"
    r"|(?:[-*] )?(?:updated?|add(?:ed)?) (?:the |a )?(?:change ?log(?:\.md| entry)?|tests?|translations|locales)\.?$"
    r"|[-*] (?:clean ?up|refactor(?:ing)?|wip|fix(?: tests?)?|(?:address |code )?review(?: comments| feedback)?)\.?$"
)
_TRAILER = lazy_regex(r"(?i)(?:[a-z]++-)++by:")
BULLET = lazy_regex(r"(?:[-*+\u2022]|\d{1,2}[.)]) ++")
_SENTENCE_END = lazy_regex(r"(?<=[.!?;])(?<!\be\.g\.)(?<!\bi\.e\.) ")
_CLOSES = lazy_regex(r"(?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? [\w./-]{0,80}#\d++")
_CHORE = lazy_regex(
    r"(?i)^(?:chore|style|docs?|ci)\b|\b(?:typos?|lint\w*|spelling|pep ?8|whitespace|docstrings?|(?:re)?formatting"
    r"|type (?:hints?|annotations?|errors?)|typing|mypy|flake8|eslint|prettier|gofmt|rubocop|clippy)\b"
)
_MENDS = lazy_regex(
    r"(?i)\b(?:security|vulnerab\w*|cve|xss|csrf|ssrf|injection|fix(?:e[sd])?|bug|prevent|(?:re)?validate)\b"
)
# "Format" alone is as often about dates or numbers.
_LAYOUT = lazy_regex(
    r"(?i)^style[(:]|\b(?:gofmt|gofumpt|rustfmt|prettier|rubocop|pep ?8|ruff|flake8|eslint|clippy|lint(?:ing)?"
    r"|code (?:style|formatting))\b|\b(?:re)?format (?:all |the )?(?:\w+ )?(?:code|files|sources)\b"
    r"|^(?:\w+: )?(?:fix |apply )?(?:re)?format(?:ting)?(?: \(#\d+\))?$"
)
_LONG_ID = lazy_regex(r"\b([0-9a-f]{8})[0-9a-f]{32}\b")
_TRACKER_LINK = lazy_regex(r"https://(?:github|gitlab)\.com/([\w.-]++/[\w.-]++)/(?:-/)?(?:issues|pull)/(\d++)")


class Message(NamedTuple):
    subject: str
    reason: str


class _Paragraph(NamedTuple):
    text: str
    bullet: str
    bullets_above: int


def telling_part(message: str, names: Collection[str], limit: int, topic: Set[int] = frozenset()) -> Message:
    """Up to `limit` characters, from the paragraph that has most of `names`, or else from the first in prose."""
    subject, paragraphs = _parts(message[: _MAX_CHARS + 1])
    mentions = {own: len(set(IDENTIFIER.findall(own.text)).intersection(names)) for own in paragraphs}
    paragraphs = _without_other_steps(paragraphs, subject, mentions, topic)
    texts = [own.text if own.text[-1] in ".!?:;," else f"{own.text};" for own in paragraphs]
    start = 0
    if texts and len(" ".join(texts)) > limit:
        best = min(paragraphs, key=lambda own: (-mentions[own], bool(own.bullet) or len(own.text) < _SHORT_CHARS))
        start = paragraphs.index(best)
    reason = ("… " if start else "") + _whole_sentences(" ".join(texts[start:]).removesuffix(";"), limit)
    closed = [own for own in _CLOSES.findall(" ".join(texts)) if own not in reason]
    return Message(shortened(subject, _SUBJECT_CHARS), " ".join([reason, *closed[:1]]))


@lru_cache(maxsize=512)  # A report reads a message several times, and a file's functions share their commits.
def _parts(message: str) -> tuple[str, Sequence[_Paragraph]]:
    """The subject, and the paragraphs that say more. All are redacted."""
    text = redact(message[:_MAX_CHARS].replace("\r\n", "\n"), MARKDOWN)
    if len(message) > _MAX_CHARS:  # Half of a secret may not look like one.
        text = text.rpartition("\n")[0] or text[: _MAX_CHARS // 2]
    text = _TRACKER_LINK.sub(r"\1#\2", _LONG_ID.sub(r"\1", text))
    subject, _, body = text.strip().partition("\n")
    return subject, [own for own in _paragraphs(body) if not repeats(own.text, subject)]


def _without_other_steps(
    paragraphs: Sequence[_Paragraph], subject: str, mentions: Mapping[_Paragraph, int], topic: Set[int]
) -> Sequence[_Paragraph]:
    """A squashed branch lists each of its steps, and few of those are about this code."""
    if sum(bool(own.bullet) for own in paragraphs) > _FEW_BULLETS:
        steps = [own for own in paragraphs if own.bullet or own.bullets_above > 1]
    else:
        steps = [own for own in paragraphs if own.bullet == "*" and _PULL_REQUEST.search(subject)]
    if len(steps) <= _FEW_STEPS:
        return paragraphs
    words = topic - stems(subject)
    bearing = {own: (mentions[own], len(words & stems(own.text))) for own in steps}
    best = sorted((own for own in bearing if any(bearing[own])), key=bearing.__getitem__, reverse=True)[:_FEW_STEPS]
    return [own for own in paragraphs if own not in bearing or own in best]


def is_chore(message: str) -> bool:
    """Whether its subject says that it left what the code does as it was."""
    return _CHORE.search(message.partition("\n")[0]) is not None


def is_a_fix(message: str) -> bool:
    """Whether its subject speaks of a fault or of security."""
    return not is_chore(message) and _MENDS.search(message.partition("\n")[0]) is not None


def is_about_layout(message: str) -> bool:
    """Whether its subject says that it ran a formatter or a linter."""
    return _LAYOUT.search(message.partition("\n")[0]) is not None


def is_bare(message: str) -> bool:
    """Whether it has only a subject, and perhaps trailers such as `Co-authored-by`."""
    return all(_TRAILER.match(line) for line in message.strip().split("\n")[1:] if line.strip())


def shortened(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def repeats(paragraph: str, subject: str) -> bool:
    """A number or a fourth of its words must be new."""
    words = stems(paragraph)
    has_a_number = set(re.findall(r"\d+", paragraph)) - set(re.findall(r"\d+", subject))
    return not has_a_number and len(words - stems(subject)) <= len(words) / 4


def _whole_sentences(text: str, limit: int) -> str:
    ends = [end.start() for end in _SENTENCE_END.finditer(text, limit // 2, limit)]
    return f"{text[: ends[-1]]} …" if ends and len(text) > limit else shortened(text, limit)


def _paragraphs(body: str) -> Iterator[_Paragraph]:
    words, mark, bullets = list[str](), "", 0
    for line in map(str.strip, f"{_HIDDEN.sub('', body)}\n".split("\n")):
        is_break, bullet = not line or _BOILERPLATE.match(line), BULLET.match(line)
        if is_break or bullet:
            if words:
                yield _Paragraph(" ".join(words), mark, bullets)
            words, mark, bullets = [], "" if is_break else line[0], bullets + bool(mark)
        if not is_break:
            words += line[bullet.end() if bullet else 0 :].split()

"""Quotes lines that a commit removed or wrote."""

from collections import Counter
from collections.abc import Sequence

from libucksd.history.checkout import Checkout
from libucksd.history.likeness import key_of
from libucksd.history.messages import shortened
from libucksd.history.patches import Line
from libucksd.history.step import Step
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import language_of

_LINE_CHARS, _MAX_BYTES = 160, 1 << 20


def removed_by(step: Step) -> list[Line]:
    """Each text once. A file with no grammar that was renamed may have been a file of secrets."""
    if step.old_path != step.path and not language_of(step.old_path).grammar:
        return []
    return _surplus(step.before, step.after)


def written_by(step: Step) -> list[Line]:
    """Each text once."""
    return _surplus(step.after, step.before)


def _surplus(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """Those whose text occurs more often than in `others`."""
    more = Counter(key_of(line.text) for line in lines) - Counter(key_of(line.text) for line in others)
    return list({key: line for line in lines if (key := key_of(line.text)) and key in more}.values())


def redacted_lines(checkout: Checkout, commit: str, old_path: str, lines: Sequence[Line]) -> list[str]:
    """As they were before the commit."""
    return lines_at(checkout, f"{commit}^", old_path, lines)


def lines_at(checkout: Checkout, revision: str, path: str, lines: Sequence[Line]) -> list[str]:
    if not lines:
        return []
    numbers = tuple(line.number for line in lines)
    return checkout.kept(("lines", revision, path, numbers), lambda: _read(checkout, revision, path, numbers))


def _read(checkout: Checkout, revision: str, path: str, numbers: Sequence[int]) -> list[str]:
    """Only its whole file shows whether a line is a secret."""
    blob = checkout.blob(revision, path)
    if blob.problem or len(blob.data) > _MAX_BYTES:
        return []
    text = blob.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    redacted = redact(text, language_of(path, blob.data)).split("\n")
    return [shortened(redacted[number - 1], _LINE_CHARS) for number in numbers if number <= len(redacted)]

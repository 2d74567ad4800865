"""Quotes lines that a commit removed."""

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
    kept = {"", *(key_of(line.text) for line in step.after)}
    return list({key: line for line in step.before if (key := key_of(line.text)) not in kept}.values())


def redacted_lines(checkout: Checkout, commit: str, old_path: str, lines: Sequence[Line]) -> list[str]:
    """As they were before the commit. Only its whole file shows whether a line is a secret."""
    if not lines:
        return []
    old = checkout.blob(f"{commit}^", old_path)
    if old.problem or len(old.data) > _MAX_BYTES:
        return []
    text = old.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    redacted = redact(text, language_of(old_path, old.data)).split("\n")
    return [shortened(redacted[line.number - 1], _LINE_CHARS) for line in lines if line.number <= len(redacted)]

"""Gives each quote in a model's prose its citation, and takes out those that the passages do not have."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex

LEFT_OUT = "[left out: not a line of this code]"
# A block or a span that the model had no tokens left to close ends with the text.
_FENCED = r"(?P<fence>`{3,}|~{3,})[\w+#-]*[ \t]*\n(?P<block>(?s:.*?))(?:^[ \t]*(?P<fence_end>(?P=fence))|\Z)"
_INDENTED = r"(?<=\n\n)(?P<indented>(?:(?: {4}|\t)(?![ \t]*(?:[-*]|\d+\.) ).*(?:\n|\Z))++)"
_SPAN = r"(?P<ticks>`++)(?P<span>[^\n]+?)(?:(?<!`)(?P<span_end>(?P=ticks))(?!`)|$)"
_IN_QUOTATION_MARKS = r'"(?P<said>[^"`\n]*+)"'
_CODE = lazy_regex("|".join((_FENCED, _INDENTED, _SPAN, _IN_QUOTATION_MARKS)), re.MULTILINE)
# What the fact check judges: a name, a path or a value.
_NAME = lazy_regex(r"""(["']?)[\w.:/@$#-]*(?:\(\))?\1""")
_CALL_OR_ASSIGNMENT = lazy_regex(r"\w\(| = ")
_LAST_WORD = lazy_regex(r"(?<!\w)\w++\Z")
_ELLIPSIS = lazy_regex(r"(?:#|//)?\s*(?:\.\.\.|…)")


class Line(NamedTuple):
    path: str  # Without one, it is not cited.
    number: int
    text: str


class QuoteCheck:
    def __init__(self, lines: Sequence[Line]) -> None:
        """The likeliest first, since a quote is cited where it is first found."""
        self._lines = [line._replace(text=_spaced(line.text)) for line in lines if line.text.strip()]

    def cited(self, prose: str) -> str:
        return _CODE.sub(self._checked, prose)

    def _checked(self, match: re.Match[str]) -> str:
        if match["indented"]:
            return self._quoted(match["indented"], is_block=True) + "\n"
        if match["span"] and _NAME.fullmatch(match["span"].strip()):
            return match[0]
        if match["said"] is None:
            code = match["span"] or match["block"]
            is_closed = match["span_end"] or match["fence_end"]
            return self._quoted(code if is_closed else without_last_word(code), is_block=not match["span"])
        is_code = _CALL_OR_ASSIGNMENT.search(match["said"]) and not _NAME.fullmatch(match["said"])
        return self._quoted(match["said"]) if is_code else match[0]

    def _quoted(self, code: str, *, is_block: bool = False) -> str:
        """Lines that follow each other share one citation. In a block, a part of a line is marked as one."""
        texts = deque(text for text in map(_spaced, code.split("\n")) if text and not _ELLIPSIS.fullmatch(text))
        written: list[str] = []
        while texts:
            run = self._longest_run(texts)
            if run:
                own = [texts.popleft() for _ in run]
                lines = map(_with_gaps, own, run) if is_block else map(_as_code, own)
                written.append("\n".join(lines) + _citation(run))
                continue
            texts.popleft()
            if written[-1:] != [LEFT_OUT]:
                written.append(LEFT_OUT)
        return "\n".join(written)

    def _longest_run(self, texts: Sequence[str]) -> list[Line]:
        """The lines that hold the first of `texts` and most of those after it. A whole line beats a part of one."""
        runs = [self._run_at(at, texts) for at, line in enumerate(self._lines) if _has(line.text, texts[0])]
        return max(runs, key=lambda run: (len(run), run[0].text == texts[0]), default=[])

    def _run_at(self, start: int, texts: Sequence[str]) -> list[Line]:
        run: list[Line] = []
        for line, text in zip(islice(self._lines, start, None), texts, strict=False):
            if not _has(line.text, text) or (run and (line.path != run[-1].path or line.number < run[-1].number)):
                break
            run.append(line)
        return run


def _citation(run: Sequence[Line]) -> str:
    if not run[0].path:
        return ""
    end = f"-{run[-1].number}" if run[1:] else ""
    return f" ({run[0].path}:{run[0].number}{end})"


def keeps_to(code: str, text: str) -> bool:
    """Whether all that `text` has in backticks is on a line of `code`. Its last span may be unfinished."""
    parts = text.split("`")
    for at in range(1, len(parts), 2):
        span, is_closed = parts[at], at + 1 < len(parts)
        if "\n" in span or (is_closed and not span.strip()) or not _has(code, span, is_whole=is_closed):
            return False
    return True


def lines_keep_to(code: str, text: str) -> bool:
    """Whether each line of `text` is on a line of `code`. Its last may be unfinished."""
    *whole, last = map(str.strip, text.split("\n"))
    return all(line and _has(code, line) for line in whole) and _has(code, last, is_whole=False)


def whole_lines(code: str, text: str) -> list[str]:
    """Those of a text that keeps to `code`, each once, and without a word that was left unfinished."""
    lines = (line if _has(code, line) else without_last_word(line) for line in map(str.strip, text.split("\n")))
    return [line for line in dict.fromkeys(lines) if line and not line.startswith("```")]


def without_last_word(text: str) -> str:
    """For a text that was cut, perhaps inside a name."""
    return _LAST_WORD.sub("", text).rstrip()


def _has(code: str, quote: str, *, is_whole: bool = True) -> bool:
    """A quote may not begin or end inside a name or a number: `limit = 10` is not in `limit = 100`."""
    if quote not in code:
        return False
    end = r"(?:\b|(?<=\W))" if is_whole else ""
    return re.search(rf"(?:\b|(?=\W)){re.escape(quote)}{end}", code) is not None


def _with_gaps(text: str, line: Line) -> str:
    before, after = ("" if is_whole else "…" for is_whole in (line.text.startswith(text), line.text.endswith(text)))
    return f"{before}{_as_code(text)}{after}"


def _as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _spaced(text: str) -> str:
    return " ".join(text.split())

"""The frames of a stack trace, in any language."""

import re
from itertools import islice
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex

_FRAME = lazy_regex(
    r'File "(?P<quoted>[^"\n]+)", line (\d{1,8})'
    r"|(?:(?<![^\s(\"'`=<\[*])|(?<=\w:)(?=\.?/[^/]))"
    # A folder's name may be in brackets, as a web framework's routes are.
    r"(?P<path>(?:[A-Za-z]:)?(?:[^\s:()\"'`=<>\[\]*]|(?<=/)[(\[]{1,2}[\w.-]{1,60}+[)\]]{1,2}){1,300})"
    r"(?::(?:line )?|\(|#L|,? (?:on )?line )(\d{1,8})"
)
_FUNCTION_AFTER = lazy_regex(r"(?:, in |:in [`'](?:\S+[#.])?)(\w+)")
_FUNCTION_BEFORE = lazy_regex(r"\b(\w++) ?\($")
# What runtimes print among the frames: indented lines, calls, and a few headings.
_PART_OF_A_TRACE = lazy_regex(
    r"\s|\W*$|(?:at |#\d+ |\[signal |created by |\S+\().*"
    r"|(?i:traceback|stack ?(?:back)?trace|call stack|goroutine \d|during handling|the above exception|exit status)"
)
_NAMES_AN_ERROR = lazy_regex(r"(?:Caused by: )?[\w.$]+(?:Error|Exception)\b")
_MAX_FRAMES = 50
_MAX_WORDS_BESIDE = 2  # As in "what is at app.py:12".


class Frame(NamedTuple):
    path: str  # As it is written.
    line: int
    function: str = ""


def frames_in(text: str) -> list[Frame]:
    """The innermost first."""
    frames = list(map(_frame, _FRAME.finditer(text)))
    # Python prints the innermost frame last, and the others print it first.
    return list(islice(dict.fromkeys(frames[::-1] if 'File "' in text else frames), _MAX_FRAMES))


def _frame(match: re.Match[str]) -> Frame:
    before = match.string[max(match.start() - 80, 0) : match.start()]
    after = match.string[match.end() : match.end() + 120]
    named = _FUNCTION_AFTER.match(after) or _FUNCTION_BEFORE.search(before)
    return Frame(match["quoted"] or match["path"], int(match[2] or match[4]), named[1] if named else "")


def without_frames(text: str) -> str:
    return _FRAME.sub(" ", text)


def is_only_a_trace(text: str) -> bool:
    """Whether it has frames and no more than the error's own message beside them."""
    lines = text.strip().split("\n")
    if len(lines) == 1:
        return len(re.findall(r"\b[^\W\d]{3,}", without_frames(text))) <= _MAX_WORDS_BESIDE or _is_printed(text)
    others = [line for line in lines if not _PART_OF_A_TRACE.match(line) and not _FRAME.search(line)]
    # Of several errors that led to one another, each has a message.
    return len(others) <= 1 or all(map(_NAMES_AN_ERROR.match, others))


def _is_printed(line: str) -> bool:
    """As a compiler or a runtime prints one frame, and not as a person asks about it."""
    return bool(re.search(r':\d+:(?!\d)|\(\d+,\d+\):|File "|\bat \S*[\w>] ?\(|(?i:error|warning|panic\w*)[: ]', line))

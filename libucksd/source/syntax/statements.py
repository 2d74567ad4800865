"""Where the statements are in formatted code, by brackets and indentation, so that any language can be cut cleanly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from libucksd.base.patterns import lazy_regex

_MAX_JOINED = 40  # Lines. A longer expression, string or comment may be cut between its lines.
_MAX_DEPTH = 40
_TOKEN = lazy_regex(
    r""""{3}|'{3}|`|/\*|(?://|(?<!\S)#(?![\[{!])|(?<!\S)-- ).*|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[(\[{}\])]"""
)
_ENDS_OF = {'"""': '"""', "'''": "'''", "`": "`", "/*": "*/"}
_GOES_ON = lazy_regex(r"(?:\\|&&|\|\||[^=!<>]=|\s[+?]|\b(?:and|or))\s*$")
_CONTINUES = lazy_regex(r"\s*(?:\??\.[^.]|->|&&|\|\||\|>|[+?:] |\{\s*$)")
_CLOSES = lazy_regex(r"\s*(?:[)\]}]|</|(?:end|fi|done|esac)\b)")
_REOPENS = lazy_regex(r"[{:(\[]\s*$")
_OUT_OF_LINE = lazy_regex(r"#\s*(?:if|el|endif|define|undef|pragma)|\w+:\s*$")  # Directives and labels.


@dataclass
class Statement:
    """Lines count from 1. Each branch of an `if` or a `try` is a statement of its own."""

    head: range  # All of a simple statement, or what opens a block.
    indent: int
    body: list["Statement"] = field(default_factory=list)
    tail: range = range(0)  # What closes the block.

    @property
    def lines(self) -> range:
        last = self.tail or (self.body[-1].lines if self.body else self.head)
        return range(self.head.start, last.stop)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def statements_in(lines: Sequence[str], numbers: range) -> list[Statement]:
    top = Statement(range(0), -1)
    around = [top]
    for group in _logical_lines(lines, numbers):
        text = lines[group.start - 1]
        indent = len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip())
        if len(around) > 1 and _OUT_OF_LINE.match(text) and around[-1].indent > 0:
            indent = around[-1].indent
        while around[-1].indent > indent or len(around) > _MAX_DEPTH:
            around.pop()
        if around[-1].indent == indent:
            before = around.pop()
            if _CLOSES.match(text) and not before.tail and not _REOPENS.search(lines[group[-1] - 1]):
                before.tail = group
                continue
        around[-1].body.append(Statement(group, indent))
        around.append(around[-1].body[-1])
    return top.body


def _logical_lines(lines: Sequence[str], numbers: range) -> Iterator[range]:
    """Lines that belong together, without the blank ones between."""
    group: list[int] = []
    for number, is_continued in _continuations(lines, numbers):
        if not is_continued:
            yield from _joined(group)
            group = []
        group.append(number)
    yield from _joined(group)


def _joined(group: list[int]) -> list[range]:
    if len(group) > _MAX_JOINED:
        return [range(number, number + 1) for number in group]
    return [range(group[0], group[-1] + 1)] if group else []


def _continuations(lines: Sequence[str], numbers: range) -> Iterator[tuple[int, bool]]:
    """Each line with text, and whether it goes on from the one above."""
    brackets: list[tuple[bool, int]] = []  # Whether it opens a block, and its line's indentation.
    awaited, goes_on = "", False  # What ends the string or comment that is open.
    above = ""
    for number in numbers:
        text = lines[number - 1]
        if not text.strip():
            continue
        indent = indent_of(text)
        # A bracket in a regular expression is never closed. The indentation shows that.
        while not awaited and brackets and indent <= brackets[-1][1] and not _CLOSES.match(text):
            brackets.pop()
        in_expression = bool(brackets) and not brackets[-1][0]
        # After the end of a rule or a block, a dot begins a selector and not the next call of a chain.
        is_chained = _CONTINUES.match(text) and not above.endswith((";", "{", "}", "*/"))
        yield number, bool(awaited or in_expression or goes_on or is_chained)
        above = text.rstrip()
        at, goes_on = 0, bool(_GOES_ON.search(text[-12:]))
        while at < len(text):
            if awaited:
                if (end := text.find(awaited, at)) < 0:
                    break
                at, awaited = end + len(awaited), ""
            if not (token := _TOKEN.search(text, at)):
                break
            at, awaited = token.end(), _ENDS_OF.get(token[0], "")
            if token[0] in "([{":
                brackets.append((token[0] == "{" and not _is_a_value(text[: token.start()], text[at:]), indent))
            elif token[0] in ")]}" and brackets:
                brackets.pop()
            elif token[0].startswith(("//", "#", "--")):
                goes_on = False


def _is_a_value(before: str, after: str) -> bool:
    """Whether a brace opens an object or a dictionary, and not a block."""
    return before.rstrip().endswith(("=", "(", "[", ",", "return")) or after.lstrip().startswith(('"', "'"))

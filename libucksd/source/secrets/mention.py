"""One occurrence of a suspicious name, and the ways of reading a value near it.

Each way takes a ceiling, which says how surely the syntax binds that value to the name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import QUOTED, Document, Span, Syntax, end_of
from libucksd.source.secrets.expressions import enclosing_calls, is_default, is_name, literals
from libucksd.source.secrets.names import STEMS, Suspicion, suspicion_of
from libucksd.source.secrets.randomness import is_noise
from libucksd.source.secrets.values import is_secret

SHELL_DEFAULT = lazy_regex(r"\$\{[\w.-]{1,80}+(?::?[-=]|:(?![?+]))(?P<value>[^{}]{1,400}+)\}")
NOT_A_LITERAL = lazy_regex(
    r"[\[{(]|<<|\*[A-Za-z_-]++$|![A-Za-z]++ "  # A collection, a heredoc, or YAML's alias or tag.
    r"|[A-Za-z_][\w.:]*+[(\[]|[a-z_]++(?:\.[A-Za-z_]++)++$"  # An expression.
)
_JUDGED_CHARS = 250
_WRAPPERS = lazy_regex(  # Calls that only convert their argument.
    r"(?i)[\s\\(]*+"
    r"(?:(?:new )?[\w.:\[\]]{0,30}?(?:encode|hash|hashpw|make|secret|secretstr|string|from|bytes?|some)\(){0,2}"
)
_NAME_PART = lazy_regex(r"[\w.-]{0,60}")
_BARE_CHARACTER = r"""(?:[^\s"'`;<\\]|\\(?![nrt"\n]))"""
_BARE, _REST_OF_BARE = lazy_regex(rf"{_BARE_CHARACTER}{{1,{_JUDGED_CHARS}}}+"), lazy_regex(rf"{_BARE_CHARACTER}*+")
_ELEMENT = lazy_regex(r"\s{0,80}+(?:<!\[CDATA\[(?P<data>[^\n\]]{1,4000}+)\]\]>|(?P<text>[^\n<]{1,4000}+)\s{0,80}+</)")
_STATEMENT_START = lazy_regex(r"(?i)[\s#;/>*-]*+(?:(?:export|env|arg|set(?:env| -\w+)?|local|readonly|define) +)?[$@]?")


@dataclass(slots=True)
class Mention:
    document: Document
    text: str
    start: int
    end: int
    name: str
    suspicion: Suspicion

    @property
    def in_code(self) -> bool:
        return self.document.syntax is Syntax.CODE

    @property
    def line_start(self) -> int:
        return self.start - len(self.document.before(self.start))

    @property
    def starts_statement(self) -> bool:
        return bool(_STATEMENT_START.fullmatch(self.document.before(self.start).rstrip("\"'")))

    def front(self, size: int) -> str:
        return self.text[max(self.start - size, 0) : self.start]

    def ends_line(self, at: int) -> bool:
        """Whether the value at `at` is the last thing on its line."""
        end = max(end_of(QUOTED, self.text, at), end_of(_BARE, self.text, at))
        return not self.text[end : end + 80].partition("\n")[0].strip(" \t;\\")

    def expression(self, at: int, *, is_bound: bool, depth: int = 0, floor: int = 0) -> Iterator[Span]:
        """A literal that is the value or its default may be any word. One deeper inside must look like a password."""
        for literal in literals(self.text, at, depth, floor):
            is_value = is_bound and _WRAPPERS.fullmatch(self.text, at, literal.start())
            if is_value or is_default(literal, self.end - 1):
                yield from self.judged(*literal.span("value"), Suspicion.ANY_VALUE)
                continue
            # What another function is given is that function's business, unless it is all that is assigned.
            calls = enclosing_calls(literal, at)
            if not is_name(literal, at) and not (calls and (depth or any("," in call for call in calls))):
                yield from self.judged(*literal.span("value"), Suspicion.IF_MIXED)

    def bare(self, at: int, ceiling: Suspicion) -> Iterator[Span]:
        """One word with no quotes, or with escaped ones."""
        if self.text.startswith('\\"', at):
            at += 2
        value = self.text[at : end_of(_BARE, self.text, at)].partition("](")[0]  # A link's target is no part of it.
        value = value.partition("&quot")[0]
        if self.front(1) in ("?", "&"):
            value = value.partition("&")[0]
        value = value.rstrip(",.:)]\\" if "{" in value else ",.:)]}\\")
        for start, end in self.unquoted(at, at + len(value), ceiling):
            yield start, end_of(_REST_OF_BARE, self.text, end) if len(value) > _JUDGED_CHARS - 10 else end

    def unquoted(self, start: int, end: int, ceiling: Suspicion) -> Iterator[Span]:
        value, in_settings = self.text[start:end], self.document.syntax is Syntax.SETTINGS
        if not NOT_A_LITERAL.match(value) or (in_settings and is_noise(value[:_JUDGED_CHARS])):
            yield from self.judged(start, end, ceiling, as_code=value.isidentifier() and not in_settings)

    def element(self, at: int) -> Iterator[Span]:
        """The text of the XML element whose tag ends at `at`."""
        if element := _ELEMENT.match(self.text, at):
            yield from self.judged(*element.span("data" if element["data"] else "text"), Suspicion.ANY_VALUE)

    def judged(self, start: int, end: int, ceiling: Suspicion, *, as_code: bool = False) -> Iterator[Span]:
        if default := SHELL_DEFAULT.fullmatch(self.text, start, end):
            start, end = default.span("value")
        value = self.text[start : min(end, start + _JUDGED_CHARS)]
        is_example = self.document.syntax is Syntax.PROSE and self.text[start - 1] in "\"'"
        if is_secret(value, min(self.suspicion, ceiling), self.name, in_code=as_code or is_example or self.in_code):
            may_be_wording = not value.isascii() or " " in value or not re.search(r"\d", value)
            if not (may_be_wording and self.document.is_catalog):
                yield start, end


def mentions(document: Document) -> Iterator[Mention]:
    text, end = document.text, 0
    for _, at in sorted(document.find_all(STEMS), key=lambda found: found[1]):
        if at >= end:
            end = end_of(_NAME_PART, text, at)
            start = at - end_of(_NAME_PART, text[max(at - 60, 0) : at][::-1], 0)
            if suspicion := suspicion_of(name := text[start:end]):
                yield Mention(document, text, start, end, name, suspicion)

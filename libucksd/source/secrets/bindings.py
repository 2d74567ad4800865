"""Finds the values that are bound to a secret's name, by what joins the two."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import QUOTED, REACH, Document, Span, Syntax, end_of
from libucksd.source.secrets.expressions import is_default, is_name, literals
from libucksd.source.secrets.mention import NOT_A_LITERAL, SHELL_DEFAULT, Mention, mentions
from libucksd.source.secrets.names import Suspicion
from libucksd.source.secrets.siblings import sibling_values
from libucksd.source.secrets.values import is_unmistakable
from libucksd.source.secrets.vaults import values_below

_ANY_VALUE, _IF_MIXED = Suspicion.ANY_VALUE, Suspicion.IF_MIXED
_JOINT = lazy_regex(
    r"""(?x) (?P<closed> ["'`] | \*\* )? [\])]{0,2} (?:
        (?P<assigns>
            (?: (?<!["']) (?:                                          # A type:
                \??:\ ? [\w&'\[\]<>|?.()\ ]{1,40}? | \ [\w*\[\]()]{1,20} (?:\ \w{1,20})?
                | \[\w{0,20}\] | \ ?\{\ ?get;[\w;\ ]{0,20}\}
            ) (?= \  | =["'] ) )??
            [ \t]{0,40}+ (?: [:?+|]{0,2} = (?![=>~])
                | => | <-(?=\ ) | ->(?=\ ") | \{(?=\ ?") )
            | [ \t]{0,40}+ : (?!:) (?:\*\*)? )
        | (?P<compares> \ ?[=!]==? | \ eq\  | \ ?(?=\|\||\?[?:]) | \ (?=or\ ) )
        | (?P<pairs> (?<![\])]) \ ?, )
        | (?P<calls> \ ?\( )
        | (?P<tag> (?: \ [\w:-]{1,30}+ = \S{1,60}? ){0,3} > )
        | (?P<follows> [ \t]++ (?: (?: is:? | to | password | \d )\  )? | (?=\n) )
    ) [ \t]{0,40}+"""
)
_PROSE = lazy_regex(r"""[A-Za-z_-]{1,15}+["'\s]""")
_NAMES_ELEMENT = lazy_regex(r"""(?:<(?:\w{1,20}+:)?|(?:name|key|id)=["'])$""")
_FIRST_OF_PAIR = lazy_regex(
    r"""(?:(?P<callee>\w{0,30}+)\(\s{0,40}+|(?P<bracket>[\[{,])\s{0,40}+"""
    r"""|(?P<word>\w{1,30}+) |\n[ \t]{0,40}+)(?:\w{1,30}+->)?(?P<quote>["':]?)$"""
)
_SETS_OR_GETS = lazy_regex(r"(?i)get|set|put|add|fetch|env|config|define|property|cmp|cpy")
_IN_FRONT = lazy_regex(r"""(["'])(?P<value>[^"'\s]{4,100}+)\1(?: ?[=!]==? ?\$?|\.equals\(|, for\w{1,30}: ")$""")
_YAML_MARK = lazy_regex(r"&\w+ +|!!\w+ +")
_REST_OF_LINE = lazy_regex(r"(?:\S|[ \t](?![ \t]{0,40}+(?:[#;\\\n]|$))){1,4000}+")
_PLURAL = lazy_regex(r"(?i)(?:password|secret|key|token|credential)s$")
_SAME_STATEMENT = lazy_regex(r"(?:[^\n;]{0,80}[{:]\n\s{0,40}+return )?[^\n;]{0,200}+")
_ONE_WORD = lazy_regex(r"""(["'])(?P<value>[^"'\s\\]{8,200}+)\1""")
_PASSES = lazy_regex(r"(?i)(?!.*(?:set|with))[\w.]*pass")  # As a function's name, the verb.
_NEXT_ITEM = lazy_regex(r"\n[ \t]{0,80}+- ++")


def bound_values(document: Document) -> Iterator[Span]:
    hidden = range(0)
    for name in mentions(document):
        if name.start not in hidden:
            for start, end in _values_of(name):
                hidden = range(start, end)
                yield start, end


def _values_of(name: Mention) -> Iterator[Span]:
    text = name.text
    if name.name.lower() == "pass" and name.front(1) == "=":
        return  # It is itself a value.
    if text.startswith("(", name.end) and _PASSES.fullmatch(name.name):
        return
    if name.name.lower() in ("pass", "pw", "pwd") and re.search(r"(?i)user|uid|login|[;(]$", name.front(80)):
        name = replace(name, suspicion=_ANY_VALUE)  # Beside a user's name, in a connection string or as an argument.
    if joint := _JOINT.match(text, name.end):
        if joint["follows"] and name.suspicion < _ANY_VALUE and _PROSE.match(text, joint.end()):
            return
        yield from _after(name, joint)
    if text.startswith(("')", '")'), name.end):  # A lookup, which a default may follow.
        for literal in literals(text, name.end + 2, 0, 0):
            if is_default(literal, name.end):
                yield from name.judged(*literal.span("value"), _ANY_VALUE)
    may_follow = name.suspicion is _ANY_VALUE or name.front(3) == ': "'
    if may_follow and (value := _IN_FRONT.search(text, max(name.start - 140, 0), name.start)):
        yield from name.judged(*value.span("value"), _IF_MIXED)
    if name.suspicion is _ANY_VALUE:
        yield from _further_on(name)
    if name.suspicion > Suspicion.IF_RANDOM or name.name.isupper():
        yield from sibling_values(name)


def _further_on(name: Mention) -> Iterator[Span]:
    """In a syntax that no rule knows, an unmistakable password on the name's line, or returned on the next."""
    for literal in _ONE_WORD.finditer(name.text, name.end + 1, end_of(_SAME_STATEMENT, name.text, name.end)):
        if is_unmistakable(literal["value"]) and not is_name(literal, name.end):
            yield from name.judged(*literal.span("value"), _IF_MIXED)


def _after(name: Mention, joint: re.Match[str]) -> Iterator[Span]:
    text, at = name.text, joint.end()
    if joint["assigns"]:
        yield from _assigned(name, joint)
    elif joint["compares"]:
        yield from name.expression(at, is_bound=False)
    elif joint["pairs"]:
        yield from _paired(name, at)
    elif joint["calls"] and (name.in_code or joint[0][0] == "("):
        first = next(literals(text, at, 1, 1), None)
        is_setter = not name.name.endswith("s") and first is not None and text.startswith(")", first.end())
        yield from name.expression(at, is_bound=is_setter, depth=1, floor=1)
    elif joint["tag"]:
        if name.name != "key" and _NAMES_ELEMENT.search(name.front(80)):
            yield from name.element(at)
    elif name.name.lower() not in ("pass", "auth") or name.ends_line(at):  # These are also words of prose.
        yield from _spaced(name, joint)


def _assigned(name: Mention, joint: re.Match[str]) -> Iterator[Span]:
    text, at, is_tight = name.text, joint.end(), joint[0] == "="
    if name.front(2) == "${":
        if default := SHELL_DEFAULT.match(text, name.start - 2):
            yield from name.judged(*default.span("value"), _ANY_VALUE)
        return
    opening, quoted = "" if joint["closed"] else name.document.opening(name.start), QUOTED.match(text, at)
    if opening and text.startswith(opening, at) and opening in "\"'`" and not (quoted and _is_one_word(quoted)):
        return  # The string that holds the name ends here, and the value is computed.
    if (
        name.in_code
        and re.fullmatch(r"\s*+(?:\w++, )++", name.document.before(name.start))
        and joint[0].startswith(" ")
    ):
        values = islice(literals(text, at, 1, 1), name.document.before(name.start).count(","), None)
        if (value := next(values, None)) and "\n" not in text[at : value.start()]:  # It is one of several targets.
            yield from name.judged(*value.span("value"), _ANY_VALUE)
        return
    yield from name.expression(at, is_bound=not (name.in_code and joint["assigns"] == " :"))
    if quoted:
        return
    if name.in_code:
        if opening or (is_tight and name.name.isupper() and name.starts_statement):
            yield from name.bare(at, _ANY_VALUE if is_tight and opening else _IF_MIXED)
    elif name.document.syntax is not Syntax.PROSE and name.starts_statement:
        yield from _setting(name, end_of(_YAML_MARK, text, at))
    else:
        yield from name.bare(at, _ANY_VALUE if is_tight or name.ends_line(at) else _IF_MIXED)


def _is_one_word(quoted: re.Match[str]) -> bool:
    """If so, the quote does open a value, and those before it were misread."""
    return bool(re.fullmatch(r"\w\S*[\w!]", quoted["value"]))


def _setting(name: Mention, at: int) -> Iterator[Span]:
    """The value of a setting that has its line to itself."""
    text = name.text
    value = text[at : end_of(_REST_OF_LINE, text, at)]
    if re.fullmatch(r"[|>][+-]?", value) or (not value and _PLURAL.search(name.name)):
        for start, end in values_below(text, name.line_start, 20 * REACH):
            if quoted := QUOTED.fullmatch(text, start, end):
                start, end = quoted.span("value")
            yield from name.judged(start, end, _ANY_VALUE if value else _IF_MIXED)
    elif " " not in value:
        quote = name.front(1)
        is_in_a_string = quote in ('"', "'") and not text.startswith(quote, name.end)
        value = value.rstrip(",;").removesuffix(quote if is_in_a_string else "")
        yield from name.unquoted(at, at + len(value), _ANY_VALUE)
    else:
        yield from name.bare(at, _ANY_VALUE if text[at - 1] == "=" else _IF_MIXED)
        if text[at - 1] == " " and name.document.syntax is Syntax.SETTINGS and not NOT_A_LITERAL.match(value):
            yield from name.judged(at, at + len(value), _ANY_VALUE)


def _paired(name: Mention, at: int) -> Iterator[Span]:
    """`("NAME", "value")`, which may also be two items of a list of names."""
    front, is_flag = _FIRST_OF_PAIR.search(name.front(80)), name.name.startswith("--")
    if not front or (is_flag and name.text.startswith("-", at + 1)):
        return
    is_constant = name.name.rpartition(".")[2].isupper() and "_" in name.name
    is_setter = bool(_SETS_OR_GETS.search(front["callee"] or front["word"] or ""))
    if front["quote"]:
        is_bound = is_flag or is_setter or (is_constant and front["callee"] is not None)
    elif is_constant or is_setter or front["bracket"] == "{":
        is_bound = name.text.startswith((")", "}"), end_of(QUOTED, name.text, at))
    else:
        return
    if name.text.startswith("\n", at):
        at += 1
    yield from name.expression(at, is_bound=is_bound)


def _spaced(name: Mention, joint: re.Match[str]) -> Iterator[Span]:
    """`NAME value`, as in a Dockerfile, a flag, a macro or SQL."""
    text, at, syntax = name.text, joint.end(), name.document.syntax
    is_flag = name.name.startswith("-") and name.front(1) in " \t\n\"'"
    if is_flag:
        at = end_of(_NEXT_ITEM, text, at)
    elif text.startswith("``", at):  # reStructuredText
        at += 1
    if at == joint.start() or text.startswith("-", at):
        return
    opening, is_statement = name.document.opening(name.start), name.ends_line(at) and name.starts_statement
    is_macro = name.front(8) == "#define "
    is_prose = syntax is Syntax.PROSE or (opening in ("#", "//") and not is_macro)
    is_sure = not is_prose and (is_statement or (is_flag and syntax is Syntax.SETTINGS))
    if quoted := QUOTED.match(text, at):
        # A keyword, as in SQL, a daemon's config or Clojure.
        is_keyword = name.name.lower() == "password" and not joint["closed"] and quoted["quote"] != "`"
        is_sure = is_sure or (name.in_code and text.startswith(")", quoted.end()) and not opening)  # Lisp
        is_sure = is_sure or (is_keyword and (quoted["quote"] == "'" or not is_prose))
        if (joint["closed"] or opening != quoted["quote"]) and (quoted["quote"] != "`" or not name.in_code):
            yield from name.judged(*quoted.span("value"), _ANY_VALUE if is_sure else _IF_MIXED)
    elif is_sure and not name.in_code:
        yield from name.bare(at, _ANY_VALUE)
    elif not is_macro and (not name.in_code or is_flag or opening or (is_statement and name.name.isupper())):
        # In a sentence, a word may end in a symbol.
        yield from (span for span in name.bare(at, _IF_MIXED) if is_flag or re.search(r"[\d:+]", text[slice(*span)]))

"""Hides the macros that stand where the grammars of C, C++ and Objective-C allow no name, such as `class API Lamp`.

A macro is known by its capitals and its place. Every repetition is bounded or possessive, so the time is linear.
"""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import blank

_MACRO = r"(?:(?:_{0,2}[A-Z][A-Z\d]*+_[A-Z\d_]++|[A-Z]{0,20}(?:API|EXPORT|EXTERN|INLINE))\b)"
_ARGUMENTS = r"(?:\((?:[^();{}]|\((?:[^();{}]|\([^();{}]{0,99}+\)){0,99}+\)){0,300}+\))"
_USE = rf"(?:{_MACRO}{_ARGUMENTS}?+)"
_QUALIFIER = r"(?:(?:static|inline|extern|const|constexpr|virtual|explicit|friend|typedef|unsigned|signed)\b)"
_KEYWORD = r"(?:(?:return|else|new|throw|case|struct|class|enum|union|if|for|while|switch)\b)"
_WORD = r"(?:[A-Za-z_][\w:]{0,80}+)"
_GAP = r"(?:\s{1,80}+)"
_START = rf"(?:^|(?<=[>\]] ))[ \t]*+(?:{_QUALIFIER} ++){{0,3}}+"
_AFTER_BRACKETS = r"(?:(?<=\))|(?<=\) const))"
_REACH = 400  # Bytes.


def _compile(pattern: str) -> re.Pattern[bytes]:
    return lazy_regex(pattern.encode(), re.MULTILINE)


_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n]){1,4}'"""
_NOT_CODE = _compile(rf"{_COMMENT}|{_STRING}|#(?:\\\n|{_COMMENT}|{_STRING}|.)*+")
_DEFINE = _compile(r"#[ \t]*+define[ \t]++\w++(?:\([^()]*+\))?[ \t]?")
# Each hides its first group.
_PLACES = [
    _compile(pattern)
    for pattern in (
        # class API Lamp {
        rf"\b(?:class|struct|union|enum) ++((?:[A-Z][A-Z\d_]{{2,}}+{_ARGUMENTS}? ++){{1,3}})"
        r"(?=(?!final\b)\w++\s*+(?:final\s*+)?[:{])",
        # API int open(
        rf"{_START}((?:{_USE}{_GAP}){{1,4}})(?={_QUALIFIER}|~|@interface|template\b|operator {_WORD}"
        rf"|(?!operator\b){_WORD}(?:<|[\s*&]{{1,80}}+[A-Za-z_]|{_ARGUMENTS}\s{{0,80}}+: ))",
        # int WINAPI open(
        rf"^[ \t]*+(?:{_QUALIFIER} ++){{0,3}}+(?!{_KEYWORD}){_WORD}[ *&]++([A-Z][A-Z\d_]{{3,}}+) ++(?={_WORD}\()",
        # int (WINAPI *open)(
        r"\(([A-Z][A-Z\d_]{3,}+) ?\* ?\w++\)\s{0,80}+\(",
        # void close() NOEXCEPT {
        rf"{_AFTER_BRACKETS} ++((?:{_USE} *+){{1,3}})(?=\{{|: |override\b)",
        # template <typename T, ENABLE_IF(T::is_small)>
        rf"(?:\b(?:typename|class)(?:\.\.\.)? \w++(?: = \w++)?|\btemplate ?<)((?:,{_GAP})?{_MACRO}{_ARGUMENTS})>",
        # (int size UNUSED)
        rf"[(,] ?(?:const )?+(?!{_KEYWORD}|{_QUALIFIER}){_WORD}[ *&]++[a-z]\w{{0,80}}+ ({_MACRO})[,)]",
        # TRY_BLOCK {
        rf"(?:^[ \t]++|\}} )({_MACRO}) \{{",
        # if CONSTEXPR (
        rf"\bif ({_MACRO}) ?\(",
        # @property int size DEPRECATED;
        rf"^(?:@property|[-+] ?\(|[ \t]*+\w++:\().{{0,400}}?(?<=[\w)]) ++((?:{_USE} *+){{1,3}})(?:[;{{]|$)",
        # (__unused id)sender
        r"\((__unused) ",
    )
]
_AFTER_A_PROTOTYPE = _compile(rf"{_AFTER_BRACKETS}{_GAP}((?:{_USE} *+){{1,3}})(?=;|= *+0;)")
_PROTOTYPE = _compile(rf"(?!return\b|else\b|case\b){_WORD}[ *&]++[\w *&:]{{1,200}}+\([^=]*+\Z")
_ALONE = _compile(rf"^([ \t]*+)({_MACRO}({_ARGUMENTS})?+)[ \t]*+$")
_ENDS_A_STATEMENT = (b";", b"{", b"}", b">", b":", b"@end")
_OPENS_A_LIST = _compile(r"(?:\benum\b[^;{}()]{0,200}|=\s{0,80})\{\Z")
_GOES_ON = _compile(r"\s{0,200}+[{,;=(.<|&*?:)]")
_A_NAME_FOLLOWS = _compile(rf"\s{{0,200}}+(?!{_KEYWORD}|break\b|{_MACRO})\w++\s{{0,80}}+[;=,\[(]")
_ENUM = _compile(rf"^[ \t]*+(typedef ++{_MACRO}\([\w ]{{1,80}}+, *+)(\w++)\)(?=\s{{0,80}}+\{{)")
# A function with a head on each side of an #else, and one body. Only the last head is left.
_TWO_HEADS = _compile(
    r"^(?P<first>#[ \t]*+if.{0,200}+\n(?=\w)[^#(]{0,200}?\b(?P<name>\w++) ?\([^#{}]{0,400}+\{?\s*+#[ \t]*+else\b.*+\n)"
    r"(?=\w)[^#(]{0,200}?\b(?P=name) ?\([^#{};]{0,400}+(?P<brace>\{\s*+)?"
    r"(?P<end>#[ \t]*+endif\b.*+)(?(brace)|(?=\s*+\{))"
)


def hide_macros(source: bytes) -> bytes:
    shown = bytearray(_NOT_CODE.sub(_without_a_body, source))
    code = bytearray(_NOT_CODE.sub(lambda found: blank(found[0]), source))

    def put(start: int, text: bytes) -> None:
        shown[start : start + len(text)] = code[start : start + len(text)] = text

    def before(found: re.Match[bytes]) -> bytes:
        return bytes(code[max(found.start() - _REACH, 0) : found.start()]).rstrip()

    for found in _TWO_HEADS.finditer(source):
        put(found.start("first"), blank(found["first"]))
        put(found.start("end"), blank(found["end"]))
    for found in _ENUM.finditer(bytes(code)):  # typedef NS_ENUM(int, Color) {
        put(found.start(1), b"enum".ljust(len(found[1])) + found[2] + b" ")
    for found in _ALONE.finditer(bytes(code)):
        if _stands_alone(found, before(found)):
            put(found.start(2), blank(found[2]))
    for place in _PLACES:
        for found in place.finditer(bytes(code)):
            put(found.start(1), blank(found[1]))
    for found in _AFTER_A_PROTOTYPE.finditer(bytes(code)):
        if _PROTOTYPE.match(before(found).rpartition(b";")[2].rpartition(b"}")[2].lstrip()):
            put(found.start(1), blank(found[1]))
    return bytes(shown)


def _without_a_body(found: re.Match[bytes]) -> bytes:
    """The grammars end a long macro at a comment, and after a fault they read it as code. Zeros keep its extent."""
    head = _DEFINE.match(found[0])
    if not head or b"\\\n" not in found[0]:
        return found[0]
    *lines, last = (b"0" * len(line) for line in found[0][head.end() :].split(b"\n"))
    body = b"".join(line[1:] + b"\\\n" if line else b"\n" for line in lines) + last
    return head[0] + body


def _stands_alone(line: re.Match[bytes], before: bytes) -> bool:
    """Whether a macro on a line of its own is a whole statement, and not a value or a type."""
    if (before and not before.endswith(_ENDS_A_STATEMENT)) or _GOES_ON.match(line.string, line.end()):
        return False
    if not line[3]:
        return not _OPENS_A_LIST.search(before) and not _A_NAME_FOLLOWS.match(line.string, line.end())
    # In a body its arguments may have calls, and the parser gets over the missing semicolon.
    return not line[1] or line[3].count(b"(") == 1

"""Cuts each statement of SCSS down to its names, since the grammar fails on maps, flags, modules and much else.

What is left is plain rules and declarations. A property that begins with one dash stands for an at-rule, as in `-use`.
"""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import blank

_STRING = rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT = lazy_regex(rb"(?s)" + _STRING + rb"|url\([^()\s]*+\)|(/\*.*?(?:\*/|\Z)|//[^\n]*+)")
_STATEMENT = lazy_regex(rb"(\s*+)((?:" + _STRING + rb"|url\([^()\s]*+\)|#\{[^{}]*+\}|[^{};])*+)([{};]|\Z)")
_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff-]*+"
_EDGE = rb"(?<![\w\x80-\xff$#.%-])"
_USE = lazy_regex(
    rb"%s(?:(%s)\.)?(?:(%s)\(|(--[\w-]++))|(?:%s(%s)\.)?(\$%s)(?!\s*:)|\n" % (_EDGE, _WORD, _WORD, _EDGE, _WORD, _WORD)
)
_SELECTOR = lazy_regex(rb"%s|(?:[.#%%]%s|&[\w-]++)(?!#\{|\\)|\n" % (_STRING, _WORD))
_AT_RULE = lazy_regex(rb"(?s)@([\w-]++)([ \t]*+(?:%s\.)?(?:%s)?)(.*)" % (_WORD, _WORD))
_DECLARATION = lazy_regex(rb"(?s)([$\w\x80-\xff-]++)\s*:(.*)")
_PLAIN = lazy_regex(rb"[$\w-]++: (?:[ \w]|(?<=[a-z])-|\$(?=[a-z]))++")
_VARIABLE = lazy_regex(rb"\$" + _WORD)
_PARAMETER = lazy_regex(rb"[(,]\s*+(\$%s)" % _WORD)
_PATH = lazy_regex(rb"(%s)(?:\s+as\s+([\w*-]+))?" % _STRING)
_MAX_NAME = 200


def simplify(source: bytes) -> bytes:
    source = _COMMENT.sub(lambda match: blank(match[0]) if match[1] else match[0], source)
    kept, parents = list[bytes](), [b""]
    for space, text, end in _STATEMENT.findall(source):
        if end == b"{":
            simple, parent = _opening(text, parents[-1])
            parents.append(parent)
        else:
            simple = _statement(text) if text else b""
        kept += (space, simple, b"\n" * (text.count(b"\n") - simple.count(b"\n")))
        if end == b"}" and len(parents) > 1:
            kept.append(b"}")
            parents.pop()
    return b"".join(kept) + b"}" * (len(parents) - 1)


def _opening(text: bytes, parent: bytes) -> tuple[bytes, bytes]:
    """With the class that `&` stands for inside it."""
    if not (at_rule := _AT_RULE.match(text)):
        names = [own for own in _SELECTOR.findall(text) if own[:1] not in b"\"'" and (parent or own[:1] != b"&")]
        names = [own.replace(b"&", parent).replace(b"%", b".") for own in names]
        last = next((own for own in reversed(names) if own != b"\n"), parent if text.startswith(b"&") else b"")
        selector = b"".join(own if own == b"\n" else own + b", " for own in names).rstrip(b", \n") or b"a"
        return selector + b" {" + _uses(text.replace(b"\n", b" ")), last[:_MAX_NAME]
    rule, name, rest = at_rule.groups()
    if rule in (b"mixin", b"function") and name.strip():
        parameters = b", ".join(_PARAMETER.findall(rest))
        head = b"@%s%s%s {" % (rule, name, b"(%s)" % parameters if parameters else b"")
        return head + _uses(_PARAMETER.sub(lambda match: blank(match[0]), rest)), b""
    if rule.endswith(b"keyframes") and name.strip():
        return b"." + name.strip() + b" {", b""
    if rule in (b"each", b"for"):
        variables, *values = re.split(rb"\s(?=in\b|from\b)", name + rest, maxsplit=1)
        return b"a {-local: %s;%s" % (b" ".join(_VARIABLE.findall(variables)) or b"0", _uses(b"".join(values))), parent
    return b"a {" + _statement(text), parent


def _statement(text: bytes) -> bytes:
    if _PLAIN.fullmatch(text):
        return text + b";"
    if declaration := _DECLARATION.match(text):
        name, value = declaration.groups()
        words = re.findall(_EDGE + _WORD + rb"(?![(.])", value) if b"animation" in name else []
        return b"%s: %s;" % (name, b" ".join([b"0", *words, _names(value)]))
    if not (at_rule := _AT_RULE.match(text)):
        return _uses(text)
    rule, name, rest = at_rule.groups()
    if rule in (b"use", b"forward", b"import"):
        paths = _PATH.findall(rest)
        return b"".join(_import(rule, *path) for path in (paths if rule == b"import" else paths[:1])) + _uses(rest)
    if rule == b"extend":
        return b"-extend: %s;" % (b" ".join(re.findall(rb"[.%%#](%s)" % _WORD, text)) or b"0")
    return _uses(name + b"(" + rest if rule == b"include" else name + rest)


def _import(rule: bytes, path: bytes, alias: bytes) -> bytes:
    if rule != b"use" or alias == b"*":
        return b"-import: %s;" % path
    return b"-use: %s %s;" % (path, alias or re.split(rb"[/:]", path[1:-1])[-1].lstrip(b"_").partition(b".")[0])


def _uses(text: bytes) -> bytes:
    names = _names(text)
    return b"-uses: %s;" % names if names.strip() else b""


def _names(text: bytes) -> bytes:
    found = []
    for module, function, custom, owner, variable in _USE.findall(text):
        name = function + b"()" if function else custom or variable or b"\n"
        found.append(b"-in(%s, %s)" % (module or owner, name) if module or owner else name)
    return b" ".join(found)

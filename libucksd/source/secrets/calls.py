"""Passwords that are known by their place among a call's arguments, as in `login("me", "...")`."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import QUOTED, Document, Span
from libucksd.source.secrets.expressions import literals
from libucksd.source.secrets.names import Suspicion
from libucksd.source.secrets.values import is_secret

# These take little but a user and a password.
_LOGS_IN = ("auth", "credential", "login", "signin", "sign_in", "authenticate", "authentication", "wifi.begin")
# These take a host, a user, a password and more.
_CONNECTS = "connect connection mysqli pdo sequelize ftp".split()
# These take a secret somewhere among other things.
_USES = "datasource database client jwt.sign jwt.encode encrypt decrypt".split()
_OPENS = lazy_regex(r"""(?:(?<=ial)s)?(?: ?= ?[(\[]|["']?(?::| =>) [(\[]|\(| (?=["'][^\n"']{1,60}+["'], ))""")
_HAS_LATER_LITERAL = lazy_regex(r"""(?s).{0,200}?,\s{0,40}+["']""")
# These take a password alone, or after a user and a colon.
_LOGIN = lazy_regex(r"""b?["'][\w.@-]{1,60}+:(?P<value>[^"'\s]{6,100}+)["']""")
_ALONE = {
    **dict.fromkeys((":auth(", ".auth("), lazy_regex(r"""["'](?P<value>[^"'\s]{6,100}+)["']\)""")),
    "crypt(": lazy_regex(r"'(?P<value>[^'\s]{6,100}+)', gen_salt"),
    **dict.fromkeys(("btoa(", "b64encode(", "base64_encode(", "encode64(", "buffer.from("), _LOGIN),
}
_BRACKETED = lazy_regex(r"[(\[{][^()\[\]{}]*+[)\]}]")
_JAVA_PASSWORD = lazy_regex(r'"(?P<value>[^"\s]{6,100}+)"\.$')


def argument_passwords(document: Document) -> Iterator[Span]:
    text = document.text
    for callee, at in document.find_all((*_LOGS_IN, *_CONNECTS, *_USES)):
        if (opens := _OPENS.match(text, at + len(callee))) and _HAS_LATER_LITERAL.match(text, opens.end()):
            depth = 1 if opens[0].strip() else 0
            yield from _later_arguments(text, opens.end(), depth, callee)
    for callee, at in document.find_all(_ALONE):
        literal = _ALONE[callee].match(text, at + len(callee))
        if literal and is_secret(literal["value"], Suspicion.ANY_VALUE, in_code=True):
            yield literal.span("value")
    for _, at in document.find_all(("tochararray(",)):
        literal = _JAVA_PASSWORD.search(text, max(at - 110, 0), at)
        if literal and "0123456789" not in literal[0] and is_secret(literal["value"], Suspicion.IF_MIXED):
            yield literal.span("value")


def _later_arguments(text: str, at: int, depth: int, callee: str) -> Iterator[Span]:
    if not depth:  # No brackets, as in Ruby.
        found = list(literals(text, text.index(",", at) + 1, 0, 0))
    else:
        found = [literal for literal in literals(text, at, depth, depth) if _follows_comma(literal, at)]
    for literal in found[:4]:
        front = _BRACKETED.sub("", QUOTED.sub('""', text[at : literal.start()]))
        if re.search(r"[(\[{:=]", front):
            continue  # It is inside another argument, or among keywords.
        is_last = not text[literal.end() : literal.end() + 40].lstrip().startswith(",")
        if callee in _LOGS_IN:
            is_sure = '""' in front and (is_last or front.count(",") > 1)
        else:
            is_sure = callee in _CONNECTS and front.count(",") == 2 and front.rstrip().endswith('"",')
        if is_secret(literal["value"], Suspicion.ANY_VALUE if is_sure else Suspicion.IF_MIXED, in_code=True):
            yield literal.span("value")


def _follows_comma(literal: re.Match[str], since: int) -> bool:
    return literal.string[since : literal.start()].rstrip().endswith(",")

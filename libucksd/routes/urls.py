"""Finds the paths and the names of routes that a file spells, in any language. They are not yet matched to routes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from libucksd.base.cache import SizedCache
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File
from libucksd.routes.blocks import openers
from libucksd.routes.paths import of_url, without_other_hosts
from libucksd.routes.route import METHODS
from libucksd.source.syntax.comments import is_comment

FILLED = "{value}"
_BEFORE, _AFTER = 120, 240  # The characters around a path in which its method is looked for.
_TO_A_USE = 600  # And those after it in which a variable that holds it may be used.
_OPTION_LINES = 30
_FILLING = (
    r"\$\{(?:[^{}\n]|\{[^{}\n]*+\}){0,200}+\}|\{\{[^{}\n]{0,200}+\}\}|<%[^%\n]{0,200}+%>|\{%[^%\n]{0,200}+%\}"
    r"|#?\{[^{}\n]{0,100}+\}|%(?:\(\w++\))?[sdv]|\$\w++(?:->\w++)*+"
)
_CODE = r"[\w$](?:[\w$]|\.(?=[\w$])|->|\((?:[^()\n]|\([^()\n]{0,80}+\)){0,120}+\)|\[[^\[\]\n]{0,40}+\])*+"
# A string that is joined to a value, and perhaps to another string after that.
_JOINT = rf"""["'`]\s*+[+.]\s*+{_CODE}\s*+[+.]\s*+["'`]"""
_PIECE = rf"{_FILLING}|{_JOINT}"
_URL = lazy_regex(
    rf"""(?:["'`]|@\{{)(?P<url>(?:{_PIECE}|[\w/.:~@=&?#,*+\[\]-]){{1,300}}+)(?:["'`(}}](?P<joined>\s*+[+.]\s*+[\w$])?)"""
)
_PIECES = lazy_regex(_PIECE)
_NAMED = lazy_regex(
    r"""(?:\{%-?\s*url\s+|\b(?:reverse(?:_lazy)?|redirect|resolve_url|url_for|url_path_for|route|to_route|path|url"""
    r"""|generateUrl|generate|redirectToRoute|urlFor|Reverse|RouteUrl|CreatedAtRoute)\(\s*)["']([\w.:-]{1,100})["']"""
    r"""|\b([a-z][a-z\d_]{0,80})_(?:path|url)\b"""
)
_VERBS = "|".join(METHODS)
_CALL = lazy_regex(
    rf"""(?i)(?:(?<![a-z])(?:http|Method)?({_VERBS}|del)(?:Json|Async|FromJsonAsync|AsJsonAsync|ForObject|ForEntity)?"""
    r"""(?:With\w{1,20})?"""
    r"""(?:<[^()\n]{0,200}>)?["']?\s*[(, ]\s*(?:\{\s*url:\s*)?"""
    r"""(?:(?:url|reverse|route|fmt\.Sprintf)\(|[\w.]+\s*[+.]\s*)?[fr$]?)$"""
)
_OPTION = lazy_regex(rf"""(?i)\b(?:method|type)["']?\s*[:=(]\s*["'{{:]*({_VERBS})\b""")
_NEXT_ARGUMENT = lazy_regex(rf"""\s*+,\s*+["']({_VERBS})["']""")
# As in `submit("POST", apiURL(id, "/sync"))`.
_EARLIER_ARGUMENT = lazy_regex(rf"""\(\s*+["']({_VERBS})["'],\s*+[\w.]++\([\w\s.,]*+$""")
_LINK = lazy_regex(
    r"""(?i)(?:\b(?:href|src|to)\s*=|(?:redirect\w{0,20}|\bgoto|visit|navigate|location\.\w+)\s*[(=])(?:->|[^<>\n]){0,20}$"""
)
_ATTRIBUTE = lazy_regex(rf"(?i)\b(?:hx-({_VERBS})|(?:form)?action)\s*=[^<>\n]{{0,20}}$")
# Elsewhere a lone word is a key, as in `cache.get("orders")`.
_SENDS_A_WORD = lazy_regex(
    r"(?:\b(?i:http|api|axios)(?:Client)?\.(?:\w{1,40}\.){0,3}(?:get|post|put|patch|delete)|(?<![\w.])post(?:With\w{1,20})?)"
    r"(?:<[^()\n]{0,80}>)?\(\s*$"
)
_OTHER_HOST = lazy_regex(r"https?://(?!localhost|127\.|\{)")
_SAMPLE_HOST = lazy_regex(r"https?://(?:[\w-]++\.){0,5}example(?:\.(?:com|org|net))?[:/]")  # RFC 2606.
_FETCH = lazy_regex(r"\bfetch\(\s*$")
_NO_REQUEST = lazy_regex(
    r"(?:\b(?:from|import|require|include|describe|it|test|mock|render|view|template|extends)\s*\(?\s*)$"
)
_IN_A_URL = lazy_regex(r"\bnew (?:URL|Uri)\(\s*$")
_ASSIGNED = lazy_regex(r"\b(\w++)\s*+(?::\s?\w++\s*+)?:?=\s*+$")
_LINK_KEY = lazy_regex(r"""\b(?:path|to|href|link|route|redirect)["']?\s*+:\s*+$""")
_URL_KEY = lazy_regex(r"\n\s*+url:\s*+$")
_PAGE_KEY = lazy_regex(r"\b(?:component|element|screen|children|loadChildren|loadComponent|lazy)\s*+:")
_PAGE_TAG = lazy_regex(r"<Route\s[^<>]{0,80}?\bpath=\{?$")
# As in `r.Post("/orders", s.orderHandler)`, on a Go router that is not known.
_GO_VERB = lazy_regex(rf"\.(?:{_VERBS}|{_VERBS.title()}|Del|Handle|HandleFunc)\($")
_GO_HANDLER = lazy_regex(r",\s*+(?:func\(|[\w.]{0,80}?[hH]andle)")
_KNOWN = SizedCache[str, Sequence["Spelled"]](300_000)


class Spelled(NamedTuple):
    line: int
    text: str  # A path in the style of `paths.py`, or a name.
    method: str | None
    is_a_name: bool = False
    is_rooted: bool = True  # Otherwise it may be added to any base.
    is_fetched: bool = False  # It is given to a function that is named after a method.
    is_a_link: bool = False  # Such as a menu's, to which no client adds its base URL.
    may_be_elsewhere: bool = False  # It has a host, and nothing is seen to send it.


def spelled_in(file: File) -> Sequence[Spelled]:
    if (known := _KNOWN.get(file.key)) is None:
        found = list(find(file.parsed.source().decode()))
        known = _KNOWN.put(file.key, found, len(found) + 1)
    return known


def find(text: str) -> Iterator[Spelled]:
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for named in _NAMED.finditer(text):
        line = bisect_right(starts, named.start())
        if not is_comment(lines[line - 1][:_BEFORE]):
            method = _method(_before(text, named), text[named.end() : named.end() + _AFTER])
            yield Spelled(line, named[1] or f"{named[2]}_path", method, is_a_name=True)
    at = 0
    while found := _URL.search(text, at):
        # The closing quote may open the next string, if this was only the code between two.
        at, line = found.end("url"), bisect_right(starts, found.start())
        written = _PIECES.sub(FILLED, found["url"])
        if "/" not in written and not _SENDS_A_WORD.search(
            _before(text, found)
        ):  # What is filled in may hold a string of its own.
            at = found.start("url")
            continue
        if is_comment(lines[line - 1][:_BEFORE]) or _NO_REQUEST.search(_before(text, found)):
            continue
        if not without_other_hosts(written):
            continue
        path = of_url(written + (FILLED if found["joined"] else ""))
        is_rooted = path.startswith("/") and not _before(text, found).rstrip().endswith(("+", "."))
        path = re.sub(r"(?<=/):\w+", FILLED, path.removeprefix(FILLED).removeprefix("./").removeprefix("~"))
        before, after = _before(text, found), text[found.end() : found.end() + _TO_A_USE]
        method = _method(*_where_it_is_sent(before, after))
        if not method and _URL_KEY.search(before):
            method = _method_of_options(lines, line)
        is_a_link = not method and bool(_LINK_KEY.search(before))
        if is_a_link and _PAGE_KEY.search(before.rpartition("{")[2] + after.partition("}")[0]):
            continue  # A front end's own table of pages.
        if _PAGE_TAG.search(before) or (_GO_HANDLER.match(after) and _GO_VERB.search(before)):
            continue
        if not method and _SAMPLE_HOST.match(written):
            continue
        is_a_url = path.startswith("/") or method or written.startswith(FILLED) or _IN_A_URL.search(before)
        if path.strip("/") and is_a_url:
            yield Spelled(
                line,
                "/" + path.lstrip("/"),
                "GET" if is_a_link else method,
                is_rooted=is_rooted,
                is_fetched=bool(_CALL.search(before)),
                is_a_link=is_a_link,
                may_be_elsewhere=not method and bool(_OTHER_HOST.match(written)),
            )


def _method_of_options(lines: Sequence[str], line: int) -> str | None:
    """That of the call whose options a line is among, as in `client.post({`."""
    opener = next(openers(lines, line, _OPTION_LINES), None)
    return _method(lines[opener - 1].rstrip().removesuffix("{")[-_AFTER:], "") if opener else None


def _where_it_is_sent(before: str, after: str) -> tuple[str, str]:
    """The text around a path, or around the first call that is given the variable which holds it."""
    before, after = _outside_a_url(before, after)
    variable = _ASSIGNED.search(before)
    if variable and not _LINK.search(before) and not _ATTRIBUTE.search(before):
        use = re.search(rf"(?:\(|\b(?:url|path):|\",)\s*+(\$?{variable[1]})\b(?=\s*+[,)]|\.toString|\.href)", after)
        if use:
            before, after = _outside_a_url(after[: use.start(1)][-_BEFORE:], after[use.end() :])
    return before, after[:_AFTER]


def _outside_a_url(before: str, after: str) -> tuple[str, str]:
    """As if `new URL(path, base)` were the path alone."""
    if made := _IN_A_URL.search(before):
        return before[: made.start()], after[len(_rest_of_call(after)) + 1 :]
    return before, after


def _before(text: str, found: re.Match[str]) -> str:
    return text[max(found.start() - _BEFORE, 0) : found.start()]


def _method(before: str, after: str) -> str | None:
    if call := _CALL.search(before):
        return "DELETE" if call[1].lower() == "del" else call[1].upper()
    if attribute := _ATTRIBUTE.search(before):
        if attribute[1]:
            return attribute[1].upper()
        # A form may ask for another method in a hidden field, so the last that is named counts.
        named = _OPTION.findall(before.rpartition("<")[2] + after.partition("</form")[0])
        hidden = re.search(rf"""(?i)method_field\(["']({_VERBS})|_method["']\s+value=["']({_VERBS})""", after)
        return (hidden[1] or hidden[2]).upper() if hidden else named[-1].upper() if named else None
    if _LINK.search(before):
        return "GET"
    arguments = _rest_of_call(after)
    option = (
        _NEXT_ARGUMENT.match(arguments)
        or _EARLIER_ARGUMENT.search(before)
        or _OPTION.search(arguments)
        or _OPTION.search(re.split(r"[{;]|\n\n", before)[-1])
    )
    if option:
        return option[1].upper()
    return "GET" if _FETCH.search(before) and "," not in arguments else None


def _rest_of_call(text: str) -> str:
    """Up to the bracket that closes what the text begins inside of."""
    depth = 0
    for mark in re.finditer(r"[({\[\]});]", text):
        depth += 1 if mark[0] in "({[" else -1 if mark[0] != ";" else 0
        if depth < 0 or (mark[0] == ";" and not depth):
            return text[: mark.start()]
    has_long_options = re.match(r"\s*+,\s*+\{", text)
    return text if has_long_options else "\n".join(text.split("\n")[:2])

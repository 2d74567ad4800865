"""URL paths in one style, and how well one fits another.

`{id}` stands for a segment or part of one, `{id?}` for one that may be missing, and `{rest...}` for any number.
`…` is text that could not be worked out.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex

HOLE = "…"
REST = "{rest...}"
MAX_CHARS = 400
_MAX_SEGMENTS = 30
_PLACEHOLDER = lazy_regex(
    r"(?P<setting>[$#]\{[^{}]*+\})"  # Spring fills these in from its config.
    r"|\{(?P<stars>\**+)(?P<braced>[\w-]*+)(?P<rule>(?:[^{}]|\{[^{}]*+\})*+)\}"
    r"|<(?:(?P<converter>\w++)(?:\([^()]*+\))?:)?(?P<angled>\w++)(?P<dots>\.\.)?>"
    r"|(?<![\w}]):(?P<colon>[^\W\d]\w*+)(?:\([^()]*+\)|\{[^{}]*+\}|<[^<>]*+>)?(?P<mark>[?*+])?"
    r"|\(\.\*\)|\*++(?P<splat>\w*+)"
)
_GROUP = lazy_regex(r"\((?:\?P?<(\w+)>|(\?:))?((?:\\.|[^()\\]|\((?:\\.|[^()\\])*+\))*+)\)(\??)")
_CLASS = lazy_regex(r"(?:\[[^\[\]]*+\]|\\[dwS])(?:[+*]|\{[\d,]*+\})?|(?<!\\)\.[*+]")
_ANY_TEXT = lazy_regex(r"\{[^{}]*\}|…")
# A public name. One with no dot, or one that is kept for tests and private networks, may be this application's.
_ELSEWHERE = lazy_regex(
    r"""(?i)\bhttps?://(?!(?:[\w-]++\.){0,5}(?:example(?:\.(?:com|org|net))?|localhost|local|test|internal)[:/])"""
    r"""(?:[\w-]++\.){1,8}[a-z]{2,}+(?=[:/])[^\s"'`]*+"""
)
_ORIGIN = lazy_regex(r"(?:[a-z]+:)?//[^/]*")


def standard(written: str) -> str:
    """A framework's spelling of a path, or of a part of one."""
    written = written[:MAX_CHARS]
    return (
        from_regex(written) if written.startswith("^") else _PLACEHOLDER.sub(_placeholder, written.replace("{$}", ""))
    )


def from_regex(pattern: str) -> str:
    text = _GROUP.sub(_group, pattern[:MAX_CHARS].removeprefix("^").removesuffix("$").removesuffix(r"\Z"))
    text = _CLASS.sub(lambda found: REST if found[0][0] == "." else "{value}", text)
    return text.replace("/?", "/").replace("\\", "")


def _group(found: re.Match[str]) -> str:
    name, is_plain, body, optional = found.groups()
    if is_plain and "|" not in body:
        return "" if optional else _GROUP.sub(_group, body)
    return "{" + (name or "value") + ("..." if body in (".*", ".+", ".*?", ".+?") else optional) + "}"


def _placeholder(found: re.Match[str]) -> str:
    if found["setting"]:
        return HOLE
    name, rule = found["braced"] or found["angled"] or found["colon"], found["rule"] or ""
    if name is None and found["braced"] is None:
        return "{" + (found["splat"] or "rest") + "...}"
    is_rest = found["stars"] or found["dots"] or found["converter"] == "path" or found["mark"] in ("*", "+")
    if is_rest or rule.replace(" ", "") in ("...", ":path", ":.*", ":.+", "=**", ":**"):
        return "{" + (name or "rest") + "...}"
    is_optional = found["mark"] == "?" or rule.endswith("?") or rule.startswith("?")
    return "{" + (name or "value") + ("?}" if is_optional else "}")


def joined(parts: Iterable[str], *, is_verbatim: bool = False) -> str:
    """Most frameworks put a slash between the parts, and take `/` under a prefix for the prefix itself."""
    own = [part for part in parts if part and (is_verbatim or part != "/")]
    text = re.sub("/+", "/", ("" if is_verbatim else "/").join(own))
    text = re.sub("…(?:/?…)*", HOLE, text)
    if f"{text}/".startswith(("/…/", "…")):
        rest = text.lstrip("/")[1:]
        return HOLE + (rest if rest.startswith("/") else f"/{rest}")
    return text if text.startswith("/") else f"/{text}"


def of_url(url: str) -> str:
    """Without its host, query and fragment."""
    origin = _ORIGIN.match(url)
    return re.split(r"#|\?(?!\})", url[origin.end() if origin else 0 :])[0]


def without_other_hosts(text: str) -> str:
    """A URL on another host is no request for a route here, whatever its path."""
    return _ELSEWHERE.sub("", text) if "://" in text else text


@lru_cache(maxsize=20_000)
def segments_of(path: str) -> tuple[str, ...]:
    return tuple(filter(None, path.split("/")))[:_MAX_SEGMENTS]


def is_fixed(segment: str) -> bool:
    return "{" not in segment and HOLE not in segment


def fixed_segments(path: str) -> list[str]:
    return [segment for segment in segments_of(path) if is_fixed(segment)]


def is_under(path: str, prefix: str) -> bool:
    """A placeholder is like any other, and a prefix that is not known is passed over."""
    ours, theirs = (
        [own if is_fixed(own) else "" for own in segments_of(one.removeprefix(HOLE))] for one in (path, prefix)
    )
    theirs = theirs[:-1] if prefix.endswith("...}") else theirs
    return ours[: len(theirs)] == theirs


class Fit(NamedTuple):
    """The greater is the better."""

    is_exact: bool = True  # Nothing had to be assumed about a part that either of them lacks.
    fixed: int = 0  # Segments that both spell out.
    is_whole: bool = True  # No placeholder took all the rest.
    closeness: int = 0

    @property
    def is_a_catch_all(self) -> bool:
        return not self.fixed and not self.is_whole

    def plus(self, other: "Fit") -> "Fit":
        is_exact, is_whole = self.is_exact and other.is_exact, self.is_whole and other.is_whole
        return Fit(is_exact, self.fixed + other.fixed, is_whole, self.closeness + other.closeness)


def fit(route: str, asked: str, *, may_lack_prefix: bool = False) -> Fit | None:
    """None if a request for the path that is asked cannot reach the route."""
    ours, theirs = segments_of(route), segments_of(asked)
    found = _fit(ours, theirs)
    if not found and may_lack_prefix and theirs:
        ends = (_fit(ours[at:], theirs) for at in range(1, len(ours)) if is_fixed(ours[at]))
        found = max((own._replace(is_exact=False) for own in ends if own), default=None)
    if not found or (not found.fixed and (not found.is_exact or (HOLE in route and theirs))):
        return None
    if found.is_a_catch_all:  # Even a route that needs a prefix is likelier to be meant.
        found = found._replace(is_exact=False)
    return found.plus(Fit(closeness=route.endswith("/") == asked.endswith("/")))


@lru_cache(maxsize=20_000)
def _fit(ours: tuple[str, ...], theirs: tuple[str, ...]) -> Fit | None:
    if not ours:
        return None if theirs else Fit()
    first, options = ours[0], list[tuple[int, Fit | None]]()
    if first == HOLE:
        options = [(count, Fit(is_exact=not count or theirs[0] == HOLE)) for count in range(len(theirs) + 1)]
    elif first.endswith("...}") and first.startswith("{"):
        options = [(count, Fit(is_whole=False)) for count in range(len(theirs) + 1)]
    else:
        options = [(1, _segment_fit(first, theirs[0]))] if theirs else []
        options += [(0, Fit(closeness=-1))] if first.startswith("{") and first.endswith("?}") else []
    fits = ((own, _fit(ours[1:], theirs[count:])) for count, own in options if own)
    return max((own.plus(rest) for own, rest in fits if rest), default=None)


def _segment_fit(ours: str, theirs: str) -> Fit | None:
    if is_fixed(ours):
        if ours.lower() == theirs.lower():
            return Fit(fixed=1, closeness=ours == theirs)
        # What is filled in at the end of a segment is often a query.
        return Fit(fixed=1, closeness=-1) if theirs[: len(ours) + 1] == ours + "{" and theirs[-1] == "}" else None
    pieces = _ANY_TEXT.split(ours)
    if not is_fixed(theirs):
        if pieces == _ANY_TEXT.split(theirs):
            return Fit(closeness=2 + (ours == theirs) + any(pieces))
        return Fit() if not any(pieces) else None
    return Fit(HOLE not in ours, closeness=any(pieces)) if _has_in_order(theirs, pieces) else None


def _has_in_order(text: str, pieces: Sequence[str]) -> bool:
    """With something between each two, and nothing around them."""
    if len(pieces) < 2 or not text.startswith(pieces[0]):
        return False
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (at := text.find(piece, at + 1)) < 0:
            return False
        at += len(piece)
    return text.endswith(pieces[-1]) and len(text) - len(pieces[-1]) > at

"""The ways in which people say which changes they mean."""

import re
from collections.abc import Callable

from libucksd.base.patterns import lazy_regex
from libucksd.changes.extent import Extent, Scope

_NUMBERS = "one two three four five six seven eight nine ten".split()
_COUNT = rf"\d{{1,6}}|{'|'.join(_NUMBERS)}|few|couple(?: of)?"
_FEW = 5
_DAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_UNIT = r"(?:minute|hour|day|week|month|year)s?"
_REV = r"[^\s.]++(?:\.[^\s.]++)*+"
OWN = r"(?:(?:all )?(?:of )?(?:the|this|these|my|our) |all )?"
WE = r"(?:i|we|you)"
CHANGES = r"(?:changes?|edits?|diff|modifications|work|patch|files)"
IN = r"(?:in|on|by|with|for|of|from|over|during) "


def number_in(written: str | None) -> int:
    written = (written or "1").lower()
    if written.isdigit():
        return max(int(written), 1)
    if written in _NUMBERS:
        return _NUMBERS.index(written) + 1
    return 2 if written.startswith("couple") else _FEW


def _ago(match: re.Match[str]) -> Scope:
    return Scope(Extent.SINCE_DATE, f"{number_in(match['count'])} {match['unit'].lower()} ago")


_Rule = tuple[str, Callable[[re.Match[str]], Scope]]
_SCOPES: tuple[_Rule, ...] = (
    (
        rf"{OWN}(?:uncommitted|local|current|pending)(?: {CHANGES})?(?: only)?"
        r"|(?:my|our|this|these|the) (?:changes?|edits?|diff|patch)"
        rf"|{OWN}work(?:ing)? ?(?:tree|copy|directory)(?: {CHANGES})?"
        rf"|since {OWN}last commit|since {WE} last committed"
        rf"|before (?:committing|pushing|{WE} (?:commit|push))|the changed code|what(?:'s| is) uncommitted"
        rf"|what {WE}(?:'ve| have)? (?:just )?changed(?: in the working tree)?"
        r"(?: but not(?: yet)? committed(?: yet)?)?",
        lambda _: Scope(Extent.LATEST),
    ),
    (
        rf"{OWN}(?P<state>staged|unstaged|untracked)(?: {CHANGES})?",
        lambda match: Scope(Extent[match["state"].upper()]),
    ),
    (
        rf"(?:{OWN}(?:current |feature )?(?:branch|pr|pull request)(?:'s)?(?: {CHANGES})? ?)?"
        rf"(?:(?:against|vs\.?|versus|(?:compared|relative) (?:to|with)|(?<=branch )(?:since|from)) (?P<old>{_REV}))?",
        lambda match: Scope(Extent.BRANCH, match["old"] or ""),
    ),
    (
        rf"{OWN}(?:last|latest|previous|most recent|newest) (?:commit|change)|this commit|last",
        lambda _: Scope(Extent.LAST_COMMITS, commits=1),
    ),
    (
        rf"{OWN}(?:last|latest|past|(?:most )?recent) (?:(?P<count>{_COUNT}) )?(?:commits?|changes)|recently|lately",
        lambda match: Scope(Extent.LAST_COMMITS, commits=number_in(match["count"] or "few")),
    ),
    (r"since (?:the )?(?:last|latest|previous) (?:release|tag|version)", lambda _: Scope(Extent.SINCE_TAG)),
    (r"(?:since )?(?:today|this morning)", lambda _: Scope(Extent.SINCE_DATE, "midnight")),
    (r"(?:since )?yesterday", lambda _: Scope(Extent.SINCE_DATE, "midnight yesterday")),
    (rf"since (?:last )?(?P<day>{_DAYS})", lambda match: Scope(Extent.SINCE_DATE, f"midnight last {match['day']}")),
    (r"since (?P<day>\d{4}-\d\d-\d\d)", lambda match: Scope(Extent.SINCE_DATE, f"{match['day']} 00:00")),
    (rf"(?:since )?(?:the )?(?:this|last|past) (?:(?P<count>{_COUNT}) )?(?P<unit>{_UNIT})", _ago),
    (rf"since (?:(?P<count>{_COUNT})|an?) (?P<unit>{_UNIT}) ago", _ago),
    (
        rf"(?P<old>{_REV})\.\.\.(?P<new>{_REV})?",
        lambda match: Scope(Extent.BRANCH, match["old"], match["new"] or "HEAD"),
    ),
    (
        rf"(?:(?:the )?(?:range|commits) )?(?P<old>{_REV})\.\.(?P<new>{_REV})?",
        lambda match: Scope(Extent.RANGE, match["old"], match["new"] or "HEAD"),
    ),
    (
        rf"(?:between|from) (?:commits? )?(?P<old>{_REV}) (?:and|to) (?P<new>{_REV})",
        lambda match: Scope(Extent.RANGE, match["old"], match["new"]),
    ),
    (
        rf"since (?:commit |tag |version |release |branch )?(?P<old>{_REV})",
        lambda match: Scope(Extent.RANGE, match["old"]),
    ),
    (rf"(?:the )?branch (?P<new>{_REV})", lambda match: Scope(Extent.BRANCH, new=match["new"])),
    (rf"the (?P<new>{_REV}) branch", lambda match: Scope(Extent.BRANCH, new=match["new"])),
    (rf"(?:the )?(?:commit|revision) (?P<new>{_REV})", lambda match: Scope(Extent.COMMIT, new=match["new"])),
    (r"(?P<new>(?=[a-f]*\d)[0-9a-f]{7,64}|(?-i:HEAD)[~^\d]*)", lambda match: Scope(Extent.COMMIT, new=match["new"])),
)
_PATTERNS = [(lazy_regex(pattern, re.IGNORECASE), scope_of) for pattern, scope_of in _SCOPES]


def scope_in(text: str) -> Scope | None:
    shorter = re.sub(rf"(?i)^(?:{IN}|after |to )?(?:{OWN}changes (?:{IN})?)?", "", text)
    for own in dict.fromkeys((text, shorter)):
        for pattern, scope_of in _PATTERNS:
            if own and (match := pattern.fullmatch(own)):
                return scope_of(match)
    return None

"""The ways in which people ask how code came to be as it is. X stands for the code."""

import re
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.history.aspect import Aspect
from libucksd.search.intents.phrasings import plain


class Asked(NamedTuple):
    subject: str
    aspect: Aspect
    is_plainly_history: bool  # Otherwise the words may be about the program's own data, as in "history of an order".
    may_be_described: bool  # Otherwise the subject must be a name, a path or a literal.
    is_about_removal: bool
    is_a_sentence: bool = False  # The subject is a whole sentence, which may name the code anywhere.
    lost: str = ""  # The words for what the subject may once have had.
    may_be_a_fault: bool = False  # Then the ranker answers, and history only adds to that.


class _Wording(NamedTuple):
    pattern: re.Pattern[str]
    aspect: Aspect
    may_be_described: bool


_BEGAN = r"(?:added|introduced|created|written|implemented|committed|merged)"
_ALTERED = r"(?:changed|modified|touched|edited|updated)"
_REWORKED = r"(?:rewritten|rewrote|refactored|renamed|moved|reverted|deprecated|disabled|replaced|fixed|broke|broken)"
_REMOVED = r"(?:removed|deleted|dropped)"
_BEGIN = r"(?:add|introduce|create|write|implement|start using)"
_ALTER = r"(?:change|modify|touch|edit|update|rewrite|refactor|rename|move|revert|deprecate|remove|delete|drop)"
_ANY = rf"(?:{_BEGAN}|{_ALTERED}|{_REWORKED}|{_REMOVED})"
_SOMEONE = r"(?:we|they|i|you|someone|somebody)"
_COMMIT = r"(?:(?:in )?(?:which|what)|(?:find )?the) (?:commits?|pr|pull request)(?: that| which)?"
_LAST = r"(?:last|most recently)"
_FIRST = r"(?: first| originally)?"
_PLACE = r"(?P<place> (?:to|in|into|from) \S+)?"
_LIKE_THIS = r"(?:like th(?:is|at)|th(?:is|at) way|the way (?:it is|it's written|they are|it does))"
_DONE = r"(?: written| done| implemented| designed| structured| built| coded)?"
_OPENING = lazy_regex(
    r"(?i)(?:(?:please|can you|could you|tell me|show me|give me|show|list|get|explain|summari[sz]e|find out"
    r"|what(?: is|'s| was| are)(?= the )|the) )*"
)
_PLEASE = lazy_regex(r"(?i),? please$")
_BETWEEN = lazy_regex(
    r"(?i)[?.;!] (?:and )?|,? and (?=(?:why|when|what|which|who|in which|by whom|since when)\b)"
    r"|, (?=(?:in )?(?:which|what) commit)"
)
_THAT = r"(?:it|th(?:is|at)(?: change| behaviou?r| code)?)"
# Clauses that ask for the history of whatever the rest of the question is about.
_FOLLOW_UP = lazy_regex(
    rf"(?i)(?:(?:in )?(?:which|what)|(?:point me (?:to|at)|show me|give me|find|name|cite) the) (?:commits?|pr)"
    rf"(?: (?:that |which )?(?:was|did|made|brought|put|took|{_ANY}) {_THAT}(?: \w+)?)?"
    r"|did it (?:ever|once|use to)(?: (?:have|do) (?:one|any|it|that))?"
    rf"|what(?: is|'s| was) the (?:story|history|background)(?: there| here| (?:behind|of) {_THAT})?"
    rf"|(?:who {_ANY}|who did) {_THAT}|by whom|(?:since )?when|(?:when|why) (?:was|did) {_THAT} (?:{_ANY}|change|done)"
)
_FOR_THE_REASON = lazy_regex(
    rf"(?i)why|what for|what(?: is|'s| was) the (?:reason|rationale|motivation)(?: \w+ {_THAT})?"
)
_WHY = lazy_regex(
    r"(?i)why (?:do|does|did|is|are|was|were|has|have)(?:n't)?\b|what(?: is|'s| was) the (?:reason|rationale) "
)
_OWN_TROUBLE = lazy_regex(r"(?i)\b(?:i|my|me)\b")
# As in "has the user ever logged in" and "why does the page no longer load".
_MAY_BE_OF_DATA = lazy_regex(r"(?i)^(?:has|have|was|were) (?!there )| no longer | lose ")
_LOST = tuple(
    lazy_regex(pattern.replace("X", "(?P<subject>.+?)").replace("Y", "(?P<lost>.+?)"), re.IGNORECASE)
    for pattern in (
        r"(?:was|were|has|have) there (?:ever|once) (?:been )?Y (?:in|on) X",
        r"(?:did|has|have|was|were) X (?:ever|once|used? to|previously) (?:have |had )?Y",
        r"(?:when|why|when and why) did X lose Y",
        r"(?:why does|why do|since when does) X no longer (?:have )?Y",
        rf"(?:when|why|when and why|{_COMMIT}) (?:was|were) (?P<lost>\S+ .+?) {_REMOVED} from X",
        rf"(?:(?:who|{_COMMIT}) {_REMOVED}|(?:when|why) did {_SOMEONE} (?:remove|drop)) (?P<lost>\S+ .+?) from X",
    )
)
_FAULT = lazy_regex(r"(?i)\b(?:fail\w*|crash\w*|bug\w*|broken?|breaks?|wrong\w*|incorrect\w*|hangs?|leak\w*|500|404)\b")
# With these, a "why" is as likely to report a fault as to ask for a design's reason.
_MAY_BE_A_FAULT = lazy_regex(
    r"(?i)n't\b|\b(?:i|my|me|not|no|never|sometimes|still|when|after|if|but|\w*errors?|\w*exceptions?|throws?|raises?"
    r"|slow\w*|null|none|nil|undefined|empty|missing|twice|lose|ignored?|unexpected\w*)\b"
)
_MOST_WHY_WORDS = 24
_OF_GIT = lazy_regex(r"(?i)\b(?:git|blame|commits?|pull request|pr|wrote|authored|when did we)\b")
_IS_REMOVAL = lazy_regex(r"(?i)\b(?:remove|delete|drop|dropp)(?:e?d)?\b")


def _wordings(aspect: Aspect, *patterns: str, may_be_described: bool = True) -> list[_Wording]:
    compiled = (lazy_regex(pattern.replace("X", "(?P<subject>.+?)"), re.IGNORECASE) for pattern in patterns)
    return [_Wording(pattern, aspect, may_be_described) for pattern in compiled]


_WORDINGS = (
    *_wordings(
        Aspect.LATEST,
        rf"(?:who|{_COMMIT}) {_LAST} (?:{_ALTERED}|worked on) X",
        rf"(?:who|{_COMMIT}) (?:{_ALTERED}|worked on) X {_LAST}",
        rf"when (?:was|were) X {_LAST} {_ALTERED}",
        rf"when (?:was|were) X {_ALTERED} {_LAST}",
        r"when did X last change",
        rf"when did {_SOMEONE} last {_ALTER} X",
        r"(?:last|latest|most recent) commit (?:to|on|of|for|that (?:changed|touched)|touching) X",
    ),
    *_wordings(
        Aspect.ORIGIN,
        rf"(?:when|why|when and why|why and when|how long ago|{_COMMIT}) (?:was|were) X{_FIRST} {_BEGAN}{_PLACE}",
        rf"(?:who|{_COMMIT}){_FIRST} {_BEGAN} X",
        rf"(?:when|why) did {_SOMEONE}{_FIRST} {_BEGIN} X",
        rf"(?:when|why|when and why) did {_SOMEONE} (?:start|begin|stop|switch|decide) X",
        rf"since when (?:do|have) {_SOMEONE} X",
        rf"{_COMMIT} (?:brought in|made|started|switched) X",
        rf"when did X (?:first appear|get {_BEGAN}){_PLACE}",
    ),
    *_wordings(
        Aspect.AUTHORS,
        rf"who{_FIRST} (?:wrote|authored|(?:has )?worked on|contributed to) X",
        r"(?:git )?blame(?: for| of| on)? X",
    ),
    *_wordings(
        Aspect.STORY,
        r"(?:full |whole )?(?:git |commit |change |revision )?history (?:of|for|behind) X",
        r"X(?:'s)? (?:git|commit) history",
        r"git (?:log|history)(?: for| of| on| --follow| -p| --oneline| --)* (?!-)X",
        r"commits (?:that |which )?(?:touch(?:ed|ing)?|chang(?:ed|ing)|modif(?:ied|ying)|shaped|for|to|on) X",
        rf"why (?:is|are|was|were) X{_DONE} {_LIKE_THIS}",
        rf"why does X look {_LIKE_THIS}",
        rf"(?:when|why|when and why|{_COMMIT}) (?:was|were) X {_ANY}{_PLACE}",
        rf"(?:who|{_COMMIT})(?: has| have)? {_ANY} X",
        rf"(?:when|why) did {_SOMEONE} {_ALTER} X",
        r"how (?:has|have|did) X (?:evolved?(?: over time)?|changed? over (?:time|the years)|come to be)",
        rf"how did X (?:get|end up) {_LIKE_THIS}",
    ),
    *_wordings(
        Aspect.STORY,
        r"X(?:'s)? history",
        r"history X",
        r"(?:when|why|how) (?:did|has|have) X changed?",
        r"why (?:is|are) X (?:here|there)",
        r"why (?:does|do) X exist",
        r"(?:story|rationale|reasoning|motivation) (?:behind|for) X",
        rf"why (?:was|were) X (?:set|{_ALTERED}|raised|lowered|increased|reduced|bumped) (?:from \S+ )?to \S+",
        may_be_described=False,
    ),
    *_wordings(Aspect.AUTHORS, r"(?:who (?:is|are) the )?authors? of X", may_be_described=False),
    *_wordings(Aspect.ORIGIN, r"how old is X", r"since when (?:does|has) X exist(?:ed)?", may_be_described=False),
)


def asked_in(text: str) -> Asked | None:
    question = _PLEASE.sub("", plain(text).replace("\u2019", "'")) if "\n" not in text.strip() else ""
    clauses, wants_commits = _BETWEEN.split(question), False
    while clauses[1:] and (_FOLLOW_UP.fullmatch(clauses[-1]) or _FOR_THE_REASON.fullmatch(clauses[-1])):
        last = clauses.pop()
        wants_commits |= bool(_FOLLOW_UP.fullmatch(last))
        question = question[: question.rindex(last)].removesuffix(" and ").rstrip("?.;!, ")
    if asked := _about_a_loss(question) or _in_one_wording(question):
        return asked
    if _FAULT.search(question):
        return None
    is_a_why = _WHY.match(question) and not clauses[1:] and len(question.split()) <= _MOST_WHY_WORDS
    if wants_commits or (is_a_why and not _MAY_BE_A_FAULT.search(question)):
        return Asked(question, Aspect.STORY, wants_commits, wants_commits, is_about_removal=False, is_a_sentence=True)
    if is_a_why and not _OWN_TROUBLE.search(question):
        return Asked(question, Aspect.STORY, False, False, False, is_a_sentence=True, may_be_a_fault=True)
    return _since(question)


def _about_a_loss(question: str) -> Asked | None:
    """One word of code that was removed is searched for as it is spelled."""
    match = next(filter(None, (pattern.fullmatch(question) for pattern in _LOST)), None)
    if not match or _OWN_TROUBLE.search(question) or _FAULT.search(question):
        return None
    is_removal, lost = _IS_REMOVAL.search(question), _OPENING.sub("", match["lost"], 1)
    if is_removal and (" " not in lost or lost[0] in "\"'`"):
        return None
    subject = _OPENING.sub("", match["subject"], 1)
    is_plain, may_be_described = bool(_OF_GIT.search(question)), not _MAY_BE_OF_DATA.search(question)
    return Asked(subject, Aspect.STORY, is_plain, may_be_described, is_about_removal=False, lost=lost)


def _since(question: str) -> Asked | None:
    """As in "when did send_mail start to retry"."""
    if re.match(r"(?i)since when |when did .+ (?:start|begin|stop|switch|become)\b", question):
        return Asked(question, Aspect.ORIGIN, True, may_be_described=False, is_about_removal=False, is_a_sentence=True)
    return None


def _in_one_wording(question: str) -> Asked | None:
    for form in (question, _OPENING.sub("", question, 1)):
        for pattern, aspect, may_be_described in _WORDINGS:
            if match := pattern.fullmatch(form):
                subject = match["subject"] + (match.groupdict().get("place") or "")
                rest = form[: match.start("subject")] + form[match.end("subject") :]
                is_plain, is_removal = bool(_OF_GIT.search(rest)), bool(_IS_REMOVAL.search(rest))
                return Asked(_OPENING.sub("", subject, 1), aspect, is_plain, may_be_described, is_removal)
    return None


def recognize(text: str) -> list[str]:
    asked = asked_in(text)
    return [asked.subject] if asked else []

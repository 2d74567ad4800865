"""The ways of asking what a change would break."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.phrasings import Phrasings, plain

_ALTER = r"(?:(?:change|rename|remove|delete|move)d?|(?:edit|refactor|touch)(?:ed)?|modif(?:y|ied)|drop(?:ped)?|make)"
_ALTERING = r"(?:changing|renaming|removing|deleting|modifying|editing|moving|refactoring|dropping)"
_ALTERED = r"(?:changes|(?:is|was|were|gets) (?:changed|renamed|removed|deleted|modified|moved))"
_BREAKS = (
    r"(?:what|which \w+|who)(?: else| code)?(?:'s)? (?:(?:would|will|could|might) )?"
    r"(?:breaks?|(?:is |are |be |gets? )?(?:affected|impacted)"
    r"|(?:do i |else )?(?:needs?|ha(?:s|ve)) to (?:change|update))"
)
_PART = (
    r"(?:the (?:signature|return (?:type|value)|type|name|behaviou?r|arguments|parameters) of )?"
    r"(?:(?:the )?(?:field|column|property|attribute|setting) )?"
)
_THEN = r"(?:'s (?:signature|return type|type|name)| (?:field|property|async|private|optional)| to \S+(?: \S+){0,5})?"
_ADD = r"add(?:ed)? an? (?:\w+ ){0,2}(?:argument|parameter|field) to"
_PLAN = r"(?:(?:i|we)(?: want| need| plan|'d like|(?:'m|'re| am| are) (?:going|about)) to|(?:if|suppose) (?:i|we))"
_AND = r"(?:[.,?:]|,? and) "
_FOLLOW_UP = (
    rf"(?:{_BREAKS}|(?:what|who)(?: else| still)? (?:depends on|uses|calls) it"
    r"|(?:what|which \w+) (?:would|will|do) (?:i|we) (?:have|need) to (?:change|update|fix))"
)
_FORMS = (
    rf"{_BREAKS} (?:if|when) (?:i|we|you) {_ALTER} {_PART}X{_THEN}",
    rf"{_BREAKS} (?:if|when) (?:i|we|you) {_ADD} X",
    rf"{_BREAKS} (?:if|when) X {_ALTERED}",
    rf"{_BREAKS} if X (?:now )?(?:returns|returned|raises|throws|takes) .+",
    rf"{_BREAKS} by (?:{_ALTERING} |(?:a )?changes? (?:to|in) ){_PART}X",
    rf"if (?:i|we) {_ALTER} {_PART}X{_THEN},? {_BREAKS}",
    rf"(?:what(?: is|'s) the )?(?:impact(?: analysis)?|blast radius) (?:of|for) (?:{_ALTERING} )?{_PART}X{_THEN}",
    rf"what (?:does|would|will) {_ALTERING} {_PART}X (?:break|affect)",
    rf"(?:is it safe to|can (?:i|we)(?: safely)?) (?:remove|delete|rename|drop) X{_THEN}(?:{_AND}{_FOLLOW_UP})?",
    rf"{_PLAN} (?:{_ALTER} {_PART}|{_ADD} )X{_THEN}{_AND}{_FOLLOW_UP}",
    rf"(?:suppose|say|if|what if) X (?:now |also )?(?:return|raise|thr[oe]w|take|took)\w* [^.?]+{_AND}{_FOLLOW_UP}",
)
_OF_A_SYMBOL = Phrasings(*_FORMS)
_PATH = r"(?:the )?(?:file )?`?(?P<name>[^\s`]+[./]\w+)`?"
_OF_A_FILE = [lazy_regex(form.replace("X", _PATH), re.IGNORECASE) for form in _FORMS]


def recognize(text: str) -> list[str]:
    question = plain(text)
    of_a_file = (form.fullmatch(question) for form in _OF_A_FILE)
    return list(dict.fromkeys([*_OF_A_SYMBOL(text), *(match["name"] for match in of_a_file if match)]))

"""The ways in which people ask for every place that has a name. X stands for it."""

import re

from libucksd.search.intents.phrasings import plain
from libucksd.source.names import looks_like_code

USES = "uses"
_SAYS_FIELD = re.compile(r"(?i) (?:field|column)\b")
_ENDINGS = ("name", "key", "flag", "option")  # They may also end the name, as in "first name".
_NOUN = rf"(?:field|column|prop(?:erty)?|attribute|setting|param(?:eter)?|variable|identifier|{'|'.join(_ENDINGS)})"
_NAME = r"(?:--|[$@:.])?[^\W\d][\w-]*+(?:(?:::|->|[.#])[\w-]++){0,4}"
_X = (
    rf"(?:the )?(?:(?P<before>{_NOUN}) )?(?P<mark>[`'\"]?)(?P<name>{_NAME}(?: \w++){{0,3}}?)(?:\(\))?(?P=mark)"
    rf"(?: (?P<after>{_NOUN}))?"
)
_ASK = r"(?:(?:find|list|show(?: me)?|give me|get|(?:what|where|which) are) )?"
_PLACE = r"(?:place|file|line|spot|location|site)"
_EVERYWHERE = rf"{_ASK}(?:every ?where|(?:every|each) {_PLACE}|all (?:of )?(?:the )?{_PLACE}s|the {_PLACE}s|places)"
_APPEARS = r"(?:appears?|occurs?|shows? up|is (?:mentioned|spell(?:ed|t)))"
_IS_USED = r"(?:is|are|gets) (?:used|referenced|touched|(?:read|set|written)(?: (?:or|and) (?:read|set|written))?)"
_USES = r"(?:uses?|using|references?|referencing|touch(?:es|ing)?|mentions?|mentioning|contains?|with|for)"
_MUST = r"(?:(?:do|would|will) (?:i|we) (?:have|need) to|(?:must|should|do) (?:i|we)|(?:needs?|has|have) to|must)"
_TO = r"(?: (?:to|as|into) \S+)?"
_ANY_SPELLING = r"(?:anywhere|everywhere|in (?:any|every|all)(?: of)?(?: its)? (?:spelling|case|form)s?)"
_WHERE = rf"(?:,? (?:{_ANY_SPELLING}|(?:in|across) (?:this|the) (?:whole )?(?:repo\w*|project|code ?base|code|app)))?"


def _compiled(*phrasings: str) -> list[re.Pattern[str]]:
    return [re.compile(phrasing.replace("X", _X) + _WHERE, re.IGNORECASE) for phrasing in phrasings]


# These ask about a spelling even if it is plain words.
_OF_ANY_WORDS = _compiled(
    rf"{_EVERYWHERE}(?: that| where)? X {_APPEARS}",
    rf"{_ASK}(?:(?:all|every|each)(?: of)? )?(?:the )?(?:occurr?ences?|mentions?|spellings?|appearances?) of X",
    rf"(?:(?:what|which)(?: all| else| files| places| lines)?|where) {_MUST} (?:touch|change|update|edit|be \w+ed)"
    rf" (?:to rename|if (?:i|we) rename|when renaming|for a rename of) X{_TO}",
    rf"(?:{_EVERYWHERE}|everything) (?:(?:i|we) (?:have|need) )?to (?:touch|change|update|edit) to rename X{_TO}",
)
# These need a name, since "where does the logo appear" is about how the code works.
_OF_A_NAME = _compiled(
    r"where(?: else| all)? does X (?:appear|occur|show up)",
    rf"(?:(?:how do i|i want to|i need to) )?rename X{_TO}",
    rf"(?:find |grep |search for )?X,? {_ANY_SPELLING}",
    r"everywhere X",
)
_OF_USES = _compiled(
    rf"{_EVERYWHERE}(?: that| where)? X {_IS_USED}",
    rf"{_EVERYWHERE}(?: that| which| where)?(?: we| i)? {_USES} X",
    rf"{_ASK}every (?:use|usage|reference) (?:of|to) X",
)
# Without the noun, these are questions for the graph.
_OF_A_FIELD = _compiled(
    rf"{_ASK}(?:all )?(?:the )?(?:uses|usages?|references) (?:of|to) X",
    r"where(?: else| all)? is X (?:used|referenced)",
)


def recognize(text: str) -> list[str]:
    """The name, and then `USES` if only its uses are asked for and it may be a function's or a type's."""
    text = plain(text)
    if _SAYS_FIELD.search(text):
        uses = _asked(text, [*_OF_USES, *_OF_A_FIELD], needs_a_name=True)
    else:
        uses = [own for name in _asked(text, _OF_USES, needs_a_name=True) for own in (name, USES)]
    return _asked(text, _OF_ANY_WORDS, needs_a_name=False) or uses or _asked(text, _OF_A_NAME, needs_a_name=True)


def _asked(text: str, phrasings: list[re.Pattern[str]], *, needs_a_name: bool) -> list[str]:
    for asked in filter(None, (phrasing.fullmatch(text) for phrasing in phrasings)):
        name, noun = asked["name"], asked["before"] or asked["after"]
        is_code = bool(asked["mark"]) or (" " not in name and (looks_like_code(name) or "-" in name))
        if not is_code and asked["after"] in _ENDINGS:
            name, noun = f"{name} {noun}", None
        if is_code or noun or not needs_a_name:
            return [name]
    return []

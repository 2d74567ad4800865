"""The ways in which people ask for every place that has a name. X stands for it."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.phrasings import plain
from libucksd.source.names import looks_like_code

USES, READS = "uses", "reads"
_SAYS_FIELD = lazy_regex(r"(?i) (?:field|column)\b")
_ENDINGS = ("name", "key", "flag", "option")  # They may also end the name, as in "first name".
_OF_WHAT = r"(?:(?:user|profile|config) (?=setting|option)|(?:database|db|json) (?=field|column))?"
_NOUN = rf"{_OF_WHAT}(?:field|column|prop(?:erty)?|attribute|setting|param(?:eter)?|variable|identifier"
_NOUN += rf"|{'|'.join(_ENDINGS)})"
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
_RENAME = r"(?:(?:how do i|(?:i|we)(?: want| need| have| would like|'d like|'re going|'m going) to) )?rename"
_RENAMING = r"(?:(?:i'm|i am|we're|we are) )?renaming"
# What an asker adds to say how thorough to be, or asks next. The reply is the same.
_QUALIFIER = lazy_regex(
    r"(?i)(?:[,:;.]| -+|) (?:(?:including|incl\.?|whatever (?:the|its)|regardless of|in (?:any|all|every)"
    r" (?:of its )?(?:spelling|cas(?:e|ing)|form)s?)\b|\((?:any|all|in|incl)).*"
    r"|(?<=everywhere)[:,] .*"
    r"|[.,;:?] (?:so |and )?(?:where are|where does it|where is it|show me|list|find|what|which)\b"
    r"[^.?]{0,40}\b(?:everywhere|places?|appears?|used|change|touch(?:ing)?|update|occurrences?)\b.*"
)
_TO = r"(?: (?:to|as|into) \S+)?"
_ANY_SPELLING = r"(?:anywhere|everywhere|in (?:any|every|all)(?: of)?(?: its)? (?:spelling|cas(?:e|ing)|form)s?)"
_WHERE = rf"(?:,? (?:{_ANY_SPELLING}|(?:in|across) (?:this|the) (?:whole )?(?:repo\w*|project|code ?base|code|app)))?"


def _compiled(*phrasings: str) -> list[re.Pattern[str]]:
    return [lazy_regex(phrasing.replace("X", _X) + _WHERE, re.IGNORECASE) for phrasing in phrasings]


# These ask about a spelling even if it is plain words.
_OF_ANY_WORDS = _compiled(
    rf"{_EVERYWHERE}(?: that| where)? X {_APPEARS}",
    rf"{_ASK}(?:(?:all|every|each)(?: of)? )?(?:the )?(?:occurr?ences?|mentions?|spellings?|appearances?) of X",
    rf"(?:(?:what|which)(?: all| else| files| places| lines)?|where) {_MUST} (?:touch|change|update|edit|be \w+ed)"
    rf" (?:to rename|if (?:i|we) rename|when renaming|for a rename of) X{_TO}",
    rf"(?:{_EVERYWHERE}|everything)(?: [\w']++){{0,6}}? (?:to rename|when renaming|if (?:i|we) rename) X{_TO}",
)
# These need a name, since "where does the logo appear" is about how the code works.
_OF_A_NAME = _compiled(
    r"where(?: else| all)? does X (?:appear|occur|show up)",
    rf"(?:{_RENAME}|{_RENAMING}) X{_TO}",
    rf"(?:find |grep |search for )?X,? {_ANY_SPELLING}",
    rf"{_EVERYWHERE} X",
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
    """The name, and then `READS` if its uses are asked for, or `USES` if it may also be a function's or a type's."""
    text = plain(text).replace("\u2019", "'")
    return _recognized(text) or _recognized(_QUALIFIER.sub("", text, 1))


def _recognized(text: str) -> list[str]:
    says_field = _SAYS_FIELD.search(text)
    used = _asked(text, [*_OF_USES, *(_OF_A_FIELD if says_field else ())], needs_a_name=True)
    uses = [*used, READS if says_field else USES] if used else []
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

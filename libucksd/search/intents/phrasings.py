"""The ways in which people ask about a symbol. X stands for its name."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.source.names import SEPARATOR

_NOUN = (
    "(?:function|method|class|type|interface|trait|protocol|struct|module|macro|variable|constant|symbol|def|fn|func)"
)
NAME = rf"[$@]?[^\W\d]\w*(?:(?:{SEPARATOR})\$?\w+)*[?!]??"
# Stylesheets, shells and Terraform have dashes in their names, and Ruby has setters.
_DASHED = rf"(?:[.#%$]|--|@@)?[^\W\d][\w-]*+(?:(?:{SEPARATOR})[\w-]++)*=?"
_WRITTEN = rf"(?:[\w./@-]+/[\w.@-]+:)?(?:{NAME}|{_DASHED})"
_WHO = r"(?:who|what|which)(?: else| code| \w+s)?(?: all)?"
_ASK = r"(?:(?:find|list|show(?: me)?|get|(?:who|what|where) are) )?(?:all )?(?:the )?"
_GO_RECEIVER = lazy_regex(r"\(\*?(\w+)\)(?=\.)")  # As in `(*Server).Run`.
_MAX_CHARS = 300


def subject(group: str) -> str:
    """The pattern for a symbol in a question, with its name in that group."""
    return rf"(?:the )?(?:{_NOUN} )?`?(?P<{group}>{_WRITTEN})(?:\([\w\s,.<>\[\]*&]*\))?`?(?: {_NOUN})?"


def plain(text: str) -> str:
    """A short question on one line, without its last marks. A long one gives nothing."""
    return " ".join(text.split()).rstrip("?.! ") if len(text) < _MAX_CHARS else ""


class Phrasings:
    def __init__(self, *patterns: str) -> None:
        filled = [pattern.replace("X", subject("name")) for pattern in patterns]
        self._patterns = [lazy_regex(rf"(?:{own})(?: in (?:this|the) \w+)? ?[?.]?", re.IGNORECASE) for own in filled]

    def __call__(self, text: str) -> list[str]:
        """The name that each phrasing which fits the whole question finds in it."""
        text = " ".join(text.split())
        if len(text) >= _MAX_CHARS:
            return []
        text = _GO_RECEIVER.sub(r"\1", text)
        matches = (pattern.fullmatch(text) for pattern in self._patterns)
        return [match["name"] for match in matches if match]


TESTS = Phrasings(
    r"(?:what|which) (?:tests?|specs?) (?:covers?|exercises?|tests?|checks?|calls?|uses?|are there for) X",
    rf"(?:{_ASK}|are there (?:any )?)(?:unit )?(?:tests?|specs?) (?:for|of|covering|that cover) X",
    r"(?:(?:where|how) )?is X (?:tested|covered)",
    r"what tests X",
)
CALLERS = Phrasings(
    rf"{_WHO} (?:calls?|invokes?|is calling|instantiates?) X",
    rf"{_ASK}(?:callers?|call ?sites?|calls) (?:of|to|for) X",
    r"(?:from )?where (?:is|does) X (?:get |being )?(?:called|invoked|instantiated)(?: from)?",
    r"X callers",
)
USES = Phrasings(
    rf"{_WHO} (?:uses?|references?|depends? on) X",
    rf"{_ASK}(?:uses|users|usages?|references) (?:of|to) X",
    r"where is X (?:used|referenced)",
)
IMPORTS = Phrasings(rf"{_WHO} imports? X", r"where is X imported", rf"{_ASK}import(?:er)?s of X")
CALLEES = Phrasings(
    r"(?:what|which)(?: \w+s)? does X (?:call|invoke)",
    rf"{_ASK}(?:callees of|(?:functions|methods) called (?:by|from|in)) X",
)
IMPLEMENTATIONS = Phrasings(
    rf"{_WHO} (?:implements?|extends?|subclass(?:es)?|overrides?|(?:inherits?|derives?) from|conforms? to) X",
    rf"{_ASK}(?:implementations|implement[eo]rs|subclasses|subtypes|overrides) of X",
    rf"{_ASK}(?:classes|types) that (?:implement|extend|inherit from) X",
)
DEFINITION = Phrasings(
    r"X",
    r"where(?: is|'s) X(?: defined| declared| implemented)?",
    rf"(?:{_ASK}(?:definition|implementation|source|code) (?:of|for)|find|show(?: me)?|what is) X",
    r"X definition",
)


_FILE = r"`?([^\s`]{1,300}?)`?"
IMPORTS_A_FILE = lazy_regex(
    rf"(?i)(?:(?:who|what|which \w+) (?:imports?|requires?|includes?) |import(?:er)?s of ){_FILE}\??"
    rf"|where is {_FILE} (?:imported|required|included)\??"
)
_USES_A_FILE = lazy_regex(rf"(?i)(?:who|what|which \w+) (?:uses?|depends? on) {_FILE}\??")


def importers(text: str) -> list[str]:
    asked = IMPORTS_A_FILE.fullmatch(text.strip()) or _USES_A_FILE.fullmatch(text.strip())
    return ["".join(asked.groups(""))] if asked else []

"""Questions about what has changed."""

import re
from collections.abc import Sequence

from libucksd.search.intents.findings import Findings
from libucksd.search.intents.phrasings import plain
from libucksd.search.search import Search

_WHEN = (
    r"(?:recently|lately|last|today|yesterday|(?:this|last) \w+|since .+|(?:in|on) (?:this|the|my) (?:last |current )?"
)
_WHEN += r"(?:\d+ )?(?:branch|commits?|pr|pull request|working tree|week|days)|in (?:commit )?[0-9a-f]{7,40})"
_FORMS = (
    rf"(?:what|which \w+)(?:'s| has| have| was| were| did (?:i|we))? (?:changed?|modif(?:y|ied))(?: {_WHEN})?",
    r"(?:show(?: me)? |what are |list |summari[sz]e |review )?(?:the |my )?"
    r"(?:recent|latest|last|uncommitted|staged|local) (?:\d+ )?(?:changes|commits?)",
    r"git (?:diff|log|status)(?: -\S+)*",
    r"(?:which|what) tests (?:should|do|must) (?:i|we) (?:need to )?run(?: now| for (?:my|this|these) changes?)?",
)
_ASKS = re.compile("|".join(_FORMS), re.IGNORECASE)


def recognize(text: str) -> list[str]:
    return [text] if _ASKS.fullmatch(plain(text)) else []


def resolve(_search: Search, _subjects: Sequence[str]) -> Findings:
    return Findings("Cannot answer: libucks does not read changes. Use `git diff` or `git log`")

"""Questions that only running the code can answer. A short refusal costs less than code that looks related."""

import re
from collections.abc import Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.findings import Findings
from libucksd.search.intents.phrasings import plain
from libucksd.search.search import Search

_FORMS = (
    r"(?:do|does|are|is) (?:all )?(?:the )?(?:tests?|test suite|build|ci) (?:pass(?:ing)?|fail(?:ing)?|green)",
    r"(?:which|what) tests (?:fail|are failing|are flaky|are slow)",
    r"what(?: is|'s) (?:the |our )?(?:test|code) coverage",
)
_ASKS = lazy_regex("|".join(_FORMS), re.IGNORECASE)


def recognize(text: str) -> list[str]:
    return [text] if _ASKS.fullmatch(plain(text)) else []


def resolve(_search: Search, _subjects: Sequence[str]) -> Findings:
    return Findings("Cannot answer: libucks does not run code")

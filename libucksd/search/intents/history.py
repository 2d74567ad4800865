"""Questions about how code came to be as it is."""

import re
from collections.abc import Sequence

from libucksd.search.intents.findings import Findings
from libucksd.search.intents.phrasings import plain
from libucksd.search.search import Search

_ALTERED = r"(?:added|changed|modified|introduced|removed|renamed|written)"
_SUBJECT = r"(?:the )?\S+(?: (?:function|method|class|file|line))?"
_FORMS = (
    r"who (?:last )?(?:wrote|authored|changed|modified|touched|added|introduced) .+",
    rf"(?:when|why) (?:was|were) .+ (?:last )?{_ALTERED}",
    rf"(?:(?:show|what is) (?:the )?)?(?:git |commit |change )?history of {_SUBJECT}",
    r"(?:which|what) commit (?:\w+ed|broke) .+",
)
_ASKS = re.compile("|".join(_FORMS), re.IGNORECASE)


def recognize(text: str) -> list[str]:
    return [text] if _ASKS.fullmatch(plain(text)) else []


def resolve(_search: Search, _subjects: Sequence[str]) -> Findings:
    return Findings("Cannot answer: libucks does not read history. Use `git log -L` or `git blame`")

"""Questions that the files as they are now cannot answer. A short refusal costs less than code that looks related."""

import re
from collections.abc import Sequence

from libucksd.search.intents.findings import Findings
from libucksd.search.search import Search

_MAX_CHARS = 200
_WHEN = (
    r"(?:recently|lately|last|today|yesterday|(?:this|last) \w+|since .+|(?:in|on) (?:this|the|my) (?:last |current )?"
)
_WHEN += r"(?:\d+ )?(?:branch|commits?|pr|pull request|working tree|week|days)|in (?:commit )?[0-9a-f]{7,40})"
_ALTERED = r"(?:added|changed|modified|introduced|removed|renamed|written)"
_SUBJECT = r"(?:the )?\S+(?: (?:function|method|class|file|line))?"
_REFUSALS = {
    "libucks does not read changes. Use `git diff` or `git log`": (
        rf"(?:what|which \w+)(?:'s| has| have| was| were| did (?:i|we))? (?:changed?|modif(?:y|ied))(?: {_WHEN})?",
        r"(?:show(?: me)? |what are |list |summari[sz]e |review )?(?:the |my )?"
        r"(?:recent|latest|last|uncommitted|staged|local) (?:\d+ )?(?:changes|commits?)",
        r"git (?:diff|log|status)(?: -\S+)*",
    ),
    "libucks does not read history. Use `git log -L` or `git blame`": (
        r"who (?:last )?(?:wrote|authored|changed|modified|touched|added|introduced) .+",
        rf"(?:when|why) (?:was|were) .+ (?:last )?{_ALTERED}",
        rf"(?:(?:show|what is) (?:the )?)?(?:git |commit |change )?history of {_SUBJECT}",
        r"(?:which|what) commit (?:\w+ed|broke) .+",
    ),
    "libucks does not run code": (
        r"(?:do|does|are|is) (?:all )?(?:the )?(?:tests?|test suite|build|ci) (?:pass(?:ing)?|fail(?:ing)?|green)",
        r"(?:which|what) tests (?:fail|are failing|are flaky|are slow)",
        r"what(?: is|'s) (?:the |our )?(?:test|code) coverage",
    ),
    'libucks does not read changes. Ask "which tests cover X" for each name that you changed': (
        r"(?:which|what) tests (?:should|do|must) (?:i|we) (?:need to )?run(?: now| for (?:my|this|these) changes?)?",
    ),
}
_PATTERNS = {refusal: re.compile("|".join(forms), re.IGNORECASE) for refusal, forms in _REFUSALS.items()}


def recognize(text: str) -> list[str]:
    plain = " ".join(text.split()).rstrip("?.! ") if len(text) <= _MAX_CHARS else ""
    return [refusal for refusal, pattern in _PATTERNS.items() if pattern.fullmatch(plain)]


def resolve(_search: Search, refusals: Sequence[str]) -> Findings:
    return Findings(f"Cannot answer: {refusals[0]}")

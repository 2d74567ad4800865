"""The ways in which people ask about changes: what they want to know, and of which changes."""

import re
from enum import Enum, auto
from typing import NamedTuple

from libucksd.changes.patches import Patch, split_diff
from libucksd.changes.scopes import Extent, Scope
from libucksd.search.intents.phrasings import plain
from libucksd.search.intents.scope_wordings import CHANGES, IN, OWN, WE, number_in, scope_in
from libucksd.source.syntax.languages import TEXT, language_of


class Want(Enum):
    CHANGES = auto()
    TESTS = auto()
    BOTH = auto()


class Asked(NamedTuple):
    want: Want
    scope: Scope = Scope(Extent.LATEST)
    subjects: tuple[str, ...] = ()  # Paths or symbols. With a scope they narrow it.
    patches: tuple[Patch, ...] = ()
    is_tentative: bool = False  # What stands as a revision may be an ordinary word.


_SURELY_A_REVISION = re.compile(
    r"(?=.*\d)[0-9a-f]{7,64}|v?\d+(?:\.\d+)+\S*|HEAD\S*|\S*(?:[~^]|@\{)\S*|origin/\S+|main|master"
)
_NAMES_A_REVISION = re.compile(r"(?i)\b(?:commit|branch|tag|since|against)\b|\.\.")
_CHANGED = r"(?:changed?|modif(?:y|ied)|touch(?:ed)?|edit(?:ed)?)"
_THINGS = r"(?:files|functions|methods|definitions|classes|symbols|code|else)"
_TESTS = r"(?:(?:unit|integration|existing) )?(?:tests?|specs?|test (?:files?|cases|suites?))"
_SHOW = (
    r"(?:(?:show|give|tell)(?: me)?|list|summari[sz]e|summary of|review|explain|describe"
    r"|what (?:is|are|were|was)|what's)"
)
_PATHS = r"(?P<paths>[^\s,]++(?:(?:,|,? and|) [^\s,]*[./_][^\s,]*+){0,20})"
_SHOULD = rf"(?:should|do|must|can|would) {WE} (?:need to |have to )?"
_MIGHT = r"(?:could|might|would|will)"
_REST = r"(?: (?P<rest>.+))?"

_OF_TESTS = (
    rf"(?:which|what) {_TESTS} (?:needs? (?:updating|to be updated)|{_SHOULD}update){_REST}",
    rf"(?:which|what) {_TESTS} (?:{_SHOULD}|to |needs? to (?:be )?|should (?:be )?)(?:re-?)?run{_REST}",
    rf"(?:(?:which|what) )?{_TESTS} (?:(?:are|is) )?(?:affected|impacted|relevant|to (?:re-?)?run)(?: to)?{_REST}",
    rf"(?:which|what) {_TESTS} (?:{_MIGHT} (?:break|fail)|covers?|exercises?|reach(?:es)?) (?P<rest>.+)",
    rf"(?:{_SHOW} |find )?(?:the )?(?:affected|impacted|relevant) {_TESTS}{_REST}",
    rf"(?:{_SHOW} |find )?(?:the )?{_TESTS} (?:for|covering) (?P<rest>.+)",
    rf"what (?:should|do) {WE} (?:need to )?(?:re-?)?test{_REST}",
)
_OF_CHANGES = (
    rf"what changes (?:(?:did|have) {WE} ma[kd]e|(?:were|have been) (?:made|introduced)|are there){_REST}",
    rf"(?:{_SHOW} )?(?:what|which)(?: {_THINGS})?(?:'s| (?:has|have|was|were|is|are|got))?"
    rf"(?: been| (?:did )?{WE}(?:'ve| have)?)?(?: just)? (?:{_CHANGED}|different){_REST}",
    rf"(?:{_SHOW} )?(?:the )?(?:changed|modified) {_THINGS}{_REST}",
)
# These say nothing of changes themselves, so what follows must.
_OF_A_SCOPE = (
    r"what changes (?:are|were) (?P<rest>.+)",
    rf"(?:what|which {_THINGS}) (?:did|does|do) (?P<rest>.+) (?:change|touch|modify|affect|break)",
    rf"what {_MIGHT} (?P<rest>.+) (?:affect|break)",
    r"what (?:did|does) (?P<rest>(?:.+ )?(?:commit|diff|patch|branch|pr)\b.*) do",
    rf"what (?:{_MIGHT} break|breaks|is affected) (?P<rest>(?:by|with|after) .+)",
    r"(?:what is the )?(?:impact|blast radius) of (?P<rest>.+)",
    r"what(?:'s| is| was) (?P<rest>(?:in |on |un|staged).*)",
    r"what(?:'s| is) new (?P<rest>(?:in|on|since) .+)",
    rf"(?:{_SHOW} )?{OWN}(?:changes|diff|commits) (?P<rest>.+)",
    r"(?:summari[sz]e|summary of|review) (?P<rest>.+)",
    rf"(?=.* )(?=.*\b(?:changes|edits|diff|commits?|files|this (?:pr|branch))\b)(?:{_SHOW} )?(?P<rest>.+)",
)
_ASKS = {Want.TESTS: _OF_TESTS, Want.CHANGES: (*_OF_CHANGES, *_OF_A_SCOPE)}
_FILLER = re.compile(r"(?i)locally|so far|now|here|in (?:this|the) (?:repo|repository|project|codebase)")
_ASIDE = re.compile(r" \(([^()]*)\)")
_AND_MORE = re.compile(
    r"(?i)(?P<first>.+?)[,?]? and (?P<more>(?:who|what|which|their|its)\b.*\b(?:call|affect|impact|break|use|test).*)"
)
_GIT = re.compile(r"git (diff|log|status|show)((?: \S+)*)")
_ABOUT_A_PASTE = re.compile(
    rf"(?i)(?:(?:please |can you )?(?:{_SHOW}|check|here is|here's) )?"
    rf"(?:{OWN}(?:following )?{CHANGES}|this)?(?: below)?"
)
_COMMIT_HEADER = re.compile(r"(?:commit|From) [0-9a-f]{7,64}\b")


_EDITING = re.compile(
    rf"(?i)(?:(?:after|if|when|before) (?:{WE} )?(?:chang|edit|modif|touch|renam|remov)\w+ "
    rf"|{IN}(?:{OWN}{CHANGES} (?:to|in) )?|to )?"
    rf"(?:the )?(?:file |function |class |method )?{_PATHS}"
)
_NARROWED = re.compile(
    r"(?i)(?:in|to|under) (?P<path>\S*[./]\S*) (?P<rest>.+)|(?P<first>.+) (?:in|under) (?P<last>\S*[./]\S*)"
)


def asked_in(text: str) -> Asked | None:
    if "\n@@" in text and (pasted := split_diff(text)).patches:
        want = _want_of_a_paste(pasted.prose)
        return want and Asked(want, patches=tuple(pasted.patches))
    question = plain(text).replace("`", "").replace("\u2019", "'")
    question = re.sub(r"(?i)^(?:please|can you|could you) |,? please$", "", question)
    if _ASIDE.search(question):
        return _asked(_ASIDE.sub(r" \1", question)) or _asked(_ASIDE.sub("", question))
    return _asked(question)


def _asked(question: str) -> Asked | None:
    if (both := _AND_MORE.fullmatch(question)) and (asked := _asked(both["first"])):
        return asked._replace(want=Want.BOTH) if "test" in both["more"] and asked.want is Want.CHANGES else asked
    if command := _GIT.fullmatch(question):
        return _git_command(command[1], command[2].split())
    for want, forms in _ASKS.items():
        for form in forms:
            match = re.fullmatch(form, question, re.IGNORECASE)
            if match and (asked := _about(want, match["rest"] or "", needs_a_scope=form in _OF_A_SCOPE)):
                # With no verb, as in "commit message", these are more likely words to look for.
                return None if asked.is_tentative and match["rest"] == question else asked
    return None


def _about(want: Want, rest: str, *, needs_a_scope: bool) -> Asked | None:
    if not rest or (not needs_a_scope and _FILLER.fullmatch(rest)):
        return Asked(want)
    paths: tuple[str, ...] = ()
    scope = scope_in(rest)
    if not scope and (narrowed := _NARROWED.fullmatch(rest)):
        scope, paths = scope_in(narrowed["rest"] or narrowed["first"]), (narrowed["path"] or narrowed["last"],)
    if scope:
        revisions = [] if scope.extent is Extent.SINCE_DATE else filter(None, (scope.old, scope.new))
        is_sure = all(map(_SURELY_A_REVISION.fullmatch, revisions)) or (
            not needs_a_scope and bool(_NAMES_A_REVISION.search(rest))
        )
        return Asked(want, scope, paths, is_tentative=not is_sure)
    # "What is changed by the installer" asks how it works.
    takes_a_subject = not needs_a_scope and (want is Want.TESTS or rest.lower().startswith(("in ", "to ")))
    if takes_a_subject and (editing := _EDITING.fullmatch(rest)):
        return Asked(want, subjects=tuple(re.split(r",? and |,? ", editing["paths"])))
    return None


def _git_command(command: str, words: list[str]) -> Asked | None:
    """Its options say how git would print the changes, and none is passed on."""
    end = words.index("--") if "--" in words else len(words)
    named = [word for word in words[:end] if word[0] != "-" and not word.isdigit()]
    revisions = [word for word in named if not word.endswith("/") and language_of(word) is TEXT]
    paths = (*(word for word in named if word not in revisions), *words[end + 1 :])
    if len(revisions) > (2 if command == "diff" else 1):
        return None
    if command == "log" and not (revisions and ".." in revisions[0]):
        count = re.search(r"(?:^| )-(?:n ?|-max-count=)?(\d{1,6})\b", " ".join(words))
        scope = Scope(Extent.LAST_COMMITS, commits=number_in(count[1] if count else "few"))
        return None if revisions or paths else Asked(Want.CHANGES, scope)
    if command == "show":
        scope = Scope(Extent.COMMIT, new=revisions[0] if revisions else "HEAD")
    elif revisions and command != "status":
        scope = (".." in revisions[0] and scope_in(revisions[0])) or Scope(
            Extent.RANGE, revisions[0], "".join(revisions[1:])
        )
    else:
        scope = Scope(Extent.STAGED if {"--staged", "--cached"} & set(words) else Extent.LATEST)
    return Asked(Want.CHANGES, scope, paths, is_tentative=not all(map(_SURELY_A_REVISION.fullmatch, revisions)))


def _want_of_a_paste(prose: str) -> Want | None:
    """None if the words around a diff ask something else, as a bug report does."""
    question = plain(prose).rstrip(":?. ")
    if _COMMIT_HEADER.match(prose) or not prose:
        return Want.CHANGES
    if question and _ABOUT_A_PASTE.fullmatch(question):
        return Want.CHANGES
    question = re.sub(
        r"(?i)\b(?:this|the following)(?: (?:diff|patch))?(?= (?:change|do|break|affect|touch)$|$)",
        "this diff",
        question,
    )
    asked = asked_in(re.sub(r"(?i) if (?:i|we) apply ", " with ", question))
    return asked.want if asked and not asked.subjects else None

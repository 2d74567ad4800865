"""The ways in which people ask about changes: what they want to know, and of which changes."""

import re
from enum import Enum, auto
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.changes.extent import Extent, Scope
from libucksd.changes.patches import Patch, split_diff
from libucksd.search.intents.changes.scope_wordings import CHANGES, IN, OWN, WE, number_in, scope_in
from libucksd.search.intents.phrasings import TESTS, plain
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
    is_about_commits: bool = False  # It speaks of a branch, and not of the work that is uncommitted.


_SURELY_A_REVISION = lazy_regex(
    r"(?=.*\d)[0-9a-f]{7,64}|v?\d+(?:\.\d+)+\S*|HEAD\S*|\S*(?:[~^]|@\{)\S*|origin/\S+|main|master"
)
_NAMES_A_REVISION = lazy_regex(r"(?i)\b(?:commit|branch|tag|since|against)\b|\.\.")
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
    rf"(?:which|what) {_TESTS} (?:needs? (?:updating|(?:re-?)?running|to be updated)|{_SHOULD}update){_REST}",
    rf"(?:which|what) {_TESTS} (?:{_MIGHT}|(?:are|is) likely to) (?:now )?(?:break|fail)(?: now)?",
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
    rf"(?:{_SHOW} )?what (?:did |does |do )?(?P<rest>(?:this|my|the) (?:branch|pr)) change[sd]?(?P<base> .+)?",
    rf"what (?:do|did) (?P<rest>{OWN}(?:\w+ )?(?:changes|edits)) do",
    r"(?:what(?: else)?|which \w+(?: and \w+)?) (?:is|are) (?:affected|impacted) (?P<rest>by .+)",
    rf"(?:what|who)(?: else)? (?:uses|calls|depends on) (?P<rest>the changed code|what {WE} changed|my changes)",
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
_FILLER = lazy_regex(r"(?i)locally|so far|now|here|in (?:this|the) (?:repo|repository|project|codebase)")
_ASIDE = lazy_regex(r" \(([^()]*)\)")
_HERE = lazy_regex(r"(?i)(?<=\w) (?:here|in (?:my|this) checkout)$")
_UNCOMMITTED = r"(?:(?:the|my|any|all) )?(?:uncommitted|local|working[ -]tree)(?: (?:changes|edits|work|stuff|files))?"
_COMMITTED = r"(?:committed(?: (?:changes|edits|work|code))?|(?:the )?commits)"
_COMMITTED_ONLY = lazy_regex(
    rf"(?i)[,;:]? (?:- )?\(?(?:{_COMMITTED} only|(?:only|just) {_COMMITTED}(?=$|[).,?])"
    rf"|(?:but )?(?:ignor(?:e|ing)|exclud(?:e|ing)|without|not(?: counting| including)?|leaving out) {_UNCOMMITTED}"
    r"(?=$|[).,?]))\)?"
)
_WITH_UNCOMMITTED = lazy_regex(
    rf"(?i)[,;:]? (?:- )?\(?(?:including|with|plus|and) {_UNCOMMITTED}(?: too)?(?=$|[).,?])\)?"
)
_FORMS = [(want, lazy_regex(form, re.IGNORECASE)) for want, forms in _ASKS.items() for form in forms]
_A_BRANCH = lazy_regex(r"(?i)\b(?:branch|pr|pull request)\b")
_ITS_COMMITS = lazy_regex(r"(?i)\b(?:the commits (?:on|in|of) (?=(?:this|my) branch)|committed (?=changes|work))")
_BETWEEN_PARTS = lazy_regex(
    r"(?i)[.?;] (?:and |also,? )?|,? and (?=(?:wh(?:at|ich|o|ere)|their|its|is|are|do|does|will|would|tell|show)\b)"
    r"|, (?=wh(?:at|ich|o)\b)"
)
_SETTING = lazy_regex(
    r"(?i)(?:given|for|(?:i|we)(?:'ve| have)(?: got| made)?(?: some)?|(?:i'm|i am|we're|we are) (?:reviewing|on))"
    r" (?P<rest>.+?)(?: here| in my checkout)?"
)
_FOLLOW_UP = lazy_regex(
    r"(?i)(?:(?:tell|show) me )?(?:who|what|which|where|their|its|is|are|do|does|will|would)\b"
    r".*\b(?:call|affect|impact|break|use|test|spec|fail|updat|depend|through|reach|touch).*"
    r"|(?:i|we) (?:don't|do not) want to run .*"
)
_GIT = lazy_regex(r"git (diff|log|status|show)((?: \S+)*)")
_ABOUT_A_PASTE = lazy_regex(
    rf"(?i)(?:(?:please |can you )?(?:{_SHOW}|check|here is|here's) )?"
    rf"(?:{OWN}(?:following )?{CHANGES}|this)?(?: below)?"
)
_COMMIT_HEADER = lazy_regex(r"(?:commit|From) [0-9a-f]{7,64}\b")


_EDITING = lazy_regex(
    rf"(?i)(?:(?:after|if|when|before) (?:{WE} )?(?:chang|edit|modif|touch|renam|remov)\w+ "
    rf"|{IN}(?:{OWN}{CHANGES} (?:to|in) )?|to )?"
    rf"(?:the )?(?:file |function |class |method )?{_PATHS}"
)
_NARROWED = lazy_regex(
    r"(?i)(?:in|to|under) (?P<path>\S*[./]\S*) (?P<rest>.+)|(?P<first>.+) (?:in|under) (?P<last>\S*[./]\S*)"
)


def asked_in(text: str) -> Asked | None:
    if "\n@@" in text and (pasted := split_diff(text)).patches:
        want = _want_of_a_paste(pasted.prose)
        return want and Asked(want, patches=tuple(pasted.patches))
    question = plain(text).replace("`", "").replace("\u2019", "'")
    question = re.sub(r"(?i)^(?:please|can you|could you) |,? please$", "", question)
    question, is_committed = _COMMITTED_ONLY.subn("", question)
    question, has_commits = _ITS_COMMITS.subn("", question)
    has_a_branch = bool(_A_BRANCH.search(question))
    question, with_uncommitted = _WITH_UNCOMMITTED.subn("", question) if has_a_branch else (question, 0)
    readings = dict.fromkeys([_ASIDE.sub(r" \1", question), _ASIDE.sub("", question)])
    asked = next(filter(None, (_asked(own) or _asked_in_parts(own) for own in readings)), None)
    if asked and asked.want is Want.CHANGES and has_a_branch and not with_uncommitted:
        asked = asked._replace(is_about_commits=True)
    return _committed(asked) if asked and (is_committed or has_commits) else asked


def _committed(asked: Asked) -> Asked:
    scope = asked.scope
    if scope.extent in (Extent.LATEST, Extent.BRANCH):
        scope = Scope(Extent.BRANCH, scope.old, scope.new or "HEAD")
    elif scope.extent is Extent.RANGE:
        scope = scope._replace(new=scope.new or "HEAD")
    return asked._replace(scope=scope)


def _asked_in_parts(question: str) -> Asked | None:
    """Each part must ask about changes, say which are meant, or follow up. Any other may be a bug report's."""
    questions, scopes, follow_ups = list[Asked](), list[Scope](), list[str]()
    for part in _BETWEEN_PARTS.split(question):
        if (setting := _SETTING.fullmatch(part)) and (scope := scope_in(setting["rest"])):
            scopes.append(scope)
        elif asked := _asked(part):
            questions.append(asked)
        elif questions and _FOLLOW_UP.fullmatch(part):
            follow_ups.append(part)
        else:
            return None
    if not questions:
        return None
    wants = {own.want for own in questions}
    wants |= {Want.TESTS for own in follow_ups if re.search(rf"(?i)\b{_TESTS}\b", own)}
    scopes = [own for own in (*(own.scope for own in questions), *scopes) if own.extent is not Extent.LATEST]
    return questions[0]._replace(
        want=wants.pop() if len(wants) == 1 else Want.BOTH,
        scope=scopes[0] if scopes else questions[0].scope,
        is_tentative=any(own.is_tentative for own in questions),
    )


def _asked(question: str) -> Asked | None:
    question = _HERE.sub("", question)
    if command := _GIT.fullmatch(question):
        return _git_command(command[1], command[2].split())
    for want, form in _FORMS:
        match = form.fullmatch(question)
        rest = "".join(filter(None, match.groupdict().values())) if match else ""
        if match and (asked := _about(want, rest, needs_a_scope=form.pattern in _OF_A_SCOPE)):
            # With no verb, as in "commit message", these are more likely words to look for.
            return None if asked.is_tentative and rest == question else asked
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


def recognize(text: str) -> list[str]:
    asked = asked_in(text)
    return [text] if asked and not _is_about_a_symbol(asked, text) else []


def _is_about_a_symbol(asked: Asked, text: str) -> bool:
    """As in "which tests cover `send`", which asks for the lines."""
    if asked.want is not Want.TESTS or len(asked.subjects) != 1 or not TESTS(text):
        return False
    return "/" not in asked.subjects[0] and language_of(asked.subjects[0]) is TEXT

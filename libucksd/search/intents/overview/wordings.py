"""The ways in which people ask about a whole project or a folder of it."""

import re
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.phrasings import plain
from libucksd.search.overview.command import Purpose
from libucksd.search.overview.topic import Topic, Topics

_NOUN = r"(?:project|repo|repositor(?:y|ie)|code ?base|code|package|library|app|application|monorepo"
_NOUN += r"|folder|directory|thing)s?"
_IT = rf"(?:(?:this|the|our|these|my) (?:whole |entire )?{_NOUN}|it|this|here)"
_FOLDER = r"(?:the )?`?(?P<folder>[\w.@()\[\]/*-]+)`?(?P<noun> (?:folder|directory|package|module))?"
_OF = rf"(?: (?:of|for|in|to) {_IT}| here)?"
_WHAT = r"(?:(?:give|show|tell)(?: me)? |what(?: is|'s| are) |describe |explain |list )?(?:an? |the |its )?"
_SHAPE = rf"(?:(?:overall|high.level|top.level|quick|brief|short|general|file|{_NOUN}) )*"
_HOW = r"(?:how (?:do|can|should|would|does) (?:i|we|you|one)|how to|(?:what(?: is|'s| are) the )?commands? to"
_HOW += r"|(?:what|which) (?:command|script)s?(?: (?:do|should) (?:i|we|you) (?:use|run) to)?)"
_TESTS = r"(?:all )?(?:the |its |our )?(?:unit )?(?:tests|test suite|specs)"
_TARGET = rf"(?: (?:{_IT}|the (?:dev(?:elopment)? )?server))?"
_PLACE = rf"(?: locally| from source| in development| for development)?{_OF}(?: locally)?"
_VERBS = {
    Purpose.TEST: rf"(?:runs?|execute) (?:{_TESTS}|an? (?:single )?test|one test)|test{_TARGET}",
    Purpose.LINT: rf"(?:lints?|format|type.?check){_TARGET}"
    r"|runs? (?:the |its )?(?:linters?|linting|lint|formatter|type.?checker)",
    Purpose.BUILD: rf"(?:builds?|compiles?){_TARGET}",
    Purpose.RUN: rf"(?:runs?|starts?|launch|serve){_TARGET}",
    Purpose.INSTALL: rf"(?:install|set ?up)(?:{_TARGET}| (?:the |its )?dependencies"
    rf"| (?:a |the |my )?dev\w* environment)|set {_IT} up",
}
_PASSIVE = {Purpose.TEST: "tested", Purpose.BUILD: "built|compiled", Purpose.RUN: "run|started", Purpose.LINT: "linted"}
_STACK = r"(?:tech(?:nology)? )?stack|technologies|(?:programming )?languages?|frameworks?|(?:main )?dependencies"
_STACK += "|libraries"
_ENTRY_POINT = rf"(?:where(?: is|'s| are) |find )?{_WHAT}(?:main |{_NOUN}(?:'s)? )?entry[ -]?point"
_CLAUSES: dict[Topic | Purpose, str] = {
    Topic.ALL: rf"what(?: is|'s| are| does| do) (?:in )?{_IT}(?: about| for| do| contain)?"
    rf"|{_WHAT}{_SHAPE}(?:overview|tour|orientation)(?: of {_IT})?|{_WHAT}{_SHAPE}(?:summary|purpose) of {_IT}"
    rf"|(?:describe|summari[sz]e|explain|introduce|tell me about|help me understand|walk me through) {_IT}(?: to me)?"
    rf"|orient me{_OF}|where (?:do|should) i (?:start|begin)(?: reading)?{_OF}|i(?:'m| am) new (?:to {_IT}|here)"
    rf"|{_NOUN} summary|what am i looking at",
    Topic.PARTS: rf"how is {_IT} (?:laid out|organi[sz]ed|structured|arranged|split up)"
    rf"|{_WHAT}{_SHAPE}(?:layout|structure|architecture){_OF}"
    rf"|{_WHAT}(?:main|major|key|core) (?:parts|components|modules|packages){_OF}",
    Topic.STACK: rf"{_WHAT}(?:(?:tech(?:nology)? )stack|main dependencies){_OF}"
    rf"|(?:what(?: is|'s| are)) (?:the|its|{_IT}'s) (?:{_STACK}){_OF}|{_WHAT}(?:{_STACK}) (?:of|for) {_IT}"
    rf"|(?:what|which) (?:{_STACK})(?: (?:and|or) (?:{_STACK}))?"
    rf" (?:(?:does|do) (?:{_IT}|we) (?:use|have)|is {_IT}(?: (?:written|built))?(?: (?:in|with|on|using))?"
    rf"|(?:is|are) used{_OF})|what(?: is|'s) {_IT} (?:written in|built (?:with|on))",
    Topic.START: rf"{_ENTRY_POINT}{_OF}|where does (?:{_IT}|execution|the program) (?:start|begin)",
    Topic.ENTRIES: rf"{_ENTRY_POINT}s{_OF}",
}
for _purpose, _verbs in _VERBS.items():
    _CLAUSES[_purpose] = rf"{_HOW} (?:{_verbs}){_PLACE}|{_WHAT}{_purpose} (?:commands|instructions){_OF}"
    _CLAUSES[_purpose] += rf"|what(?: is|'s) the {_purpose} command{_OF}"
for _purpose, _participles in _PASSIVE.items():
    _CLAUSES[_purpose] += rf"|how is {_IT} (?:{_participles})"
_CLAUSES[Purpose.TEST] += rf"|how are {_TESTS} run|run {_TESTS}|test command"

# After a first clause about the project, these need no more words.
_FOLLOWING: dict[Topic | Purpose, str] = {
    Topic.ALL: r"purpose|what it(?: is|'s| does)(?: for| about)?",
    Topic.STACK: rf"{_STACK}|what(?: it's| it is|'s it) (?:written in|built (?:with|on))",
    Topic.PARTS: r"how(?: it's| it is| is it| the code is) (?:split(?: up)?|laid out|organi[sz]ed|structured|divided)"
    r"|(?:where are |what are )?(?:the |its )?(?:main|major|key) (?:parts|components|modules|folders|directories)"
    r"|where (?:things|the main parts) (?:are|live)",
    Purpose.TEST: r"(?:the |its )?tests",
    Purpose.LINT: r"(?:the |its )?(?:linters?|linting|formatters?|type.?checks?)",
}
_END = r"(?:the )?(?:back.?end|front.?end|server|client|ui)"
_BOTH_ENDS = lazy_regex(rf",? \(?(?:for |on |in )?(?:both )?{_END} (?:and|&) {_END}\)?$", re.IGNORECASE)
_EVERYTHING: Topics = frozenset({Topic.ALL})
_PATTERNS = {topic: lazy_regex(pattern, re.IGNORECASE) for topic, pattern in _CLAUSES.items()}
_FOLLOWERS = {topic: lazy_regex(pattern, re.IGNORECASE) for topic, pattern in _FOLLOWING.items()}
_BETWEEN = lazy_regex(r"[?.,;:]? (?:and|&) |[?.,;:] ", re.IGNORECASE)
_POLITE = lazy_regex(r"^(?:(?:please|can you|could you) )+|,? please$", re.IGNORECASE)
_MAP = lazy_regex(
    rf"(?:{_WHAT}{_SHAPE}(?:buckets? )?map|(?:show me|what are) the buckets|what buckets are there){_OF}", re.IGNORECASE
)
_INSIDE = lazy_regex(rf"what(?: is|'s| lives) (?:in|inside|under) {_FOLDER}", re.IGNORECASE)
_OVERVIEW_OF = lazy_regex(rf"{_WHAT}{_SHAPE}(?:overview|tour|layout|structure|main parts) of {_FOLDER}", re.IGNORECASE)
# Of one bare word, these ask how something works.
_ABOUT_A_PATH = (
    lazy_regex(rf"what(?: is|'s| does) {_FOLDER}(?: about| for| do| contain)?", re.IGNORECASE),
    lazy_regex(rf"(?:describe|summari[sz]e|explain|tell me about) {_FOLDER}", re.IGNORECASE),
    lazy_regex(rf"how is {_FOLDER} (?:laid out|organi[sz]ed|structured)", re.IGNORECASE),
)
_IN_A_FOLDER = lazy_regex(rf"(?P<question>.+) (?:of|for|in) {_FOLDER}", re.IGNORECASE)
_ITS_TESTS = lazy_regex(rf"{_HOW} run {_FOLDER} tests", re.IGNORECASE)


class Asked(NamedTuple):
    topics: Topics
    folder: str = ""
    may_be_a_name: bool = False  # The folder is one bare word, which may as well be a definition's.


def asks_for_the_map(text: str) -> bool:
    return _MAP.fullmatch(plain(text)) is not None


def asked_in(text: str) -> Asked | None:
    question = _POLITE.sub("", plain(text).replace("\u2019", "'"))
    if topics := _topics(_BOTH_ENDS.sub("", question)):
        return Asked(topics)
    if match := _INSIDE.fullmatch(question):
        return Asked(_EVERYTHING, match["folder"])
    if match := _OVERVIEW_OF.fullmatch(question):
        return Asked(_EVERYTHING, match["folder"], may_be_a_name=not _is_a_path(match))
    for pattern in _ABOUT_A_PATH:
        if (match := pattern.fullmatch(question)) and _is_a_path(match):
            return Asked(_EVERYTHING, match["folder"])
    if match := _ITS_TESTS.fullmatch(question):
        return Asked(frozenset({Purpose.TEST}), match["folder"])
    match = _IN_A_FOLDER.fullmatch(question)
    if match and (topics := _topics(match["question"])):
        is_a_command = any(isinstance(topic, Purpose) for topic in topics)
        return Asked(topics, match["folder"], may_be_a_name=not (is_a_command or _is_a_path(match)))
    return None


def _is_a_path(match: re.Match[str]) -> bool:
    return bool(match["noun"]) or "/" in match["folder"]


def _topics(question: str) -> Topics:
    """Every clause must be about the project, or else the question is about something else."""
    if topic := _topic(question):
        return frozenset({topic})
    found = set[Topic | Purpose]()
    for clause in _BETWEEN.split(question):
        # "How do I build and test it" goes on without its opening words.
        readings = (clause, f"how do i {clause}", f"what is the {clause.removeprefix('its ')}") if found else (clause,)
        topic = next(filter(None, map(_topic, readings)), None)
        if topic is None and found:
            topic = next((own for own, pattern in _FOLLOWERS.items() if pattern.fullmatch(clause)), None)
        if topic is None:
            return frozenset()
        found.add(topic)
    return frozenset(found)


def _topic(clause: str) -> Topic | Purpose | None:
    return next((topic for topic, pattern in _PATTERNS.items() if pattern.fullmatch(clause)), None)


def recognize(text: str) -> list[str]:
    return [text] if asks_for_the_map(text) or asked_in(text) else []

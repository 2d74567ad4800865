"""The ways in which people ask for a call path, or for what happens when something is done."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.phrasings import Phrasings, plain, subject
from libucksd.search.intents.traces.phrases import REQUEST, names_in

_A, _B = (rf"(?:{subject(name)}|`?(?P<{name}_route>{REQUEST})`?)" for name in "ab")
_REACH = (
    r"(?:ever |eventually |finally |indirectly )?(?:reach|call|invoke|trigger|(?:get|lead) to|come to call"
    r"|(?:end|wind) up (?:in|at|calling|invoking|reaching))"
)
_CHAIN = r"(?:paths?|chains?(?: of calls)?|stack|trace|calls|flow|graph)"
_PATH = r"(?:(?:(?:show|give)(?: me)?|find|list|trace|follow|what(?: is|'s| are)|is there) )?"
_PATH += r"(?:the |an? |all (?:the )?)?(?:shortest |full )?(?:call |code |execution )?"
_PATHS = [
    lazy_regex(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:how )?(?:does|can|could|would) {_A} {_REACH} {_B}",
        rf"{_PATH}(?:{_CHAIN} )?(?:from|between) {_A} (?:(?:down )?to|and) {_B}",
        rf"how (?:do (?:i|we|you)|does (?:control|a request|execution)) (?:get|go) from {_A} to {_B}",
        rf"(?:how )?(?:is|does) {_B} (?:ever |get )?(?:reached|called|reachable|triggered) (?:from|by) {_A}",
        rf"(?:trace |path )?{_A} (?:->|→|=>) {_B}",
        rf"trace {_A} to {_B}",
    )
]
# An end may also be described, as in "the stop endpoint".
_X, _Y = (rf"(?P<{name}>\S++(?: \S++){{0,6}}?)" for name in "ab")
_DESCRIBED_PATHS = [
    lazy_regex(pattern, re.IGNORECASE)
    for pattern in (
        rf"how (?:does|do|can) {_X} (?:reach|(?:get|lead) to|(?:end|wind) up (?:in|at|calling|invoking)) {_Y}",
        rf"{_PATH}{_CHAIN} from {_X} (?:down )?to {_Y}",
        rf"how do (?:i|we|you) (?:get|go) from {_X} (?:down )?to {_Y}",
    )
]
FROM_A_SYMBOL = Phrasings(
    r"what happens (?:when|if|after|once) X (?:is called|is invoked|runs|is run|gets called)",
    r"what happens (?:when|if) (?:i|we|you) (?:call|run|invoke) X",
    r"what happens (?:in|inside) X",
    r"(?:trace|follow|walk(?: me)? through|step through|(?:the )?(?:call tree|call graph|flow) (?:of|from|for)) X",
)
_FROM_A_ROUTE = lazy_regex(
    rf"(?i)(?:what happens (?:on|for|at|when (?:\w+ ){{0,5}}?)|trace|follow|walk(?: me)? through) ?`?({REQUEST}?)`?"
    r"(?: is (?:called|hit|requested|sent)| arrives| comes in)?"
)
_ACTOR = r"(?:i|we|you|someone|somebody|(?:an?|the) (?:\w+ )?(?:admin\w*|client|guest|\w+[eo]r))"
_DONE = r"(?:creat|sav|delet|upload|submitt|receiv|add|remov|updat|start|publish|import|request|post|click|press)ed"
_FLOW = lazy_regex(
    r"(?:(?:explain|describe|tell me|show(?: me)?) )?"
    r"what(?: all| exactly)? (?:happens|runs|code runs)(?: [\w-]+){0,4}? (?:when|after|once) "
    rf"({_ACTOR} (?!is |are |has no |does not |doesn't |cannot ).+"
    rf"|.+ is (?:{_DONE}|sent)\b.*|.+ (?:arrives|comes in|starts).*)"
    r"|(?:trace|follow|walk(?: me)? through|step through) (?:what happens(?: [\w-]+){0,4}? (?:when|after) |how )?(.+)"
    r"|(?:(?:what is|show(?: me)?|explain|describe) )?(?:the )?(?:flow (?:of|for|when) (.+)|(.{3,60}) flow)",
    re.IGNORECASE,
)
_FILLER = lazy_regex(
    r"(?i)^(?:(?:an?|the) user|someone|somebody) |,? (?:end.to.end|step by step|arrives|comes in|flow)\b"
)
_SENTENCE_END = lazy_regex(r"(?<=[.?]) (?=[A-Z])")
_POLITE = lazy_regex(r"(?i)^(?:please |(?:can|could) you )+|,? (?:for me|please)$")
_MORE = lazy_regex(r"(?i),? (?:and|with) (?:wh\w+|how|show|give|list|(?:the )?(?:files?|lines?|call sites?))\b.*")
_ASKS_FOR_STEPS = lazy_regex(r"(?i)(?:give|show|list|name|include|i (?:want|need)|which|what|where)\b")
_SPAN = lazy_regex(
    r"(?i),? (?:from (?:the )?[\w -]{1,30}? (?:(?:all the way )?down |through )?to the \w+|end.to.end|step by step)\b,?"
)
_AFTER_A_SCENE = lazy_regex(
    r"(?i)(?:what happens|(?:walk me through|trace|explain) what happens)(?: (?:from|next|then)\b.*)?"
)
_A_REQUEST = lazy_regex(rf"(?<![\w/])`?({REQUEST}?)[`,]*(?= |$)")


def call_path(text: str) -> list[str]:
    """Where it starts and where it ends."""
    first, *others = _SENTENCE_END.split(plain(text))
    question = _MORE.sub("", _POLITE.sub("", plain(first)))
    if not all(map(_ASKS_FOR_STEPS.match, others)):
        return []
    if match := next(filter(None, (pattern.fullmatch(question) for pattern in _PATHS)), None):
        return [match[name] or match[f"{name}_route"].rstrip("`") for name in "ab"]
    match = next(filter(None, (pattern.fullmatch(question) for pattern in _DESCRIBED_PATHS)), None)
    ends = [match["a"], match["b"]] if match else []
    # With no name at either end, it is a question in words.
    return ends if any(map(names_in, ends)) else []


def flow(text: str) -> list[str]:
    """What is done, in words or by name."""
    if names := FROM_A_SYMBOL(text):
        return names
    first, *others = _SENTENCE_END.split(plain(text))
    question = _MORE.sub("", _SPAN.sub("", _POLITE.sub("", plain(first))))
    if len(others) == 1 and _AFTER_A_SCENE.fullmatch(others[0]):
        question = f"trace {question}{others[0].partition('happens')[2]}"
    elif not all(map(_ASKS_FOR_STEPS.match, others)):
        return []
    match = _FROM_A_ROUTE.fullmatch(question) or _FLOW.fullmatch(question)
    if not match:
        return []
    action = next(filter(None, match.groups()))
    request = _A_REQUEST.search(action)
    return [request[1] if request else _FILLER.sub("", action)]

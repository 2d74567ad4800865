"""The ways in which people ask about routes. U stands for a path or a URL, with or without a method before it."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from libucksd.base.patterns import lazy_regex
from libucksd.routes.paths import of_url, standard
from libucksd.routes.route import METHODS
from libucksd.search.intents.phrasings import Phrasings, plain

_METHOD = "|".join((*METHODS, "ANY"))
_REQUEST = lazy_regex(
    rf"""(?<!\S)[`"']?(?:(?P<method>{_METHOD})(?:,(?:{_METHOD}))*[`"']?"""
    r"(?: (?:requests?|calls?))?(?: (?:to|on|for|at))? )?"
    r"""[`"']?(?P<url>(?:https?://[^\s/`"']++|localhost:\d++|…)?/[^\s`"']*+|(?<=[A-Z]{3} )[\w-]++/[^\s`"']*+)[`"']?"""
    r"(?: HTTP/[\d.]+)?",
    re.IGNORECASE,
)
_CURL_URL = lazy_regex(r"""(?:https?://|localhost:)[^\s"']+""")
_CURL_METHOD = lazy_regex(rf" (?:-X ?|--request )({_METHOD})\b")
_CURL_BODY = lazy_regex(r" (?:-[dF]|--(?:data|json|form))")
_MARK = "\0"
_ROUTE = r"(?:(?:api|http|rest|web) )?(?:route|endpoint|url|uri)"
_ROUTES = rf"(?:{_ROUTE}s|url ?patterns|{_ROUTE} (?:table|list|map)|routing table|api paths)"
_CODE = rf"(?:(?:(?:request |route )?handler|view|controller)(?: function| method| action)?|action|{_ROUTE})"
_ANY_CODE = rf"(?:(?:back.?end |server )?(?:{_CODE}|function|method|code|class|file|page|component))"
_SERVES = (
    r"(?:serves?|handles?|answers?|implements?|processes|receives|renders|backs|defines|matches|responds to"
    r"|is (?:behind|for|responsible for|(?:called|hit|run|used) (?:by|for|on))|runs (?:for|on))"
)
_SERVED = r"(?:handled|served|defined|implemented|registered|declared|routed|processed|rendered|mapped)"
_NOUN = rf"(?:{_ROUTE}|path|page|(?:requests?|calls?)(?: to| for)?)"
_U = rf"(?:(?:the|an?) )?(?:{_NOUN} )?{_MARK}(?: {_NOUN})?"
_SHOW = r"(?:(?:list|show|find|get|give|print|enumerate|dump)(?: me)? |(?:what|where|which) (?:is|are) |what's )?"
_HERE = r"(?: (?:in|of|for) (?:this|the|our) (?:repo\w*|project|app\w*|serv(?:ice|er)|code ?base|api|back.?end))?"
_SIDE = r"(?:front.?end|client(?:.side)?|(?:web )?ui|js)"
_CLIENTS = rf"(?:(?:{_SIDE} )?(?:code|clients?|templates?|components?|pages?|files?|lines?)|{_SIDE})"
_GUARDS = r"(?:auth\w*|log.?in|middlewares?|guards?|permissions?)"
_CALLS = r"(?:calls?|uses?|hits?|requests?|fetch(?:es)?|links? to|posts? to|submits? to|references?|consumes?|invokes?)"


def _forms(*patterns: str) -> re.Pattern[str]:
    return lazy_regex(rf"(?:{'|'.join(patterns).replace('U', _U)}){_HERE}", re.IGNORECASE)


_HANDLER = _forms(
    rf"{_SHOW}U(?: {_CODE}| implementation| definition)?",
    rf"(?:who|what|which)(?: {_ANY_CODE})? {_SERVES} U",
    rf"{_SHOW}(?:the )?(?:{_ANY_CODE}|implementation|definition|source) "
    rf"(?:for|of|behind|serving|handling|(?:that|which) {_SERVES}) U",
    rf"(?:where|how) (?:is|are|does|do) U(?: get)? (?:{_SERVED}|go|route to|end up|live)",
    r"what does U (?:do|return|accept|map to|route to|hit)",
    r"how does U work",
    rf"(?:is there|do we have)(?: an? {_CODE} for)? U",
    r"does U exist",
    rf"(?:what|which) {_GUARDS}(?: (?:and|or) {_GUARDS})? (?:does|do|is|are|\w+s|run|apply)(?: \w+){{0,2}}? U(?: \w+)?",
    rf"{_SHOW}(?:the )?{_GUARDS} (?:for|of|on) U",
    rf"(?:does U (?:need|require) {_GUARDS}|(?:how )?is U (?:protected|authenticated|guarded|public))",
    rf"U(?: (?:{_CODE}|{_GUARDS}|callers?|and)){{1,4}}",
)
_CALLERS = _forms(
    rf"(?:who|what|which)(?: {_CLIENTS})? {_CALLS} U",
    rf"{_SHOW}(?:all )?(?:the )?(?:callers?|call ?sites?|calls|uses|users|usages?|clients|links|references) "
    r"(?:of|to|for) U",
    rf"(?:from )?where(?: in the {_CLIENTS})? is U (?:called|used|requested|fetched|linked|referenced)(?: from| to)?",
    rf"where does the {_CLIENTS} {_CALLS} U(?: from)?",
    r"what (?:breaks|would break|will break|is affected) (?:if|when) (?:i|we|you) (?:change|remove|rename|delete) U",
    r"(?:what is the )?impact of (?:changing|removing|renaming) U",
)
_TESTS = _forms(
    rf"(?:what|which) (?:tests?|specs?) (?:covers?|exercises?|tests?|checks?|{_CALLS}) U",
    rf"{_SHOW}(?:all )?(?:the )?(?:tests?|specs?) (?:for|of|covering) U",
    r"(?:(?:where|how) )?is U (?:tested|covered)",
)
_OPEN = r"(?:(?:un)?(?:protected|authenticated|guarded))"
_WORDS = r"[\w'-]+(?: [\w'-]+){0,2}?"
_EXISTING = r"(?:available|registered|defined|existing|exposed|served)"
_BEFORE = rf"(?:all (?:of )?)?(?:the |our |its )?(?:{_EXISTING} )?(?:(?P<before>{_WORDS}) )??"
_AFTER = (
    rf"(?: (?:that |which )?(?:are there|(?:are )?{_EXISTING}|exist|do we have|are"
    r"|(?:does|do) (?:this|it|we|(?:this|the) \w+) (?:have|expose|serve|define|offer|provide)))?"
    r"(?: (?:and|with) (?:their |the )?(?:handlers|views|methods|controllers))?"
    r"(?: (?:that |which )?(?:under|below|in|at|on|for|of|about|from|matching|containing|(?:start|begin)\w* with"
    rf"|relat\w+ to|deal\w* with|involv\w+) (?:the |an? )?(?:{_MARK}|(?P<file>\S*[./]\S*)|(?P<after>{_WORDS}))"
    rf"| {_MARK})??"
)
_LIST = lazy_regex(
    rf"(?:(?:what|which|how many) (?!is |are )|{_SHOW}){_BEFORE}(?:{_MARK} )?{_ROUTES}{_AFTER}{_HERE}"
    rf"|(?:list|show)(?: me)? every {_ROUTE}{_HERE}",
    re.IGNORECASE,
)
_NAMES_ROUTES = lazy_regex("(?i)rout|endpoint|ur[li]|api paths")  # Most questions can be passed over by this.
# With one of these before it, "routes" is not what is asked for.
_NOT_A_TOPIC = lazy_regex(r"(?i)\b(?:how|why|when|where|does|do|is|are|can|not|to|in|for|with|of|fix|add|parse\w*)\b")
TO_A_SYMBOL = Phrasings(
    rf"(?:what|which) {_ROUTE}s? (?:leads? to|reach(?:es)?|calls?|uses?|hits?|maps? to|triggers?|invokes?|ends? up in"
    r"|go(?:es)? to|points? (?:to|at)|(?:is|are) (?:served|handled) by|serves?|exposes?) X",
    rf"(?:what|which) {_ROUTE}s? does X (?:serve|handle|answer)",
    rf"(?:what is |what's |show(?: me)? |find )?(?:the )?{_ROUTE} (?:of|for|to) X",
    rf"(?:list |show(?: me)? |find )?(?:the )?{_ROUTE}s (?:that |which )?(?:lead(?:ing)? to|reach\w*|call|use) X",
    r"how is X (?:routed|exposed over http|reached over http)",
)
_GUARDED = lazy_regex(
    rf"(?i)(?:(?:what|which) |{_SHOW}(?:all )?(?:the )?)(?:{_ROUTE}s (?:that )?"
    rf"(?:(?:(?:do not|don't) )?(?:require|need)|without|have no|lack) (?:an? |any )?{_GUARDS}"
    rf"|{_ROUTE}s (?:that )?are (?:not )?{_OPEN}|{_OPEN} {_ROUTE}s){_HERE}"
)
# A second question about the same routes, which their reply answers anyway.
_SECOND = lazy_regex(
    r"(?i)(?:[,;?]| and| with)(?: and| with| including)? (?:(?:what|which(?! (?:used|is|was|now)\b)|who|where|how)\b"
    r"|(?:(?:the|its|their|http) )*"
    rf"(?:methods?|handlers?|callers?|code|clients?|{_GUARDS})\b).*"
)
_DESCRIBED = lazy_regex(rf"(?i)(?:what|which) {_ROUTE}s? (?!(?:is|are|does) (?!used |called ))((?:\S+ ){{1,12}}\S+)")


class Request(NamedTuple):
    method: str | None
    path: str

    @classmethod
    def of(cls, label: str) -> "Request":
        method, _, path = label.partition(" ") if not label.startswith(("/", "…")) else ("", "", label)
        return cls(method or None, path)

    def __str__(self) -> str:
        return f"{self.method} {self.path}" if self.method else self.path


def _marked(text: str) -> tuple[str, Request | None]:
    """The question with a mark in the place of its request."""
    text = _SECOND.sub("", plain(text.replace(_MARK, "")))
    if text.startswith("curl ") and (url := _CURL_URL.search(text)):
        verb = _CURL_METHOD.search(text)
        text = f"{verb[1] if verb else 'POST' if _CURL_BODY.search(text) else 'GET'} {url[0]}"
    found = _REQUEST.search(text) if "/" in text else None
    if not found:
        return text, None
    method = (found["method"] or "").upper()
    path = standard(unquote(of_url(found["url"])).replace("${", "{").replace("[[", "[").replace("]]", "]"))
    path = re.sub(r"\[(\.\.\.)?(\w+)\]", r"{\2\1}", path)
    request = Request(method if method in METHODS else None, path if path.startswith(("/", "…")) else f"/{path}")
    return text[: found.start()] + _MARK + text[found.end() :], request


def _asked(forms: re.Pattern[str], text: str) -> list[str]:
    marked, request = _marked(text)
    # A path in quotes, and no more, is a literal.
    is_a_literal = marked == _MARK and text.lstrip()[0] in "\"'"
    return [str(request)] if request and not is_a_literal and forms.fullmatch(marked) else []


def handler(text: str) -> list[str]:
    return _asked(_HANDLER, text)


def callers(text: str) -> list[str]:
    return _asked(_CALLERS, text)


def tests(text: str) -> list[str]:
    return _asked(_TESTS, text)


def listing(text: str) -> list[str]:
    """The method, the prefix, the file and the words that narrow it, of which any may be empty."""
    marked, request = _marked(text)
    found = _NAMES_ROUTES.search(marked) and _LIST.fullmatch(marked)
    if not found or " " not in marked or _NOT_A_TOPIC.search(found["before"] or ""):
        return []
    words = f"{found['before'] or ''} {found['after'] or ''}".split()
    methods = [word for word in words if word in METHODS]
    method = (request and request.method) or "".join(methods[:1])
    return [
        method,
        request.path if request else "",
        found["file"] or "",
        " ".join(w for w in words if w not in methods),
    ]


def guarded(text: str) -> list[str]:
    return [text] if _NAMES_ROUTES.search(text) and _GUARDED.fullmatch(plain(text)) else []


def described(text: str) -> list[str]:
    """As in "which endpoint pauses a check"."""
    found = _DESCRIBED.fullmatch(plain(text))
    return [found[1]] if found else []


def speaks_of_routes(text: str) -> bool:
    """Otherwise a path may be a file's, and a question that no route answers is of another kind."""
    return re.search(rf"(?i)\b(?:{_ROUTE}s?|handler|controller|serves)\b|\b(?:{_METHOD}) \S*/", text) is not None

"""How well a route and its handler fit an action that is described in words, such as "adds a bookmark"."""

from collections.abc import Iterable
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.symbols import Symbol
from libucksd.routes.paths import fixed_segments
from libucksd.routes.route import ANY, Route
from libucksd.source.chunk import Kind
from libucksd.source.names import last_part
from libucksd.source.terms import is_searchable, split, term

_TWO_WORDS = lazy_regex(r"\b(log|sign)(?:s|g?ed|g?ing)? (in|out|up)\b")
_ACTOR = lazy_regex(r"^(?:i|we|you|(?:an?|the) (?:\w+ )?(?:admin\w*|client|guest|\w+[eo]r)) (?!is )(?=\w)")
_A_FORM = lazy_regex(r"(?<=^submit)(s? (?:the|an?) \w.*?) (?:form|dialog)\b")
_SETTING = lazy_regex(r" (?:in|on|from|through|via|using) (?:the|an?) (?:web|ui|browser|app|server|front|back)\b.*")
_DETAIL = lazy_regex(r" (?:with|while|for|from|under|and|on|in|by) .*")
_ASIDE = lazy_regex(r" \([^()]*+\)")
_PASSIVE = lazy_regex(r"\b(?:is|are|gets) (\w+)")


def _terms(text: str) -> frozenset[int]:
    return frozenset(map(term, text.split()))


class _Verb(NamedTuple):
    said: frozenset[int]  # By people.
    named: frozenset[int]  # By code.
    methods: tuple[str, ...] = ()  # Those that mean it on a path that only names things.


_CREATE = _Verb(
    _terms("add create make insert save post send sent submit upload write book place"),
    _terms("add create creation new insert store save post"),
    ("POST",),
)
_UPDATE = _Verb(_terms("update edit change modify rename"), _terms("update edit change modify patch"), ("PUT", "PATCH"))
_SIGN_UP = _Verb(_terms("signup register"), _terms("signup register registration"))
_SIGN_IN = _Verb(_terms("login signin authenticate"), _terms("login signin authenticate"))
_COPY = _Verb(_terms("copy duplicate clone"), _terms("copy duplicate clone"))
_VERBS = (
    _CREATE,
    _UPDATE,
    _SIGN_UP,
    _SIGN_IN,
    _Verb(_terms("logout signout"), _terms("logout signout")),
    _Verb(_terms("delete remove destroy"), _terms("delete remove destroy"), ("DELETE",)),
    _COPY,
)
_ANY_VERB = frozenset().union(*(own.named for own in _VERBS))
_PEOPLE, _SESSIONS = _terms("user account"), _terms("token session")
_FILLERS = _terms("new own my his her one some existing")
_GENERIC = _terms(
    "api rest http handle handler controller view set viewset service resource route router app server base invoke"
    " run action process form do one by id get put auth me current"
)
_SYNONYM, _BY_METHOD, _LOOSELY, _OTHER_VERB = 0.9, 0.8, 0.55, 0.15
_BY_VERB_ALONE, _SETS_A_FIELD = 0.59, 0.46
_OTHER_NOUN, _OTHER_CONTEXT, _ONLY_SHOWS = 0.5, 0.88, 0.42
_WITHOUT_DETAILS = 0.9
_WHOLE_CLASS = 0.7  # A library's mixin serves it, so there is little to follow.


class Action(NamedTuple):
    verb: int | None
    nouns: frozenset[int]
    objects: frozenset[int] = frozenset()  # Those of the nouns that come before any details.

    @classmethod
    def of(cls, text: str) -> "Action":
        text = _SETTING.sub("", _ACTOR.sub("", _TWO_WORDS.sub(r"\1\2", text.lower())))
        text = _A_FORM.sub(r"\1", text)
        words, passive = split(text), _PASSIVE.search(text)
        verb = passive[1] if passive else next(filter(is_searchable, words[:1]), None)
        nouns = {term(word) for word in words if word != verb and is_searchable(word)}
        objects = nouns.intersection(map(term, split(_DETAIL.sub("", _ASIDE.sub("", text)))))
        return cls(term(verb) if verb else None, frozenset(nouns - _FILLERS), frozenset(objects - _FILLERS))

    @property
    def changes_something(self) -> bool:
        return any(self.verb in own.said for own in _VERBS)

    def is_said_by(self, name: str) -> bool:
        """Whether the name has its verb, or a synonym."""
        verbs = {self.verb}.union(*(own.named for own in _VERBS if self.verb in own.said))
        return not verbs.isdisjoint(_words([name]))

    def is_all_in(self, names: str) -> bool:
        """Whether they have both its verb and its object."""
        return self.is_said_by(names) and (not self.nouns or not self.nouns.isdisjoint(_words([names])))

    def fit(self, route: Route, handler: Symbol) -> float:
        """1 if the handler's name and the end of its path say the action and nothing else."""
        segments = fixed_segments(route.path)
        own = _words([handler.name if route.symbol else "", route.action, *segments[-1:]])
        context = _words([last_part(handler.scope), *segments[-3:-1]]) - own
        fit = self._fit(route.method, own, context)
        fit *= _WHOLE_CLASS if route.action and handler.kind is Kind.TYPE else 1
        return fit * (_ONLY_SHOWS if route.is_a_page or (self.changes_something and route.method == "GET") else 1)

    def fit_by_name(self, name: str, path: str) -> float:
        """Of a handler that has no route. Its folders say what it is about."""
        own = _words([name])
        return self._fit(ANY, own, _words(path.split("/")[-3:-1]) & self.nouns - own)

    def _fit(self, method: str, own: set[int], context: set[int]) -> float:
        asked = self.nouns | {self.verb}
        kind = next((verb for verb in _VERBS if self.verb in verb.said), None)
        implied = _PEOPLE | _SESSIONS if kind is _SIGN_IN else _PEOPLE if kind is _SIGN_UP else frozenset()
        fit = self._verb_fit(kind, method, own, context)
        if self.nouns:
            share = (len(self.nouns & (own | context)) / len(self.nouns)) ** 1.5
            if self.objects and self.objects <= own | context:
                share = max(share, _WITHOUT_DETAILS)
            # An uncommon verb, such as "imports", says much even without its object.
            fit *= max(share, _BY_VERB_ALONE) if kind in (None, _COPY) and self.verb in own | context else share
        fit *= _OTHER_NOUN ** len(own - asked - implied - _ANY_VERB - _GENERIC)
        return fit * _OTHER_CONTEXT ** len(context - asked - implied - _ANY_VERB - _GENERIC)

    def _verb_fit(self, kind: _Verb | None, method: str, own: set[int], context: set[int]) -> float:
        if self.verb is None:
            return 1 if self.nouns else 0
        if self.verb in own:
            is_undone = method == "DELETE" and not (kind and method in kind.methods)
            return _LOOSELY if is_undone else 1
        if kind and kind.named & own:
            return _SYNONYM
        creates = method == "POST" and not own & (_ANY_VERB - _CREATE.named)
        if creates and not kind and self.verb in context:
            return _SYNONYM
        if (kind and method in kind.methods and (creates or method != "POST")) or (creates and self.verb in context):
            return _BY_METHOD
        if creates and kind is _UPDATE and own.isdisjoint(_CREATE.named - _terms("post")):
            return _LOOSELY
        if creates and own & (_PEOPLE if kind is _SIGN_UP else _SESSIONS if kind is _SIGN_IN else set()):
            return _LOOSELY
        # A verb with no route of its own, such as "pins", mostly sets a field.
        sets_a_field = method in _UPDATE.methods or (method in (ANY, "POST") and own & _UPDATE.named)
        return _SETS_A_FIELD if not kind and self.nouns and sets_a_field else _OTHER_VERB


def _words(names: Iterable[str]) -> set[int]:
    words = _TWO_WORDS.sub(r"\1\2", " ".join(split(" ".join(names)))).split()
    return {term(word) for word in words if is_searchable(word) and not word.isdigit()}

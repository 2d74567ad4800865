"""The kinds of file that a question asks for, such as tests or a stylesheet."""

from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.source.files.roles import Role

_MAX_WORDS = 50  # A longer text mentions all sorts of things in passing.
_NOUNS = {
    Role.TEST: r"(?:unit |integration |e2e )?(?:tests?|specs)|test ?cases?",
    Role.EXAMPLE: r"examples?|samples?|demos?|benchmarks?",
    Role.TEMPLATE: r"templates?|html|markup|partials?",
    Role.STYLE: r"styles?|styling|stylesheets?|s?css(?: rules?| class(?:es)?| variables?)?|sass",
    Role.SQL: r"sql|migrations?|(?:database |db )(?:schema|tables?|index(?:es)?|columns?)",
    Role.MANIFEST: r"manifest|dependenc(?:y|ies)|(?:npm|build|package) scripts?|makefile|make targets?",
    Role.CONFIG: r"config(?:uration)? files?|config|settings files?|dockerfile|docker|compose file|toml|ya?ml|ci"
    r"|(?:ci|github) (?:workflows?|actions?|jobs?)",
    Role.DOCS: r"docs|documentation|readme|guide|tutorial",
    Role.DATA: r"licen[cs]e|translations?|fixtures?",
    Role.HISTORY: r"changelog|release notes",
}
_ASKING = (
    r"\b(?:which|what) (?!(?:is|are|does|do|happens)\b)(?:\w+ )?(?:NOUN)\b(?! (?:engine|loader|parser|runner)\b)"
    r"|^(?:where(?:'s| is| are)|find|show(?: me)?|is there|are there) (?:the |an? |any )?(?:[\w'-]+ ){0,3}(?:NOUN)"
    r"(?: (?:for|of|that|which)\b|\W*$)"
    r"|^(?:the |an? )?(?:NOUN) (?:for|of|that|which)\b|\bin the (?:NOUN)\W*$|\bthe (?:NOUN) says?\b"
)
_TASK = r"(?:run|build|test|lint|format|start|compile|launch|type.?check)"
_IT = r"(?:it|this|locally|(?:\w+ )?(?:tests?|test suite|linters?|app|application|project|code|server|front.?end|docs))"
_COMMAND = lazy_regex(
    r"\b(?:how (?:do|can|should) (?:i|we|you)|how to|(?:what|which) (?:command|script)s?(?: \w+){0,3}?)"
    rf" {_TASK}s?(?: (?:all )?(?:the |this |our )?{_IT})?(?: locally)?\W*$|\bhow are the tests run\W*$"
)
_ALSO_ASKING = {
    Role.TEST: r"\b(?:is|are) .* tested\b|\b(?:which|what) (?:\S+ ){0,3}tests?\b|\btest_\w"
    r"|^(?:how|what|why|where) (?:does|do) (?:\S+ ){0,5}(?:tests?|specs?|\w+tests?|test\w+) "
    r"|\btests? (?:checks?|covers?|verif\w+|asserts?|exercises?)\b",
    Role.STYLE: r"\b(?:is|are) .* styled\W*$",
    Role.MANIFEST: _COMMAND.pattern + r"|\b(?:what|which) (?:\w+ )?versions? (?:of \S+ )?(?:is|are|does|do)\b",
    Role.DOCS: r"\b(?:is|are) .* documented\W*$|\bhow (?:do i|to) (?:install|contribute)\b",
}
_MENTIONS = {role: lazy_regex(rf"\b(?:{nouns})\b") for role, nouns in _NOUNS.items()}
_ASKS = {
    role: lazy_regex("|".join(filter(None, (_ASKING.replace("NOUN", nouns), _ALSO_ASKING.get(role)))))
    for role, nouns in _NOUNS.items()
}


class WantedKinds(NamedTuple):
    asked: frozenset[Role] = frozenset()  # The answer is in such a file.
    mentioned: frozenset[Role] = frozenset()  # It may be.


def wanted_kinds(text: str) -> WantedKinds:
    words = text.lower().split(maxsplit=_MAX_WORDS)
    if len(words) > _MAX_WORDS or len(text) > 20 * _MAX_WORDS or "\n" in text.strip():
        return WantedKinds()
    plain = " ".join(words)
    asked = frozenset(role for role, pattern in _ASKS.items() if pattern.search(plain))
    mentioned = frozenset(role for role, pattern in _MENTIONS.items() if not asked and pattern.search(plain))
    return WantedKinds(asked, mentioned)


def asks_for_a_command(text: str, kinds: WantedKinds) -> bool:
    return Role.MANIFEST in kinds.asked and _COMMAND.search(text.lower()) is not None

"""What the words at a trace's ends look like: a request, or a name in the code."""

from libucksd.base.patterns import lazy_regex
from libucksd.routes.route import METHODS
from libucksd.source.names import looks_like_code, name_parts

REQUEST = rf"(?:(?:{'|'.join(METHODS)}) )?/\S*"
WORD = lazy_regex(r"[\w$][\w$.:-]*+")


def is_code(name: str) -> bool:
    return " " not in name and not name.startswith("/") and (looks_like_code(name) or len(name_parts(name)) > 1)


def names_in(phrase: str) -> list[str]:
    """The words that may well be spelled so in the code."""
    words = WORD.findall(phrase.removesuffix("()"))
    return [own for own in words if is_code(own) or "-" in own or own.istitle()]

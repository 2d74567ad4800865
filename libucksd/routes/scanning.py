"""What a file's text shows of routes, without a parser. It is worked out once for each content."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from libucksd.base.cache import SizedCache
from libucksd.index.index import File
from libucksd.routes.frameworks import FRAMEWORKS, Framework

_VERBS = "get|post|put|patch|delete"
_WITH_A_PATH = rf"""(?i:(?:map)?(?:{_VERBS}|all|use|group|handle|handlefunc))\(\s*["'`]/"""
# In a file that imports no framework, as `app.get("/…`, `app.use(…` and `@bp.route(…` do. PHP's `->route(` makes a URL.
# A pattern that begins with one fixed character is looked for many times faster.
_LOOSE_CALLS = (
    rf"\.(?=\w++\()(?:{_WITH_A_PATH}"
    r"|(?i:(?:api_)?route|mount|include_router|register_blueprint|add_url_rule|add_resource|MapGroup)\("
    r"|(?=use\(|register\()(?i:(?<=\bapp\.)|(?<=\b(?:router|server)\.)|(?<=\bfastify\.)))",
    rf"->{_WITH_A_PATH}",
    rf"@[\w.]{{1,60}}\.(?:{_VERBS})\(",
)
_KNOWN = SizedCache[str, "Scan"](100_000)


class Scan(NamedTuple):
    frameworks: Sequence[Framework]  # Those that the file shows that it uses.
    has_their_words: bool
    has_a_loose_call: bool


def scan(file: File) -> Scan:
    if (known := _KNOWN.get(file.key)) is None:
        text, language = file.parsed.whole_source().decode(), file.language
        own = [one for one in FRAMEWORKS if language in one.languages.split() and one.is_used_in(text)]
        has_words = any(one.any_word.search(text) for one in own)
        known = _KNOWN.put(file.key, Scan(own, has_words, any(re.search(call, text) for call in _LOOSE_CALLS)))
    return known

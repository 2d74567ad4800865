"""Tells the likely calls of a method from the merely possible, by what they are called on.

An object from a factory or a container has no type that the graph can see, but it is usually named after one.
"""

import re
from collections.abc import Iterable

from libucksd.graph.links import Link
from libucksd.index.index import lines_of
from libucksd.index.symbols import Symbol
from libucksd.source.terms import split

_MAX_LINE_CHARS = 300


def likely_calls(method: Symbol, links: Iterable[Link]) -> list[Link]:
    """The possible lines such as `uploader.delete(…)` or `get_uploader().delete(…)`, for `DiskUploader.delete`."""
    noun = list(split(method.scope))[-1:]
    if not noun:
        return []
    call = re.compile(rf"\b(\w++)(?:\(\))?(?:\??\.|->){re.escape(method.name)}\(")

    def is_likely(link: Link) -> bool:
        text = lines_of(link.file.parsed.text)[link.line - 1][:_MAX_LINE_CHARS]
        return any(list(split(receiver))[-1:] == noun for receiver in call.findall(text))

    return [link for link in links if not link.is_sure and is_likely(link)]

"""Code that waits for a user's action. Loading its page does not run it, but a test that works its controls may."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.changes.selection.suite import test_files
from libucksd.graph.events import has_an_event_attribute
from libucksd.graph.links import Link
from libucksd.graph.server_actions import has_directive
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import rows_that_may_hold
from libucksd.source.references.table import Use
from libucksd.source.syntax.statements import indent_of

VIEWS = (".jsx", ".tsx", ".vue", ".svelte")
_ACTS = lazy_regex(rb"\.(?:click|press|fill|tap)\(|\bclick_(?:on|button|link)\b")
_TEXT = lazy_regex(r"""(?:["'>]|^[ \t]*+)([A-Z][a-z]++(?: \w++){1,6})(?=["'<]|$)""", re.MULTILINE)
_MOST_LINES_ABOVE, _MOST_VIEWS = 200, 20
_FEW_FILES = 6  # A text that more tests spell is on many pages.


class Label(NamedTuple):
    """A view's text on a line of a test."""

    text: str
    line: int
    view: str
    weight: float


def waits_for_a_user(defined_in: File, link: Link) -> bool:
    """The line is in an event handler, or it hands a server action to the browser."""
    is_an_action = has_directive(defined_in, "use server") and not has_directive(link.file, "use server")
    if is_an_action and (link.use is not Use.CALL or has_directive(link.file, "use client")):
        return True
    if not link.file.path.endswith(VIEWS):
        return False
    depth = math.inf
    for text in reversed(lines_of(link.file.parsed.text)[max(link.line - _MOST_LINES_ABOVE, 0) : link.line]):
        indent = indent_of(text)
        if text.strip() and indent < depth:
            if has_an_event_attribute(text):
                return True
            depth = indent
    return False


def works_controls(test: File) -> bool:
    return bool(_ACTS.search(test.parsed.source()))


def labels_in_tests(index: Index, views: Iterable[File]) -> dict[str, list[Label]]:
    """By test file, the rarest first. A single word, such as "Save", is on too many pages to count."""
    shown = {text: view.path for view in list(views)[:_MOST_VIEWS] for text in _texts(view.parsed.source().decode())}
    if not shown:
        return {}
    spelled: dict[str, dict[str, int]] = {}
    for test in filter(works_controls, (index.files[index.live[path]] for path in test_files(index))):
        for number, line in enumerate(lines_of(test.parsed.text), 1):
            for text in filter(shown.__contains__, _texts(line)):
                spelled.setdefault(test.path, {}).setdefault(text, number)
    counts = Counter(text for texts in spelled.values() for text in texts)
    found = {}
    for path, texts in spelled.items():
        rare = [text for text in texts if counts[text] <= _FEW_FILES]
        if labels := [Label(text, texts[text], shown[text], 1 / counts[text]) for text in rare]:
            found[path] = sorted(labels, key=lambda label: -label.weight)
    return found


def is_only_in(index: Index, text: str, views: Collection[File]) -> bool:
    files = {index.file(row) for row in rows_that_may_hold(index, text).tolist()}
    others = (own for own in files if own.path.endswith(VIEWS) and own.path not in test_files(index))
    return not any(own not in views and text in _texts(own.parsed.source().decode()) for own in others)


def _texts(source: str) -> list[str]:
    return _TEXT.findall(source)

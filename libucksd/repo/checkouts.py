"""Which checkouts a question's paths are in. A stack trace is about the code that it came from."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import anyio

from libucks_client.git import run_git
from libucks_client.paths import worktree_around
from libucksd.base.patterns import lazy_regex
from libucksd.source.files.roles import LIBRARY_PATH
from libucksd.source.files.roots import Caller, main_worktree, origin_of

_COLOUR = lazy_regex(r"\x1b\[[\d;]{0,20}m")
_FILE_URL = lazy_regex(r"""file://(/[^\s"')]{1,1000}+)""")
_LINE = r"""(?P<line>(?::(?:line )?|\(|#L|"?,? (?:on )?line )\d)"""
# An absolute path may hold nearly anything. What follows one by mistake does no harm, since only its folders are used.
_ABSOLUTE = lazy_regex(
    rf"""(?<![\w./~)\]-])(?P<path>~?/(?!/)(?:(?!\(\d|#L\d| on line | /)[^\n:"`<>*,]){{1,500}}+){_LINE}?"""
)
_RELATIVE = lazy_regex(rf"""(?<![^\s"'`(*])(?P<path>[\w.-]{{1,100}}+/[\w./@+-]{{1,400}}+){_LINE}""")
_MAX_PATHS = 100
_MAX_CHECKOUTS = 4


class _Mention(NamedTuple):
    path: Path
    is_asked_about: bool  # It has a line, or it is the whole question.


def as_plain_text(question: str) -> str:
    """Without what a terminal, a URL or a JSON log has added to a trace."""
    if r"File \"" in question or r"\n    at " in question:
        question = question.replace(r"\"", '"').replace(r"\n", "\n")
    return _FILE_URL.sub(lambda url: unquote(url[1]), _COLOUR.sub("", question))


async def checkouts_named(text: str, roots: list[Path], caller: Caller) -> list[Path]:
    """The checkouts to answer from. One that is asked about replaces `roots`, and one that is mentioned joins them."""
    return await anyio.to_thread.run_sync(_checkouts_named, text, roots, caller) if "/" in text else roots


def _checkouts_named(text: str, roots: list[Path], caller: Caller) -> list[Path]:
    checkouts: dict[tuple[Path, bool], Path | None] = {}
    for path, is_asked_about in islice(_mentions(text.replace("\0", " "), roots[0], caller), _MAX_PATHS):
        tree = worktree_around(path)
        if tree and not checkouts.get((tree, is_asked_about)):
            checkouts[tree, is_asked_about] = _checkout(tree, _Mention(path, is_asked_about), roots)
    asked = [tree for (_, is_asked_about), tree in checkouts.items() if tree and is_asked_about]
    others = [tree for tree in checkouts.values() if tree and tree not in roots][:_MAX_CHECKOUTS]
    kept = roots if set(asked) <= set(roots) else [root for root in roots if root in asked]
    return list(dict.fromkeys([*kept, *others]))


def from_root(question: str, root: Path) -> str:
    """The question with the repo's own paths made relative. The root's name could hold anything, and says nothing."""
    return re.sub(rf"(?<![\w./~-]){re.escape(str(root))}/(?=\S)", "./", question)


def _mentions(text: str, root: Path, caller: Caller) -> Iterator[_Mention]:
    base = caller.cwd if caller.cwd.is_relative_to(root) else root
    found = {
        (match["path"].rstrip(" .)]'"), bool(match["line"]) or match["path"].rstrip() == text.strip()): None
        for pattern in (_ABSOLUTE, _RELATIVE)
        for match in pattern.finditer(text)
    }
    for written, is_asked_about in found:
        if not LIBRARY_PATH.search(f"/{written}"):
            yield _Mention(Path(os.path.realpath(base / os.path.expanduser(written))), is_asked_about)


def _checkout(tree: Path, mention: _Mention, roots: list[Path]) -> Path | None:
    """None for an unrelated repo, such as that of a package manager whose files are in the trace."""
    for root in roots:
        if tree == root or (mention.path.is_relative_to(root) and not (root / ".git").exists()):
            return root
    if any(main_worktree(root) == main_worktree(tree) for root in roots):
        return tree
    if outer := run_git(tree, "rev-parse", "--show-superproject-working-tree"):
        return _checkout(Path(outer), mention, roots)
    if not mention.is_asked_about:
        return None
    # Otherwise a file of the same name here would be quoted in its place.
    has_namesake = any(os.path.isfile(root / mention.path.relative_to(tree)) for root in roots)
    return tree if has_namesake or origin_of(tree) in set(map(origin_of, roots)) - {""} else None

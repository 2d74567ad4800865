"""The entry that a commit added to the changelog, which often gives the reason that its message lacks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import LOG, Checkout
from libucksd.history.focus import stems
from libucksd.history.messages import BULLET, repeats, shortened
from libucksd.history.patches import ID_FORMAT, Block, patches_in
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import MARKDOWN

_NAME = lazy_regex(r"(?i)(?:change(?:s|log)|history|news|release.?notes)(?:\.(?:md|rst|txt|adoc))?")
_FEW_ENTRIES = 4  # A commit that adds more is a release, or brings many changes together.
_ENTRY_CHARS = 240


def added_entries(checkout: Checkout, commits: Collection[str]) -> dict[str, list[str]]:
    """By commit, from the changelogs at the top of the repo. They are not yet redacted."""
    key = ("changelog", checkout.head, *commits)
    return checkout.kept(key, lambda: _added_entries(checkout, commits)) if commits else {}


def _added_entries(checkout: Checkout, commits: Collection[str]) -> dict[str, list[str]]:
    names = checkout.cached("ls-tree", "--name-only", "-z", checkout.head).text.split("\0")
    paths = [name for name in names if _NAME.fullmatch(name)]
    entries = defaultdict[str, list[str]](list)
    if paths:
        for patch in patches_in(checkout.run(*LOG, ID_FORMAT, "--no-walk", "-U0", *commits, "--", *paths)):
            entries[patch.commit] += (entry for block in patch.blocks for entry in _entries(block))
    return {commit: own for commit, own in entries.items() if len(own) <= _FEW_ENTRIES}


def telling_entry(entries: Sequence[str], said: str, name: str) -> str:
    """The one that is most like what the message said of this code, unless it says no more."""
    if not entries:
        return ""
    wanted = stems(f"{said} {name}")
    best = max(entries, key=lambda entry: len(wanted & stems(entry)))
    if repeats(best, said) or (entries[1:] and not wanted & stems(best)):
        return ""
    return shortened(redact(best, MARKDOWN), _ENTRY_CHARS)


def _entries(block: Block) -> Iterator[str]:
    old, lines = {line.text.strip() for line in block.old}, list[str]()
    for text in [*(line.text.strip() for line in block.new), ""]:
        bullet = BULLET.match(text)
        if lines and (bullet or not text):
            yield "\n".join(lines)
            lines = []
        if bullet and text not in old:
            lines = [text[bullet.end() :]]
        elif lines:
            lines.append(text)

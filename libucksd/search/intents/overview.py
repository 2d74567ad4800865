"""The answer to "what is this project": the start of its README, and a map of its buckets."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from libucks_client.errors import printable
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry
from libucksd.search.intents.findings import Hit, Inquiry, Lead, Rest
from libucksd.source.excerpt import Excerpt
from libucksd.source.files.roles import Role

_IT = r"(?:(?:this|the|our) (?:project|repo|repository|code ?base|code|package|library|folder|directory)|it|this)"
_SHAPE = r"(?:(?:overall|high.level|top.level|directory|folder|project|repo|repository|code ?base|code) )*"
_ASKS = re.compile(
    rf"what(?: is|'s| does) (?:in )?{_IT}(?: about| for| do)?(?:,? and .{{,60}})?"
    rf"|how is {_IT} (?:laid out|organi[sz]ed|structured|arranged)"
    rf"|(?:(?:give|show)(?: me)? |what(?: is|'s| are) |describe |explain )?(?:an? |the )?{_SHAPE}"
    rf"(?:overview|layout|structure|map|architecture|tour|main (?:parts|components|modules))(?: of {_IT})?"
    rf"|(?:describe|summari[sz]e|explain|tell me about) {_IT}",
    re.IGNORECASE,
)
_ENTRY_CHARS = 75


def overview_lead(inquiry: Inquiry, text: str) -> Lead | None:
    if len(text) > 200 or not _ASKS.fullmatch(" ".join(text.split()).rstrip("?.! ")):
        return None
    index = inquiry.index
    readmes = [
        path
        for path, number in index.live.items()
        if inquiry.within[number] and index.files[number].relative.rpartition("/")[2].lower().startswith("readme")
    ]
    rows = index.rows_of(min(readmes, key=lambda path: (path.count("/"), len(path)))).tolist() if readmes else []
    spots = [Hit(row, line, "readme") for row in rows[:3] if (line := _first_prose(index.excerpt(row)))][:2]
    return Lead("Overview: buckets by folder, with their sizes in tokens", spots, rest=Rest.NOTHING, overview=True)


def _first_prose(excerpt: Excerpt) -> int:
    """Badges and logos come first in most."""
    lines = enumerate(excerpt.body, excerpt.chunk.start)
    return next((number for number, line in lines if re.match(r"[\w*`].*(?: [a-z]+){3}", line)), 0)


class Home(NamedTuple):
    """Where most of a bucket is."""

    bucket: int
    file: int
    tokens: int


def homes(registry: Registry) -> list[Home]:
    index = registry.index
    found = []
    for bucket, rows in registry.members.items():
        files, inverse = np.unique(index.file_of[rows], return_inverse=True)
        sizes = np.bincount(inverse, index.tokens[rows])
        found.append(Home(bucket, int(files[sizes.argmax()]), int(sizes.sum())))
    return found


def bucket_map(registry: Registry, inquiry: Inquiry, limit: int) -> str:
    """Every folder that there is room for, each with its largest buckets. The implementation gets most of the room."""
    index = registry.index
    placed = [home for home in homes(registry) if inquiry.within[home.file]]
    folders: dict[str, list[Home]] = {}
    for depth in range(1, 9):
        deeper = defaultdict(list)
        for home in sorted(placed, key=lambda home: -home.tokens):
            cut = depth if index.roles[home.file] == Role.SOURCE else min(depth, 2)
            deeper["/".join(posixpath.dirname(index.files[home.file].path).split("/")[:cut])].append(home)
        if folders and len(deeper) > limit // (2 * _ENTRY_CHARS):
            break
        folders = deeper

    def worth(home: Home) -> float:
        return home.tokens * (1 if index.roles[home.file] == Role.SOURCE else 0.1)

    # Each folder's line comes before its buckets, and its first bucket before a larger folder's tenth.
    wishes = [(-sum(map(worth, own)) - 1e9, folder, -1) for folder, own in folders.items()]
    wishes += [(-worth(h) / (1 + at), folder, at) for folder, own in folders.items() for at, h in enumerate(own)]
    lines: dict[tuple[str, int], str] = {}
    for _, folder, at in sorted(wishes):
        own = folders[folder]
        if at < 0:
            line = f"{folder or '.'}/ ({len(own)} bucket{'s' * (len(own) > 1)}, {sum(home.tokens for home in own):,})"
        else:
            name = posixpath.basename(index.files[own[at].file].path)
            line = (
                f"  {bucket_name(own[at].bucket)} {registry.bucket(own[at].bucket).label} ({name}, {own[at].tokens:,})"
            )
        line = printable(line).replace("\t", " ")
        if (limit := limit - len(line) - 1) < 0:
            break
        lines[folder, at] = line + "\n"
    return "".join(lines[key] for key in sorted(lines))

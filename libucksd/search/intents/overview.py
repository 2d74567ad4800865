"""The question "what is this project": the start of its README, and a map of its buckets."""

import re
from collections.abc import Sequence

from libucksd.index.symbols import find_symbols
from libucksd.search.intents.bucket_map import bucket_map
from libucksd.search.intents.findings import Findings, Span
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.excerpt import Excerpt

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


def recognize(text: str) -> list[str]:
    return [text] if len(text) <= 200 and _ASKS.fullmatch(" ".join(text.split()).rstrip("?.! ")) else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    index, within = search.index, search.corpus.within
    last_word = subjects[0].rstrip("?.! ").rpartition(" ")[2].strip()
    if last_word[:1].isupper() and find_symbols(index, last_word):  # Such as a class named `Layout`.
        return None
    readmes = [
        path
        for path, number in index.live.items()
        if within[number] and index.files[number].relative.rpartition("/")[2].lower().startswith("readme")
    ]
    rows = index.rows_of(min(readmes, key=lambda path: (path.count("/"), len(path)))).tolist() if readmes else []
    spans = [Span(row, line, "readme") for row in rows[:3] if (line := _first_prose(index.excerpt(row)))]
    remark = "Overview: buckets by folder, with their sizes in tokens"
    return Findings(remark, spans[:1], preface=bucket_map(search.corpus, CHARS_PER_TOKEN * search.max_tokens * 2 // 3))


def _first_prose(excerpt: Excerpt) -> int:
    """Badges and logos come first in most."""
    lines = enumerate(excerpt.body, excerpt.chunk.start)
    return next((number for number, line in lines if re.match(r"[\w*`].*(?: [a-z]+){3}", line)), 0)

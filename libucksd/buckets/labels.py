"""A bucket's label: its file or folder, then its central definitions, and what their own docs say."""

import posixpath
from collections.abc import Iterable, Sequence

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.buckets.central import main_definitions, summary_of
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.index.index import Index
from libucksd.index.postings import Ints
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_MAX_CHARS = 80
_MOST_NAMES = 3
_MAIN_SHARE = 0.7  # A file or a definition with so much of a bucket is what the bucket is about.
_WORD = lazy_regex(r"[^\W_]+")
_UNSAID = ("init", "index", "mod", "src")
# As the name of a file or a folder, these say nothing without the folder above.
_BLAND = frozenset(
    "src lib source sources init index main mod internal pkg app core base common util utils helpers types models "
    "views test tests spec page route readme templates css js api commands components include".split()
)
_ROLE_WORDS = {
    Role.TEST: "tests",
    Role.EXAMPLE: "examples",
    Role.TEMPLATE: "templates",
    Role.STYLE: "styles",
    Role.DOCS: "docs",
    Role.FOREIGN: "(generated or vendored)",
}
_AT_THE_ROOT = {Role.MANIFEST: "Build files", Role.CONFIG: "Config", Role.DOCS: "Docs", Role.TEST: "Tests"}


def label_of(index: Index, rows: Ints) -> str:
    """Such as "Sessions: SecureCookieSession, SessionInterface"."""
    numbers, inverse = np.unique(index.file_of[rows], return_inverse=True)
    sizes = np.bincount(inverse, index.tokens[rows])
    paths = [index.files[number].path for number in numbers.tolist()]
    paths = [path for _, path in sorted(zip(-sizes, paths, strict=True))]
    role = Role(index.roles[index.live[paths[0]]])
    is_one_file = sizes.max() >= _MAIN_SHARE * sizes.sum()
    folder = common_folder(paths)
    subject = _subject(posixpath.splitext(paths[0])[0] if is_one_file else folder, role)
    room, details = _MAX_CHARS - len(subject) - 2, ""
    is_code = role in (Role.SOURCE, Role.EXAMPLE, Role.DECLARATIONS) or (role is Role.TEST and is_one_file)
    if is_code and index.files[index.live[paths[0]]].language != "component":  # Which is known by its file.
        details = _definitions(index, rows, room)
    elif is_one_file:
        details = _listed(_headings(index, rows[index.file_of[rows] == index.live[paths[0]]]), room)
    if not details:
        subject = _subject(folder, role)
        details = _listed([path.removeprefix(f"{folder}/") for path in paths], _MAX_CHARS - len(subject) - 2)
    return f"{subject}: {details}"


def _subject(path: str, role: Role) -> str:
    """The end of a path in words, from as far up as it takes to say something."""
    words: list[str] = []
    for part in reversed(path.split("/")[-3:]):
        own = [word for word in _WORD.findall(part) if word not in _UNSAID and word not in words]
        words = own + words
        if any(word.lower() not in _BLAND and len(word) > 2 and not word.isdigit() for word in own):
            break
    if role is Role.TEST:
        words = [word for word in words if word.lower() not in ("test", "tests", "spec")]
    if not words:
        return path.rpartition("/")[2][:40].capitalize() or _AT_THE_ROOT.get(role, "Top level")
    ending = _ROLE_WORDS.get(role, "")
    subject = " ".join(words[:5])[:40] + (f" {ending}" if ending and not {ending, ending[:-1]} & set(words) else "")
    return subject[0].upper() + subject[1:]


def _definitions(index: Index, rows: Ints, room: int) -> str:
    """One that is most of the bucket comes with its summary. A type is named once, before its first method."""
    main = main_definitions(index, rows)
    if not main:
        return ""
    first = main[0]
    if first.tokens >= _MAIN_SHARE * index.tokens[rows].sum() and (summary := summary_of(index, first.row)):
        return shortened(f"{first.name} - {summary}", room)
    owner = first.name.rpartition(".")[0]
    return _listed([first.name, *(own.name.removeprefix(f"{owner}.") for own in main[1:])], room)


def _headings(index: Index, rows: Ints) -> Sequence[str]:
    chunks = [index.chunk(row) for row in rows[index.kinds[rows] == Kind.SECTION].tolist()]
    return [chunk.name for chunk in sorted(chunks, key=lambda chunk: len(chunk.scope)) if chunk.name]


def _listed(names: Iterable[str], room: int) -> str:
    """As many of the first as fit."""
    kept = list(dict.fromkeys(names))[:_MOST_NAMES]
    while len(kept) > 1 and len(", ".join(kept)) > room:
        kept.pop()
    return shortened(", ".join(kept), room)


def shortened(text: str, limit: int) -> str:
    """Cut between words, if there are any."""
    if len(text) <= limit:
        return text
    start = text[:limit].rpartition(" ")[0].rstrip(",;: ")
    return f"{start or text[: limit - 1]}…"

"""Finds the line that a question about history means by code that it spells, such as `SetMaxOpenConns(1)`."""

from libucksd.base.patterns import lazy_regex
from libucksd.history.focus import stems
from libucksd.search.intents.findings import Hit
from libucksd.search.intents.history.comments import comment_start
from libucksd.search.intents.history.subjects import PART_OF, Form, Subject, inside, subject_of_hits
from libucksd.search.intents.literals import lines_that_spell
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.syntax.comments import is_comment

_MOST_WORDS, _FEW_LINES = 4, 8
_CODE = lazy_regex(r"`(?P<marked>[^`]++)`|(?P<name>[\w$]++(?:\.\w++)*+)(?P<arguments>\([^()]*+\))?")
# PostgreSQL, GitHub, iOS and Vue.js look like code too, but name a whole feature.
_PRODUCT = lazy_regex(r"(?=[A-Za-z]*[A-Z]{2})[A-Za-z\d]++|(?:[A-Z][a-z]++){2}|\w++\.(?:js|io|com|org)")
_ROLES = (Role.SOURCE, Role.TEMPLATE, Role.STYLE, Role.SQL, Role.CONFIG, Role.MANIFEST)


def spelled_subject(search: Search, words: str) -> Subject | None:
    """The rarest such code, if it is on few lines. The other words choose among those."""
    found = {text: hits for text in _spellings(words)[:_MOST_WORDS] if (hits := _hits(search, text))}
    text = min(found, key=lambda own: len(found[own]), default="")
    if not text or len(found[text]) > _FEW_LINES:
        return None
    wanted = stems(words)
    hits = sorted(found[text], key=lambda hit: -len(wanted & stems(_surroundings(search, hit))))
    return subject_of_hits(search, text, hits, len(hits))


def spelled_part(search: Search, written: str, whole: Subject) -> Subject | None:
    """As in "MAX_AGE DEBUG in settings.py", where only the file was recognised, or a passage of it guessed."""
    match = PART_OF.fullmatch(written)
    if not match or not (whole.form is Form.PATH or whole.description):
        return None
    if whole.path.rpartition("/")[2] in match["part"]:  # As in "settings.py in src".
        return None
    inner = inside(search, whole.path)
    return spelled_subject(inner, match["part"]) if inner.corpus.within.any() else None


def _spellings(words: str) -> list[str]:
    texts = []
    for found in _CODE.finditer(words):
        is_marked = found["marked"] or found["arguments"] not in (None, "(s)")
        if is_marked or (looks_like_code(found["name"]) and not _PRODUCT.fullmatch(found["name"])):
            texts.append((found["marked"] or found[0]).removesuffix("()"))
    return texts


def _hits(search: Search, text: str) -> list[Hit]:
    index = search.index
    hits = (hit for hit in lines_that_spell(search, text).hits if index.role_of[hit.row] in _ROLES)
    return [hit for hit in hits if not is_comment(index.excerpt(hit.row).lines[hit.line - 1])]


def _surroundings(search: Search, hit: Hit) -> str:
    path, chunk, lines = search.index.excerpt(hit.row)
    return "\n".join([path, chunk.qualified_name, *lines[comment_start(lines, hit.line) - 1 : hit.line]])

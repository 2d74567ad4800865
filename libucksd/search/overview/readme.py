"""Where a README says what its project is."""

import posixpath
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.written import README

_MOST_LINES = 200  # That are looked through.
_MOST_CHARS = 400
MARKUP = lazy_regex(r"!\[[^\[\]]*+\](?:\([^()]*+\))?|\]\([^()]*+\)|\]\[[^\[\]]*+\]|<[^<>]*+>|https?://\S++")
_NOT_PROSE = lazy_regex(r"\s*(?:[#|=~-]|\.\. |:\w+:|\* |\d+\. |\[[^\]]*+\]: |\[!|> \[!|\w+=)|    \s*[^<\s]")
_A_LINK = lazy_regex(r"[*_> ]*+\[[^\[\]]*+\]\([^()]*+\)[*_ ]*+")  # Alone on its line, it is an announcement.
_WORD = lazy_regex(r"[^\W\d_]+")
_ASIDE = lazy_regex(
    r"(?i)sponsor|donat|^\W*+note\b|\bnote(?::| that)|warning|looking for|ukraine|translat|this branch|discord|/month"
)
_DEFINES = lazy_regex(r"(?i)\b(?:is an?|is the|provides|lets you|allows you|library|framework|tool)\b")


def introduction(area: Area) -> tuple[str, range] | None:
    """Its path, and the lines of the paragraph or else its title. Badges, logos and notices come first in most."""
    paths = _readmes(area)
    if not paths:
        return None
    lines = area.lines(paths[0])[:_MOST_LINES]
    texts = {own: MARKUP.sub("", " ".join(lines[own.start - 1 : own[-1]])) for own in _paragraphs(lines)}
    prose = [own for own, text in texts.items() if _is_prose(text) and not _A_LINK.fullmatch(lines[own.start - 1])]
    plain = [own for own in prose if not _ASIDE.search(texts[own][:200])]
    defining = [own for own in plain[:3] if _DEFINES.search(texts[own][:150])]
    # Any other paragraph introduces the project only if nothing but a title or a notice comes before it.
    opening = [own for own in plain[:1] if not texts[own].lstrip().startswith("See ") and own in prose[:2]]
    chosen = next(iter(defining + opening), None)
    if chosen:
        return paths[0], _start_of(lines, chosen)
    return (paths[0], range(1, 2)) if lines and lines[0].startswith("# ") else None


@by_paths
def _readmes(area: Area) -> Sequence[str]:
    starts = [posixpath.join(area.folder, own) for own in ("", ".github/", "docs/")]
    paths = (path for start in starts for path in area.all_in(start[:-1]) if README.fullmatch(path, len(start)))
    return [path for path in paths if path in area.paths]


def _is_prose(text: str) -> bool:
    words = _WORD.findall(text)
    is_unspaced = not text.isascii() and sum(map(len, words)) > 15
    return is_unspaced or (
        len(words) >= 3 and sum(word.islower() for word in words) >= 2 and text.count("[") < len(words) / 3
    )


def _paragraphs(lines: Sequence[str]) -> Iterator[range]:
    start, is_fenced = 0, False
    for number, line in enumerate([*lines, ""], 1):
        is_a_fence = line.lstrip().startswith("```")
        is_fenced ^= is_a_fence
        is_a_title = number < len(lines) and lines[number].startswith(("===", "---"))
        is_text = not (is_fenced or is_a_fence or is_a_title or _NOT_PROSE.match(line))
        if is_text and _WORD.search(MARKUP.sub("", line)):
            start = start or number
        elif start:
            yield range(start, number)
            start = 0


def _start_of(lines: Sequence[str], paragraph: range) -> range:
    """As many lines as fit, up to the last that ends a sentence if there is one."""
    size, fitting = 0, list[int]()
    for number in paragraph:
        size += len(lines[number - 1])
        if fitting and size > _MOST_CHARS:
            fitting = [own for own in fitting if lines[own - 1].rstrip().endswith(".")] or fitting
            break
        fitting.append(number)
    return range(paragraph.start, fitting[-1] + 1)

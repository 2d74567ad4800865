"""Finds the sections of a document."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import Kind
from libucksd.source.syntax.definitions import Definition
from libucksd.source.syntax.languages import ASCIIDOC, MARKDOWN, Language

_FENCE = lazy_regex(r" {0,3}(`{3,}|~{3,})")
_UNDERLINE = lazy_regex(r"""([-=~^"'`#*+])\1{2,}\s*""")
_MAX_LEVELS = 6


def find_sections(lines: list[str], language: Language) -> list[Definition]:
    """Sections as a tree, each running up to the next heading of its level or above."""
    top: list[Definition] = []
    open_sections: list[tuple[int, Definition]] = []
    for level, start, line, title in _headings(lines, language):
        while open_sections and open_sections[-1][0] >= level:
            open_sections.pop()[1].end = start - 1
        section = Definition(Kind.SECTION, title.strip(" \t#`*")[:120], line, start, len(lines))
        (open_sections[-1][1].children if open_sections else top).append(section)
        open_sections.append((level, section))
    return top


def _headings(lines: list[str], language: Language) -> Iterator[tuple[int, int, int, str]]:
    """Level, first line, title line and title of each heading."""
    marked = re.compile(r"(={1,6}) +(\S.*)" if language is ASCIIDOC else r"(#{1,6}) +(\S.*)")
    styles = ["=", "-"] if language is MARKDOWN else []
    fence = ""
    front_matter = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    for number, line in enumerate(lines[front_matter:], front_matter + 1):
        above = lines[number - 2] if number > front_matter + 1 else ""
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif language is MARKDOWN and (match := _FENCE.match(line)):
            fence = match[1]
        elif language in (MARKDOWN, ASCIIDOC) and (match := marked.match(line)):
            yield len(match[1]), number, number, match[2]
        elif language is not ASCIIDOC and _UNDERLINE.fullmatch(line) and re.search(r"\w", above):
            if marked.match(above) or (language is MARKDOWN and line[0] not in styles):
                continue
            if line[0] not in styles:
                styles.append(line[0])
            overlined = number > 2 and lines[number - 3] == line
            start = number - 2 if overlined else number - 1
            yield min(styles.index(line[0]) + 1, _MAX_LEVELS), start, number - 1, above

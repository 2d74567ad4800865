"""Tells an import by its first line, in any language and with no parser."""

from libucksd.base.patterns import lazy_regex

# `use` must end as a statement does, since a line of prose may begin with it too.
_OPENS_AN_IMPORT = lazy_regex(
    r"""\s*+(?:(?:import|from \S++ import) ++[\w{(*"']|#\s*+include\b"""
    r"|(?:use|using) (?:(?:static|namespace|function|const) )?[\w.:\\]++(?:[;{*]| as \w++;| = [\w.]++[;<]))"
)


def opens_an_import(line: str) -> bool:
    return _OPENS_AN_IMPORT.match(line) is not None

"""Respells the valid shell that its grammar fails on, since one such line can cost it the whole function."""

from libucksd.base.patterns import lazy_regex

# It reads a case's pattern such as `--only=*' '*)` only without the word at its start.
_WORD_IN_A_PATTERN = lazy_regex(rb"""(?<=[\s|(])[\w=-]{1,80}+(?=\*(?:'[^'\n]{1,40}'|"[^"\n]{1,40}")\*? ?[|)])""")


def respell(source: bytes) -> bytes:
    return _WORD_IN_A_PATTERN.sub(b"", source)

"""The code inside a file of another kind, with each line where it was."""

import re

import msgspec

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import blank

_SCRIPT = lazy_regex(rb"(?is)<!--.*?(?:-->|\Z)|<script\b((?:\"[^\"]*+\"|[^>\"]){0,500}+)>(.*?)(?:</script|\Z)")
_NOT_CODE = lazy_regex(
    rb"""(?i)\btype\s*=\s*(?!["']?(?:module|text/(?:javascript|babel|typescript)|application/j(?:ava)))"""
)
_FRONT_MATTER = lazy_regex(rb"(?s)---\n(.*?)\n---")  # Astro's script.
_PLACEHOLDER = lazy_regex(rb"\{\{[^{}\n]{0,200}+\}\}|<%=[^\n%]{0,200}+%>|(\{%[^\n%]{0,200}+%\})")
_CELL_TYPE = lazy_regex(rb'\s*"cell_type": *"(\w+)"')
_SOURCE = lazy_regex(rb'\s*"source": *\[\s*')
_MAGIC = lazy_regex(rb"\s*[%!]")


def scripts(source: bytes) -> bytes:
    """Those of a page or a component."""
    kept = bytearray(blank(source))
    spans = [script.span(2) for script in _SCRIPT.finditer(source) if script[2] and not _NOT_CODE.search(script[1])]
    if front := _FRONT_MATTER.match(source):
        spans.append(front.span(1))
    for start, end in spans:
        kept[start:end] = _PLACEHOLDER.sub(_stand_in, source[start:end])
    return bytes(kept)


def _stand_in(placeholder: re.Match[bytes]) -> bytes:
    """What a server's template fills in becomes a number, and its statements nothing."""
    return blank(placeholder[0]) if placeholder[1] else b"0".ljust(len(placeholder[0]))


def notebook_cells(source: bytes) -> bytes:
    """Jupyter saves each line of a cell as a string on a line of its own."""
    lines, is_code, in_source = [], False, False
    for line in source.split(b"\n"):
        text = line.strip().removesuffix(b",")
        in_source = in_source and text.startswith(b'"')
        code = _unquoted(text) if in_source and is_code else b""
        lines.append(b"" if _MAGIC.match(code) else code)
        if cell_type := _CELL_TYPE.match(line):
            is_code = cell_type[1] == b"code"
        in_source = in_source or _SOURCE.fullmatch(line) is not None
    return b"\n".join(lines)


def _unquoted(text: bytes) -> bytes:
    try:
        return msgspec.json.decode(text, type=str).encode().rstrip().replace(b"\n", b" ")
    except ValueError:
        return b""

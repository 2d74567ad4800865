"""Files that exist to hold secrets, whatever their names are: `.env`, and a Kubernetes Secret."""

from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import Span
from libucksd.source.syntax.languages import DOTENV, Language

_ENV_LINE = lazy_regex(
    r"""(?m)^[ \t]*+(?:#[ \t]*+)?(?:export[ \t]++)?[\w.-]++[ \t]*+=[ \t]*+("(?:\\.|[^"\\])*+"|'[^']*+'|\S.*)"""
)
_HARMLESS = lazy_regex(r"""(?i)["']?(?:true|false|null|\d{0,5})["']?\s*+""")
_SECRET_KIND = lazy_regex(r"""(?m)^[ -]*+["']?kind["']?: *+["']?Secret\b""")
_DATA = lazy_regex(r"""(?m)^ *+["']?(?:data|stringData)["']?:""")
_INDENTED = lazy_regex(r"\n([ \t]*+)(.*)")
_KEY_OR_DASH = lazy_regex(r"""(?:- ++)?(?:["']?[\w.-]++["']?:(?: ++|$))?""")


def vault_values(text: str, language: Language) -> Iterator[Span]:
    if language is DOTENV:
        yield from (match.span(1) for match in _ENV_LINE.finditer(text) if not _HARMLESS.fullmatch(match[1]))
    elif (not language.is_code or language.name in ("code", "terraform", "bash")) and "Secret" in text:
        start = 0
        for manifest in text.split("\n---"):
            if _SECRET_KIND.search(manifest):
                yield from ((start + first, start + last) for first, last in _data_of(manifest))
            start += len(manifest) + len("\n---")


def _data_of(manifest: str) -> Iterator[Span]:
    position = 0
    while data := _DATA.search(manifest, position):
        position = data.end()
        for start, position in values_below(manifest, data.start(), len(manifest)):
            if not manifest.startswith("{{", start):
                yield start, position


def values_below(text: str, line_start: int, reach: int) -> Iterator[Span]:
    """The values on the lines indented under the YAML line that starts at `line_start`."""
    header, limit = text[line_start : line_start + 200], line_start + reach
    indent = len(header) - len(header.lstrip(" \t-"))
    position = text.find("\n", line_start, limit)
    while position >= 0 and (line := _INDENTED.match(text, position, limit)) and (len(line[1]) > indent or not line[2]):
        key = _KEY_OR_DASH.match(line[2])
        yield line.start(2) + (key.end() if key else 0), line.end(2)
        position = line.end()

"""From a file's bytes to its record. Runs in a worker."""

import hashlib
import re
import zlib
from array import array
from collections.abc import Iterable
from functools import lru_cache

import msgspec
import webencodings

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import BAD_BYTE, CHARS_PER_TOKEN, Chunk, Kind, Parsed
from libucksd.source.secrets import redact
from libucksd.source.syntax.chunker import chunk_file
from libucksd.source.syntax.comments import comment_share
from libucksd.source.syntax.languages import BY_NAME, DOCS, NOTEBOOK, SETTINGS, TEXT, Language
from libucksd.source.terms import Field, count_terms, defines

MAX_LINE_CHARS = 2000
_LFS_POINTER = lazy_regex(r"version https://\S{1,40}/spec/v1\n(?:ext-.*\n){0,10}oid sha256:\w{64}\nsize \d{1,20}\n?")
_BANNER = ("/", "*")  # The lines that a minifier keeps above its output.
_GENERATED = lazy_regex(
    r"(?im)@generated|auto-?generated (?:by|file|code|from)|automatically generated"
    r"|^[ \t/*#;<!-]{1,8}(?:this (?:file|code) (?:was|is|has been) |a \w+ (?:scanner|parser),? )?"
    r"(?:generated|made by gnu)(?::| by| from| with| bison)"
    r"|\A(?:@charset \S+\s*)?/\*![^/]{0,80}\bv?\d+\.\d+\.\d"  # The banner of a library's release.
)
# In settings, this mostly says where to put one's own instead.
_NOT_TO_BE_EDITED = lazy_regex(r"(?i)do not edit|don't edit")
_IN_A_NOTICE = ("generated", "made by gnu", "/*!", "t edit")  # Neither pattern matches without one of these.
_IMPORT = lazy_regex(r"\n[ \t]*(?:from|import|use|using|alias|require\w*|source|#include)\b(.{1,200})")
# A module of nothing else is machine-written too, but calls are resolved through it.
_REEXPORT = lazy_regex(r"export (?:type )?\{[^{}]*+\} from \S+")
_REQUIRE = lazy_regex(r"require\b(.{1,200})")


def parse_batch(files: list[tuple[bytes, str]], fallback: str = "") -> list[bytes]:
    """The encoded record of each (content, language name)."""
    return [msgspec.msgpack.encode(parse(data, BY_NAME[language], fallback)) for data, language in files]


def parse(data: bytes, language: Language, fallback: str = "") -> Parsed:
    """Given a `fallback` reason, cut into windows without parsing."""
    text, encoding = webencodings.decode(data, "utf-8")
    garbled = encoding.name == "utf-8" and BAD_BYTE in text and text.count(BAD_BYTE) > data.count(BAD_BYTE.encode())
    text = text.replace("\r\n", "\n")
    if "\n" not in text:  # Among line feeds, a lone CR is no line's end to git or to most compilers.
        text = text.replace("\r", "\n")
    if "\0" in text[:8000]:
        return Parsed(skipped="binary")
    if _LFS_POINTER.fullmatch(text):
        return Parsed(skipped="a Git LFS pointer; `git lfs pull` brings the content")
    if language not in (*DOCS, NOTEBOOK) and _is_minified(text, language):
        return Parsed(skipped="minified or machine-written: nearly all of it is in very long lines")
    uncut = redact(text, language).removesuffix("\n")
    lines = uncut.split("\n")
    text = uncut
    if _has_a_long_line(uncut):
        lines = [line if len(line) <= MAX_LINE_CHARS else line[: MAX_LINE_CHARS - 1] + "…" for line in lines]
        text = "\n".join(lines)
    chunks = chunk_file(lines, uncut, TEXT if fallback else language)
    is_code = language.grammar and language.is_code

    keys, stats, terms, counts, traits = bytearray(), array("I"), array("I"), bytearray(), bytearray()
    for chunk in chunks:
        body = "\n".join(lines[chunk.start - 1 : chunk.end])
        found = count_terms(body)
        words = found.total()
        name = count_terms(chunk.name)
        dict.update(found, dict.fromkeys(_name_terms(chunk, name), 1))
        keys += hashlib.blake2b(f"{chunk.qualified_name}\n{body}".encode(), digest_size=8).digest()
        stats.extend((chunk.kind, len(body) // CHARS_PER_TOKEN + 1, words, len(found), len(name)))
        traits.extend((min(body.count("if ") + body.count("if("), 255), round(100 * comment_share(body))))
        terms.fromlist(list(found))
        fits_a_byte = words < 256 or max(found.values()) < 256
        counts.extend(found.values() if fits_a_byte else (min(count, 255) for count in found.values()))
    return Parsed(
        fallback=fallback,
        generated=_is_generated(text[:600], is_a_setting=language is SETTINGS),
        text=zlib.compress(text.encode(), 1),
        chunks=tuple(chunks),
        imports=_imports(text) if is_code else (),
        keys=bytes(keys),
        stats=stats.tobytes(),
        terms=terms.tobytes(),
        counts=bytes(counts),
        garbled=garbled,
        traits=bytes(traits),
        uncut=zlib.compress(uncut.encode(), 1) if is_code and uncut != text else b"",
    )


def _has_a_long_line(text: str) -> bool:
    start = 0
    while start + MAX_LINE_CHARS < len(text):
        if (end := text.rfind("\n", start, start + MAX_LINE_CHARS + 1)) < 0:
            return True
        start = end + 1
    return False


def _is_minified(text: str, language: Language) -> bool:
    if len(text) < 2 * MAX_LINE_CHARS or not _has_a_long_line(text):
        return False
    long = "".join(line for line in text.split("\n") if len(line) > MAX_LINE_CHARS and not _REEXPORT.fullmatch(line))
    if language.name in ("text", "html", "sql") and long.count(" ") > len(long) / 10:
        return False  # Prose that is not wrapped.
    # A program with one huge literal still has ordinary lines, and is worth having.
    short = [line for line in text.split("\n") if line.strip() and len(line) <= MAX_LINE_CHARS]
    ordinary = [line for line in short if not line.lstrip().startswith(_BANNER)]
    return len(long) > 0.9 * len(text) and len(ordinary) < 2


def _name_terms(chunk: Chunk, name: Iterable[int]) -> list[int]:
    terms = [term | Field.NAME for term in name]
    terms += _scope_terms(chunk.scope)
    terms += [defines(member.name) for member in chunk.members]
    if chunk.kind >= Kind.VARIABLE and chunk.start <= chunk.line <= chunk.end:
        terms.append(defines(chunk.name))
    return terms


@lru_cache(maxsize=8)
def _scope_terms(scope: str) -> list[int]:
    return [term | Field.SCOPE for term in count_terms(scope)]


def _imports(text: str) -> tuple[str, ...]:
    """The words of the import statements, among which are the stems of the files imported."""
    statements = " ".join(_IMPORT.findall("\n" + text) + _REQUIRE.findall(text))
    return tuple(sorted(set(re.findall(r"[\w-]{2,}", statements.lower()))))


def _is_generated(opening: str, *, is_a_setting: bool) -> bool:
    lowered = opening.lower()
    if not any(word in lowered for word in _IN_A_NOTICE):
        return False
    is_hands_off = _NOT_TO_BE_EDITED.search(opening) and (not is_a_setting or "generat" in lowered)
    return bool(is_hands_off or _GENERATED.search(opening))

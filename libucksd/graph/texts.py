"""The texts that were searched last. Decompressing one takes ten times as long as looking for a name in it."""

from libucksd.base.cache import SizedCache
from libucksd.index.index import File

_MEMORY_BYTES = 8_000_000
_BYTES_AN_ENTRY = 200
_TEXTS = SizedCache[bytes, bytes](_MEMORY_BYTES)


def whole_text(file: File) -> bytes:
    compressed = file.parsed.uncut or file.parsed.text
    text = _TEXTS.get(compressed)
    if text is None:
        text = file.parsed.whole_source()
        _TEXTS.put(compressed, text, len(compressed) + len(text) + _BYTES_AN_ENTRY)
    return text


def forget_texts() -> None:
    _TEXTS.clear()

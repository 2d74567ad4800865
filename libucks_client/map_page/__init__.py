"""The map as one HTML page that needs no network."""

import base64
import hashlib
import re
from importlib.resources import files

import msgspec

from libucks_client.protocol import Map


def is_page(content: bytes) -> bool:
    return content.startswith(b"<!doctype html>") and b"<title>libucks map</title>" in content[:1000]


def page_of(found: Map) -> bytes:
    page, style, script = (files(__name__).joinpath(f"page.{kind}").read_bytes() for kind in ("html", "css", "js"))
    parts = {
        b"STYLE": style,
        b"SCRIPT": script,
        # The policy lets only this script run, so a name in the repo could not act even if it became markup.
        b"HASH": base64.b64encode(hashlib.sha256(script).digest()),
        b"DATA": msgspec.json.encode(found).replace(b"<", b"\\u003c"),
    }
    return re.sub(rb"@([A-Z]+)@", lambda match: parts[match[1]], page)

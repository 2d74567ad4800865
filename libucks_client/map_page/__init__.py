"""The map as one HTML page that needs no network."""

import base64
import hashlib
import posixpath
import re
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from libucks_client.protocol import Map

# They share one scope, and run in this order.
_SCRIPTS = ("dom", "model", "links", "place", "layout", "treemap", "search", "rows", "panel", "keys", "main")


def is_page(content: bytes) -> bool:
    return content.startswith(b"<!doctype html>") and b"<title>libucks map</title>" in content[:1000]


def page_of(found: Map) -> bytes:
    script = b"\n".join([b'"use strict";', *(_read(f"script/{name}.js") for name in _SCRIPTS)])
    shared = replace(found, repo=posixpath.basename(found.repo))  # Its readers need not know where the repo is kept.
    parts = {
        b"STYLE": _read("page.css"),
        b"SCRIPT": script,
        # The policy lets only this script run, so a name in the repo could not act even if it became markup.
        b"HASH": base64.b64encode(hashlib.sha256(script).digest()),
        b"DATA": msgspec.json.encode(shared).replace(b"<", b"\\u003c"),
    }
    return re.sub(rb"@([A-Z]+)@", lambda match: parts[match[1]], _read("page.html"))


def _read(name: str) -> bytes:
    """With plain line ends, since a browser hashes the script after it has changed any others."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8").encode()

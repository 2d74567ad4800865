"""Credentials in URLs, connection strings and HTTP headers."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import Document, Span
from libucksd.source.secrets.names import Suspicion
from libucksd.source.secrets.placeholders import is_placeholder
from libucksd.source.secrets.randomness import looks_random
from libucksd.source.secrets.values import is_secret

# A user's name may be an address, and people leave an @ or a slash in a password. A port and a path are no password.
_USER = r"""[^\s/:"'<>]{0,100}+"""
_URL = lazy_regex(rf"""://{_USER}:(?!\d{{1,5}}[/,]|[$%{{][^\s@]{{0,40}}/)(?P<value>[^\s"'<>]{{3,200}})@[\w\[${{/%]""")
_TOKEN_AS_USER = lazy_regex(r"://(?P<value>[\w-]{20,200}+)(?::[\w-]{0,20}+)?@\w")
_HOST = lazy_regex(
    r"@(?<=[^\s(\[{]@)(?:(?P<driver>(?:tcp|unix)\(|\(?[\w.-]{1,80}+:\d{2,5}\b|//?\w)|[a-z][\w.-]{0,80}+/)"
)
_LOGIN = lazy_regex(r"""(?:(?<![^\s"'`=(])[\w.-]{1,40}+:|(?:thin:|oci:)\w{1,40}+/)(?P<value>[^\s"'/]{3,100}+)(?<!:)$""")
_HEADER = r"""uthorization["'\]]{0,2} ?[:=,]>? ?["']?(?i:bearer|token|bot|api-?key) """
# Each with a word that a file must have for it to match.
_IN_CONTEXT = tuple(
    (word, lazy_regex(pattern + r"(?P<value>[\w.~+/:@%!-]{8,}+=*)", re.ASCII), suspicion)
    for word, pattern, suspicion in (
        ("bearer", r"[Bb]earer ", Suspicion.IF_MIXED),
        ("basic", r"Basic (?=[A-Za-z\d+/]{8})", Suspicion.IF_RANDOM),
        ("authorization", _HEADER, Suspicion.ANY_VALUE),
        ("hooks", r"(?:hooks\.slack\.com/\w{1,12}+|discord(?:app)?\.com/api/webhooks)/", Suspicion.IF_RANDOM),
        ("webhook", r"\.office\.com/webhookb?2?/", Suspicion.IF_MIXED),
        ("sig=", r"[?&;]sig=", Suspicion.IF_MIXED),
    )
)


def url_credentials(document: Document) -> Iterator[Span]:
    if "@" in document.text:
        yield from _logins(document.text)
    for word, pattern, suspicion in _IN_CONTEXT:
        for match in pattern.finditer(document.text) if document.may_have(word) else ():
            if match["value"].endswith("=") or is_secret(match["value"], suspicion, word, in_code=True):
                yield match.span("value")


def _logins(text: str) -> Iterator[Span]:
    for url in _URL.finditer(text):
        start, end = url.span("value")
        # The password ends at the last @ before the host, and a later one is in the path.
        if cut := re.search(r"@(?:localhost|[\w-]{1,60}+[.:][\w.:-]{1,100}+)[/?,]", url["value"]):
            end = start + cut.start()
        if end - start >= 3 and not _stands_in(text[start:end]):
            yield start, end
    yield from (url.span("value") for url in _TOKEN_AS_USER.finditer(text) if looks_random(url["value"]))
    for host in _HOST.finditer(text):
        if login := _LOGIN.search(text, max(host.start() - 150, 0), host.start()):
            suspicion = Suspicion.ANY_VALUE if host["driver"] else Suspicion.IF_MIXED
            if is_secret(login["value"], suspicion):
                yield login.span("value")


def _stands_in(password: str) -> bool:
    return is_placeholder(password) or password.lower() in ("pass", "password", "passwd", "pwd", "secret", "token")

"""The HTTP client for a model's server."""

import ipaddress
import socket

import httpx2

from libucks_client.errors import LibucksError, first_line


def http_client(url: str) -> httpx2.AsyncClient:
    """What is meant for this machine never goes to a proxy. Other hosts get the one that the environment names."""
    try:
        # A client that is given a transport reads no proxy from the environment.
        direct = httpx2.AsyncHTTPTransport() if _is_this_machine(httpx2.URL(url).host) else None
        return httpx2.AsyncClient(timeout=None, transport=direct)
    except (httpx2.InvalidURL, ValueError, OSError) as error:
        raise LibucksError(f"check base_url and your proxy settings: {first_line(error)}") from None


def _is_this_machine(host: str) -> bool:
    host = host.rstrip(".")
    if host in ("localhost", socket.gethostname().lower()) or host.endswith(".localhost"):
        return True
    try:
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
    except (OSError, UnicodeError):
        return False
    address = ipaddress.ip_address(str(found[0][4][0]).removeprefix("::ffff:"))
    return address.is_loopback or address.is_unspecified

"""The user's environment variables that decide results. Each call carries them, whoever started the daemon.

Some hosts strip the environment, so a variable that a call lacks keeps the value that it last had.
"""

import contextlib
import os
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from libucks_client.errors import LibucksError
from libucks_client.paths import Home

# These say where git's config and excludes are. They hold no secret, and are kept between daemons.
_LASTING = ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_NAMES = frozenset(
    "HOME XDG_CACHE_HOME ANTHROPIC_API_KEY SSH_AUTH_SOCK GIT_CONFIG_COUNT GIT_SSH GIT_SSH_COMMAND GIT_SSL_CAINFO "
    "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY "
    "http_proxy https_proxy all_proxy no_proxy".split()
).union(_LASTING)
_PREFIXES = ("HF_", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")


def relevant(environment: Mapping[bytes, bytes], *, is_whole: bool = False) -> dict[bytes, bytes]:
    """If the environment `is_whole`, the git variables that it lacks are told as empty, which clears them."""
    cleared = dict.fromkeys(map(os.fsencode, (*_LASTING, "GIT_CONFIG_COUNT") if is_whole else ()), b"")
    return cleared | {name: environment[name] for name in environment if _is_relevant(name)}


@lru_cache(maxsize=1024)
def _is_relevant(name: bytes) -> bool:
    return os.fsdecode(name) in _NAMES or os.fsdecode(name).startswith(_PREFIXES)


def with_remembered(home: Home, told: Mapping[bytes, bytes]) -> dict[str, str]:
    """`told`, over the lasting variables of earlier calls. It keeps any that have changed."""
    import json  # Not at the top: a query needs only `relevant`, and would pay for these.

    from libucks_client.files import replace_content

    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in relevant(told).items()}
    earlier: dict[str, str] = {}
    with contextlib.suppress(OSError, ValueError):
        earlier = msgspec.convert(json.loads(home.environment.read_bytes()), dict[str, str])
    variables = earlier | variables
    lasting = {name: variables[name] for name in _LASTING if variables.get(name)}
    if lasting != earlier:
        with contextlib.suppress(OSError, LibucksError):
            home.create()
            replace_content(home.environment, json.dumps(lasting, indent=1).encode(), 0o600)
    return variables

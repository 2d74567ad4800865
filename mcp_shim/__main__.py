import os

import anyio

from mcp_shim.server import serve

try:
    anyio.run(serve, backend_options={"use_uvloop": True})
except* BrokenPipeError:  # The host has gone.
    os._exit(0)

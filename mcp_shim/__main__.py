import anyio

from mcp_shim.server import serve

anyio.run(serve)

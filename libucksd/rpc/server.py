"""Serves requests over ZeroMQ. It knows nothing of repos."""

import socket
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
import msgspec
import zmq
import zmq.asyncio
from loguru import logger

from libucks_client.calls import Call, Cancel
from libucks_client.errors import LibucksError
from libucks_client.protocol import MAX_MESSAGE_BYTES, Reply
from libucksd.base.job import Job
from libucksd.rpc.installation import Installation
from libucksd.rpc.wire import Accepted, decode

_HEARTBEAT_SECONDS = 0.2
_MAX_REQUESTS = 1000


class Server:
    def __init__(self, listener: socket.socket, handle: Callable[[Call[Any], Job], Awaitable[object]]) -> None:
        self._handle = handle
        self._running: dict[tuple[bytes, int], anyio.CancelScope] = {}
        self._installation = Installation()
        self._socket = zmq.asyncio.Context().socket(zmq.ROUTER)
        self._socket.linger = 0
        self._socket.maxmsgsize = MAX_MESSAGE_BYTES
        self._socket.router_mandatory = True  # A send to a client that has left then fails, which cancels its job.
        address = f"ipc://{listener.getsockname()}"
        self._socket.use_fd = listener.detach()
        self._socket.bind(address)

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            while True:
                peer, *frames = await self._socket.recv_multipart()
                request = decode(frames[-1] if frames else b"")
                if isinstance(request, Reply):
                    await self._send(peer, request)
                elif isinstance(request.call, Cancel):
                    if scope := self._running.get((peer, request.call.request_id)):
                        scope.cancel()
                elif refusal := self._refusal(peer, request):
                    await self._send(peer, refusal)
                else:
                    self._running[peer, request.id] = anyio.CancelScope()
                    tasks.start_soon(self._serve, peer, request)
                await anyio.sleep(0)  # A flood of messages must not starve the work under way.

    def _refusal(self, peer: bytes, request: Accepted) -> Reply | None:
        if self._installation.is_replaced(peer):
            return Reply(request.id, final=True, error="the daemon's code has been replaced", outdated=True)
        if (peer, request.id) in self._running:
            return Reply(request.id, final=True, error="a request with this id is already running")
        if len(self._running) >= _MAX_REQUESTS:
            return Reply(request.id, final=True, error=f"{_MAX_REQUESTS} requests are running; try again shortly")
        return None

    async def _serve(self, peer: bytes, request: Accepted) -> None:
        reply, job = Reply(request.id, final=True, error="cancelled"), Job()
        with self._running[peer, request.id] as scope, anyio.move_on_after(request.deadline_s) as deadline:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._beat, peer, request.id, job, scope)
                reply = await self._outcome(request, job)
                tasks.cancel_scope.cancel()
        del self._running[peer, request.id]
        if deadline.cancelled_caught:
            reply.error = f"no answer within {request.deadline_s:g} s; indexing goes on, so ask again"
        await self._send(peer, reply)

    async def _outcome(self, request: Accepted, job: Job) -> Reply:
        try:
            result = msgspec.msgpack.encode(await self._handle(request.call, job))
            return Reply(request.id, final=True, result=msgspec.Raw(result))
        except LibucksError as error:
            return Reply(request.id, final=True, error=str(error))
        except Exception as error:
            logger.exception("{} failed", type(request.call).__name__)
            message = f"internal error ({type(error).__name__}); the daemon's log has the details"
            return Reply(request.id, final=True, error=message)

    async def _beat(self, peer: bytes, request_id: int, job: Job, scope: anyio.CancelScope) -> None:
        while True:
            await anyio.sleep(_HEARTBEAT_SECONDS)
            if not await self._send(peer, Reply(request_id, progress=job.progress())):
                scope.cancel()

    async def _send(self, peer: bytes, reply: Reply) -> bool:
        try:
            await self._socket.send_multipart([peer, msgspec.msgpack.encode(reply)], zmq.DONTWAIT)
        except zmq.ZMQError:
            return False
        return True

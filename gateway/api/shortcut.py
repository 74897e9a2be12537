"""Takes plain deliveries straight from the socket: aiohttp's objects for a request cost as much as all of intake.

Each connection starts here. This is no HTTP parser: it knows one strict form of a small POST to a source. At the first
request in any other form it gives the connection to aiohttp for good, with all that it has read of that request.
"""

import asyncio
import re
import socket
import time
from collections.abc import Callable
from email.utils import formatdate
from http import HTTPStatus
from typing import Any

from gateway.api.deliveries import deliver
from gateway.api.http import Services, answer_to_error
from gateway.model import Request

HEAD_BYTES, BODY_BYTES = 8000, 64 * 1024
IDLE_SECONDS = 120
BODY_SECONDS = 1  # a slower body goes to aiohttp, where it counts against the memory budget as it arrives
_HEAD = re.compile(rb"POST /in/([\w-]+) HTTP/1\.1\r\n((?:[\w-]++: [ -~]++(?<! )\r\n){1,64})\r\n")
_NOT_PLAIN = {"transfer-encoding", "content-encoding", "expect", "upgrade"}
_OK = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"


class Shortcut:
    """The HTTP listener."""

    def __init__(self, services: Services, to_aiohttp: Callable[[], asyncio.Protocol]) -> None:
        self.services, self.to_aiohttp = services, to_aiohttp
        self.connections: set[_Connection] = set()
        self.loop = asyncio.get_running_loop()

    async def start(self, listener: socket.socket, backlog: int) -> None:
        self._tick()
        self._server = await self.loop.create_server(lambda: _Connection(self), sock=listener, backlog=backlog)

    def close(self) -> None:
        self._server.close()
        self._timer.cancel()
        for connection in list(self.connections):
            connection.close()

    def _tick(self) -> None:
        """One timer for all connections, since a timer for each request is a tenth of its cost."""
        self._timer = self.loop.call_later(1, self._tick)
        self.now, self.date = time.monotonic(), b"Date: %b\r\n" % formatdate(usegmt=True).encode()
        for connection in list(self.connections):
            connection.check_time()


class _Connection(asyncio.Protocol):
    def __init__(self, listener: Shortcut) -> None:
        self._listener = listener
        self._unread = b""
        self._awaited = 0  # the size of a request whose body is still arriving
        self._answering: asyncio.Task[None] | None = None
        self._since = listener.now

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport
        self._listener.connections.add(self)

    def connection_lost(self, _: Exception | None) -> None:
        # A delivery in flight goes on to its commit.
        if not self._answering:
            self._listener.connections.discard(self)

    def data_received(self, data: bytes) -> None:
        if not self._unread:
            self._since = self._listener.now
        self._unread += data
        if self._answering:  # the sender did not wait for its answer
            self._transport.pause_reading()
        elif len(self._unread) >= self._awaited and not self._take_request():
            self._hand_over()

    def check_time(self) -> None:
        if self._answering:
            return
        waited = self._listener.now - self._since
        if self._unread and waited > BODY_SECONDS:
            self._hand_over()
        elif waited > IDLE_SECONDS:
            self._transport.abort()

    def close(self) -> None:
        self._transport.close()
        if self._answering:
            self._answering.cancel()

    def _take_request(self) -> bool:
        """False if it is not plain."""
        is_reading = not self._transport.get_write_buffer_size()  # else aiohttp bounds the answers that pile up
        if not (is_reading and (head := _HEAD.match(self._unread, 0, HEAD_BYTES))):
            return False
        lines = head[2].decode().splitlines()
        headers = {name.lower(): value.lstrip() for line in lines for name, value in [line.split(": ", 1)]}
        length, connection = headers.get("content-length", ""), headers.get("connection", "keep-alive").lower()
        most = min(BODY_BYTES, self._listener.services.runtime.config.limits.http_body_bytes)
        if not (
            len(headers) == len(lines)
            and "host" in headers
            and _NOT_PLAIN.isdisjoint(headers)
            and connection in ("keep-alive", "close")
            and length.isdigit()
            and len(length) < 6
            and int(length) <= most
        ):
            return False
        start = head.end()
        self._awaited = end = start + int(length)
        if len(self._unread) >= end:
            request, self._unread, self._awaited = Request(self._unread[start:end], headers), self._unread[end:], 0
            self._answering = self._listener.loop.create_task(self._answer(head[1].decode(), request, connection))
        return True

    async def _answer(self, source: str, request: Request, connection: str) -> None:
        intake, transport = self._listener.services.intake, self._transport
        try:
            with intake.traffic.admit():
                head, body = _OK, await deliver(intake, source, request)
        except Exception as error:
            response = answer_to_error(error, "POST", f"/in/{source}")
            lines = [f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}"]
            lines += [f"{name}: {value}" for name, value in response.headers.items()]
            head, body = "\r\n".join([*lines, ""]).encode(), (response.text or "").encode()
        self._answering, self._since = None, self._listener.now
        if transport.is_closing():
            return self._listener.connections.discard(self)
        if connection == "close":
            head += b"Connection: close\r\n"
        transport.write(b"%b%bContent-Length: %d\r\n\r\n%b" % (head, self._listener.date, len(body), body))
        if connection == "close":
            transport.close()
        elif self._unread:
            self._hand_over()
        return None

    def _hand_over(self) -> None:
        if self._transport.is_closing():
            return
        self._listener.connections.discard(self)
        protocol = self._listener.to_aiohttp()
        self._transport.set_protocol(protocol)
        self._transport.resume_reading()
        protocol.connection_made(self._transport)
        if self._unread:
            protocol.data_received(self._unread)

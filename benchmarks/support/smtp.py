"""An SMTP client that costs little: it pipelines, keeps its connection, and never scans or copies a whole mail."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import MAILBOX
from benchmarks.support.mails import SENDER, Mail
from benchmarks.support.processes import HOST
from benchmarks.support.rounds import Round, p99

WRITE_BYTES = 1024 * 1024
MAIL_FROM, RCPT_TO = f"MAIL FROM:<{SENDER}>", f"RCPT TO:<{MAILBOX}>"


@dataclass
class Client:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def ask(self, *commands: str) -> str:
        """The reply to the last command."""
        self.writer.write("".join(f"{command}\r\n" for command in commands).encode())
        return [await self.reply() for _ in commands][-1]

    async def reply(self) -> str:
        while (line := await self.reader.readline())[3:4] == b"-":
            pass
        return line.decode().strip()

    async def send(self, mail: Mail) -> str:
        """The last reply. No line of the mail may start with a dot."""
        if not (reply := await self.ask(MAIL_FROM, RCPT_TO, "DATA")).startswith("354"):
            return reply
        for piece in [*mail, b".\r\n"]:
            for start in range(0, len(piece), WRITE_BYTES):
                self.writer.write(memoryview(piece)[start : start + WRITE_BYTES])
                await self.writer.drain()
        return await self.reply()


@asynccontextmanager
async def connect(port: int) -> AsyncIterator[Client]:
    client = Client(*await asyncio.open_connection(HOST, port))
    try:
        await client.reply()
        await client.ask("EHLO client.example.org")
        yield client
    finally:
        client.writer.close()


@dataclass
class MailLoad:
    """Load on one port. `answers` gathers every 250, over all rounds."""

    port: int
    connections: int
    make_mail: Callable[[], Mail]
    answers: list[str] = field(default_factory=list)

    async def measure(self, seconds: int) -> Round:
        start = time.perf_counter()
        senders = await asyncio.gather(*(self._send_until(start + seconds) for _ in range(self.connections)))
        delays = [delay for sender in senders for delay in sender]
        return Round(len(delays) / (time.perf_counter() - start), p99(delays))

    async def _send_until(self, end: float) -> list[float]:
        delays = []
        async with connect(self.port) as client:
            while (start := time.perf_counter()) < end:
                if not (reply := await client.send(self.make_mail())).startswith("250"):
                    raise BenchmarkError(f"port {self.port} answered a mail with {reply!r}")
                delays.append((time.perf_counter() - start) * 1000)
                self.answers.append(reply)
        return delays

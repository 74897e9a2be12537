"""Runs a command in a process group of its own, keeping a bounded part of its output."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gateway.adapter import decode_text
from gateway.text import lines

STDOUT_BYTES = 1024 * 1024
STDERR_BYTES = 4000
GRACE_SECONDS = 2


@dataclass(frozen=True)
class Ended:
    status: int | None  # None if it was stopped for taking too long
    stdout: str
    stderr: str


class _Output(asyncio.SubprocessProtocol):
    """`Process.wait` would not do: it waits for the pipes too, which a child left behind can hold open."""

    def __init__(self) -> None:
        self.stdout, self.stderr, self.cut = bytearray(), b"", False
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr = (self.stderr + data)[-STDERR_BYTES:]
        else:
            room = STDOUT_BYTES - len(self.stdout)
            self.stdout += data[:room]
            self.cut |= len(data) > room

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_command(command: Sequence[str], stdin: Path, env: Mapping[str, str], seconds: float | None) -> Ended:
    """However this ends, cancelling included, nothing of the command's group is left running."""
    with stdin.open("rb") as brief:  # a file, which a command is free to leave unread
        transport, output = await asyncio.get_running_loop().subprocess_exec(
            _Output, *command, stdin=brief, env=env, start_new_session=True
        )
    try:
        await _wait(output.exited, seconds)
        status = transport.get_returncode()
    finally:
        await _stop(transport, output)
    marker = "\n\n[The output was cut at 1 MiB.]" if output.cut else ""
    stdout = lines(decode_text(bytes(output.stdout), "utf-8")) + marker
    return Ended(status, stdout, lines(decode_text(output.stderr, "utf-8")))


async def _stop(transport: asyncio.SubprocessTransport, output: _Output) -> None:
    try:
        _signal_group(transport, signal.SIGTERM)
        await _wait(output.drained, GRACE_SECONDS)
    finally:
        _signal_group(transport, signal.SIGKILL)
        await _wait(output.exited, GRACE_SECONDS)
        transport.close()


def _signal_group(transport: asyncio.SubprocessTransport, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(transport.get_pid(), number)


async def _wait(event: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()

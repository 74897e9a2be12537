"""Child processes that end with the gateway, even when it is killed."""

import asyncio
import os
import signal
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

# A watcher reads a pipe from the gateway. A line dismisses it; the end of the pipe means that the gateway died.
# It is forked twice, because PostgreSQL may take the exit of a child it does not know for a crash.
TETHER = """
( (read -r line <&3 || kill -INT $$) >/dev/null 2>&1 & ) 3<&0
exec "$@" </dev/null
"""
STOP_SECONDS = 30

Command = Sequence[str | Path]


@asynccontextmanager
async def tethered(command: Command, **options: Any) -> AsyncIterator[Process]:
    """Run `command` for the length of the block."""
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as watched, open(write_end, "wb", buffering=0) as tether:
        # In a session of its own it misses Ctrl-C, so the gateway can finish its commits first.
        process = await asyncio.create_subprocess_exec(
            "/bin/sh", "-c", TETHER, "taskgate", *command, stdin=watched, start_new_session=True, **options
        )
        try:
            yield process
        finally:
            await _stop(process)
            tether.write(b"\n")


async def run(command: Command, **options: Any) -> str | None:
    """Run `command` to its end. If it fails, return what it said."""
    async with tethered(command, stdout=asyncio.subprocess.DEVNULL, stderr=asyncio.subprocess.PIPE, **options) as child:
        _, said = await child.communicate()
    return said.decode(errors="replace").strip() if child.returncode else None


async def _stop(process: Process) -> None:
    # To PostgreSQL these mean a fast shutdown, an immediate one, and death.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGKILL):
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    await process.wait()

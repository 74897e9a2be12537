"""File locks. The kernel frees them when their last holder dies, so none is ever stale."""

import asyncio
import fcntl
import os
from typing import BinaryIO


def open_private(path: os.PathLike[str]) -> BinaryIO:
    return open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))


def try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def wait_for_lock(file: BinaryIO) -> None:
    # A blocking flock in a thread could not be cancelled.
    while not try_lock(file):
        await asyncio.sleep(0.05)

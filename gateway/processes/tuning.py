"""Settings of the interpreter for a process that serves."""

import asyncio
import gc
import resource
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from gateway.offload.memory import reuse_large_blocks


def run(serving: Coroutine[Any, Any, None], new_loop: Callable[[], asyncio.AbstractEventLoop] | None = None) -> None:
    with suppress(ValueError, OSError):  # the usual soft limit of 1,024 files is below our cap on connections
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(serving)


def after_start() -> None:
    # Requests leave little in cycles, and looking through all that was imported takes a twelfth of intake's time.
    gc.freeze()
    gc.set_threshold(20_000, 0, 0)  # rare, but soon thorough, or what lost connections leave would pile up
    reuse_large_blocks()

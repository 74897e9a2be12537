"""Admits a source's requests a few at a time, so that its burst delays nothing else."""

import asyncio
from collections import deque

# In each pass of the event loop. Fewer would be fairer, but would make the commits smaller, and each input dearer.
A_PASS = 32


class Gate:
    def __init__(self) -> None:
        self._admitted = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    def enter(self) -> asyncio.Future[None] | None:
        """What to wait for, if this pass is full."""
        if not self._admitted:
            asyncio.get_running_loop().call_soon(self._next_pass)
        if self._admitted < A_PASS and not self._waiting:
            self._admitted += 1
            return None
        self._waiting.append(admission := asyncio.get_running_loop().create_future())
        return admission

    def _next_pass(self) -> None:
        self._admitted = min(len(self._waiting), A_PASS)
        for _ in range(self._admitted):
            if not (admission := self._waiting.popleft()).done():
                admission.set_result(None)
        if self._admitted:
            asyncio.get_running_loop().call_soon(self._next_pass)

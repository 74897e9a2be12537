"""Counts the requests in flight, so that a shutdown can let them finish."""

import asyncio
from typing import Self

from gateway.core.db.signals import wait
from gateway.errors import Unavailable


class Traffic:
    def __init__(self) -> None:
        self.closing = False
        self._count = 0
        self._quiet = asyncio.Event()

    def admit(self) -> Self:
        """For a `with` block."""
        if self.closing:
            raise Unavailable("the gateway is shutting down; try again shortly", retry_after=1)
        return self

    def __enter__(self) -> None:
        self._count += 1

    def __exit__(self, *_: object) -> None:
        self._count -= 1
        if self.closing and not self._count:
            self._quiet.set()

    async def drain(self, seconds: float) -> None:
        self.closing = True
        if self._count:
            await wait(self._quiet, seconds)

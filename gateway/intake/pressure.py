"""Tells a flood from a load that merely comes in bursts, so that work which can wait gives way only to the first."""

import time

from gateway.shared import Shared

FLOOD_INPUTS = 32  # waiting for their commit, on average, in all processes of the node
LEAST_SECONDS = 0.25  # to average over


class Pressure:
    def __init__(self, shared: Shared) -> None:
        self._waited = shared.tally("waited_microseconds")
        self._measured_at, self._waited_then, self._average = time.monotonic(), 0, 0.0

    def add_wait(self, seconds: float) -> None:
        self._waited.add(int(seconds * 1e6))

    def is_flood(self) -> bool:
        if (seconds := time.monotonic() - self._measured_at) >= LEAST_SECONDS:
            waited = self._waited.total
            self._average = (waited - self._waited_then) / 1e6 / seconds
            self._measured_at, self._waited_then = self._measured_at + seconds, waited
        return self._average >= FLOOD_INPUTS

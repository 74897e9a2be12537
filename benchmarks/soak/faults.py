"""The faults. Each undoes its own damage outside the gateway, which must then recover unaided."""

import asyncio
import random
import signal
from collections.abc import Awaitable, Callable

from benchmarks.soak.cluster import Cluster
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.nodes import DATABASE_SECONDS, Node
from benchmarks.soak.proxy import Mishap

COMMITS_HIT = 8


class Faults:
    def __init__(self, cluster: Cluster, nodes: list[Node], ledger: Ledger, seed: int) -> None:
        self._cluster, self._ledger, self._chance = cluster, ledger, random.Random(seed)
        self.mortal = list(nodes)
        self.kinds: dict[str, Callable[[], Awaitable[None]]] = {
            "SIGKILL of a node": lambda: self._restart(signal.SIGKILL),
            "SIGTERM of a node": lambda: self._restart(signal.SIGTERM),
            "PostgreSQL crash": self._crash,
            "connections cut": self._cut,
            "connections frozen": self._freeze,
            "cut after COMMIT": lambda: self._hit_commits("cut"),
            "frozen after COMMIT": lambda: self._hit_commits("freeze"),
            "standby promoted": cluster.fail_over,
        }

    def plan(self, count: int) -> list[str]:
        """Shuffled rounds, so that every kind comes once before any comes again."""
        names: list[str] = []
        while len(names) < count:
            names += self._chance.sample(list(self.kinds), len(self.kinds))
        return names[:count]

    async def _restart(self, how: signal.Signals) -> None:
        node = self._chance.choice(self.mortal)
        status = await node.stop(how)
        if how == signal.SIGTERM and status != 0:
            self._ledger.errors.append(f"{node.name} exited with {status} on SIGTERM")
        await node.start()

    async def _crash(self) -> None:
        await self._cluster.primary.crash()
        await self._cluster.primary.start()

    async def _cut(self) -> None:
        for _ in range(3):
            self._cluster.proxy.cut()
            await asyncio.sleep(self._chance.uniform(0.1, 0.4))

    async def _freeze(self) -> None:
        """What was sent arrives late, often after its sender has given up."""
        self._cluster.proxy.flowing.clear()
        await asyncio.sleep(DATABASE_SECONDS * self._chance.uniform(0.7, 1.5))
        self._cluster.proxy.flowing.set()

    async def _hit_commits(self, mishap: Mishap) -> None:
        self._cluster.proxy.commit_mishaps += [mishap] * COMMITS_HIT
        while self._cluster.proxy.commit_mishaps:
            await asyncio.sleep(0.05)

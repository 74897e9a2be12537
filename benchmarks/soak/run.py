"""One soak, from an empty database to the verdict."""

import asyncio
import math
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from benchmarks.soak.client import ANSWER_SECONDS, Client
from benchmarks.soak.faults import Faults
from benchmarks.soak.inputs import conversations
from benchmarks.soak.ledger import unfinished
from benchmarks.soak.report import report
from benchmarks.soak.senders import Senders
from benchmarks.soak.workers import Worker
from benchmarks.soak.world import World, new_world
from benchmarks.support.errors import BenchmarkError

WORKERS = {"support": 16, "research": 4}
RECOVERY_SECONDS = 180
SETTLE_SECONDS = 90  # with no progress, after which what is left counts as stuck
BOTH_MORTAL_SHARE = 0.2  # of the run. After it one node is spared, so that its memory can be followed.


@dataclass(frozen=True)
class Options:
    inputs: int
    faults: int
    seed: int
    processes: int
    acknowledge_early: bool


async def soak(options: Options, folder: Path) -> bool:
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(ANSWER_SECONDS)
    async with (
        new_world(folder, options.processes, options.acknowledge_early) as world,
        aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
    ):
        return await _Run(options, world, session).run()


class _Run:
    def __init__(self, options: Options, world: World, session: aiohttp.ClientSession) -> None:
        self._options, self._world, self._nodes, self._ledger = options, world, world.nodes, world.ledger
        self._client = Client(session, world.nodes, world.ledger, options.seed)
        self._senders = Senders(self._client, world.ledger, world.dovecot)
        self._faults = Faults(world, self._client, options.processes, options.seed)

    async def run(self) -> bool:
        await asyncio.wait_for(self._until_ready(), RECOVERY_SECONDS)
        began, plan = time.monotonic(), self._faults.plan(self._options.faults)
        async with asyncio.TaskGroup() as group:
            endless = [group.create_task(worker.work()) for worker in await self._hire()]
            endless.append(group.create_task(self._watch_memory()))
            sending = group.create_task(self._senders.send(conversations(self._options.inputs, self._options.seed)))
            for number, name in enumerate(plan, 1):
                await self._strike(number, name)
            self._senders.allowed = self._options.inputs
            await sending
            await self._settle()
            for task in endless:
                task.cancel()
        failures = await self._ledger.compare(self._world.cluster.primary.url, self._world.minio)
        report(self._ledger, Counter(plan), self._nodes, failures, time.monotonic() - began)
        return not any(failures.values())

    async def _hire(self) -> list[Worker]:
        workers = []
        for name, count in WORKERS.items():
            made = await self._client.call("/v1/keys", {"name": name, "role": "worker", "worker": name})
            workers += [Worker(self._client, self._ledger, made["key"]) for _ in range(count)]
        return workers

    async def _strike(self, number: int, name: str) -> None:
        """Faults are spread evenly over the inputs, and each meets senders in full flow."""
        step = self._options.inputs / (self._options.faults + 1)
        self._senders.allowed = int((number + 0.5) * step)
        while self._senders.answered < int(number * step):
            await asyncio.sleep(0.01)
        if number > BOTH_MORTAL_SHARE * self._options.faults:
            del self._faults.mortal[1:]
        began, inputs = time.monotonic(), self._senders.answered
        try:
            async with asyncio.timeout(RECOVERY_SECONDS):
                await self._faults.kinds[name]()
                await self._until_ready()
        except TimeoutError:
            raise BenchmarkError(f"{name}: the nodes were not ready again within {RECOVERY_SECONDS} s") from None
        print(f"{number:>3} at {inputs:>7} inputs: {name}; ready after {time.monotonic() - began:.1f} s", flush=True)

    async def _until_ready(self) -> None:
        for node in self._nodes:
            while not await self._client.is_ready(node):
                node.require_alive()
                await asyncio.sleep(0.1)

    async def _watch_memory(self) -> None:
        while True:
            for node in self._nodes:
                node.note_memory(self._senders.answered)
            await asyncio.sleep(1)

    async def _settle(self) -> None:
        last_uid = await self._world.dovecot.do(lambda client: max(client.search(), default=0))
        fewest, deadline = math.inf, math.inf
        while (
            left := len(await unfinished(self._world.cluster.primary.url, last_uid))
        ) and time.monotonic() < deadline:
            if left < fewest:
                fewest, deadline = left, time.monotonic() + SETTLE_SECONDS
            await asyncio.sleep(3)

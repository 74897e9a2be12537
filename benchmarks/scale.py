"""The first page of tasks, intake and claims, with many tasks stored against a thousand."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from benchmarks.support.fill import fill
from benchmarks.support.gateway import Gateway, fresh_gateway
from benchmarks.support.posts import JSON, webhook_post
from benchmarks.support.rounds import WARM_UP_SECONDS, Contender, Options, Round
from benchmarks.support.stored import check_stored
from benchmarks.support.table import print_table
from benchmarks.support.wrk import Load

FEW = 1000
TARGET = 0.8
SENDERS, READERS = 64, 8


class Works:
    """The loads on one gateway. Claims come last, and take what intake brought."""

    def __init__(self, gateway: Gateway, seeded_at: datetime) -> None:
        filled_at = datetime.now(UTC)
        url, admin = gateway.url, JSON | {"Authorization": f"Bearer {gateway.admin_key}"}
        self._gateway = gateway

        def reading(path: str) -> Load:
            return Load(f"{url}/v1/{path}", READERS, lambda: (admin, b""), method="GET", repeats=True)

        self.loads = {
            "First page": reading("tasks"),
            "By label and status": reading("tasks?label=billing&status=PENDING_APPROVAL"),
            "Nobody's": reading("tasks?owned=false"),
            "By author": reading("tasks?author=nobody@example.org"),
            "A report on 200 tasks": reading(f"reports/summary?from={seeded_at:%FT%T.%f}&to={filled_at:%FT%T.%f}"),
            "Intake": Load(f"{url}/in/signed", SENDERS, webhook_post),
            "Claim": Load(f"{url}/v1/claims", READERS, lambda: (admin, b'{"worker": "bench"}'), repeats=True),
        }

    async def round(self, work: str, seconds: int) -> Round:
        contender = Contender(self._gateway.pid, self.loads[work].measure, self._gateway.settle)
        await contender.round(WARM_UP_SECONDS)
        return await contender.round(seconds)

    async def check(self) -> str:
        intake = self.loads["Intake"]
        return await check_stored(self._gateway, "signed", intake.answers, cut_off=SENDERS * len(intake.rates))


async def run(options: Options) -> None:
    print(f"{options.stored:,} tasks stored against {FEW:,}, {options.rounds} x {options.seconds} s", flush=True)
    results: dict[str, dict[str, list[Round]]] = defaultdict(lambda: defaultdict(list))
    async with fresh_gateway() as gateway:
        seeded_at = datetime.now(UTC)
        await _fill_and_tell(gateway, options.stored)
        many = Works(gateway, seeded_at)
        for _ in range(options.rounds):
            async with _with_few() as few:
                for work in many.loads:  # each pair back to back, since a host's speed drifts
                    results[work]["many stored"].append(await many.round(work, options.seconds))
                    results[work]["few stored"].append(await few.round(work, options.seconds))
        print(await many.check())
    for work, table in results.items():
        print(work)
        print_table(table, {"few stored": TARGET})


async def _fill_and_tell(gateway: Gateway, tasks: int) -> None:
    start = time.monotonic()
    await fill(gateway, tasks)
    count = await gateway.value("SELECT count(*) FROM taskgate.tasks")
    size = await gateway.value("SELECT pg_size_pretty(pg_database_size(current_database()))")
    print(f"Filled with {count:,} tasks ({size}) in {time.monotonic() - start:.0f} s", flush=True)


@asynccontextmanager
async def _with_few() -> AsyncIterator[Works]:
    """On a new database, since one round of intake leaves far more than a thousand tasks."""
    async with fresh_gateway() as gateway:
        seeded_at = datetime.now(UTC)
        await fill(gateway, FEW)
        works = Works(gateway, seeded_at)
        yield works
        await works.check()

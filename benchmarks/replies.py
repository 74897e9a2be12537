"""Replies to open tasks a second, beside new tasks."""

import itertools

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import fresh_gateway
from benchmarks.support.http_race import CONNECTIONS
from benchmarks.support.posts import webhook_post
from benchmarks.support.rounds import Contender, Options, alternate
from benchmarks.support.table import print_table
from benchmarks.support.wrk import Load

TARGET = 0.7


async def run(options: Options) -> None:
    for processes in ("auto", "1"):
        print(f"1 KB webhooks with --processes {processes}, {options.rounds} x {options.seconds} s", flush=True)
        await _race(processes, options)


async def _race(processes: str, options: Options) -> None:
    async with fresh_gateway(TASKGATE_PROCESSES=processes) as gateway:
        new = Load(f"{gateway.url}/in/signed", CONNECTIONS, webhook_post)
        await new.measure(options.seconds)
        await gateway.settle()
        open_ids = itertools.cycle(
            await gateway.value("SELECT array_agg(external_id ORDER BY random()) FROM taskgate.tasks")
        )
        replies = Load(new.url, CONNECTIONS, lambda: webhook_post(external_id=next(open_ids)))
        loads = {"replies": replies, "new tasks": new}
        contenders = {name: Contender(gateway.pid, load.measure, gateway.settle) for name, load in loads.items()}
        results = await alternate(contenders, options)
        stored = await gateway.value("SELECT count(*) FROM taskgate.updates WHERE kind = 'message'")
    if not 0 <= stored - len(replies.answers) <= CONNECTIONS * len(replies.rates):
        raise BenchmarkError(f"{len(replies.answers)} replies were acknowledged, and {stored} stored")
    print_table(results, {"new tasks": TARGET})

"""How far search lags behind a steady load at half the top rate."""

import asyncio
from functools import partial

from benchmarks.support.gateway import fresh_gateway
from benchmarks.support.http_race import CONNECTIONS
from benchmarks.support.posts import webhook_post
from benchmarks.support.rounds import WARM_UP_SECONDS, Options
from benchmarks.support.texts import TEXTS, Text
from benchmarks.support.wrk import Load

TARGET_SECONDS = 5
_LAG = """
    SELECT coalesce((
        SELECT extract(epoch FROM clock_timestamp() - created_at)::float8 FROM taskgate.tasks
        WHERE id = (SELECT task_ids[1] FROM taskgate.search_queue ORDER BY id LIMIT 1)
    ), 0)
"""


async def run(options: Options) -> None:
    for name, text in TEXTS.items():
        print(f"1 KB webhooks of {name}", flush=True)
        await _hold(text, options)


async def _hold(text: Text, options: Options) -> None:
    async with fresh_gateway(TASKGATE_PROCESSES="auto") as gateway:
        load = Load(f"{gateway.url}/in/signed", CONNECTIONS, partial(webhook_post, text=text))
        for seconds in (WARM_UP_SECONDS, options.seconds):
            top = (await load.measure(seconds)).per_second
            await gateway.settle()
        load.per_second = top / 2
        lags, sending = [], asyncio.create_task(load.measure(seconds := 2 * options.seconds * options.rounds))
        while not sending.done():
            await asyncio.sleep(1)
            lags.append(await gateway.value(_LAG))
    print(f"For {seconds} s at {sending.result().per_second:.0f} webhooks a second, of a top rate of {top:.0f}:")
    holds = max(lags) < TARGET_SECONDS and sending.result().per_second > 0.98 * load.per_second
    verdict = f"under {TARGET_SECONDS} s at half the top rate: {'yes' if holds else 'NO'}"
    print(f"the oldest task not yet indexed was {max(lags):.1f} s old at most; {verdict}")

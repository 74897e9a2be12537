"""Time from an acknowledgement to the claim of a worker that is waiting, on one node and across two."""

import asyncio
import time
from statistics import median
from typing import Any

import aiohttp

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import SECRET, Gateway, fresh_gateway, running_gateway
from benchmarks.support.rounds import WARM_UP_SECONDS, Options, p99

TARGET_MS = 50
SETTLE_SECONDS = 0.03  # for the claim to find nothing and begin to wait


async def run(options: Options) -> None:
    print(f"Acknowledgement to claim, {options.rounds} x {options.seconds} s", flush=True)
    async with fresh_gateway() as first:
        with running_gateway(first.database_url) as second:
            results = await _measure(first, {"one node": first, "two nodes": second}, options)
    print(f"{'':<12}{'claims':>8}{'median ms':>11}{'p99 ms':>9}  median under {TARGET_MS} ms")
    for label, delays in results.items():
        middle = median(delays)
        print(f"{label:<12}{len(delays):>8}{middle:>11.1f}{p99(delays):>9.1f}  {'yes' if middle < TARGET_MS else 'NO'}")


async def _measure(intake: Gateway, claimed_at: dict[str, Gateway], options: Options) -> dict[str, list[float]]:
    results: dict[str, list[float]] = {label: [] for label in claimed_at}
    async with aiohttp.ClientSession() as session:
        wanted = {"name": "bench", "role": "worker", "worker": "bench"}
        issued, _ = await _post(session, f"{intake.url}/v1/keys", intake.admin_key, wanted)
        for node in claimed_at.values():
            await _round(session, intake, node, issued["key"], WARM_UP_SECONDS)
        for _round_number in range(options.rounds):
            for label, node in claimed_at.items():
                results[label] += await _round(session, intake, node, issued["key"], options.seconds)
    return results


async def _round(session: aiohttp.ClientSession, intake: Gateway, node: Gateway, key: str, seconds: int) -> list[float]:
    delays, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        waiting = asyncio.create_task(_post(session, f"{node.url}/v1/claims", key, {"wait_seconds": 10}))
        await asyncio.sleep(SETTLE_SECONDS)
        receipt, acknowledged = await _post(session, f"{intake.url}/in/bench", SECRET, {"subject": "An order"})
        claim, claimed = await waiting
        if receipt["task_ids"] != [claim["task"]["id"]]:
            raise BenchmarkError("the worker got another task than the one that was acknowledged")
        delays.append((claimed - acknowledged) * 1000)
        # Left open, its lease would expire in a long run, and the task would be claimed again.
        await _post(session, f"{node.url}/v1/tasks/{claim['task']['id']}/complete", node.admin_key, {})
    return delays


async def _post(session: aiohttp.ClientSession, url: str, key: str, body: dict[str, Any]) -> tuple[Any, float]:
    """The answer, and when all of it had come."""
    async with session.post(url, json=body, headers={"Authorization": f"Bearer {key}"}) as answer:
        if answer.status not in (200, 201):
            raise BenchmarkError(f"{url} answered {answer.status}: {await answer.text()}")
        return await answer.json(), time.perf_counter()

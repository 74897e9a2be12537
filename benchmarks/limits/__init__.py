"""Each limit gives a quick, clear refusal, and no load takes the gateway past 1 GiB or keeps Slack waiting."""

import asyncio
import resource
import threading
import time
from collections.abc import Awaitable, Callable
from urllib.error import HTTPError
from urllib.request import Request

from benchmarks.limits import loads, refusals
from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import Gateway, fresh_gateway
from benchmarks.support.memory import PeakMemory
from benchmarks.support.posts import slack_post
from benchmarks.support.processes import direct
from benchmarks.support.rounds import Options
from benchmarks.support.stored import check_stored

CAP_MIB = 1024
SLACK_MS = 2000  # of the 3,000 that Slack allows
SLACK_PAUSE_SECONDS = 0.05
TRIAL_SECONDS = 600

Trial = Callable[[Gateway, int], Awaitable[str]]
TRIALS: dict[str, Trial] = {"each limit in turn": refusals.try_each, **loads.LOADS}


async def run(options: Options) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print("Limits. Memory is the gateway's and its parser processes', summed every 10 ms.", flush=True)
    failed = [name for name, trial in TRIALS.items() if not await holds(name, trial, options.seconds)]
    if failed:
        raise BenchmarkError(f"past {CAP_MIB} MiB or {SLACK_MS} ms: {'; '.join(failed)}")


async def holds(name: str, trial: Trial, seconds: int) -> bool:
    print(name, flush=True)
    async with fresh_gateway() as gateway, asyncio.timeout(TRIAL_SECONDS + seconds):
        done = threading.Event()
        # In a thread, so that the load's own event loop does not delay it.
        slack = asyncio.create_task(asyncio.to_thread(_be_slack, gateway, done))
        with PeakMemory(gateway.pid, every=0.01) as peak:
            try:
                outcome = await trial(gateway, seconds)
            finally:
                done.set()
        answers, slowest = await slack
        await check_stored(gateway, "chat", answers)
    within = peak.mib < CAP_MIB and slowest < SLACK_MS
    figures = f"{peak.mib:.0f} MiB; slowest of {len(answers)} Slack requests {slowest:.0f} ms"
    print(f"  {outcome}\n  {figures}; holds: {'yes' if within else 'NO'}", flush=True)
    return within


def _be_slack(gateway: Gateway, done: threading.Event) -> tuple[list[str], float]:
    """Sends small events, each on a new connection. Returns the answers, and the longest wait in milliseconds."""
    answers, slowest = [], 0.0
    while not done.wait(SLACK_PAUSE_SECONDS):
        (headers, body), start = slack_post(), time.perf_counter()
        try:
            with direct.open(Request(f"{gateway.url}/in/chat", body, headers), timeout=30) as answer:
                answers.append(answer.read().decode())
        except HTTPError as error:
            raise BenchmarkError(f"a Slack request was refused: {error.read().decode()}") from None
        except OSError as error:
            raise BenchmarkError(f"a Slack request failed: {error}") from None
        slowest = max(slowest, (time.perf_counter() - start) * 1000)
    return answers, slowest

"""CPU time of the gateway and PostgreSQL for a webhook, until it is searchable, beside release 0.1."""

from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.support.gateway import Gateway, fresh_gateway
from benchmarks.support.http_race import CONNECTIONS
from benchmarks.support.posts import webhook_post
from benchmarks.support.processes import scratch_folder
from benchmarks.support.rounds import Options
from benchmarks.support.stored import check_stored
from benchmarks.support.texts import TEXTS, Text
from benchmarks.support.wrk import Load
from tests.support.first_release import install_first_release

TARGET = 0.5
TASKS = 10_000  # in a round


async def run(options: Options) -> None:
    with scratch_folder() as folder:
        old = install_first_release(folder)
        for name, text in TEXTS.items():
            print(f"CPU for a 1 KB webhook of {name} until it is searchable, {options.rounds} x {TASKS:,}", flush=True)
            await _compare(old, text, options)


async def _compare(old: Path, text: Text, options: Options) -> None:
    async with (
        fresh_gateway(TASKGATE_PROCESSES="auto") as on_all,
        fresh_gateway() as on_one,
        fresh_gateway(PYTHONPATH=str(old)) as released,
    ):
        gateways = {"taskgate": on_all, "taskgate, one process": on_one, "release 0.1": released}
        post = partial(webhook_post, text=text)
        loads = {name: Load(f"{each.url}/in/signed", CONNECTIONS, post) for name, each in gateways.items()}
        rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in gateways}
        for number in range(options.rounds + 1):  # the first warms up
            for name, gateway in gateways.items():
                rounds[name].append(await _round(gateway, loads[name], until=1 + number * TASKS))
        for name, load in loads.items():
            await check_stored(gateways[name], "signed", load.answers, cut_off=CONNECTIONS * len(load.rates))
    totals = {name: median(map(sum, each[1:])) for name, each in rounds.items()}
    print(f"{'µs':<24}{'gateway':>9}{'PostgreSQL':>12}{'both':>7}{'ratio':>7}")
    for name, each in rounds.items():
        ours, theirs = map(median, zip(*each[1:], strict=True))
        print(f"{name:<24}{ours:>9.0f}{theirs:>12.0f}{totals[name]:>7.0f}{totals[name] / totals['release 0.1']:>7.2f}")
    print(f"At most {TARGET}x: {'yes' if totals['taskgate'] <= TARGET * totals['release 0.1'] else 'NO'}")


async def _round(gateway: Gateway, load: Load, until: int) -> tuple[float, float]:
    """By count and not by time: a word costs more in a larger index, and the faster gateway's would grow faster."""
    count, before = len(load.answers), await gateway.cpu_seconds()
    while len(load.answers) < max(until, count + 1):
        await load.measure(1)
    await gateway.settle()
    ours, theirs = (1e6 * (now - then) for now, then in zip(await gateway.cpu_seconds(), before, strict=True))
    count = len(load.answers) - count
    return ours / count, theirs / count

"""A backlog from Dovecot, beside IMAPClient only fetching it; and a new mail's delay to its task under IDLE."""

import asyncio
import time
from statistics import median

import asyncpg

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import MAILBOX, Gateway, fresh_gateway
from benchmarks.support.mails import with_file
from benchmarks.support.memory import PeakMemory
from benchmarks.support.rounds import Options
from tests.support.dovecot import PASSWORD, Dovecot, running_dovecot, why_unavailable

BACKLOG, MAIL_BYTES, NEW_MAILS = 10_000, 5 * 1024, 20
TARGET_RATIO, TARGET_SECONDS = 0.5, 1.0
_SOURCE = """
[sources.box]
type = "email"
worker = "bench"
addresses = ["{address}"]
mailbox = {{ url = "imap://127.0.0.1:{port}", password = "{password}", since = 2020-01-01 }}
"""
_LAST_UID = "SELECT (cursor->'uid')::integer FROM taskgate.pollers"
_SPAN = "SELECT extract(epoch FROM clock_timestamp() - started_at)::float8 FROM taskgate.pollers"


async def run(options: Options) -> None:
    if reason := why_unavailable():
        raise BenchmarkError(reason)
    print(f"{BACKLOG:,} mails of 5 KB with a file, in Dovecot; {options.rounds} rounds", flush=True)
    with running_dovecot() as dovecot:
        await dovecot.add(b"".join(with_file(MAIL_BYTES)))
        for _ in range(BACKLOG - 1):
            dovecot.deliver(b"".join(with_file(MAIL_BYTES)))
        await dovecot.do(lambda client: _fetch(client, 500))  # builds Dovecot's index, and fills the page cache
        source = _SOURCE.format(address=MAILBOX, port=dovecot.port, password=PASSWORD)
        rates: dict[str, list[float]] = {"taskgate": [], "IMAPClient, singly": [], "IMAPClient, by 500": []}
        for number in range(options.rounds):
            rates["IMAPClient, singly"].append(await dovecot.do(lambda client: _fetch(client, 1)))
            rates["IMAPClient, by 500"].append(await dovecot.do(lambda client: _fetch(client, 500)))
            async with fresh_gateway(source) as gateway:
                rate, memory = await _take_backlog(gateway)
                rates["taskgate"].append(rate)
                if number == options.rounds - 1:
                    await gateway.settle()
                    delays = [await _delay(gateway, dovecot) for _ in range(NEW_MAILS)]
    for name, rounds in rates.items():
        print(f"{name:<20}{median(rounds):>7.0f} a second   rounds: {' '.join(f'{one:.0f}' for one in rounds)}")
    singly, in_bulk = (median(rates["taskgate"]) / median(rates[peer]) for peer in list(rates)[1:])
    print(f"taskgate / singly: {singly:.2f}x; at least {TARGET_RATIO}x: {'yes' if singly >= TARGET_RATIO else 'NO'}")
    print(f"taskgate / by 500: {in_bulk:.2f}x")
    print(f"Peak MiB in each quarter of the backlog, with helpers: {' '.join(f'{mib:.0f}' for mib in memory)}")
    verdict = "yes" if max(delays) < TARGET_SECONDS else "NO"
    print(f"A new mail to its task: median {median(delays):.2f} s, slowest {max(delays):.2f} s; under 1 s: {verdict}")


def _fetch(client, at_once: int) -> float:
    began, uids = time.perf_counter(), client.search()
    for start in range(0, len(uids), at_once):
        client.fetch(uids[start : start + at_once], ["BODY.PEEK[]"])
    return len(uids) / (time.perf_counter() - began)


async def _take_backlog(gateway: Gateway) -> tuple[float, list[float]]:
    """From the moment that the poller has its turn, so with its login and the start of its helpers."""
    db, memory = await asyncpg.connect(gateway.database_url), []
    for quarter in range(1, 5):
        with PeakMemory(gateway.pid, every=1) as peak:
            while (await db.fetchval(_LAST_UID) or 0) < BACKLOG * quarter // 4:
                await asyncio.sleep(0.1)
            seconds = await db.fetchval(_SPAN)
        memory.append(peak.mib)
    if (stored := await db.fetchval("SELECT count(DISTINCT subject) FROM taskgate.tasks")) != BACKLOG:
        raise BenchmarkError(f"{BACKLOG} mails made {stored} tasks")
    await db.close()
    return BACKLOG / seconds, memory


async def _delay(gateway: Gateway, dovecot: Dovecot) -> float:
    db, newest = await asyncpg.connect(gateway.database_url), "SELECT id FROM taskgate.tasks ORDER BY id DESC LIMIT 1"
    before = await db.fetchval(newest)
    await asyncio.sleep(1)
    dovecot.deliver(b"".join(with_file(MAIL_BYTES)))
    began = time.perf_counter()
    while await db.fetchval(newest) == before:
        await asyncio.sleep(0.005)
    seconds = time.perf_counter() - began
    await db.close()
    return seconds

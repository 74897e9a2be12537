"""How long `taskgate migrate` takes on a large database of release 0.1, which goes on taking input meanwhile."""

import asyncio
import time

import aiohttp

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.fill import RARE_WORD, fill
from benchmarks.support.gateway import TASKGATE, Gateway, fresh_gateway, running_gateway
from benchmarks.support.posts import webhook_post
from benchmarks.support.processes import scratch_folder
from benchmarks.support.rounds import Options
from benchmarks.support.stored import check_stored
from tests.support.first_release import install_first_release

SENDERS, PAUSE_SECONDS = 8, 0.05


class Senders:
    """They repeat after a temporary error, as real ones do."""

    def __init__(self) -> None:
        self.answers: list[str] = []
        self.refusals, self.slowest = 0, 0.0

    async def send_until(self, done: asyncio.Future[int], gateway: Gateway) -> None:
        async with aiohttp.ClientSession() as session:
            while not done.done():
                (headers, body), began = webhook_post(), time.monotonic()
                while (
                    answer := await session.post(f"{gateway.url}/in/signed", data=body, headers=headers)
                ).status != 200:
                    if answer.status != 503:
                        raise BenchmarkError(f"a webhook got {answer.status}: {await answer.text()}")
                    self.refusals += 1
                self.answers.append(await answer.text())
                self.slowest = max(self.slowest, time.monotonic() - began)
                await asyncio.sleep(PAUSE_SECONDS)


async def run(options: Options) -> None:
    with scratch_folder() as folder:
        async with fresh_gateway(PYTHONPATH=str(install_first_release(folder))) as old:
            await fill(old, options.stored)
            senders, began = Senders(), time.monotonic()
            flags = ["--database-url", old.database_url, "--data-dir", "data"]
            migration = await asyncio.create_subprocess_exec(TASKGATE, "migrate", *flags, cwd=folder)
            done = asyncio.create_task(migration.wait())
            await asyncio.gather(*(senders.send_until(done, old) for _ in range(SENDERS)))
            if done.result():
                raise BenchmarkError("the migration failed")
            print(f"Migrated {options.stored:,} tasks in {time.monotonic() - began:.0f} s")
            print(f"Meanwhile {senders.refusals} temporary errors; the slowest answer took {senders.slowest:.2f} s")
            with running_gateway(old.database_url) as new:
                print(f"Then a search took {await _search(new):.2f} s, and {await _search(old):.2f} s on the old node")
                print(await check_stored(new, "signed", senders.answers))


async def _search(gateway: Gateway) -> float:
    began, admin = time.monotonic(), {"Authorization": f"Bearer {gateway.admin_key}"}
    async with aiohttp.request("GET", f"{gateway.url}/v1/tasks?q={RARE_WORD}", headers=admin) as answer:
        if answer.status != 200 or not (await answer.json())["items"]:
            raise BenchmarkError(f"a search got {answer.status}: {await answer.text()}")
    return time.monotonic() - began

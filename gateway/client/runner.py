"""`taskgate work`: claims tasks, and runs a command once for each."""

import asyncio
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from gateway.client.api import ApiError, Client, Unreachable
from gateway.client.brief import attachments_of, write_brief
from gateway.client.lease import PARTING_SECONDS, RETRY_SECONDS, LeaseKeeper
from gateway.client.process import Ended, run_command
from gateway.client.report import RunFailed, read_report, send_report
from gateway.errors import ConfigError
from gateway.logs import log
from gateway.model import Task
from gateway.schemas import Claim

WAIT_SECONDS = 30


@dataclass
class Runner:
    client: Client
    command: Sequence[str]
    worker: str | None = None
    concurrency: int = 1
    once: bool = False
    timeout: float | None = None
    reply: bool = False

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop` is set, or the gateway refuses a claim."""
        if not shutil.which(self.command[0]):
            raise ConfigError(f"cannot run {self.command[0]}: there is no such program, or it is not executable")
        loops = [self._work_once()] if self.once else [self._work_on() for _ in range(self.concurrency)]
        await _first_of(*map(asyncio.create_task, loops), asyncio.create_task(stop.wait()))

    async def _work_once(self) -> None:
        if claim := await self.client.claim(worker=self.worker):
            await self._work(claim)
        else:
            log.info("no task is waiting")

    async def _work_on(self) -> None:
        while True:
            await self._work(await self._next_claim())

    async def _next_claim(self) -> Claim:
        warned = False
        while True:
            try:
                if claim := await self.client.claim(WAIT_SECONDS, worker=self.worker):
                    return claim
                warned = False
            except ApiError as error:
                if error.status < 500 and error.status != 429:
                    raise
                if not warned:
                    log.warning("cannot claim; trying until it works", reason=str(error))
                warned = True
            await asyncio.sleep(RETRY_SECONDS)

    async def _work(self, claim: Claim) -> None:
        log.info("claimed", task=str(claim.task.id))
        folder = TemporaryDirectory(prefix="taskgate-", ignore_cleanup_errors=True)
        with LeaseKeeper(self.client, claim) as keeper, folder:
            try:
                task = await self._attempt(keeper, Path(folder.name))
                log.info(
                    "finished", task=str(task.id), status=task.status.value, error=task.error and task.error.message
                )
            except ApiError as error:
                log.warning("dropped", task=str(claim.task.id), reason=str(error))
            except BaseException:
                await keeper.give_back("The runner stopped, and gave the task back.")
                raise

    async def _attempt(self, keeper: LeaseKeeper, folder: Path) -> Task:
        running = asyncio.create_task(self._execute(keeper, folder))
        await _first_of(running, asyncio.shield(keeper.lost))
        if running.cancelled():
            raise ApiError(409, keeper.lost.result())
        ending = asyncio.create_task(self._conclude(keeper, running.result(), folder))
        try:
            return await asyncio.shield(ending)
        finally:  # finished work is handed in even if the runner is stopping
            await asyncio.wait([ending], timeout=PARTING_SECONDS)
            ending.cancel()

    async def _execute(self, keeper: LeaseKeeper, folder: Path) -> Ended:
        places = await _save_attachments(keeper, folder / "attachments")
        (folder / "brief.md").write_text(write_brief(keeper.claim, places), encoding="utf-8")
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("TASKGATE_") and self.client.key not in value
        }
        env |= {
            "TASKGATE_TASK_ID": str(keeper.claim.task.id),
            "TASKGATE_ATTACHMENTS": str(folder / "attachments"),
            "TASKGATE_CLAIM": str(folder / "claim.json"),
            "TASKGATE_RESULT": str(folder / "result.json"),
        }
        (folder / "claim.json").write_text(keeper.claim.model_dump_json(exclude={"lease"}), encoding="utf-8")
        try:
            return await run_command(self.command, folder / "brief.md", env, self.timeout)
        except OSError as error:
            raise ConfigError(f"cannot run {self.command[0]}: {error.strerror}; check its #! line") from None

    async def _conclude(self, keeper: LeaseKeeper, ended: Ended, folder: Path) -> Task:
        try:
            return await send_report(keeper, read_report(ended, folder / "result.json", self.reply))
        except RunFailed as error:
            reason = str(error)
        except ApiError as error:
            if isinstance(error, Unreachable) or error.status == 401:
                raise
            # If the lease has gone, this is refused as well.
            reason = f"The gateway refused the command's result: {error}"
        return await keeper.patiently(partial(self.client.fail, keeper.claim, reason))


async def _save_attachments(keeper: LeaseKeeper, folder: Path) -> dict[UUID, str]:
    folder.mkdir()
    places = {}
    stored = [file for file in attachments_of(keeper.claim) if file.status == "stored"]
    for number, file in enumerate(stored, 1):
        # The number keeps equal names apart, and no name can be a path, an option or a hidden file.
        name = re.sub(r"[^\w.-]", "_", file.filename)[-60:]
        path = folder / f"{number}-{name}"
        try:
            path.write_bytes(await keeper.patiently(partial(keeper.client.attachment, file.id)))
            places[file.id] = str(path)
        except ApiError as error:
            if error.status not in (403, 404):  # as for an earlier task that another worker had
                raise
            places[file.id] = "not available to this worker"
    return places


async def _first_of(*futures: asyncio.Future[Any]) -> None:
    """Waits for one, raising its error. The others are cancelled, and have cleaned up before this returns."""
    try:
        done, _ = await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for future in futures:
            future.cancel()
        await asyncio.gather(*futures, return_exceptions=True)
    for future in done:
        future.result()

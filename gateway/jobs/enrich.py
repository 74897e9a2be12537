"""Lets an adapter fill in what it could not know without a call to its service."""

from gateway.core import Transaction
from gateway.core.enrichment import read_details, write_details
from gateway.core.outbox import ClaimedJob
from gateway.core.state import LockedTask
from gateway.jobs.runner import Handler
from gateway.model import Details


class Enrich(Handler):
    attempts = 6

    async def run(self, job: ClaimedJob) -> tuple[Details, Details] | None:
        async with self.core.transaction(reading=True) as tx:
            before = await read_details(tx, job.task_id, job.payload["seq"])
        adapter = self.core.config.adapters.get(job.payload["source"])
        return (before, await adapter.enrich(before)) if before and adapter else None

    async def record(
        self, tx: Transaction, task: LockedTask, job: ClaimedJob, outcome: tuple[Details, Details] | None
    ) -> None:
        if outcome:
            await write_details(tx, task.id, job.payload["seq"], *outcome)

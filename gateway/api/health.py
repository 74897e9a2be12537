"""How the sources, the workers and the outbox are doing."""

from gateway.api.call import Call
from gateway.core import outbox, sources, steering, watchdog
from gateway.model import Job
from gateway.schemas import JobQuery, Page, SourceHealth, WorkerHealth


async def list_sources(call: Call) -> Page[SourceHealth]:
    """Each source's last delivery, counts by outcome, and recent refusals."""
    await call.intake.refusals.save()
    async with call.core.transaction(reading=True) as tx:
        return Page(items=await sources.source_health(tx), next_cursor=None)


async def list_workers(call: Call) -> Page[WorkerHealth]:
    """Each worker's backlog, last claim, time to first run and time to recovery."""
    async with call.core.transaction(reading=True) as tx:
        return Page(items=await watchdog.worker_health(tx), next_cursor=None)


async def list_jobs(call: Call, query: JobQuery) -> Page[Job]:
    """List the downloads and outgoing calls that are waiting or have failed."""
    async with call.core.transaction(reading=True) as tx:
        return await outbox.list_jobs(tx, query)


async def retry_job(call: Call) -> Job:
    """Run a job again now."""
    async with call.core.transaction() as tx:
        await steering.retry_job(tx, call.id, call.caller.author)
        return await outbox.get_job(tx, call.id)

"""Steps on a few tasks must not read whole tables, even where PostgreSQL's statistics make that look cheap."""

from contextlib import asynccontextmanager

import pytest

from gateway.core.contacts import copies
from gateway.core.intake.write import write_new
from gateway.core.outbox import feed_reading
from gateway.core.outbox.job_leases import Room, claim_jobs
from tests.support.batches import bare_runtime, commit_together, unit
from tests.support.database import ROWS_READ
from tests.support.gateway import letter

STORED = 2000
FEW = 50
PLACED = 100_000
_A_FEED_THAT_WAS_READ = (
    f"INSERT INTO taskgate.feed (id, position) SELECT gen_random_uuid(), generate_series(1, {PLACED})"
)
_EACH_WAS_ANSWERED = """
    INSERT INTO taskgate.outgoing (id, task_id, text, recipients, author, automatic, status)
    SELECT id, id, 'Done', '["ana@example.org"]', '{}', false, 'sent' FROM taskgate.tasks
"""
_EACH_HAS_A_REPLY_DUE = """
    INSERT INTO taskgate.jobs (id, kind, task_id, destination, payload)
    SELECT id, 'reply', id, 'source helpdesk', '{}' FROM taskgate.tasks
"""


@pytest.fixture
async def runtime(new_database):
    db = await new_database()
    async with bare_runtime(db.url) as runtime:
        for start in range(0, STORED, 500):
            await write_new(runtime, [unit(runtime, "hook", {"external_id": n}) for n in range(start, start + 500)])
        yield runtime


@asynccontextmanager
async def reading_few_rows(runtime, *preparations, most=FEW, **options):
    async with runtime.transaction() as tx:
        await tx.db.execute(";".join([*preparations, "ANALYZE"]))
    async with runtime.transaction(**options) as tx:
        before = await tx.db.fetchval(ROWS_READ)
        yield tx
        assert await tx.db.fetchval(ROWS_READ) - before < most


async def test_leasing_a_reply(runtime):
    rooms = [Room("source helpdesk", "reply", 1)]
    async with reading_few_rows(runtime, _EACH_WAS_ANSWERED, _EACH_HAS_A_REPLY_DUE) as tx:
        (job,), _ = await claim_jobs(tx, rooms, [])
    assert job.kind == "reply"


@pytest.mark.parametrize("find", [copies.would_copy, copies.is_named])
async def test_finding_the_mail_that_copies_someone(runtime, find):
    await commit_together(runtime, [unit(runtime, "helpdesk", letter(Cc="bo@example.org"))])
    async with reading_few_rows(runtime, reading=True) as tx:
        assert await find(tx, ["bo@example.org"], None)


async def test_placing_new_events_in_a_feed_whose_statistics_know_of_none(runtime):
    async with reading_few_rows(runtime, _A_FEED_THAT_WAS_READ, most=4 * FEW) as tx:
        await tx.db.execute(f"INSERT INTO taskgate.feed (id) SELECT id FROM taskgate.tasks ORDER BY id LIMIT {FEW}")
        is_full = await tx.db.fetchval(feed_reading._PLACE)
    async with runtime.transaction() as tx:
        newest = await tx.db.fetch(f"SELECT position FROM taskgate.feed ORDER BY serial DESC LIMIT {FEW}")
    assert not is_full
    assert [row["position"] for row in newest] == [PLACED + FEW - back for back in range(FEW)]

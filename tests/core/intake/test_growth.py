"""The rows that intake, a claim and a submit read must not grow with what is stored."""

import pytest

from gateway.core.conversations import memory
from gateway.core.decisions import circumstances
from gateway.core.intake.write import write_locked, write_new
from tests.support.batches import bare_runtime, unit
from tests.support.database import ROWS_READ

STORED = 10_000  # With fewer, PostgreSQL happens to choose well whatever the index.
_EACH_RECALLS_ITSELF = "INSERT INTO taskgate.recollections SELECT id, id, '', 1, true FROM taskgate.tasks"


@pytest.mark.slow
async def test_a_reply_reads_few_rows_before_the_tables_have_statistics(new_database):
    db = await new_database()
    async with bare_runtime(db.url) as runtime:
        for start in range(0, STORED, 500):
            orders = [{"external_id": f"order-{n}", "body": "word " * 200} for n in range(start, start + 500)]
            await write_new(runtime, [unit(runtime, "hook", order) for order in orders])
        reply = unit(runtime, "hook", {"external_id": f"order-{STORED - 1}", "body": "And more."})
        async with runtime.transaction() as tx:
            await tx.db.execute("SET LOCAL plan_cache_mode = force_generic_plan")  # as after a statement's fifth run
            before = await tx.db.fetchval(ROWS_READ)
            ((receipt,),) = await write_locked(tx, [reply])
            rows_read = await tx.db.fetchval(ROWS_READ) - before
            await circumstances.read(tx, [await tx.db.fetchval("SELECT task_id FROM taskgate.updates LIMIT 1")])
            rows_with_submit = await tx.db.fetchval(ROWS_READ) - before
    assert receipt.outcome == "updated"
    assert rows_read < rows_with_submit < 100


@pytest.mark.slow
async def test_the_past_of_a_requester_reads_few_rows_before_the_tables_have_statistics(new_database):
    db = await new_database()
    async with bare_runtime(db.url) as runtime:
        for start in range(0, STORED, 500):
            await write_new(runtime, [unit(runtime, "hook", {"external_id": n}) for n in range(start, start + 500)])
        async with runtime.transaction() as tx:
            # All have one requester, and all count as mail.
            await tx.db.execute("""UPDATE taskgate.tasks SET origin = '{"reply_to": ["hook"]}'""")
            await tx.db.execute(_EACH_RECALLS_ITSELF)
            ids = await tx.db.fetchval("SELECT ARRAY(SELECT id FROM taskgate.tasks LIMIT 2)")
            await tx.db.execute("SET LOCAL plan_cache_mode = force_generic_plan")
            before = await tx.db.fetchval(ROWS_READ)
            (found,) = await tx.db.fetch(memory._PREVIOUS, ids, ids, ["hook", "a stranger"], ["hook"], None)
            await circumstances.read(tx, ids)
            rows_read = await tx.db.fetchval(ROWS_READ) - before
    assert len(found["conversations"]) == memory.MOST_CONVERSATIONS
    assert rows_read < 400

"""Reads tasks and their history."""

from uuid import UUID

from gateway.core.database import Transaction
from gateway.core.paging import containing, fetch_page
from gateway.errors import NotFound
from gateway.model import Task, Update
from gateway.schemas import Page, TaskQuery, UpdateQuery


async def get_task(tx: Transaction, task_id: UUID) -> Task:
    if not (row := await tx.db.fetchrow("SELECT * FROM taskgate.tasks_v1 WHERE id = $1", task_id)):
        raise NotFound(f"there is no task {task_id}")
    return Task(**row)


async def list_tasks(tx: Transaction, query: TaskQuery) -> Page[Task]:
    conditions = {
        "id < $": query.cursor,
        "source = $": query.source,
        "source_name = $": query.source_name,
        "external_id = $": query.external_id,
        "status = $": query.status,
        "worker = $": query.worker,
        "priority = $": query.priority,
        "parent_id = $": query.parent_id,
        "subject ILIKE $ OR body ILIKE $ OR external_id ILIKE $ OR author->>'id' ILIKE $": containing(query.q),
    }
    return await fetch_page(tx, Task, "SELECT * FROM taskgate.tasks_v1", conditions, "id DESC", query.limit)


async def list_updates(tx: Transaction, task_id: UUID, query: UpdateQuery) -> Page[Update]:
    conditions = {"task_id = $": task_id, "seq > $": query.cursor}
    return await fetch_page(tx, Update, "SELECT * FROM taskgate.history", conditions, "seq", query.limit)

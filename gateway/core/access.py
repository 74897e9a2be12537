"""Which tasks a key may see and steer."""

from uuid import UUID

from gateway.core.database import Transaction
from gateway.core.leases import require_lease
from gateway.core.state import LockedTask, lock_task, select_tasks
from gateway.errors import Forbidden, NotFound
from gateway.model import Caller

_LINE = """
    WITH RECURSIVE line AS (
        SELECT id, parent_id, worker, created_by, lease_token FROM taskgate.tasks WHERE id = $1
        UNION ALL
        SELECT t.id, t.parent_id, t.worker, t.created_by, t.lease_token
        FROM taskgate.tasks t JOIN line ON t.id = line.parent_id
    )
    SELECT * FROM line
"""


async def require_visible(tx: Transaction, caller: Caller, task_id: UUID) -> None:
    """A worker sees its tasks and all below them; a submitter, those that it created."""
    line = await tx.db.fetch(_LINE, task_id)
    if caller.role == "worker":
        line = [row for row in line if row["worker"] == caller.worker]
    elif caller.role == "submitter":
        line = [row for row in line[:1] if row["created_by"] == caller.id]
    if not line:
        raise NotFound(f"there is no task {task_id} that this key may see")


async def lock_visible(tx: Transaction, caller: Caller, task_id: UUID) -> LockedTask:
    await require_visible(tx, caller, task_id)
    return await lock_task(tx, task_id)


async def lock_own(tx: Transaction, caller: Caller, task_id: UUID) -> LockedTask:
    task = await lock_visible(tx, caller, task_id)
    if caller.role == "worker" and task.worker != caller.worker:
        raise Forbidden(f"this task belongs to {task.worker or 'no worker'}, not to {caller.worker}")
    return task


async def require_delegator(tx: Transaction, caller: Caller, parent_id: UUID | None, lease: str | None) -> None:
    """For steering this parent's subtasks. A run that names its lease must still hold it."""
    if caller.role != "worker":
        return
    own = [row for row in await tx.db.fetch(_LINE, parent_id) if row["worker"] == caller.worker]
    if not own:
        raise Forbidden("a worker may cancel and retry only the subtasks of its own tasks")
    if lease:
        held = next((row for row in own if str(row["lease_token"]) == lease), own[0])
        require_lease((await select_tasks(tx, "id = $1", held["id"]))[0], lease)

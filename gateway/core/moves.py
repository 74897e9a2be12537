"""Changes a task's status as the transition table allows, with all that follows from the change."""

from typing import Any

from gateway.core.database import Transaction
from gateway.core.follow_ups import open_follow_up
from gateway.core.state import GATEWAY, LockedTask, append_update, change, select_tasks
from gateway.core.transitions import ENDED, MOVES, OPEN, READY, RUNNING, possible_calls
from gateway.errors import Conflict
from gateway.model import Author, Status


def require(task: LockedTask, verb: str) -> None:
    too_late = verb in ("cancel", "time_out") and task.effect_started
    if task.status not in MOVES[verb].sources or too_late:
        raise Conflict(f"cannot {verb}: {situation(task)}")


def situation(task: LockedTask) -> str:
    started = " and is being carried out" if task.status == Status.APPROVED and task.effect_started else ""
    calls = possible_calls(task.status, task.effect_started)
    return f"the task is {task.status}{started}; " + (
        f"possible now: {', '.join(calls)}" if calls else "nothing is possible now"
    )


async def move(tx: Transaction, task: LockedTask, verb: str, author: Author, note: str = "", **columns: Any) -> None:
    require(task, verb)
    before, status = task.status, MOVES[verb].target(columns.get("flow", task.flow))
    if before in RUNNING:
        columns |= {"lease_token": None, "lease_expires_at": None}
    if status in READY:
        columns["claimable_at"] = task.now
    await change(tx, task, status=status, **columns)
    # The history keeps each result, since the next submit replaces the task's.
    metadata = {"move": verb} | ({"result": task.result} if "submitted_with" in columns and task.result else {})
    await append_update(tx, task, "status", note, author, status=status, metadata=metadata)
    if status in READY:
        tx.wake_worker(task.worker)
    if status in ENDED and before not in ENDED:
        await _after_the_end(tx, task)


async def assign(tx: Transaction, task: LockedTask, worker: str, author: Author, **columns: Any) -> None:
    flow = tx.config.workers[worker].flow
    await move(tx, task, "assign", author, f"Assigned to {worker}.", worker=worker, flow=flow, **columns)


async def _after_the_end(tx: Transaction, task: LockedTask) -> None:
    await cancel_subtasks(tx, task, f"Its parent is {task.status}.")
    if task.parent_id:
        (parent,) = await select_tasks(tx, "id = $1", task.parent_id)
        await resume_if_settled(tx, parent)
    elif task.status != Status.CANCELLED:
        await open_follow_up(tx, task)


async def cancel_subtasks(tx: Transaction, parent: LockedTask, reason: str) -> None:
    """Each cancels its own in turn. What they produced stays."""
    condition = "parent_id = $1 AND status = ANY($2) AND NOT effect_started ORDER BY id"
    for subtask in await select_tasks(tx, condition, parent.id, list(OPEN)):
        await move(tx, subtask, "cancel", GATEWAY, reason, error={"code": "parent_ended", "message": reason})


async def resume_if_settled(tx: Transaction, parent: LockedTask) -> None:
    any_open = "SELECT EXISTS (SELECT FROM taskgate.tasks WHERE parent_id = $1 AND status = ANY($2))"
    if parent.status == Status.WAITING and not await tx.db.fetchval(any_open, parent.id, list(OPEN)):
        await move(tx, parent, "resume", GATEWAY, "All its subtasks have ended.")

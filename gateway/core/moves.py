"""Changes a task's status as the transition table allows, with all that follows from the change."""

from typing import Any

from gateway.core.database import Transaction
from gateway.core.state import LockedTask, append_update, change
from gateway.core.transitions import MOVES
from gateway.errors import Conflict
from gateway.model import Author


async def move(tx: Transaction, task: LockedTask, verb: str, author: Author, note: str = "", **columns: Any) -> None:
    if task.status not in MOVES[verb].sources:
        raise Conflict(f"cannot {verb} a task that is {task.status}")
    status = MOVES[verb].target(columns.get("flow", task.flow))
    await change(tx, task, status=status, **columns)
    await append_update(tx, task, "status", note, author, status=status, metadata={"move": verb})


async def assign(tx: Transaction, task: LockedTask, worker: str, author: Author, **columns: Any) -> None:
    flow = tx.config.workers[worker].flow
    await move(tx, task, "assign", author, f"Assigned to {worker}.", worker=worker, flow=flow, **columns)

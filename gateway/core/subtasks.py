"""The tree of a task and its subtasks."""

from gateway.core.creation import Draft
from gateway.core.database import Transaction
from gateway.core.entries import Item, Order
from gateway.core.state import lock_task
from gateway.core.transitions import ENDED
from gateway.errors import Conflict, Invalid

DEFAULT_TIMEOUT_SECONDS = 3600


async def adopt(tx: Transaction, task: Draft, item: Item, order: Order) -> None:
    """Makes a new task a subtask of the order's parent, if the parent may have one more."""
    assert order.parent_id
    parent, limits = await lock_task(tx, order.parent_id), tx.config.limits
    if parent.status in ENDED:
        raise Conflict(f"cannot add a subtask to a task that is {parent.status}")
    if parent.depth >= limits.delegation_depth:
        raise Invalid(f"subtasks nest {limits.delegation_depth} deep at most (limits.delegation_depth)")
    if await tx.db.fetchval("SELECT count(*) FROM taskgate.tasks WHERE parent_id = $1", parent.id) >= limits.subtasks:
        raise Invalid(f"a task has {limits.subtasks} subtasks at most (limits.subtasks)")
    task.parent_id, task.conversation_id, task.depth = parent.id, parent.conversation_id, parent.depth + 1
    task.priority = item.route.priority or item.priority or parent.priority
    task.timeout_seconds = order.timeout_seconds or DEFAULT_TIMEOUT_SECONDS

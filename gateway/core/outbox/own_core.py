"""Calls `[core] function`, a team's own SQL function, inside our transaction."""

from typing import Any, NamedTuple
from uuid import UUID

import asyncpg

from gateway.config import Config
from gateway.core.db.runtime import CONNECTION_ERRORS, Refused, Runtime, Transaction
from gateway.errors import ConfigError, StartupError
from gateway.logs import log

_ITEMS = """
    SELECT jsonb_build_object(
        'version', 1,
        'type', CASE WHEN update_seq IS NULL THEN 'task' ELSE 'update' END,
        'task', to_jsonb(t),
        'update', (SELECT to_jsonb(h) - 'task_id' FROM taskgate.history h WHERE task_id = t.id AND seq = update_seq),
        'delivery_id', delivery_id,
        'payload', $5::jsonb->delivery_id::text,
        'item', $4::jsonb->(place::integer - 1)
    ) AS item
    FROM unnest($1::uuid[], $2::integer[], $3::uuid[]) WITH ORDINALITY AS given (id, update_seq, delivery_id, place)
        JOIN taskgate.tasks_v1 t USING (id)
    ORDER BY place
"""


class CoreItem(NamedTuple):
    task_id: UUID
    seq: int | None  # of the update, or None if the task is new
    delivery_id: UUID | None
    payload: Any = None
    element: Any = None  # of the payload, where one delivery holds several items


async def call_function(tx: Transaction, items: list[CoreItem]) -> None:
    if items and (function := tx.config.core.function):  # the config allows nothing but an identifier here
        await tx.db.execute("SET LOCAL enable_seqscan TO DEFAULT")
        task_ids, seqs, delivery_ids, payloads, elements = map(list, zip(*items, strict=True))
        by_delivery = dict(zip(map(str, delivery_ids), payloads, strict=True))  # many items may share one payload
        try:
            statement = f"SELECT {function}(item) FROM ({_ITEMS}) items"
            await tx.db.execute(statement, task_ids, seqs, delivery_ids, elements, by_delivery)
        except CONNECTION_ERRORS:
            raise
        except asyncpg.PostgresError as error:
            # Its message is the team's own business, so the sender gets only the code.
            log.warning("core function raised", function=function, sqlstate=error.sqlstate, message=error.args[0][:300])
            raise Refused(f"the [core] function raised SQLSTATE {error.sqlstate}; try again later") from None
        await tx.db.execute("SET LOCAL enable_seqscan = off")


async def check_function(runtime: Runtime, config: Config) -> None:
    if function := config.core.function:
        async with runtime.transaction(reading=True) as tx:
            try:
                exists = await tx.db.fetchval("SELECT to_regprocedure($1) IS NOT NULL", f"{function}(jsonb)")
            except asyncpg.InsufficientPrivilegeError as error:
                raise StartupError(f"core.function: {error}: Taskgate's role needs USAGE on it") from None
            if not exists:
                raise ConfigError(f"core.function: the database has no function {function}(jsonb)")
